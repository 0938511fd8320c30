//! Each source's schema, as it was last read.

use jiff::Timestamp;

use crate::backend::{Transaction, cells};
use crate::{SourceRecord, Store, StoreError};

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedSchema {
    pub outline: serde_json::Value,
    pub read_at: Timestamp,
}

impl Store {
    pub async fn record_schema(
        &self,
        source: &SourceRecord,
        outline: &serde_json::Value,
    ) -> Result<(), StoreError> {
        let upsert = "INSERT INTO source_schemas (source_id, owner, outline, read_at) \
             SELECT id, owner, $3, $4 FROM sources WHERE id = $1 AND owner = $2 \
             ON CONFLICT (source_id) \
             DO UPDATE SET outline = excluded.outline, read_at = excluded.read_at";
        let parameters = cells![&source.id, &source.owner, outline, Timestamp::now()];
        let transaction = self.write().await?;
        match transaction.execute(upsert, parameters).await? {
            0 => Err(source.removed()),
            _ => transaction.commit().await,
        }
    }

    pub async fn schema(
        &self,
        source: &SourceRecord,
    ) -> Result<Option<RecordedSchema>, StoreError> {
        let select =
            "SELECT outline, read_at FROM source_schemas WHERE source_id = $1 AND owner = $2";
        let row = self.read().await?.first(select, cells![&source.id, &source.owner]).await?;
        row.map(|mut row| Ok(RecordedSchema { outline: row.json()?, read_at: row.time()? }))
            .transpose()
    }
}

pub(crate) async fn forget(
    transaction: &Transaction,
    source: &SourceRecord,
) -> Result<(), StoreError> {
    let delete = "DELETE FROM source_schemas WHERE source_id = $1";
    transaction.execute(delete, cells![&source.id]).await.map(drop)
}
