//! Conversations: the turns that a person has had with one source, under one name.

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

const COLUMNS: &str = "id, name, source_id, title, turns, tokens, created_at, updated_at";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ConversationRecord {
    pub id: String,
    /// What its owner calls it: the id, if they gave no name.
    pub name: String,
    pub source_id: String,
    /// The first question.
    pub title: String,
    /// Finished or not.
    pub turns: u64,
    pub tokens: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Store {
    /// The most recently used first.
    pub async fn conversations(
        &self,
        owner: &str,
        source: Option<&SourceRecord>,
        limit: usize,
    ) -> Result<Vec<ConversationRecord>, StoreError> {
        let mut parameters = cells![owner, limit];
        parameters.extend(source.map(|it| (&it.id).into()));
        let of_source = if source.is_some() { "AND source_id = $3" } else { "" };
        let select = format!(
            "SELECT {COLUMNS} FROM conversations WHERE owner = $1 {of_source} \
             ORDER BY updated_at DESC, id DESC LIMIT $2"
        );
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }

    pub async fn conversation(
        &self,
        owner: &str,
        name: &str,
    ) -> Result<Option<ConversationRecord>, StoreError> {
        let select =
            format!("SELECT {COLUMNS} FROM conversations WHERE owner = $1 AND digest = $2");
        let row = self.read().await?.first(&select, cells![owner, digest(&[name])]).await?;
        row.map(record).transpose()
    }

    /// Also removes its turns. Returns whether there was one.
    pub async fn remove_conversation(&self, owner: &str, name: &str) -> Result<bool, StoreError> {
        let delete = "DELETE FROM conversations WHERE owner = $1 AND digest = $2";
        self.change(delete, cells![owner, digest(&[name])]).await
    }
}

/// Finds or creates it, and keeps other writers from its turns until the transaction ends.
pub(crate) async fn enter(
    transaction: &Transaction,
    source: &SourceRecord,
    name: Option<&str>,
    title: &str,
) -> Result<ConversationRecord, StoreError> {
    let upsert = format!(
        "INSERT INTO conversations ({COLUMNS}, owner, digest) \
         VALUES ($1, $2, $3, $4, 0, 0, $5, $5, $6, $7) \
         ON CONFLICT (owner, digest) DO UPDATE SET updated_at = excluded.updated_at \
         RETURNING {COLUMNS}"
    );
    let id = Uuid::now_v7().to_string();
    let (name, now) = (plain(name.unwrap_or(&id)), Timestamp::now());
    let parameters = cells![id, &name, &source.id, title, now, source.user(), digest(&[&name])];
    let conversation = record(transaction.one(&upsert, parameters).await?)?;
    if conversation.source_id == source.id {
        return Ok(conversation);
    }
    let select = "SELECT name FROM sources WHERE id = $1";
    let source = transaction.one(select, cells![conversation.source_id]).await?.text()?;
    Err(StoreError::ConversationElsewhere { name, source_name: source })
}

/// Adds the tokens, and keeps other writers from its turns. `None` if it has been removed.
pub(crate) async fn touch(
    transaction: &Transaction,
    owner: &str,
    id: &str,
    tokens: u64,
) -> Result<Option<ConversationRecord>, StoreError> {
    let update = format!(
        "UPDATE conversations SET tokens = tokens + $3, updated_at = $4 \
         WHERE id = $1 AND owner = $2 RETURNING {COLUMNS}"
    );
    let row = transaction.first(&update, cells![id, owner, tokens, Timestamp::now()]).await?;
    row.map(record).transpose()
}

fn record(mut row: Row) -> Result<ConversationRecord, StoreError> {
    Ok(ConversationRecord {
        id: row.text()?,
        name: row.text()?,
        source_id: row.text()?,
        title: row.text()?,
        turns: row.count()?,
        tokens: row.count()?,
        created_at: row.time()?,
        updated_at: row.time()?,
    })
}
