//! The cache's folder for one repository or local model, as a reader sees it.
//!
//! ```text
//! hub/OWNER/REPO/  or  converted/HASH-OF-PATH/
//!     Q4_K_M/      an entry: GGUF files and record.json
//!     .lock  .downloads/  .work/      the workshop's
//! ```

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Check, Installed};
use crate::hub::{HubError, Repo, sha256_of};

pub(super) const RECORD_FILE: &str = "record.json";

const REPOSITORIES: &str = "hub";
const LOCAL_MODELS: &str = "converted";

pub(super) struct Shelf {
    pub folder: PathBuf,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Record {
    /// `hf:OWNER/REPO`, or a folder.
    pub source: String,
    /// The repository's revision, or a fingerprint of the folder's files.
    pub version: String,
    pub quantization: String,
    /// Whether the source's bare name means this quantization.
    pub preferred: bool,
    /// The one to load comes first.
    pub files: Vec<RecordedFile>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct RecordedFile {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

/// A model in the cache.
pub(super) struct Entry {
    pub folder: PathBuf,
    pub record: Record,
}

impl Shelf {
    pub fn of_repository(cache: &Path, repo: &Repo) -> Self {
        let [owner, name] = repo.parts();
        Self { folder: cache.join(REPOSITORIES).join(owner).join(name) }
    }

    pub fn of_local_model(cache: &Path, canonical_path: &Path) -> Self {
        let hash = Sha256::digest(canonical_path.as_os_str().as_encoded_bytes());
        Self { folder: cache.join(LOCAL_MODELS).join(hex::encode(&hash[..8])) }
    }

    pub fn all(cache: &Path) -> Result<Vec<Self>, HubError> {
        let within = |folder: &Path| subfolders(folder).map_err(HubError::cache(folder));
        let mut folders = within(&cache.join(LOCAL_MODELS))?;
        for owner in within(&cache.join(REPOSITORIES))? {
            folders.extend(within(&owner)?);
        }
        Ok(folders.into_iter().map(|folder| Self { folder }).collect())
    }

    /// Passes over an entry whose files are missing or of the wrong size, so it is fetched again.
    pub fn entries(&self) -> Vec<Entry> {
        subfolders(&self.folder).unwrap_or_default().into_iter().filter_map(Entry::read).collect()
    }

    pub fn find(&self, quantization: Option<&str>) -> Option<Entry> {
        self.entries().into_iter().find(|entry| match quantization {
            Some(quantization) => entry.record.quantization == quantization,
            None => entry.record.preferred,
        })
    }
}

impl Entry {
    fn read(folder: PathBuf) -> Option<Self> {
        let record: Record =
            serde_json::from_slice(&fs::read(folder.join(RECORD_FILE)).ok()?).ok()?;
        let is_whole = |file: &RecordedFile| {
            fs::metadata(folder.join(&file.name)).is_ok_and(|found| found.len() == file.bytes)
        };
        let usable = !record.files.is_empty() && record.files.iter().all(is_whole);
        usable.then_some(Self { folder, record })
    }

    pub fn installed(&self) -> Installed {
        let Record { source, quantization, preferred, files, .. } = &self.record;
        Installed {
            name: if *preferred { source.clone() } else { format!("{source}:{quantization}") },
            path: self.folder.join(files.first().map_or("", |file| &file.name)),
            bytes: files.iter().map(|file| file.bytes).sum(),
        }
    }

    pub async fn passes(&self, check: Check) -> bool {
        if check == Check::Checksum {
            for file in &self.record.files {
                let found = sha256_of(&self.folder.join(&file.name)).await;
                if !found.is_ok_and(|sha256| sha256 == file.sha256) {
                    return false;
                }
            }
        }
        true
    }
}

/// Sorted, and without the hidden ones.
fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let children = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        children => children?,
    };
    let mut folders = Vec::new();
    for child in children {
        let child = child?;
        if child.path().is_dir() && !child.file_name().as_encoded_bytes().starts_with(b".") {
            folders.push(child.path());
        }
    }
    folders.sort();
    Ok(folders)
}
