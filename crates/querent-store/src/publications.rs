//! Copies of facts and lessons, offered to a source's managers or published by them.

use jiff::Timestamp;
use serde_json::Value;

use crate::backend::{Row, cells};
use crate::sharing::login_of;
use crate::text::plain;
use crate::{SourceRecord, Store, StoreError, knowledge};

#[derive(Clone, Debug, PartialEq)]
pub struct PublicationRecord {
    /// The original's.
    pub id: String,
    /// Whoever offered it. Once it is published, the source's owner.
    pub owner: String,
    pub owner_name: String,
    pub is_published: bool,
    pub body: Value,
    pub created_at: Timestamp,
}

impl Store {
    /// Oldest first, offers included.
    pub async fn publications(
        &self,
        source: &SourceRecord,
    ) -> Result<Vec<PublicationRecord>, StoreError> {
        let select = format!(
            "SELECT id, owner, {}, is_published, body, created_at FROM publications \
             WHERE source_id = $1 ORDER BY created_at, id",
            login_of("publications.owner")
        );
        let rows = self.read().await?.query(&select, cells![&source.id]).await?;
        rows.into_iter().map(record).collect()
    }

    /// Offering again changes nothing, so what a manager has read is what they publish.
    pub async fn offer_publication(
        &self,
        source: &SourceRecord,
        id: &str,
        body: &Value,
    ) -> Result<(), StoreError> {
        let insert = "INSERT INTO publications (id, owner, source_id, is_published, created_at, \
             body) VALUES ($1, $2, $3, 0, $4, $5) ON CONFLICT DO NOTHING";
        let transaction = self.write_for(source).await?;
        let parameters = cells![id, source.user(), &source.id, Timestamp::now(), body];
        transaction.execute(insert, parameters).await?;
        transaction.commit().await
    }

    pub async fn publish(&self, source: &SourceRecord, id: &str) -> Result<(), StoreError> {
        let update =
            "UPDATE publications SET is_published = 1, owner = $3 WHERE source_id = $1 AND id = $2";
        let transaction = self.write_alone(source).await?;
        transaction.execute(update, cells![&source.id, plain(id), &source.owner]).await?;
        knowledge::commit_change(transaction, source).await
    }

    pub async fn remove_publication(
        &self,
        source: &SourceRecord,
        id: &str,
    ) -> Result<(), StoreError> {
        let delete = "DELETE FROM publications WHERE source_id = $1 AND id = $2";
        let transaction = self.write_alone(source).await?;
        transaction.execute(delete, cells![&source.id, plain(id)]).await?;
        knowledge::commit_change(transaction, source).await
    }

    /// Returns whether it was still only an offer.
    pub async fn withdraw_offer(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let delete = "DELETE FROM publications WHERE owner = $1 AND id = $2 AND is_published = 0";
        self.change(delete, cells![owner, plain(id)]).await
    }
}

fn record(mut row: Row) -> Result<PublicationRecord, StoreError> {
    Ok(PublicationRecord {
        id: row.text()?,
        owner: row.text()?,
        owner_name: row.text()?,
        is_published: row.flag()?,
        body: row.json()?,
        created_at: row.time()?,
    })
}
