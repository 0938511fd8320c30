//! What sources leave in this machine's cache, and removing it when they have gone.
//!
//! Each source or upload has a folder, named by its id. It holds an upload's files and their import,
//! and a note of each database that was opened, which leads to the profiles and imports kept
//! elsewhere. So any replica can tidy up knowing only that an id has left the store.

use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use querent_sources::{SourceError, files, profile};
use querent_store::Store;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::Sources;
use crate::models::SAVED_PROMPTS;
use crate::{Database, Error, Settings};

const NOTE: &str = "identity";
/// For uploads on their way in and exports on their way out.
const SCRATCH: &str = "transfers";
/// By then, whatever was working on a scratch folder or an unfinished upload has been killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(6 * 3600);

#[derive(Clone)]
pub(super) struct Leftovers {
    /// One store's, since several may share a cache.
    root: PathBuf,
    cache: PathBuf,
    profiles: PathBuf,
}

impl Sources {
    /// In the cache, since the system's temporary folder is often held in memory.
    pub fn scratch_folder(&self) -> Result<TempDir, Error> {
        let folder = self.settings.cache.join(SCRATCH);
        let made = create_private(&folder).and_then(|()| tempfile::tempdir_in(&folder));
        made.map_err(|error| unwritable(&folder, &error))
    }

    /// Removes what belongs to sources that other processes removed, and what killed ones left.
    pub async fn sweep(&self) -> Result<(), Error> {
        let Some(store) = self.existing_store().await? else { return Ok(()) };
        store.abandon_uploads_older_than(ABANDONED_AFTER).await?;
        let leftovers = self.leftovers(store);
        // Listed first: an id is in the store before it has a folder.
        let names = entries(&leftovers.root).filter_map(|it| it.file_name().into_string().ok());
        let ids = Vec::from_iter(names);
        let existing = store.existing_ids(&ids).await?;
        for id in ids.iter().filter(|it| !existing.contains(*it)) {
            self.changed(id);
            leftovers.purge(id).await;
        }
        let is_old = |entry: &fs::DirEntry| {
            let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            matches!(age, Ok(Ok(age)) if age > ABANDONED_AFTER)
        };
        for entry in Vec::from_iter(entries(&self.settings.cache.join(SCRATCH)).filter(is_old)) {
            let _ = tokio::fs::remove_dir_all(entry.path()).await;
        }
        Ok(())
    }

    pub(super) fn leftovers(&self, store: &Store) -> Leftovers {
        Leftovers::of(&self.settings, store)
    }
}

impl Leftovers {
    pub fn of(settings: &Settings, store: &Store) -> Self {
        let (cache, profiles) = (settings.cache.clone(), settings.profile_folder());
        Self { root: cache.join("sources").join(store.fingerprint()), cache, profiles }
    }

    pub fn folder(&self, id: &str) -> PathBuf {
        self.root.join(id)
    }

    /// A cache that cannot take the note has taken nothing else.
    pub fn note(&self, id: &str, database: &Database) {
        let (folder, identity) = (self.folder(id), database.source.identity());
        let path = folder.join(hex::encode(&Sha256::digest(&identity)[..16])).with_extension(NOTE);
        if !path.exists() {
            let _ = create_private(&folder).and_then(|()| fs::write(path, identity));
        }
    }

    /// A profile or an import that another source uses too goes with the last of them.
    pub async fn purge(&self, id: &str) {
        let (Self { root, cache, profiles }, folder) = (self.clone(), self.folder(id));
        let purge = move || {
            let is_note = |it: &fs::DirEntry| it.path().extension().is_some_and(|it| it == NOTE);
            for note in entries(&folder).filter(is_note) {
                let Ok(identity) = fs::read_to_string(note.path()) else { continue };
                let mut others = entries(&root).map(|it| it.path()).filter(|it| *it != folder);
                if !others.any(|it| it.join(note.file_name()).exists()) {
                    profile::forget(&profiles, &identity);
                    files::forget(&cache, &identity);
                    // They hold stored values, and nothing tells whose.
                    let _ = fs::remove_dir_all(cache.join(SAVED_PROMPTS));
                }
            }
            let _ = fs::remove_dir_all(&folder);
        };
        let _ = tokio::task::spawn_blocking(purge).await;
    }
}

pub(super) fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

pub(super) fn unwritable(folder: &Path, error: &io::Error) -> Error {
    SourceError::Cache { folder: folder.to_owned(), cause: error.kind().to_string() }.into()
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
