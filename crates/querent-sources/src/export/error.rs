//! What can go wrong with an export. Every message names the cause and the fix.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::xlsx::MOST_COLUMNS;
use crate::server::root_cause;

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cancelled")]
    Cancelled,
    #[error("cannot tell the format of {0}. End the name with .csv, .json, .xlsx or .parquet")]
    UnknownFormat(PathBuf),
    #[error("there is no folder {0}. Create it, or choose another --output")]
    NoFolder(PathBuf),
    #[error("{0} is not an ordinary file. Choose another --output")]
    NotAFile(PathBuf),
    #[error("cannot write {path}: {cause}. Check permissions and quotas, or change --output")]
    Unwritable { path: PathBuf, cause: String },
    #[error("there is no room on the disk for {0}. Free some space, or choose another --output")]
    DiskFull(PathBuf),
    #[error("the result has no columns, so there is nothing to write. Select at least one")]
    NoColumns,
    #[error(
        "the result has {0} columns, and an Excel sheet holds {MOST_COLUMNS}. Select fewer, or \
         write .csv or .parquet"
    )]
    TooManyColumns(usize),
    #[error("{0} was not written, because not all of the result arrived. Try again")]
    Incomplete(PathBuf),
}

impl ExportError {
    pub(super) fn writing(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull(path.to_owned()),
            _ => Self::Unwritable { path: path.to_owned(), cause: root_cause(error) },
        }
    }
}
