//! Conversations: reading them back, and placing a new message in one.

pub mod follow_up;
mod thread;

use jiff::Timestamp;
use querent_store::ConversationRecord;
use serde::Serialize;

pub use thread::Exchange;
pub(crate) use thread::{Awaited, Thread};

use crate::{Caller, Error, Querent};

const ID_CHARACTERS: usize = 128;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize)]
pub struct ConversationSummary {
    pub id: String,
    /// Its name, or else its location.
    pub source: String,
    pub title: String,
    pub turns: u64,
    pub tokens: u64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Serialize)]
pub struct PastTurn {
    pub question: String,
    /// As `ask` gave it. Absent when the turn was interrupted.
    pub answer: Option<serde_json::Value>,
    pub feedback: Option<serde_json::Value>,
    pub asked_at: Timestamp,
}

pub fn new_conversation_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

pub(crate) fn check_id(id: &str) -> Result<(), Error> {
    let is_plain = !id.trim().is_empty() && !id.contains(char::is_control);
    let fits = id.chars().count() <= ID_CHARACTERS;
    if is_plain && fits { Ok(()) } else { Err(Error::BadConversationId { limit: ID_CHARACTERS }) }
}

impl Querent {
    /// The latest first.
    pub async fn conversations(
        &self,
        caller: &Caller,
        limit: usize,
    ) -> Result<Vec<ConversationSummary>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(Vec::new()) };
        let mut summaries = Vec::new();
        for record in store.conversations(&caller.name, None, limit).await? {
            let source = store.source_by_id(&record.source_id).await?;
            let source =
                source.map(|it| if it.is_registered { it.name } else { it.shown_location });
            summaries.push(summary(record, source.unwrap_or_default()));
        }
        Ok(summaries)
    }

    /// A conversation's last turns, oldest first. Absent if there is no such conversation.
    pub async fn past_turns(
        &self,
        caller: &Caller,
        id: &str,
        last: usize,
    ) -> Result<Option<Vec<PastTurn>>, Error> {
        check_id(id)?;
        let Some(store) = self.sources().existing_store().await? else { return Ok(None) };
        let Some(record) = store.conversation(&caller.name, id).await? else { return Ok(None) };
        let turns = store.turns(&caller.name, &record.id, last).await?.into_iter();
        Ok(Some(Vec::from_iter(turns.map(|it| PastTurn {
            question: it.question,
            answer: it.answer,
            feedback: it.verdict,
            asked_at: it.created_at,
        }))))
    }

    pub async fn remove_conversation(&self, caller: &Caller, id: &str) -> Result<(), Error> {
        check_id(id)?;
        match self.sources().existing_store().await? {
            Some(store) if store.remove_conversation(&caller.name, id).await? => Ok(()),
            _ => Err(Error::UnknownConversation(id.to_owned())),
        }
    }
}

fn summary(record: ConversationRecord, source: String) -> ConversationSummary {
    let ConversationRecord { name, title, turns, tokens, created_at, updated_at, .. } = record;
    ConversationSummary { id: name, source, title, turns, tokens, created_at, updated_at }
}
