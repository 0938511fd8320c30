//! Which files of a folder hold knowledge.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::dbt;
use crate::knowledge::error::{Fault, KnowledgeError};
use crate::text_file::cause;

const MOST_DEPTH: usize = 12;
/// Of any kind, so that a home folder given by mistake is not walked to its end.
const MOST_NAMES: usize = 50_000;
const MOST_FILE_BYTES: u64 = 16 << 20;
const MOST_BYTES: u64 = 64 << 20;

/// A file as it was seen, which tells whether to read it again.
#[derive(Clone, PartialEq)]
pub(crate) struct Stamp {
    /// Within the folder, with `/` between the parts.
    pub name: String,
    bytes: u64,
    modified: Option<SystemTime>,
}

#[derive(Default)]
pub(super) struct Listing {
    /// The folder that the names start from.
    pub base: PathBuf,
    pub files: Vec<Stamp>,
    /// Each means that something was left out.
    pub faults: Vec<Fault>,
    /// So that a link to a folder above leads nowhere.
    visited: HashSet<PathBuf>,
    names: usize,
    bytes: u64,
}

pub(super) fn is_markdown(name: &str) -> bool {
    name.to_lowercase().ends_with(".md")
}

pub(super) fn is_yaml(name: &str) -> bool {
    [".yaml", ".yml"].iter().any(|it| name.to_lowercase().ends_with(it))
}

/// `path` is a folder, or one file.
pub(super) fn list(path: &Path) -> Result<Listing, KnowledgeError> {
    let unreadable = |error| KnowledgeError::unreadable(path, &error);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    let mut listing = Listing { base: path.to_owned(), ..Listing::default() };
    if metadata.is_dir() {
        listing.folder("", 0).map_err(unreadable)?;
        return Ok(listing);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name == dbt::PROJECT_FILE {
        return list(&Path::new(".").join(path).with_file_name(""));
    }
    if !metadata.is_file() || !(is_yaml(&name) || is_markdown(&name)) {
        return Err(KnowledgeError::NoFiles(path.to_owned()));
    }
    listing.base.pop();
    listing.file(name.into_owned(), &metadata);
    Ok(listing)
}

impl Listing {
    /// `prefix` is empty, or ends in `/`.
    fn folder(&mut self, prefix: &str, depth: usize) -> std::io::Result<()> {
        let folder = self.base.join(prefix);
        if !self.visited.insert(folder.canonicalize()?) {
            return Ok(());
        }
        let entries = fs::read_dir(&folder)?.take(MOST_NAMES + 1);
        let mut names =
            entries.map(|it| Ok(it?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
        names.sort();
        let is_dbt = names.iter().any(|it| it == dbt::PROJECT_FILE);
        for own in names {
            self.names += 1;
            if self.names == MOST_NAMES + 1 {
                self.leave_out(
                    &folder,
                    "files after the first 50,000 are left out. Name a narrower folder",
                );
            }
            if self.names > MOST_NAMES {
                break;
            }
            let (path, own) = (folder.join(&own), own.to_string_lossy());
            let is_dbts =
                dbt::BUILT_FOLDERS.contains(&&*own) || dbt::SETTINGS_FILES.contains(&&*own);
            if own.starts_with(['.', '~'])
                || matches!(&*own, "node_modules" | "__MACOSX")
                || (is_dbt && (is_dbts || own.contains("compose.y")))
                || path.join("pyvenv.cfg").exists()
            {
                continue;
            }
            let is_wanted = is_yaml(&own) || is_markdown(&own);
            let outcome = match fs::metadata(&path) {
                Ok(it) if it.is_dir() && depth == MOST_DEPTH => {
                    self.leave_out(
                        &path,
                        &format!(
                            "it is over {MOST_DEPTH} folders deep, and is left out. Move it up"
                        ),
                    );
                    continue;
                }
                Ok(it) if it.is_dir() => self.folder(&format!("{prefix}{own}/"), depth + 1),
                Ok(it) if it.is_file() && is_wanted => {
                    self.file(format!("{prefix}{own}"), &it);
                    continue;
                }
                Err(error) if is_wanted => Err(error),
                _ => continue,
            };
            if let Err(error) = outcome {
                self.leave_out(&path, &format!("cannot read it: {}", cause(&error)));
            }
        }
        Ok(())
    }

    fn file(&mut self, name: String, metadata: &fs::Metadata) {
        let (bytes, path) = (metadata.len(), self.base.join(&name));
        if bytes > MOST_FILE_BYTES {
            self.leave_out(&path, "it is larger than 16 MB, and is left out. Split it");
        } else if self.bytes + bytes > MOST_BYTES {
            self.leave_out(
                &path,
                "the folder's files pass 64 MB, and this one is left out. Name a narrower folder",
            );
        } else {
            self.bytes += bytes;
            self.files.push(Stamp { name, bytes, modified: metadata.modified().ok() });
        }
    }

    fn leave_out(&mut self, path: &Path, message: &str) {
        self.faults.push(Fault::in_file(path, None, message));
    }
}
