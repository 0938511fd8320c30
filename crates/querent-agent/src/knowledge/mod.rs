//! What people know about a source that its schema does not say.
//!
//! It is kept in the store, so that replicas agree, and in files, which a team can keep in git.
//! A folder is read afresh for each run and laid over the store. Only a command writes to either.

mod apply;
mod check;
mod discretion;
mod drafting;
mod editing;
mod entry;
mod error;
mod exchange;
mod files;
mod fragment;
mod holdings;
mod names;
mod passages;
mod stored;
mod transfer;
mod wording;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use querent_sql::catalog::{Catalog, Table};
use querent_sql::policy::Secrets;
use querent_sql::words;
use tokio_util::sync::CancellationToken;

pub use check::KnowledgeReport;
pub use drafting::Drafted;
pub use editing::{Change, Listing};
pub use entry::{Content, Entry, Held, Place, Target};
pub use error::{Fault, KnowledgeError};
pub use exchange::Exchange;
pub(crate) use stored::{unverify, verify};
pub use transfer::KnowledgeFile;

use crate::publishing::{self, Published};
use crate::threads::locked;
use crate::view::View;
use crate::{Caller, Database, Error, Event, Events, Note, NoteKind, Querent, TablePatterns};
use discretion::Discretion;
use files::Stamp;
use holdings::Holdings;

/// One caller's knowledge of one source, as a question uses it.
#[derive(Default)]
pub struct Knowledge {
    notes: Vec<Note>,
    /// The places in `notes` of the examples, by id. A draft is no example yet.
    verified: HashMap<String, usize>,
    /// Descriptions, synonyms and relationships.
    of_schema: Vec<Held>,
    /// Places in `of_schema`, by the table's own name in lower case.
    by_table: HashMap<String, Vec<usize>>,
    pub(crate) published: Vec<Published>,
    /// Of a caller under a policy.
    secrets: Option<Secrets>,
    /// The last catalog that it was applied to, and the outcome.
    applied: Mutex<Option<(Arc<Catalog>, Arc<Catalog>)>>,
}

/// The knowledge of each set of tables, with the version that it was read from.
pub(crate) type Cache = tokio::sync::Mutex<HashMap<TablePatterns, (Version, Arc<Knowledge>)>>;

#[derive(PartialEq)]
pub(crate) struct Version {
    files: Vec<Stamp>,
    store: Option<(String, i64)>,
    has_drafts: bool,
}

impl Querent {
    pub async fn knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Arc<Knowledge>, Error> {
        database.view(caller, self.settings(), events, cancel).knowledge().await
    }
}

impl Knowledge {
    pub(crate) async fn of(view: &View<'_>) -> Result<Arc<Self>, Error> {
        let mut cache = view.database.knowledge.lock().await;
        let version = Version {
            files: files::stamps(view.knowledge_folder()).await?,
            store: stored::version(view).await?,
            // A draft may quote stored values.
            has_drafts: view.settings.shares_values,
        };
        if let Some((_, knowledge)) = cache.get(&view.caller.tables).filter(|it| it.0 == version) {
            return Ok(Arc::clone(knowledge));
        }
        let holdings = Holdings::read(view).await?;
        // A source that has just got its place in the store knows nothing new.
        let changes = |it: &Version| it.store.as_ref().map_or(0, |it| it.1);
        let is_same = |it: &Version| it.files == version.files && changes(it) == changes(&version);
        if !cache.get(&view.caller.tables).is_some_and(|it| is_same(&it.0)) {
            holdings.announce(view.events);
        }
        let mut entries = holdings.visible(view).await?;
        entries.retain(|it| version.has_drafts || !it.entry.draft);
        let (mut discretion, mut published) = (Discretion::of(view).await?, Vec::new());
        for candidate in publishing::published(view).await? {
            let is_permitted = match &mut discretion {
                Some(discretion) => discretion.permits(&candidate.note).await?,
                None => true,
            };
            published.extend(is_permitted.then_some(candidate));
        }
        let secrets = discretion.map(|it| it.secrets);
        let knowledge = Arc::new(Self { published, secrets, ..Self::new(entries) });
        cache.insert(view.caller.tables.clone(), (version, Arc::clone(&knowledge)));
        Ok(knowledge)
    }

    fn new(entries: Vec<Held>) -> Self {
        let mut knowledge = Self::default();
        for held in entries {
            if matches!(held.entry.content, Content::Example { .. }) {
                if held.entry.draft {
                    continue;
                }
                knowledge.verified.insert(held.id.clone(), knowledge.notes.len());
            }
            if let Some(Target { table, .. }) = held.entry.target() {
                for name in
                    HashSet::from([table.to_lowercase(), names::last_part(table).to_lowercase()])
                {
                    knowledge.by_table.entry(name).or_default().push(knowledge.of_schema.len());
                }
            }
            match held.entry.content {
                Content::Description { .. }
                | Content::Synonyms { .. }
                | Content::Relationship { .. } => knowledge.of_schema.push(held),
                _ => knowledge.notes.extend(notes_of(&held)),
            }
        }
        knowledge
    }

    /// Whether it names nothing that the caller's policies hide.
    pub(crate) fn may_tell(&self, text: &str) -> bool {
        self.secrets.as_ref().is_none_or(|it| !it.are_told_by(text))
    }

    /// Terms, rules, examples and passages. An id lasts from run to run.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What it says of a table of the caller's catalog, or of one of its columns.
    pub fn description(&self, table: &Table, column: Option<&str>) -> Option<Note> {
        let column = match column {
            Some(name) => Some(names::column_of(table, name)?),
            None => None,
        };
        let (comment, synonyms) = match column.map(|it| &table.columns[it]) {
            Some(column) => (&column.comment, &column.synonyms),
            None => (&table.comment, &table.synonyms),
        };
        let is_about_it = |target: &Target| {
            names::fits(&target.table, table)
                && target.column.as_ref().map(|it| names::column_of(table, it)) == column.map(Some)
        };
        let places = self.by_table.get(&table.name.to_lowercase())?;
        let own = || {
            let entries = places.iter().rev().map(|it| &self.of_schema[*it]);
            entries.filter(|it| it.entry.target().is_some_and(is_about_it))
        };
        let described = own().find_map(|held| match &held.entry.content {
            Content::Description { text, .. } if comment.as_ref() == Some(text) => {
                Some((held, &**text))
            }
            _ => None,
        });
        let renamed = || own().find(|it| matches!(it.entry.content, Content::Synonyms { .. }));
        let (held, text) = described.or_else(|| Some((renamed()?, "")))?;
        Some(Note {
            name: held.entry.name(),
            synonyms: synonyms.clone(),
            origin: held.origin(),
            ..Note::new(NoteKind::Description, &held.id, text)
        })
    }

    /// The example with this very question, if a person wrote or approved one.
    pub fn verified(&self, question: &str) -> Option<&Note> {
        self.verified.get(&entry::example_id(question)).map(|it| &self.notes[*it])
    }

    /// The catalog with its descriptions, synonyms and relationships.
    pub(crate) fn applied_to(&self, catalog: Arc<Catalog>, events: &Events) -> Arc<Catalog> {
        if self.of_schema.is_empty() {
            return catalog;
        }
        let mut last = locked(&self.applied);
        if let Some((_, known)) = last.as_ref().filter(|it| Arc::ptr_eq(&it.0, &catalog)) {
            return Arc::clone(known);
        }
        let (known, misses) = apply::applied(&catalog, &self.of_schema);
        if misses > 0 && last.is_none() {
            let entries = words::counted(misses as u64, "knowledge entry");
            let line = format!("The schema does not fit {entries}. See `querent knowledge check`.");
            events.send(Event::Notice(line));
        }
        Arc::clone(&last.insert((catalog, Arc::new(known))).1)
    }
}

fn notes_of(held: &Held) -> Vec<Note> {
    let note = |kind, name: &str, text: &str| Note {
        name: name.to_owned(),
        sql: held.entry.sql().map(str::to_owned),
        origin: held.origin(),
        ..Note::new(kind, &held.id, text)
    };
    match &held.entry.content {
        Content::Term { name, synonyms, definition, .. } => {
            vec![Note { synonyms: synonyms.clone(), ..note(NoteKind::Term, name, definition) }]
        }
        Content::Rule { text } => vec![note(NoteKind::Rule, "", text)],
        Content::Example { question, .. } => vec![note(NoteKind::Example, question, "")],
        Content::Document { path, text } => {
            let title =
                std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            let mut seen = HashSet::new();
            let notes = passages::split(text).into_iter().map(|passage| {
                let name = match passage.headings.join(" > ") {
                    headings if headings.is_empty() => title.to_string(),
                    headings => headings,
                };
                let digest = entry::digest(&format!("{path}\n{name}\n{}", passage.text));
                Note {
                    id: format!("passage:{digest}"),
                    origin: Some(format!("{path}:{}", passage.line)),
                    ..note(NoteKind::Passage, &name, &passage.text)
                }
            });
            notes.filter(|it| seen.insert(it.id.clone())).collect()
        }
        _ => Vec::new(),
    }
}
