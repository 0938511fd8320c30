//! Imports on disk: a folder for each set of paths and options, with a database and its report.
//!
//! Both are replaced whole. The report names the very database that it describes, so a run that is
//! killed between the two leaves an import that is built again.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use super::inputs::Inputs;
use super::{ImportOptions, Imported, Report};
use crate::SourceError;

/// Raise this when the same files would be imported differently.
const FORMAT: u32 = 1;
const FOLDER_BYTES: u64 = 8 << 30;
/// An import that was used so lately may be about to be opened.
const GRACE: Duration = Duration::from_secs(600);
const LOCK_POLL: Duration = Duration::from_millis(25);
const IMPORTS: &str = "imports";
const DATABASE: &str = "data.sqlite";
const RECORD: &str = "report.json";
const PARTIAL: &str = ".partial";

pub(super) struct Entry {
    folder: PathBuf,
    inputs_version: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    inputs_version: String,
    database_version: (u64, SystemTime),
    report: Report,
}

impl Entry {
    pub fn new(cache: &Path, inputs: &Inputs, options: &ImportOptions) -> Self {
        let digest = |text: String| hex::encode(&Sha256::digest(text)[..16]);
        let key = digest(format!("{:?} {options:?}", inputs.roots));
        let versions: Vec<&String> = inputs.files.iter().map(|it| &it.version).collect();
        let inputs_version = digest(format!("{FORMAT} {versions:?}"));
        Self { folder: cache.join(IMPORTS).join(key), inputs_version }
    }

    /// `build` is given an empty file to make the database in.
    pub fn get_or_build(
        &self,
        cancel: &CancellationToken,
        build: impl FnOnce(&Path) -> Result<Report, SourceError>,
    ) -> Result<Imported, SourceError> {
        if let Some(imported) = self.get() {
            return Ok(imported);
        }
        // Also beforehand, since what a killed run left may take the room that this one needs.
        self.evict_others();
        let _lock = self.lock(cancel)?;
        if let Some(imported) = self.get() {
            return Ok(imported);
        }
        remove_partial_files(&self.folder);
        let partial = self.partial_file().map_err(|error| self.failed(error))?;
        let report = build(partial.path())?;
        self.put(partial, &report).map_err(|error| self.failed(error))?;
        self.evict_others();
        let report = Report { is_new: true, ..report };
        Ok(Imported { database: self.folder.join(DATABASE), report })
    }

    fn get(&self) -> Option<Imported> {
        let (database, path) = (self.folder.join(DATABASE), self.folder.join(RECORD));
        let record: Record = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
        let is_good = record.inputs_version == self.inputs_version
            && record.database_version == version_of(&database).ok()?;
        // The time of the report is that of the last use. The database's must stay as it is.
        let touch = |file: File| file.set_modified(SystemTime::now());
        let _ = File::options().write(true).open(path).and_then(touch);
        is_good.then_some(Imported { database, report: record.report })
    }

    fn put(&self, database: NamedTempFile, report: &Report) -> io::Result<()> {
        database.as_file().sync_all()?;
        let record = Record {
            inputs_version: self.inputs_version.clone(),
            database_version: version_of(database.path())?,
            report: report.clone(),
        };
        database.persist(self.folder.join(DATABASE))?;
        let partial = self.partial_file()?;
        fs::write(partial.path(), serde_json::to_vec(&record)?)?;
        partial.persist(self.folder.join(RECORD))?;
        Ok(())
    }

    fn evict_others(&self) {
        if let Some(imports) = self.folder.parent() {
            evict(imports, FOLDER_BYTES);
        }
    }

    /// Waits for any other run that is importing the same files, or is removing their import.
    fn lock(&self, cancel: &CancellationToken) -> Result<File, SourceError> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true);
        while !cancel.is_cancelled() {
            let attempt = try_lock(&self.folder)
                .or_else(|_| builder.create(&self.folder).and_then(|()| try_lock(&self.folder)));
            match attempt.map_err(|error| self.failed(error))? {
                Some(lock) => return Ok(lock),
                None => std::thread::sleep(LOCK_POLL),
            }
        }
        Err(SourceError::Cancelled)
    }

    /// Readable by its owner alone.
    fn partial_file(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::with_prefix_in(PARTIAL, &self.folder)
    }

    fn failed(&self, error: io::Error) -> SourceError {
        SourceError::Cache { folder: self.folder.clone(), cause: error.kind().to_string() }
    }
}

/// Removes the import that the source of this identity reads, if it reads one.
pub fn forget(cache: &Path, identity: &str) {
    let Ok(imports) = fs::canonicalize(cache.join(IMPORTS)) else { return };
    let key = Path::new(identity).strip_prefix(&imports).ok().and_then(|it| it.components().next());
    if let Some(Component::Normal(key)) = key {
        let _ = fs::remove_dir_all(imports.join(key));
    }
}

fn version_of(database: &Path) -> io::Result<(u64, SystemTime)> {
    let file = fs::metadata(database)?;
    Ok((file.len(), file.modified()?))
}

/// Where the file system has no locks, two runs at worst do the same work.
fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    let file = File::options().append(true).create(true).open(folder.join("lock"))?;
    let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// What a killed run left. The caller holds the folder's lock.
fn remove_partial_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PARTIAL) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Removes the imports that were used least lately, and those that never finished.
fn evict(imports: &Path, most_bytes: u64) {
    let described = |entry: fs::DirEntry| {
        let folder = entry.path();
        let (_, used) = version_of(&folder.join(RECORD)).or_else(|_| version_of(&folder)).ok()?;
        Some((used, version_of(&folder.join(DATABASE)).map_or(0, |(bytes, _)| bytes), folder))
    };
    let mut entries: Vec<_> =
        fs::read_dir(imports).into_iter().flatten().flatten().filter_map(described).collect();
    entries.sort();
    let mut kept = 0;
    for (used, bytes, folder) in entries.into_iter().rev() {
        kept += bytes;
        let Ok(Some(_lock)) = try_lock(&folder) else { continue };
        if (kept > most_bytes || bytes == 0) && used.elapsed().is_ok_and(|age| age >= GRACE) {
            let _ = fs::remove_dir_all(folder);
        } else {
            remove_partial_files(&folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eviction_spares_what_is_recent_or_being_built() {
        let imports = tempfile::tempdir().unwrap();
        let folder = |name: &str| imports.path().join(name);
        for (name, hours) in [("new", 0), ("newer", 0), ("old", 2), ("busy", 3)] {
            fs::create_dir(folder(name)).unwrap();
            fs::write(folder(name).join(DATABASE), [0; 100]).unwrap();
            fs::write(folder(name).join(".partial1"), [0; 100]).unwrap();
            let used = SystemTime::now() - Duration::from_secs(hours * 3600);
            File::create(folder(name).join(RECORD)).unwrap().set_modified(used).unwrap();
        }
        let _lock = try_lock(&folder("busy")).unwrap();
        evict(imports.path(), 150);

        let left = ["new", "newer", "old", "busy"].map(|name| folder(name).exists());
        assert_eq!(left, [true, true, false, true]);
        assert!(!folder("new/.partial1").exists() && folder("busy/.partial1").exists());
    }
}
