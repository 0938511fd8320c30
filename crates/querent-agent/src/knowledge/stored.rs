//! Entries in the store.
//!
//! A record's body is `{"entry": …, "copies": [{"file": …, "hash": …}]}`, which later
//! releases must read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use querent_store::KnowledgeRecord;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::entry::{Content, Entry, Held, Place, example_id};
use super::error::{Fault, KnowledgeError};
use crate::Error;
use crate::view::View;

/// Enough for a few checkouts and exports. The oldest is forgotten.
const MOST_COPIES: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stored {
    pub entry: Entry,
    /// The files that it was imported from or exported to, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<FileCopy>,
    /// `FILE:LINE`, until it is changed in the store.
    #[serde(skip)]
    pub origin: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FileCopy {
    /// Absolute.
    pub file: PathBuf,
    /// Of the entry, when the file and the store last agreed.
    pub hash: String,
}

impl Stored {
    pub fn new(entry: Entry) -> Self {
        Self { entry, copies: Vec::new(), origin: None }
    }

    /// The hash of what was last imported or exported.
    pub fn base(&self) -> Option<&str> {
        self.copies.last().map(|it| it.hash.as_str())
    }

    /// What was last seen in this file or folder.
    pub fn copy_in(&self, path: &Path) -> Option<&FileCopy> {
        self.copies.iter().rev().find(|it| it.file.starts_with(path))
    }

    /// Notes that `file`, which is or is within `path`, now says the same.
    pub fn agree_with(&mut self, path: &Path, file: &Path) {
        self.copies.retain(|it| !it.file.starts_with(path));
        let file = file.to_string_lossy().into_owned().into();
        self.copies.push(FileCopy { file, hash: self.entry.hash() });
        self.copies.drain(..self.copies.len().saturating_sub(MOST_COPIES));
    }

    pub fn held(&self) -> Held {
        let origin = self.origin.as_ref().and_then(|it| it.rsplit_once(':'));
        let origin = origin.and_then(|(file, line)| Some((file.to_owned(), line.parse().ok()?)));
        Held::new(self.entry.clone(), Place::Store, origin)
    }

    fn record(&self) -> KnowledgeRecord {
        let (kind, key) = kind_and_key(&self.entry.id());
        KnowledgeRecord {
            kind,
            key,
            body: json!(self),
            origin: self.origin.clone(),
            base: self.base().map(str::to_owned),
            updated_at: jiff::Timestamp::now(),
        }
    }
}

fn kind_and_key(id: &str) -> (String, String) {
    let (kind, key) = id.split_once(':').unwrap_or((id, ""));
    (kind.to_owned(), key.to_owned())
}

/// The source's record, and the count of its changes.
pub(super) async fn version(view: &View<'_>) -> Result<Option<(String, i64)>, Error> {
    let Some(scope) = view.scope().await? else { return Ok(None) };
    let version = scope.store.knowledge_version(&scope.record).await?;
    Ok(Some((scope.record.id, version)))
}

/// By id. A record that a later release wrote is a fault, and is left as it is.
pub(super) async fn read(view: &View<'_>) -> Result<(BTreeMap<String, Stored>, Vec<Fault>), Error> {
    let (mut entries, mut faults) = (BTreeMap::new(), Vec::new());
    let Some(scope) = view.scope().await? else { return Ok((entries, faults)) };
    for KnowledgeRecord { kind, key, body, origin, .. } in
        scope.store.knowledge(&scope.record).await?
    {
        match serde_json::from_value::<Stored>(body) {
            Ok(stored) => drop(entries.insert(stored.entry.id(), Stored { origin, ..stored })),
            Err(_) => faults.push(Fault {
                code: "unreadable-entry",
                file: None,
                line: None,
                id: Some(format!("{kind}:{key}")),
                message: "this release cannot read this entry of the store. Upgrade Querent"
                    .to_owned(),
            }),
        }
    }
    Ok((entries, faults))
}

/// All or nothing. With nothing to do, it creates no store.
pub(super) async fn change(
    view: &View<'_>,
    put: &[Stored],
    remove: &[String],
) -> Result<(), Error> {
    view.require_manager()?;
    if put.is_empty() && remove.is_empty() {
        return Ok(());
    }
    let put: Vec<_> = put.iter().map(Stored::record).collect();
    let remove: Vec<_> = remove.iter().map(|it| kind_and_key(it)).collect();
    let scope = view.writable_scope().await?;
    Ok(scope.store.change_knowledge(&scope.record, &put, &remove).await?)
}

/// An edit keeps the record of the entry's copies, by which an import will know of it.
pub(super) async fn put(
    view: &View<'_>,
    known: &BTreeMap<String, Stored>,
    entries: &[Entry],
) -> Result<(), Error> {
    let edited = entries.iter().filter_map(|entry| match known.get(&entry.id()) {
        Some(old) if old.entry == *entry => None,
        Some(old) => Some(Stored { copies: old.copies.clone(), ..Stored::new(entry.clone()) }),
        None => Some(Stored::new(entry.clone())),
    });
    change(view, &edited.collect::<Vec<_>>(), &[]).await
}

/// Keeps a person's word that this query answers this question, in place of any earlier one.
pub(crate) async fn verify(view: &View<'_>, question: &str, sql: &str) -> Result<(), Error> {
    let example = Content::Example { question: question.to_owned(), sql: sql.to_owned() };
    let entry = Entry::from(example).tidied().map_err(KnowledgeError::Invalid)?;
    view.guard().admit(sql).map_err(|it| KnowledgeError::Refused(crate::attempt::in_words(&it)))?;
    put(view, &read(view).await?.0, &[entry]).await
}

/// Removes the stored example for this question, if it has this query. A file's example stays.
pub(crate) async fn unverify(view: &View<'_>, question: &str, sql: &str) -> Result<(), Error> {
    fn words(sql: &str) -> impl Iterator<Item = &str> {
        sql.trim_end().trim_end_matches(';').split_whitespace()
    }
    let id = example_id(question);
    let known = read(view).await?.0.remove(&id);
    let is_held = known.is_some_and(|it| words(it.entry.sql().unwrap_or_default()).eq(words(sql)));
    if is_held {
        change(view, &[], &[id]).await?;
    }
    Ok(())
}
