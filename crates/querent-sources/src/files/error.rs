//! Why an import fails, and why one of its files does.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The cause ends with its fix.
    #[error("cannot import {path}: {cause}")]
    File { path: PathBuf, cause: String },
    #[error("{0} holds no CSV, Excel, Parquet or JSON file. Give --db the folder that does")]
    NoFiles(PathBuf),
    #[error("{path} holds {count} data files, and the limit is {limit}. Put fewer in one folder")]
    TooManyFiles { path: PathBuf, count: usize, limit: usize },
    #[error("{0:?} is not a known encoding. Give --encoding a name such as utf-8 or windows-1252")]
    Encoding(String),
    #[error("{0:?} cannot separate fields. Give --separator one ASCII character, not a quote")]
    Separator(char),
    #[error("{0:?} is not a decimal mark. Give --decimal-mark a point or a comma")]
    DecimalMark(char),
}

#[derive(Debug)]
pub(super) enum Fault {
    /// The cause and its fix. The other files and sheets are still imported.
    Input(String),
    Cache(String),
    Cancelled,
}

pub(super) type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn input(cause: &str) -> Self {
        Self::Input(cause.to_owned())
    }

    pub fn unreadable(error: io::Error) -> Self {
        Self::Input(format!("{}. Check the path and its permissions", error.kind()))
    }

    /// `detail` is in the words of the format's own reader.
    pub fn damaged(detail: impl ToString) -> Self {
        let detail = querent_sql::words::shortened(&detail.to_string(), 120);
        Self::Input(format!("it is damaged or cut short ({detail}). Save or download it again"))
    }

    pub fn cache(error: impl ToString) -> Self {
        Self::Cache(error.to_string())
    }
}
