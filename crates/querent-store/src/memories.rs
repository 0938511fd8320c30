//! A person's preferences, and facts about a source, word for word.

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

use crate::backend::{Row, cells};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

const COLUMNS: &str = "id, owner, source_id, text, is_approved, proposed_by, created_at";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MemoryRecord {
    pub id: String,
    pub owner: String,
    /// Absent for a preference, which holds for every source.
    pub source_id: Option<String>,
    pub text: String,
    /// Whether a person stated it, or said yes to it.
    pub is_approved: bool,
    /// The model, if one said it first.
    pub proposed_by: Option<String>,
    pub created_at: Timestamp,
}

impl Store {
    /// The same text again is the same memory: a person's word approves it, a model's changes nothing.
    pub async fn add_memory(
        &self,
        owner: &str,
        source: Option<&SourceRecord>,
        text: &str,
        proposed_by: Option<&str>,
    ) -> Result<MemoryRecord, StoreError> {
        let transaction = match source {
            Some(source) => self.write_for(source).await?,
            None => self.write().await?,
        };
        let upsert = format!(
            "INSERT INTO memories ({COLUMNS}, digest) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) \
             ON CONFLICT (owner, digest) \
             DO UPDATE SET is_approved = memories.is_approved | excluded.is_approved \
             RETURNING {COLUMNS}"
        );
        let source_id = source.map(|it| it.id.as_str());
        let parameters = cells![
            Uuid::now_v7().to_string(),
            owner,
            source_id,
            plain(text),
            proposed_by.is_none(),
            proposed_by.map(plain),
            Timestamp::now(),
            digest(&[source_id.unwrap_or_default(), text]),
        ];
        let memory = record(transaction.one(&upsert, parameters).await?)?;
        transaction.commit().await?;
        Ok(memory)
    }

    /// The preferences and that source's facts, or else all. Oldest first, proposals included.
    pub async fn memories(
        &self,
        owner: &str,
        source: Option<&SourceRecord>,
    ) -> Result<Vec<MemoryRecord>, StoreError> {
        let mut parameters = cells![owner];
        parameters.extend(source.map(|it| (&it.id).into()));
        let of_source =
            if source.is_some() { "AND (source_id IS NULL OR source_id = $2)" } else { "" };
        let select = format!(
            "SELECT {COLUMNS} FROM memories WHERE owner = $1 {of_source} ORDER BY created_at, id"
        );
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }

    /// Returns whether there is such a memory.
    pub async fn approve_memory(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let update = "UPDATE memories SET is_approved = 1 WHERE owner = $1 AND id = $2";
        self.change(update, cells![owner, plain(id)]).await
    }

    /// Returns whether there was such a memory.
    pub async fn forget_memory(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let delete = "DELETE FROM memories WHERE owner = $1 AND id = $2";
        self.change(delete, cells![owner, plain(id)]).await
    }
}

fn record(mut row: Row) -> Result<MemoryRecord, StoreError> {
    Ok(MemoryRecord {
        id: row.text()?,
        owner: row.text()?,
        source_id: row.optional(Row::text)?,
        text: row.text()?,
        is_approved: row.flag()?,
        proposed_by: row.optional(Row::text)?,
        created_at: row.time()?,
    })
}
