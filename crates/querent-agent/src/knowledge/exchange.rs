//! Copies entries between files and the store.
//!
//! The store remembers what each entry was when it last agreed with a file. A side that still says
//! that has not changed, and yields to the other. When both have changed, it is a conflict.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::entry::{Entry, Held, Place};
use super::error::{Fault, KnowledgeError};
use super::files::Folder;
use super::holdings::keep_visible;
use super::stored::{self, Stored};
use crate::view::View;
use crate::{Caller, Database, Error, Events, Querent, TablePatterns};

const GONE_BUT_CHANGED: &str =
    "it has gone from the file, but was changed in the store. --force removes it";

/// What an import or an export did, by id. Public JSON: add, never rename.
#[derive(Debug, Default, Serialize, ToSchema)]
#[schema(as = KnowledgeExchange)]
pub struct Exchange {
    pub added: Vec<String>,
    pub updated: Vec<String>,
    pub removed: Vec<String>,
    /// Changed only on the receiving side, and left so.
    pub kept: Vec<String>,
    pub unchanged: usize,
    /// Changed on both sides, and left so.
    pub conflicts: Vec<Fault>,
    pub faults: Vec<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    File,
    Store,
}

impl Querent {
    /// `path` is a folder or a file, Querent's or dbt's. With `force`, the files always win.
    pub async fn import_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        path: &Path,
        force: bool,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Exchange, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let folder = Folder::read(path).await?;
        let (base, root) = absolute(&folder)?;
        import(&view, &folder, (&base, &root), |_| true, force).await
    }

    /// Writes the store's entries into a folder, among any that it has. Nothing is removed from it.
    pub async fn export_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        path: &Path,
        force: bool,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Exchange, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        let (mut known, faults) = stored::read(&view).await?;
        let mut entries: Vec<Held> = known.values().map(Stored::held).collect();
        if caller.tables != TablePatterns::default() {
            keep_visible(&mut entries, &view.schema().await?);
        }
        if path.is_file()
            || (!path.exists() && Folder::read_if_present(path).await?.only_file.is_some())
        {
            let problem = format!("{} names a file. Export to a folder", path.display());
            return Err(KnowledgeError::Invalid(problem).into());
        }
        std::fs::create_dir_all(path).map_err(|it| KnowledgeError::unwritable(path, &it))?;
        let folder = Folder::read(path).await?;
        let (base, root) = absolute(&folder)?;
        let mut outcome =
            Exchange { faults: [faults, folder.faults.clone()].concat(), ..Exchange::default() };
        let in_files: HashMap<&String, &Held> =
            folder.entries.iter().map(|it| (&it.id, it)).collect();
        let mut written: Vec<Entry> = Vec::new();
        for Held { id, entry, .. } in entries {
            match (known.get(&id), in_files.get(&id)) {
                (Some(old), Some(held)) => {
                    if outcome.settle(old, held, &folder, &root, Side::Store, force)
                        && held.entry != entry
                    {
                        written.push(entry);
                    }
                }
                _ => {
                    outcome.added.push(id);
                    written.push(entry);
                }
            }
        }
        folder.put(&written)?;

        let agreeing = Folder::read(path).await?.entries.into_iter().filter_map(|held| {
            let mut stored = known.remove(&held.id).filter(|it| it.entry == held.entry)?;
            stored.agree_with(&root, &base.join(held.file?));
            Some(stored)
        });
        stored::change(&view, &agreeing.collect::<Vec<_>>(), &[]).await?;
        Ok(outcome)
    }
}

/// `covers` says of a file under `root` whether an entry that has gone from it is to be removed.
pub(super) async fn import(
    view: &View<'_>,
    folder: &Folder,
    (base, root): (&Path, &Path),
    covers: impl Fn(&Path) -> bool,
    force: bool,
) -> Result<Exchange, Error> {
    let (mut known, _) = stored::read(view).await?;
    let mut outcome = Exchange { faults: folder.faults.clone(), ..Exchange::default() };
    let mut put = Vec::new();
    for held in &folder.entries {
        let old = known.remove(&held.id);
        match &old {
            None => outcome.added.push(held.id.clone()),
            Some(old) if outcome.settle(old, held, folder, root, Side::File, force) => {}
            Some(_) => continue,
        }
        let copies = old.map(|it| it.copies).unwrap_or_default();
        let mut new = Stored { entry: held.entry.clone(), copies, origin: held.origin() };
        new.agree_with(root, &base.join(held.file.as_deref().unwrap_or_default()));
        put.push(new);
    }

    // An entry that a fault hides has not gone.
    let faulty = folder
        .faults
        .iter()
        .filter_map(|it| Path::new(it.file.as_ref()?).strip_prefix(&folder.base).ok());
    let faulty: HashSet<PathBuf> = faulty.map(|it| base.join(it)).collect();
    if folder.files == 0 && folder.is_whole && known.values().all(|it| it.copy_in(root).is_none()) {
        return Err(KnowledgeError::NoFiles(folder.base.clone()).into());
    }
    // Nor may one whose file was renamed, and cannot be read under its new name.
    let is_read = |file: &PathBuf| {
        folder.entries.iter().any(|it| it.file.as_ref().is_some_and(|it| base.join(it) == *file))
    };
    let is_known = |file: &PathBuf| known.values().any(|it| it.copy_in(file).is_some());
    let sees_all = folder.is_whole && faulty.iter().all(|it| is_read(it) || is_known(it));
    for (id, old) in known.into_iter().filter(|_| sees_all) {
        match old.copy_in(root).filter(|it| covers(&it.file) && !faulty.contains(&it.file)) {
            Some(copy) if force || copy.hash == old.entry.hash() => outcome.removed.push(id),
            Some(copy) => outcome.conflicts.push(Fault {
                code: "conflict",
                file: Some(copy.file.display().to_string()),
                line: None,
                id: Some(id),
                message: GONE_BUT_CHANGED.to_owned(),
            }),
            None => {}
        }
    }
    stored::change(view, &put, &outcome.removed).await?;
    Ok(outcome)
}

impl Exchange {
    /// Counts an entry that both sides have, and returns whether the sender's stands.
    fn settle(
        &mut self,
        stored: &Stored,
        held: &Held,
        folder: &Folder,
        root: &Path,
        sender: Side,
        force: bool,
    ) -> bool {
        if stored.entry == held.entry {
            self.unchanged += 1;
            return true;
        }
        match newer(stored, &held.entry, root) {
            newer if force || newer == Some(sender) => {
                self.updated.push(held.id.clone());
                return true;
            }
            Some(_) => self.kept.push(held.id.clone()),
            None => {
                let winner = if sender == Side::File { "file's" } else { "store's" };
                let owner = if held.place == Place::Dbt { "dbt's file" } else { "the file" };
                self.conflicts.push(Fault {
                    code: "conflict",
                    file: Some(folder.path_of(held).display().to_string()),
                    line: held.line,
                    id: Some(held.id.clone()),
                    message: format!(
                        "{owner} and the store each have their own version. --force takes the \
                         {winner}"
                    ),
                });
            }
        }
        false
    }
}

/// Of two that differ, the one that changed while the other did not.
fn newer(stored: &Stored, in_file: &Entry, root: &Path) -> Option<Side> {
    let last_in_file = stored.copy_in(root).map(|it| it.hash.as_str()).or(stored.base());
    // Two folders may each have a README.md. A folder that has moved is still the one.
    let is_anothers =
        stored.copy_in(root).is_none() && stored.copies.last().is_some_and(|it| it.file.exists());
    if is_anothers && !stored.entry.draft {
        None
    } else if last_in_file == Some(&in_file.hash()) {
        Some(Side::Store)
    } else if stored.base() == Some(&stored.entry.hash()) || (stored.entry.draft && !in_file.draft)
    {
        Some(Side::File)
    } else {
        None
    }
}

/// The folder that the files' names start from, and the folder or single file that was read.
fn absolute(folder: &Folder) -> Result<(PathBuf, PathBuf), KnowledgeError> {
    let base = Path::new(".").join(&folder.base).canonicalize();
    let base = base.map_err(|error| KnowledgeError::unreadable(&folder.base, &error))?;
    let root = folder.only_file.as_ref().map_or_else(|| base.clone(), |it| base.join(it));
    Ok((base, root))
}
