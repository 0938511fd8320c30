//! Sources that were never registered. Their rows give a path or a URL a place for its state.

use jiff::Timestamp;
use uuid::Uuid;

use crate::backend::cells;
use crate::sources::{COLUMNS, record};
use crate::text::digest;
use crate::{SourceRecord, Store, StoreError};

impl Store {
    /// The source at that location, which is created if there is none. Needs no key.
    pub async fn unnamed_source(
        &self,
        owner: &str,
        shown_location: &str,
        engine: &str,
    ) -> Result<SourceRecord, StoreError> {
        if let Some(source) = self.source_at(owner, shown_location).await? {
            return Ok(source);
        }
        let upsert = format!(
            "INSERT INTO sources ({COLUMNS}, folded_name) \
             VALUES ($1, $2, $3, $3, $4, '', '{{}}', $5, $5, 0, $6) \
             ON CONFLICT (owner, folded_name) DO UPDATE SET engine = excluded.engine \
             RETURNING {COLUMNS}"
        );
        let (id, folded_name) = (Uuid::now_v7().to_string(), folded_name(shown_location));
        let parameters = cells![id, owner, shown_location, engine, Timestamp::now(), folded_name];
        let transaction = self.write().await?;
        let source = record(transaction.one(&upsert, parameters).await?)?;
        transaction.commit().await?;
        Ok(source)
    }

    /// A registered source goes first, and the oldest of several.
    pub async fn source_at(
        &self,
        owner: &str,
        shown_location: &str,
    ) -> Result<Option<SourceRecord>, StoreError> {
        let select = format!(
            "SELECT {COLUMNS} FROM sources WHERE owner = $1 AND shown_location = $2 \
             ORDER BY is_registered DESC, created_at, id LIMIT 1"
        );
        let row = self.read().await?.first(&select, cells![owner, shown_location]).await?;
        row.map(record).transpose()
    }

    /// Oldest first.
    pub async fn unnamed_sources(&self, owner: &str) -> Result<Vec<SourceRecord>, StoreError> {
        let select = format!(
            "SELECT {COLUMNS} FROM sources WHERE owner = $1 AND is_registered = 0 \
             ORDER BY created_at, id"
        );
        self.read().await?.query(&select, cells![owner]).await?.into_iter().map(record).collect()
    }
}

/// With its capitals, it is no registered source's folded name.
pub(crate) fn folded_name(shown_location: &str) -> String {
    format!("UNNAMED {}", digest(&[shown_location]))
}
