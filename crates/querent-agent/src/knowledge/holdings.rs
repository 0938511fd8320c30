//! All that is known of a source: the store's entries, with a folder's laid over them.

use std::collections::{BTreeMap, HashSet};

use querent_sql::catalog::Catalog;
use querent_sql::words;

use super::discretion::Discretion;
use super::entry::{Content, Entry, Held, Place};
use super::error::{Fault, KnowledgeError};
use super::files::Folder;
use super::fragment;
use super::names::{Names, last_part};
use super::stored::{self, Stored};
use crate::view::View;
use crate::{Error, Event, Events, TablePatterns};

/// A question's notices name this many faults, and this many differences, and count the rest.
const MOST_ANNOUNCED: usize = 20;

pub(super) struct Holdings {
    pub folder: Option<Folder>,
    stored: BTreeMap<String, Stored>,
    pub faults: Vec<Fault>,
}

impl Holdings {
    pub async fn read(view: &View<'_>) -> Result<Self, Error> {
        match view.knowledge_folder() {
            Some(path) => Self::with(view, Some(Folder::read(path).await?)).await,
            None => Self::with(view, None).await,
        }
    }

    /// The folder need not exist yet.
    pub async fn for_adding(view: &View<'_>) -> Result<Self, Error> {
        view.require_manager()?;
        match view.knowledge_folder() {
            Some(path) => Self::with(view, Some(Folder::read_if_present(path).await?)).await,
            None => Self::with(view, None).await,
        }
    }

    async fn with(view: &View<'_>, folder: Option<Folder>) -> Result<Self, Error> {
        let (stored, mut faults) = stored::read(view).await?;
        faults.extend(folder.iter().flat_map(|it| it.faults.clone()));
        // They quote the entries, and name the server's files.
        faults.retain(|_| view.manages());
        Ok(Self { folder, stored, faults })
    }

    fn in_files(&self) -> &[Held] {
        self.folder.as_ref().map_or(&[], |it| &it.entries)
    }

    /// One for each id: the store's first, then the files'.
    pub fn entries(&self) -> Vec<Held> {
        let overlaid: HashSet<&String> = self.in_files().iter().map(|it| &it.id).collect();
        let stored = self.stored.iter().filter(|it| !overlaid.contains(it.0));
        stored.map(|it| it.1.held()).chain(self.in_files().iter().cloned()).collect()
    }

    /// Without those about tables that the caller's patterns leave out, or their policies hide.
    pub async fn visible(&self, view: &View<'_>) -> Result<Vec<Held>, Error> {
        let mut entries = self.entries();
        if !entries.is_empty() && view.caller.tables != TablePatterns::default() {
            keep_visible(&mut entries, &view.schema().await?);
        }
        match Discretion::of(view).await? {
            Some(mut discretion) => discretion.entries(entries).await,
            None => Ok(entries),
        }
    }

    /// Tells of the faults, and of where a file overrules the store.
    pub fn announce(&self, events: &Events) {
        let differs =
            |held: &&Held| self.stored.get(&held.id).is_some_and(|it| it.entry != held.entry);
        let differences = self.in_files().iter().filter(differs).map(|held| {
            let (origin, name) = (held.origin().unwrap_or_default(), held.entry.name());
            format!("{origin}: the store defines `{name}` differently. The file is used.")
        });
        let faults = self.faults.iter().map(Fault::to_string);
        let groups = [
            (faults.collect::<Vec<_>>(), "more fault", "check"),
            (differences.collect(), "more difference", "import"),
        ];
        for (mut lines, noun, command) in groups {
            if lines.len() > MOST_ANNOUNCED {
                let rest = words::counted(lines.drain(MOST_ANNOUNCED..).len() as u64, noun);
                lines.push(format!("And {rest}. See `querent knowledge {command}`."));
            }
            lines.into_iter().for_each(|it| events.send(Event::Notice(it)));
        }
    }

    /// Where changes go.
    pub fn place(&self) -> Place {
        if self.folder.is_some() { Place::File } else { Place::Store }
    }

    /// The entries of that place, as they are written there.
    pub fn editable(&self) -> Vec<&Entry> {
        match &self.folder {
            Some(folder) => folder.editable().map(|it| &it.entry).collect(),
            None => self.stored.values().map(|it| &it.entry).collect(),
        }
    }

    /// Fails for an entry that a change would not reach.
    pub fn check_editable(&self, held: &Held) -> Result<(), KnowledgeError> {
        let id = held.id.clone();
        match held.place {
            place if place == self.place() => Ok(()),
            Place::Dbt => {
                Err(KnowledgeError::InDbt { id, origin: held.origin().unwrap_or_default() })
            }
            _ => Err(KnowledgeError::InStore(id)),
        }
    }

    pub async fn put(&self, view: &View<'_>, entries: &[Entry]) -> Result<(), Error> {
        match &self.folder {
            Some(folder) => {
                view.database.knowledge.lock().await.clear();
                Ok(folder.put(entries)?)
            }
            None => stored::put(view, &self.stored, entries).await,
        }
    }

    pub async fn remove(&self, view: &View<'_>, ids: &[String]) -> Result<(), Error> {
        match &self.folder {
            Some(folder) => Ok(ids.iter().try_for_each(|it| folder.remove(it))?),
            None => stored::change(view, &[], ids).await,
        }
    }
}

/// Rules and documents are about no table in particular, and stay.
pub(super) fn keep_visible(entries: &mut Vec<Held>, catalog: &Catalog) {
    let names = Names::of(catalog);
    let left_out: HashSet<String> = catalog.left_out.iter().map(|it| it.to_lowercase()).collect();
    let columns = catalog.tables.iter().flat_map(|it| &it.columns);
    let columns: HashSet<String> = columns.map(|it| it.name.to_lowercase()).collect();
    let is_left_out = |table: &str| {
        [table, &last_part(table)].iter().any(|it| left_out.contains(&it.to_lowercase()))
            && names.table(table).is_err()
    };
    let is_column_left_out =
        |end: &String| end.rsplit_once('.').is_some_and(|it| is_left_out(it.0));
    let names_one = |mention: &fragment::Mention| {
        let whole = mention.parts.join(".");
        let may_be_table = mention.is_relation || !columns.contains(&whole.to_lowercase());
        match mention.parts.len() {
            1 => may_be_table && is_left_out(&whole),
            _ if mention.is_relation => is_left_out(&whole),
            _ => is_column_left_out(&whole),
        }
    };
    entries.retain(|Held { entry, .. }| match (&entry.content, entry.target(), entry.sql()) {
        (Content::Relationship { from, to }, ..) => !from.iter().chain(to).any(is_column_left_out),
        (_, Some(target), _) => !is_left_out(&target.table),
        (_, _, Some(sql)) => !fragment::mentions(sql, catalog.dialect).iter().any(names_one),
        _ => true,
    });
}
