//! Conversations: the turns that a person has had with one source, under one name.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

const COLUMNS: &str = "id, name, source_id, title, turns, tokens, created_at, updated_at";
const SEARCHED: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ConversationRecord {
    pub id: String,
    /// What its owner calls it: the id, if they gave no name.
    pub name: String,
    pub source_id: String,
    /// The first question, until its owner changes it.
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

    /// Those whose title or questions hold all these words, in any letter case, among the latest.
    ///
    /// The engines fold case differently, so the words are matched here.
    pub async fn search_conversations(
        &self,
        owner: &str,
        words: &str,
        limit: usize,
    ) -> Result<Vec<ConversationRecord>, StoreError> {
        let select = "SELECT c.id, t.question FROM conversations c \
            JOIN turns t ON t.conversation_id = c.id WHERE c.owner = $1 \
            ORDER BY c.updated_at DESC LIMIT $2";
        let mut asked: HashMap<String, String> = HashMap::new();
        for mut row in self.read().await?.query(select, cells![owner, SEARCHED]).await? {
            *asked.entry(row.text()?).or_default() += &format!("\n{}", row.text()?);
        }
        let words = words.to_lowercase();
        let mut found = self.conversations(owner, None, SEARCHED).await?;
        found.retain(|it| {
            let questions = asked.get(&it.id).map_or("", String::as_str);
            let text = format!("{}{questions}", it.title).to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        });
        found.truncate(limit);
        Ok(found)
    }

    /// Returns whether there is one.
    pub async fn retitle_conversation(
        &self,
        owner: &str,
        name: &str,
        title: &str,
    ) -> Result<bool, StoreError> {
        let update = "UPDATE conversations SET title = $3 WHERE owner = $1 AND digest = $2";
        self.change(update, cells![owner, digest(&[name]), plain(title)]).await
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
