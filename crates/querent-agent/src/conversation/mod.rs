//! Conversations: reading them back, and placing a new message in one.

pub mod follow_up;
mod thread;
pub(crate) mod transcript;
mod withholding;

use jiff::Timestamp;
use querent_store::{ConversationRecord, Store};
use serde::Serialize;
use utoipa::ToSchema;

pub use thread::Exchange;
pub(crate) use thread::{Awaited, Thread};
pub use transcript::Earlier;

use withholding::past;

use crate::sources::name_of;
use crate::{Caller, Error, Querent};

pub const ID_CHARACTERS: usize = 128;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ConversationSummary {
    pub id: String,
    /// Its name. On the command line, one that has none shows its location.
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
    /// The answer keeps only its SQL, since the caller has lost access or their policy has changed.
    pub withheld: bool,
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
        self.search_conversations(caller, "", limit).await
    }

    /// Those whose title or questions hold all the words.
    pub async fn search_conversations(
        &self,
        caller: &Caller,
        words: &str,
        limit: usize,
    ) -> Result<Vec<ConversationSummary>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(Vec::new()) };
        let records = match words.trim() {
            "" => store.conversations(&caller.name, None, limit).await?,
            words => store.search_conversations(&caller.name, words, limit).await?,
        };
        self.summaries(caller, store, records).await
    }

    async fn summaries(
        &self,
        caller: &Caller,
        store: &Store,
        records: Vec<ConversationRecord>,
    ) -> Result<Vec<ConversationSummary>, Error> {
        let (accesses, mut summaries) = (self.sources().accesses(caller).await?, Vec::new());
        for record in records {
            let source = match accesses.iter().find(|it| it.record.id == record.source_id) {
                Some(access) => Some(access.name.clone()),
                None => store.source_by_id(&record.source_id).await?.map(|it| {
                    if caller.person.is_some() { name_of(&it) } else { it.shown_location }
                }),
            };
            summaries.push(summary(record, source.unwrap_or_default()));
        }
        Ok(summaries)
    }

    pub async fn conversation(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<Option<ConversationSummary>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(None) };
        let Some(record) = store.conversation(&caller.name, id).await? else { return Ok(None) };
        Ok(self.summaries(caller, store, vec![record]).await?.pop())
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
        let accesses = self.sources().accesses(caller).await?;
        Ok(Some(turns.map(|it| past(it, caller, &accesses)).collect()))
    }

    /// The turn that gave an answer.
    pub async fn past_answer(&self, caller: &Caller, id: &str) -> Result<Option<PastTurn>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(None) };
        let Some(turn) = store.turn_by_answer(&caller.name, id).await? else { return Ok(None) };
        Ok(Some(past(turn, caller, &self.sources().accesses(caller).await?)))
    }

    /// The id of the source that gave an answer, which `Sources::served` takes in place of a name.
    pub async fn source_of_answer(&self, caller: &Caller, id: &str) -> Result<String, Error> {
        let unknown = || Error::UnknownAnswer(id.to_owned());
        let store = self.sources().existing_store().await?.ok_or_else(unknown)?;
        Ok(store.turn_by_answer(&caller.name, id).await?.ok_or_else(unknown)?.source_id)
    }

    pub async fn retitle_conversation(
        &self,
        caller: &Caller,
        id: &str,
        title: &str,
    ) -> Result<(), Error> {
        check_id(id)?;
        match self.sources().existing_store().await? {
            Some(store) if store.retitle_conversation(&caller.name, id, title).await? => Ok(()),
            _ => Err(Error::UnknownConversation(id.to_owned())),
        }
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
