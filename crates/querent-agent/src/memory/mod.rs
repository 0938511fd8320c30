//! Memory: each person's preferences and each source's facts, word for word.
//!
//! Only a person's own words, or their yes to a proposal, put anything into a prompt from here.

pub mod statements;

use jiff::Timestamp;
use querent_store::{MemoryRecord, Store};
use serde::Serialize;
use utoipa::ToSchema;

use crate::knowledge::Knowledge;
use crate::view::View;
use crate::{Caller, Database, Error, Note, NoteKind, Querent, Registration};

const MEMORY_CHARACTERS: usize = 1000;
/// An id may be cut to this many of its last characters, which are the random ones.
const SHORT_ID: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum MemoryKind {
    /// A person's own, for every source.
    Preference,
    /// About one source.
    Fact,
}

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Memory {
    pub id: String,
    pub kind: MemoryKind,
    pub text: String,
    /// False while a model's proposal waits for a person's yes.
    pub approved: bool,
    pub proposed_by: Option<String>,
    pub created_at: Timestamp,
}

impl From<MemoryRecord> for Memory {
    fn from(record: MemoryRecord) -> Self {
        let MemoryRecord { id, source_id, text, is_approved, proposed_by, created_at, .. } = record;
        let kind = if source_id.is_some() { MemoryKind::Fact } else { MemoryKind::Preference };
        Self { id, kind, text, approved: is_approved, proposed_by, created_at }
    }
}

impl Memory {
    fn note(&self) -> Note {
        let kind = match self.kind {
            MemoryKind::Preference => NoteKind::Preference,
            MemoryKind::Fact => NoteKind::Fact,
        };
        Note::new(kind, &self.id, &self.text)
    }
}

impl Querent {
    /// A fact about `database`, or with none a preference.
    pub async fn remember(
        &self,
        caller: &Caller,
        database: Option<&Database>,
        text: &str,
    ) -> Result<Memory, Error> {
        let text = checked(text)?;
        let scope = match database {
            Some(database) => Some(self.sources().writable_scope(caller, database).await?),
            None => None,
        };
        let (store, source) = (self.sources().store().await?, scope.as_ref().map(|it| &it.record));
        Ok(store.add_memory(&caller.name, source, text, None).await?.into())
    }

    /// The caller's preferences, with the facts about `database`, or about every source.
    pub async fn memories(
        &self,
        caller: &Caller,
        database: Option<&Database>,
    ) -> Result<Vec<Memory>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(Vec::new()) };
        let scope = match database {
            Some(database) => self.sources().scope(caller, database).await?,
            None => None,
        };
        let records = store.memories(&caller.name, scope.as_ref().map(|it| &it.record)).await?;
        let is_elsewhere =
            |it: &MemoryRecord| database.is_some() && scope.is_none() && it.source_id.is_some();
        Ok(records.into_iter().filter(|it| !is_elsewhere(it)).map(Memory::from).collect())
    }

    pub async fn approve_memory(&self, caller: &Caller, id: &str) -> Result<Memory, Error> {
        let (store, memory) = self.memory(caller, id).await?;
        store.approve_memory(&caller.name, &memory.id).await?;
        Ok(Memory { approved: true, ..memory })
    }

    pub async fn forget_memory(&self, caller: &Caller, id: &str) -> Result<Memory, Error> {
        let (store, memory) = self.memory(caller, id).await?;
        store.forget_memory(&caller.name, &memory.id).await?;
        self.unindex(caller, memory.note()).await?;
        Ok(memory)
    }

    async fn memory(&self, caller: &Caller, id: &str) -> Result<(&Store, Memory), Error> {
        let memories = self.memories(caller, None).await?;
        let memory = with_id(memories, id, |it| &it.id);
        let memory = memory.ok_or_else(|| Error::UnknownMemory(id.to_owned()))?;
        Ok((self.sources().store().await?, memory))
    }

    /// What a prompt may hold.
    pub(crate) async fn remembered(
        &self,
        view: &View<'_>,
        knowledge: &Knowledge,
    ) -> Result<Vec<Note>, Error> {
        let memories = self.memories(view.caller, Some(view.database)).await?;
        let own = memories.iter().filter(|it| it.approved).map(Memory::note);
        let published = knowledge.published.iter().map(|it| &it.note);
        let facts = published.filter(|note| {
            note.kind == NoteKind::Fact && memories.iter().all(|it| it.id != note.id)
        });
        Ok(facts.cloned().chain(own).collect())
    }

    /// For a note that is forgotten: drops its copies, but for one that a manager has published.
    /// A note's text waits in a source's index until it has a vector, and a preference in any source's.
    pub(crate) async fn unindex(&self, caller: &Caller, note: Note) -> Result<(), Error> {
        let (store, notes) = (self.sources().store().await?, [note]);
        store.withdraw_offer(&caller.name, &notes[0].id).await?;
        let accesses = self.sources().accesses(caller).await?;
        let mut records = Vec::from_iter(accesses.into_iter().map(|it| it.record));
        records.extend(store.unnamed_sources(&caller.name).await?);
        for record in records {
            Registration { store: store.clone(), record }.unindex(&notes).await?;
        }
        Ok(())
    }
}

/// Keeps a model's fact aside, until a person approves it.
pub(crate) async fn propose(view: &View<'_>, model: &str, text: &str) -> Result<Memory, Error> {
    let (text, scope) = (checked(text)?, view.writable_scope().await?);
    let added = scope.store.add_memory(&view.caller.name, Some(&scope.record), text, Some(model));
    Ok(added.await?.into())
}

pub fn short_id(id: &str) -> &str {
    id.get(id.len().saturating_sub(SHORT_ID)..).unwrap_or(id)
}

/// The only item whose id is, or ends with, `id`.
pub(crate) fn with_id<T>(items: Vec<T>, id: &str, id_of: fn(&T) -> &str) -> Option<T> {
    let id = id.trim();
    let mut matching =
        items.into_iter().filter(|it| id.len() >= SHORT_ID && id_of(it).ends_with(id));
    matching.next().filter(|_| matching.next().is_none())
}

fn checked(text: &str) -> Result<&str, Error> {
    let is_fitting = (1..=MEMORY_CHARACTERS).contains(&text.trim().chars().count());
    is_fitting.then(|| text.trim()).ok_or(Error::BadMemory { limit: MEMORY_CHARACTERS })
}
