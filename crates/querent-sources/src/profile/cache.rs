//! Profiles on disk: one file for each database, replaced whole. A damaged one is rebuilt.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use querent_sql::catalog::Table;
use querent_sql::profile::TableProfile;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{SourceError, restricted};

/// Raise this when a profile's fields or their meanings change.
const FORMAT: u32 = 3;
const FOLDER_BYTES: u64 = 256 << 20;
/// A busy server has always changed. What was slow to learn of it is trusted this long, as a sample.
const REST: SignedDuration = SignedDuration::from_hours(1);

pub(super) struct ProfileCache {
    folder: PathBuf,
    path: PathBuf,
    content: Content,
    changed: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    version: String,
    tables: BTreeMap<String, Entry>,
    /// Whether the data confirmed each guessed relationship.
    verdicts: BTreeMap<String, bool>,
    verdicts_since: Timestamp,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// The database's version when the table was read.
    pub version: String,
    read_at: Timestamp,
    pub was_slow: bool,
    columns: Vec<String>,
    /// Absent when it could not be read.
    pub profile: Option<Arc<TableProfile>>,
}

impl Entry {
    pub fn is_recent(&self) -> bool {
        is_recent(self.read_at)
    }
}

impl ProfileCache {
    pub fn load(folder: &Path, identity: &str, version: &str, is_server: bool) -> Self {
        let path = path_of(folder, identity);
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut content: Content = stored.unwrap_or_default();
        if content.version != version && !(is_server && is_recent(content.verdicts_since)) {
            (content.verdicts, content.verdicts_since) = (BTreeMap::new(), Timestamp::now());
        }
        version.clone_into(&mut content.version);
        Self { folder: folder.to_owned(), path, content, changed: false }
    }

    /// What was last learned of the table, if it still has the same columns.
    pub fn get(&self, table: &Table) -> Option<&Entry> {
        self.content.tables.get(&table.full_name()).filter(|it| it.columns == columns_of(table))
    }

    pub fn put(&mut self, table: &Table, profile: Option<Arc<TableProfile>>, was_slow: bool) {
        let (version, read_at) = (self.content.version.clone(), Timestamp::now());
        let entry = Entry { version, read_at, was_slow, columns: columns_of(table), profile };
        self.content.tables.insert(table.full_name(), entry);
        self.changed = true;
    }

    pub fn verdict(&self, relationship: &str) -> Option<bool> {
        self.content.verdicts.get(relationship).copied()
    }

    pub fn put_verdict(&mut self, relationship: &str, confirmed: bool) {
        self.content.verdicts.insert(relationship.to_owned(), confirmed);
        self.changed = true;
    }

    pub fn save(&self) -> Result<(), SourceError> {
        if !self.changed {
            return Ok(());
        }
        let failed = |error: io::Error| SourceError::Cache {
            folder: self.folder.clone(),
            cause: error.kind().to_string(),
        };
        self.write().map_err(failed)?;
        evict_oldest(&self.folder);
        Ok(())
    }

    fn write(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // Readable by its owner alone, since it holds stored values.
        let partial = tempfile::NamedTempFile::new_in(&self.folder)?;
        let mut writer = BufWriter::new(partial.as_file());
        serde_json::to_writer(&mut writer, &self.content)?;
        writer.flush()?;
        drop(writer);
        partial.persist(&self.path)?;
        Ok(())
    }
}

/// The name of a profile that was made under policies starts with that of the whole database's.
fn path_of(folder: &Path, identity: &str) -> PathBuf {
    let name = match restricted::whole_identity(identity) {
        Some(whole) => format!("{}-{}", stem_of(whole), stem_of(identity)),
        None => stem_of(identity),
    };
    folder.join(name).with_extension("json")
}

fn stem_of(identity: &str) -> String {
    hex::encode(&Sha256::digest(format!("{FORMAT} {identity}"))[..16])
}

pub(super) fn remove(folder: &Path, identity: &str) {
    let _ = fs::remove_file(path_of(folder, identity));
    let start = format!("{}-", stem_of(identity));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&start) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn columns_of(table: &Table) -> Vec<String> {
    table.columns.iter().map(|it| format!("{} {}", it.name, it.declared_type)).collect()
}

fn is_recent(moment: Timestamp) -> bool {
    Timestamp::now().duration_since(moment).abs() < REST
}

fn evict_oldest(folder: &Path) {
    let described = |entry: fs::DirEntry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len(), entry.path()))
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(described).collect();
    files.sort();
    let mut kept = 0;
    for (_, bytes, path) in files.into_iter().rev() {
        kept += bytes;
        if kept > FOLDER_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}
