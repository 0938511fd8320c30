//! What can go wrong with a database. Every message names the cause and the fix.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::export::ExportError;
use crate::files::ImportError;

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cancelled")]
    Cancelled,
    /// The engine's own words about a faulty query. Another query may well run.
    #[error("{0}")]
    Query(String),
    /// The caller's access policy refuses the query.
    #[error("{0}")]
    Forbidden(String),
    #[error(
        "the query ran for {} s and was stopped. Narrow it, or raise --timeout",
        .0.as_secs_f64()
    )]
    Timeout(Duration),
    #[error(
        "another session has locked a table that the query needs. Let that finish, then try again"
    )]
    Blocked,
    #[error(
        "{address} could not be told to stop the query, which may run until its timeout. To end \
         it now, run `KILL {session}` there"
    )]
    StillRunning { address: String, session: u32 },
    #[error("{0}:// is not a known kind of database. Use postgres, mysql, mssql or oracle")]
    UnsupportedScheme(String),
    #[error("the database URL is not valid: {0}")]
    Url(String),
    /// What a confined URL may not do.
    #[error("{0}")]
    NotAllowed(String),
    #[error("cannot reach {address}: {cause}. Check the host, the port and that the server runs")]
    Unreachable { address: String, cause: String },
    #[error("{address} refused the login: {cause}. Check the user, the password and the database")]
    Denied { address: String, cause: String },
    #[error("no secure connection to {address}: {cause}. Check sslmode and sslrootcert in the URL")]
    Tls { address: String, cause: String },
    #[error("the connection to {address} was lost: {cause}. Check the server, then try again")]
    Lost { address: String, cause: String },
    #[error(
        "{address} has a schema {schema} that is no copy of this file, and it was left as it is. \
         Load into another database, or drop or rename that schema yourself"
    )]
    SchemaTaken { address: String, schema: String },
    #[error(
        "cannot copy the data to {address}: {cause}. Nothing was changed there. Check that the \
         login may create a schema"
    )]
    NotLoaded { address: String, cause: String },
    #[error("the database driver stopped: {0}. Try again, and report it if it repeats")]
    Driver(String),
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error("there is no database at {0}. Check the path, or try `--db demo`")]
    Missing(PathBuf),
    #[error("cannot read {path}: {cause}. Check the path and its permissions")]
    Unreadable { path: PathBuf, cause: String },
    #[error("{0} is empty: it has no tables. Give --db a database that holds data")]
    Empty(String),
    #[error("{0} has no table that this login may read. Name another database, or grant SELECT")]
    NothingReadable(String),
    #[error(
        "{0} is not a SQLite or DuckDB database, or is encrypted. A table of data needs its \
         extension, such as .csv, .xlsx, .parquet or .json"
    )]
    NotSqlite(PathBuf),
    #[error(
        "DuckDB cannot open {path}: {cause}. Check that the file is whole, and the library as new as it"
    )]
    NotDuckdb { path: PathBuf, cause: String },
    #[error(
        "DuckDB files need its library, and {0}. Get libduckdb from https://duckdb.org/install, or \
         with `conda install -c conda-forge libduckdb`, and name it with --duckdb-library"
    )]
    NoDuckdb(String),
    #[error(
        "{0} is a DuckDB file and {1} is not, so they cannot be one source. Name only one kind"
    )]
    MixedFiles(PathBuf, PathBuf),
    #[error("one source holds at most {0} SQLite files. Name fewer")]
    TooManyFiles(usize),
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
        matches!(self, Self::Query(_) | Self::Forbidden(_) | Self::Timeout(_) | Self::Blocked)
    }

    pub(crate) fn driver(cause: impl ToString) -> Self {
        Self::Driver(cause.to_string())
    }

    pub(crate) fn url(fault: &str) -> Self {
        Self::Url(fault.to_owned())
    }

    pub(crate) fn unreadable(path: &Path, cause: impl ToString) -> Self {
        Self::Unreadable { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn silent(address: impl ToString, waited: Duration) -> Self {
        let cause = format!("no answer in {} s", waited.as_secs());
        Self::Unreachable { address: address.to_string(), cause }
    }
}
