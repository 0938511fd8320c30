//! CSV, Excel, Parquet and JSON files, imported into a cached SQLite file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::SourceError;

/// What the user settled. Whatever is absent is inferred.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportOptions {
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<char>,
    pub separator: Option<char>,
    /// A WHATWG label, such as `windows-1251`.
    pub encoding: Option<String>,
    /// The line or row that holds the names, from 1; 0 when there is none.
    pub header_row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// False when the cached import was still good.
    pub is_new: bool,
    /// What was read, decided or dropped, one short line each.
    pub lines: Vec<String>,
    /// What could make an answer wrong, each with the option that settles it. Shown on every run.
    pub doubts: Vec<String>,
}

pub struct Imported {
    pub database: PathBuf,
    pub report: Report,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {}

/// By its extension.
pub fn is_importable(_path: &Path) -> bool {
    false
}

/// Each path is a file or a folder of them.
pub async fn import(
    paths: &[PathBuf],
    _options: &ImportOptions,
    _cache: &Path,
    _cancel: &CancellationToken,
) -> Result<Imported, SourceError> {
    Err(SourceError::Unreadable { path: paths[0].clone(), cause: "it is not a file".into() })
}

pub(crate) fn register_functions(_sqlite: &rusqlite::Connection) -> rusqlite::Result<()> {
    Ok(())
}
