//! Conversations: reading them back, and placing a new message in one.

pub mod follow_up;
mod thread;

use jiff::Timestamp;
use querent_store::{ConversationRecord, TurnRecord};
use serde::Serialize;
use utoipa::ToSchema;

pub use thread::Exchange;
pub(crate) use thread::{Awaited, Thread};

use crate::{Caller, Error, Querent};

const ID_CHARACTERS: usize = 128;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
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

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PastTurn {
    pub question: String,
    /// As `ask` gave it. Absent when the turn was interrupted.
    #[schema(value_type = Option<crate::Answer>)]
    pub answer: Option<serde_json::Value>,
    #[schema(value_type = Option<crate::Verdict>)]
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
        Ok(Some(turns.map(past).collect()))
    }

    /// The turn that gave an answer.
    pub async fn past_answer(&self, caller: &Caller, id: &str) -> Result<Option<PastTurn>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(None) };
        Ok(store.turn_by_answer(&caller.name, id).await?.map(past))
    }

    pub async fn remove_conversation(&self, caller: &Caller, id: &str) -> Result<(), Error> {
        check_id(id)?;
        match self.sources().existing_store().await? {
            Some(store) if store.remove_conversation(&caller.name, id).await? => Ok(()),
            _ => Err(Error::UnknownConversation(id.to_owned())),
        }
    }
}

fn past(turn: TurnRecord) -> PastTurn {
    let TurnRecord { question, answer, verdict, created_at, .. } = turn;
    PastTurn { question, answer, feedback: verdict, asked_at: created_at }
}

fn summary(record: ConversationRecord, source: String) -> ConversationSummary {
    let ConversationRecord { name, title, turns, tokens, created_at, updated_at, .. } = record;
    ConversationSummary { id: name, source, title, turns, tokens, created_at, updated_at }
}
