//! Files that are arriving. Their names come from a client, so they are made fit to be file names.

use std::path::{Path, PathBuf};

use querent_sources::{engine_of, files};
use querent_sql::{Dialect, words};
use tempfile::TempDir;

use super::Sources;
use super::leftovers::unwritable;
use super::uploads::UploadedFile;
use crate::Error;

const MOST_FILES: usize = 100;
/// File systems take 255, and SQLite adds to a name.
const NAME_BYTES: usize = 200;

/// Dropping it removes the files.
pub struct Staging {
    folder: TempDir,
    names: Vec<String>,
}

impl Sources {
    pub fn stage_upload(&self) -> Result<Staging, Error> {
        Ok(Staging { folder: self.scratch_folder()?, names: Vec::new() })
    }
}

impl Staging {
    /// Where to write the file that a client calls `name`.
    pub fn place(&mut self, name: &str) -> Result<PathBuf, Error> {
        let name = fit(name);
        let refusal = match name.len() {
            0 => "a file has no name. Give each one, such as sales.csv".to_owned(),
            length if length > NAME_BYTES => {
                let start = words::shortened(&name, 40);
                format!("the name of {start} is over {NAME_BYTES} bytes long. Shorten it")
            }
            _ if self.names.len() >= MOST_FILES => {
                format!("one source holds at most {MOST_FILES} uploaded files. Send fewer")
            }
            _ if self.names.iter().any(|it| it.to_lowercase() == name.to_lowercase()) => {
                format!("two files are named {name}. Rename one")
            }
            _ => {
                let path = self.folder.path().join(&name);
                self.names.push(name);
                return Ok(path);
            }
        };
        Err(Error::BadSource(refusal))
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Fails unless each is of a kind that may be uploaded.
    pub(super) fn files(&self) -> Result<Vec<UploadedFile>, Error> {
        if self.names.is_empty() {
            return Err(Error::BadSource("the upload holds no file. Add at least one".to_owned()));
        }
        self.names.iter().map(|name| self.file(name)).collect()
    }

    fn file(&self, name: &str) -> Result<UploadedFile, Error> {
        let path = self.folder().join(name);
        let bytes = path.metadata().map_err(|error| unwritable(self.folder(), &error))?.len();
        let fault = match engine_of(&path) {
            _ if bytes == 0 => "is empty. Export it again",
            // Its views can read files, and its reader is not made for those of strangers.
            Some(Dialect::Duckdb) => {
                "is a DuckDB file, which could reach the server's own files. Export its tables as \
                 Parquet, and upload those"
            }
            None if !files::is_importable(&path) => {
                "is not of a kind that can be read. Upload SQLite, or files that end in .csv, .tsv, \
                 .xlsx, .xls, .ods, .parquet, .json or .jsonl"
            }
            _ => return Ok(UploadedFile { name: name.to_owned(), bytes }),
        };
        Err(Error::Unusable(format!("{name} {fault}")))
    }
}

/// Its last part, which is not hidden, and has nothing that a file system or a terminal acts on.
fn fit(name: &str) -> String {
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_unfit = |it: char| {
        it.is_control()
            || r#":*?"<>|"#.contains(it)
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    last.trim_matches(|it: char| it == '.' || it.is_whitespace()).replace(is_unfit, "_")
}
