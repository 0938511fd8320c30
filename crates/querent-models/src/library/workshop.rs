//! The right to change a shelf, which one process holds at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::Check;
use super::shelf::{Entry, RECORD_FILE, Record, Shelf};
use crate::hub::HubError;
use crate::{Progress, Reporter};

const LOCK_FILE: &str = ".lock";
/// Outlives a run, so that the next one resumes.
const DOWNLOADS: &str = ".downloads";
/// Of no use after the run that made it.
const WORK: &str = ".work";

const LOCK_POLL: Duration = Duration::from_millis(100);
const SPARE_BYTES: u64 = 16 << 20;

pub(super) struct Workshop {
    folder: PathBuf,
    /// The system releases it when the file closes, even after a kill.
    _lock: File,
}

impl Workshop {
    pub async fn open(shelf: &Shelf, name: &str, report: &Reporter) -> Result<Self, HubError> {
        let folder = shelf.folder.clone();
        let cache_error = HubError::cache(&shelf.folder);
        fs::create_dir_all(&folder).map_err(cache_error)?;
        let lock = File::create(folder.join(LOCK_FILE)).map_err(cache_error)?;
        let mut announced = false;
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(cause)) => return Err(cache_error(cause)),
                Err(TryLockError::WouldBlock) => {}
            }
            if !std::mem::replace(&mut announced, true) {
                report(Progress::Notice(format!("Waiting for another run to prepare {name}.")));
            }
            tokio::time::sleep(LOCK_POLL).await;
        }
        discard(&folder.join(WORK));
        Ok(Self { folder, _lock: lock })
    }

    /// Removes an entry that fails the check, so that nothing loads it while it is replaced.
    pub async fn keep_if_sound(
        &self,
        entry: Entry,
        check: Check,
        report: &Reporter,
    ) -> Result<Option<Entry>, HubError> {
        if entry.passes(check).await {
            return Ok(Some(entry));
        }
        let name = entry.installed().name;
        report(Progress::Notice(format!("The cached copy of {name} is damaged; replacing it.")));
        self.remove(&entry.folder)?;
        Ok(None)
    }

    /// The folder for a revision's downloads. Those of other revisions cannot be resumed, and go.
    pub fn downloads(&self, revision: &str) -> Result<PathBuf, HubError> {
        let folder = self.folder.join(DOWNLOADS).join(revision);
        if !folder.is_dir() {
            self.discard_downloads();
            fs::create_dir_all(&folder).map_err(HubError::cache(&folder))?;
        }
        Ok(folder)
    }

    pub fn discard_downloads(&self) {
        discard(&self.folder.join(DOWNLOADS));
    }

    /// Its name is new each time, because a cancelled quantization runs on without the lock.
    pub fn scratch(&self) -> Result<TempDir, HubError> {
        let work = self.folder.join(WORK);
        fs::create_dir_all(&work)
            .and_then(|()| TempDir::new_in(&work))
            .map_err(HubError::cache(&work))
    }

    pub fn require_room(&self, bytes: u64) -> Result<(), HubError> {
        let needed_bytes = bytes.saturating_add(SPARE_BYTES);
        match fs4::available_space(&self.folder) {
            Ok(free_bytes) if free_bytes < needed_bytes => {
                Err(HubError::NoRoom { folder: self.folder.clone(), needed_bytes, free_bytes })
            }
            // Some file systems cannot tell. A write that fails still will.
            _ => Ok(()),
        }
    }

    /// Moves the record's files out of `from` and onto the shelf, in place of any like them.
    pub fn shelve(&self, record: Record, from: &Path) -> Result<Entry, HubError> {
        let cache_error = HubError::cache(&self.folder);
        let folder = self.folder.join(&record.quantization);
        let scratch = self.scratch()?;
        let staged = scratch.path().join("entry");
        // The record goes first: if the disk is full, the files stay where a retry finds them.
        write_record(&staged, &record).map_err(cache_error)?;
        if folder.exists() {
            self.remove(&folder)?;
        }
        for file in &record.files {
            fs::rename(from.join(&file.name), staged.join(&file.name)).map_err(cache_error)?;
        }
        fs::rename(&staged, &folder).map_err(cache_error)?;
        Ok(Entry { folder, record })
    }

    pub fn remove(&self, entry_folder: &Path) -> Result<(), HubError> {
        let bin = self.scratch()?;
        fs::rename(entry_folder, bin.path().join("entry")).map_err(HubError::cache(entry_folder))
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        discard(&self.folder.join(WORK));
    }
}

fn write_record(folder: &Path, record: &Record) -> io::Result<()> {
    fs::create_dir(folder)?;
    let mut file = File::create(folder.join(RECORD_FILE))?;
    file.write_all(&serde_json::to_vec_pretty(record)?)?;
    file.sync_all()
}

/// What cannot be removed only wastes space, and the next run tries again.
fn discard(folder: &Path) {
    let _ = fs::remove_dir_all(folder);
}
