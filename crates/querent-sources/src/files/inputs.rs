//! From the paths that the user gave to the files that are read.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::ImportError;
use crate::SourceError;

const MOST_FILES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Delimited,
    Tabbed,
    /// As likely to be prose as a table, so it is read only when it is named.
    PlainText,
    Workbook,
    Parquet,
    Json,
    JsonLines,
}

pub(super) struct Inputs {
    /// What the user named, made absolute.
    pub roots: Vec<PathBuf>,
    pub files: Vec<Input>,
    /// Those that hold data files, which are not read.
    pub subfolders: Vec<String>,
}

pub(super) struct Input {
    pub path: PathBuf,
    pub format: Format,
    /// Differs whenever the file may have changed.
    pub version: String,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "csv" => Self::Delimited,
            "tsv" | "tab" => Self::Tabbed,
            "txt" => Self::PlainText,
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Workbook,
            "parquet" | "pq" => Self::Parquet,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            _ => return None,
        })
    }
}

impl Input {
    fn new(path: PathBuf, format: Format) -> Self {
        let stamp = fs::metadata(&path).map(|it| version(&it)).unwrap_or_default();
        Self { version: format!("{:?} {stamp}", path.file_name()), path, format }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(super) fn list(paths: &[PathBuf]) -> Result<Inputs, SourceError> {
    let mut inputs = Inputs { roots: Vec::new(), files: Vec::new(), subfolders: Vec::new() };
    for path in paths {
        let unreadable = |cause: String| SourceError::Unreadable { path: path.clone(), cause };
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::NotFound => SourceError::Missing(path.clone()),
            kind => unreadable(kind.to_string()),
        };
        let root = fs::canonicalize(path).map_err(failed)?;
        if inputs.roots.contains(&root) {
            continue;
        }
        if root.is_dir() {
            inputs.add_folder(path).map_err(failed)?;
        } else if root.is_file() {
            let format = Format::of(path).unwrap_or(Format::PlainText);
            inputs.files.push(Input::new(path.clone(), format));
        } else {
            return Err(unreadable("it is not a file".into()));
        }
        inputs.roots.push(root);
    }
    let path = paths.first().cloned().unwrap_or_default();
    match inputs.files.len() {
        0 => Err(ImportError::NoFiles(path).into()),
        1..=MOST_FILES => Ok(inputs),
        count => Err(ImportError::TooManyFiles { path, count, limit: MOST_FILES }.into()),
    }
}

impl Inputs {
    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        for path in visible_entries(folder)? {
            if path.is_dir() {
                let entries = visible_entries(&path).unwrap_or_default();
                if entries.iter().any(|it| format_in_folder(it).is_some()) {
                    self.subfolders.extend(path.file_name().map(|it| it.display().to_string()));
                }
            } else if let Some(format) = format_in_folder(&path) {
                self.files.push(Input::new(path, format));
            }
        }
        Ok(())
    }
}

pub(crate) fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        // Excel keeps `~$book.xlsx` beside an open workbook.
        if !name.starts_with('.') && !name.starts_with("~$") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// A pipe would block for ever. A broken link is kept, so that it is reported.
pub(super) fn format_in_folder(path: &Path) -> Option<Format> {
    Format::of(path).filter(|it| *it != Format::PlainText && (path.is_file() || !path.exists()))
}

fn version(file: &Metadata) -> String {
    // A copy can keep its original's size and time, but not its time of change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = file.created().ok();
    format!("{} {:?} {changed:?}", file.len(), file.modified().ok())
}
