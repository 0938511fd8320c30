//! Decides which file a change belongs in, and saves it there.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{Folder, edit, listing};
use crate::knowledge::entry::{Content, Entry, Held, Place};
use crate::knowledge::error::KnowledgeError;
use crate::text_file::{TextFile, write_whole};

const DEFAULT_FILE: &str = "knowledge.yaml";
/// Kept apart, so that a team can review or discard them together.
const DRAFTS_FILE: &str = "drafts.yaml";

impl Folder {
    /// The entries that may be changed, as they are written.
    pub fn editable(&self) -> impl Iterator<Item = &Held> {
        self.written.iter().filter(|it| it.place == Place::File)
    }

    /// Changes each entry where it stands, and adds a new one beside its like.
    pub fn put(&self, entries: &[Entry]) -> Result<(), KnowledgeError> {
        let (mut own, mut homes) = (HashMap::new(), HashMap::new());
        for held in self.editable() {
            let known: &mut &Held = own.entry(held.id.as_str()).or_insert(held);
            if known.entry.draft && !held.entry.draft {
                *known = held;
            }
            if let Some(file) = held.file.as_deref().filter(|it| *it != DRAFTS_FILE) {
                homes.entry(kinship(&held.entry)).or_insert(file);
            }
        }
        let mut additions: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
        for entry in entries {
            match (own.get(entry.id().as_str()), &entry.content) {
                (Some(old), _) if old.entry == *entry => {}
                // A file that was not read as this document, such as one of dbt's, is not replaced.
                (old, Content::Document { path, text }) => self.rewrite(path, |there| {
                    (old.is_some() || there.trim().is_empty()).then(|| format!("{text}\n"))
                })?,
                (Some(Held { file: Some(file), entry: old, .. }), _) => {
                    self.rewrite(file, |text| edit::change(text, old, entry))?;
                }
                _ => {
                    let home = homes.get(&kinship(entry)).copied().unwrap_or(DEFAULT_FILE);
                    additions
                        .entry(if entry.draft { DRAFTS_FILE } else { home })
                        .or_default()
                        .push(entry);
                }
            }
        }
        for (file, entries) in additions {
            let add = |file| self.rewrite(file, |text| edit::add(text, &entries));
            match &self.only_file {
                Some(only) if listing::is_yaml(only) => add(only)?,
                Some(only) => return Err(KnowledgeError::Uneditable(self.base.join(only))),
                None => match add(file) {
                    Err(KnowledgeError::Uneditable(_)) if !entries[0].draft => add(DEFAULT_FILE)?,
                    outcome => outcome?,
                },
            }
        }
        Ok(())
    }

    /// From every file that has it. A document is a file, which is deleted.
    pub fn remove(&self, id: &str) -> Result<(), KnowledgeError> {
        for held in self.editable().filter(|it| it.id == id) {
            let path = self.path_of(held);
            match (&held.entry.content, &held.file) {
                (Content::Document { .. }, _) | (_, None) => {
                    fs::remove_file(&path).map_err(|it| KnowledgeError::unwritable(&path, &it))?;
                }
                (_, Some(file)) => self.rewrite(file, |text| edit::remove(text, &held.entry))?,
            }
        }
        Ok(())
    }

    /// The file is read again, since a person may have saved it meanwhile.
    fn rewrite(
        &self,
        name: &str,
        edit: impl FnOnce(&str) -> Option<String>,
    ) -> Result<(), KnowledgeError> {
        let path = self.base.join(name);
        let _lock = lock_folder_of(&path).map_err(|it| KnowledgeError::unwritable(&path, &it))?;
        let file = match TextFile::read(&path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(KnowledgeError::unreadable(&path, &error)),
        };
        let text = edit(file.as_ref().map_or("", |it| &it.text));
        let text = text.ok_or_else(|| KnowledgeError::Uneditable(path.clone()))?;
        let written = match file {
            Some(file) => file.replace(&path, &text),
            None => write_whole(&path, text.as_bytes()),
        };
        written.map_err(|error| KnowledgeError::unwritable(&path, &error))
    }
}

/// Creates the folder, and keeps other writers out of it, where its file system has locks.
///
/// A lock on the file itself would not outlast a save, which replaces the file.
fn lock_folder_of(path: &Path) -> io::Result<Option<File>> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    Ok(File::open(folder).ok().filter(|it| it.lock().is_ok()))
}

/// What entries have in common that belong in one file: their table, or else their kind.
fn kinship(entry: &Entry) -> String {
    match entry.target() {
        Some(target) => format!("table:{}", target.table.to_lowercase()),
        None => entry.id().split(':').next().unwrap_or_default().to_owned(),
    }
}
