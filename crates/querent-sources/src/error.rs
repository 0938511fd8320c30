//! What can go wrong with a database. Every message names the cause and the fix.

use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cancelled")]
    Cancelled,
    /// The engine's own words about a faulty query. Another query may well run.
    #[error("{0}")]
    Query(String),
    #[error(
        "the query ran for {} s and was stopped. Narrow it, or raise --timeout",
        .0.as_secs_f64()
    )]
    Timeout(Duration),
    #[error("{0}:// databases are not supported. Give --db the path of a SQLite file")]
    UnsupportedScheme(String),
    #[error("there is no database at {0}. Check the path, or try `--db demo`")]
    Missing(PathBuf),
    #[error("cannot read {path}: {cause}. Check the path and its permissions")]
    Unreadable { path: PathBuf, cause: String },
    #[error("{0} is empty: it has no tables. Give --db a database that holds data")]
    Empty(String),
    #[error("{0} is not a SQLite database, or is encrypted. Give --db a plain SQLite file")]
    NotSqlite(PathBuf),
    #[error(
        "{0} is corrupt. Restore it from a backup, or rescue a copy with the sqlite3 shell's \
         `.recover`"
    )]
    Corrupt(PathBuf),
    #[error("{0} is locked by another program. Let that finish or close it, then try again")]
    Locked(PathBuf),
    #[error("the disk is full, and the query needs temporary space. Free some, or set TMPDIR")]
    DiskFull,
    #[error("cannot write in {folder}: {cause}. Free some space, or choose another --cache")]
    Cache { folder: PathBuf, cause: String },
}

impl SourceError {
    /// Whether the fault lies with one query, rather than with the database.
    pub fn is_about_the_query(&self) -> bool {
        matches!(self, Self::Query(_) | Self::Timeout(_))
    }
}
