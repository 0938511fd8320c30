//! A connection that cannot write, whatever gets past the guard.
//!
//! The read-only flag protects the file. It still lets through ATTACH, VACUUM INTO, temporary
//! tables and pragmas, which the authorizer stops.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{LOG_SUFFIX, MAIN, math};
use crate::SourceError;
use crate::schemas::{self, Schema};

const LOCK_WAIT: Duration = Duration::from_secs(2);
const LARGEST_VALUE_BYTES: i32 = 128 << 20;
/// SQLite's own limit, as it is built.
const MOST_ATTACHED: usize = 10;

pub(super) struct ReadOnlyConnection {
    pub sqlite: Connection,
    pub files: Vec<Schema>,
}

impl ReadOnlyConnection {
    pub fn open(files: Vec<Schema>) -> Result<Self, SourceError> {
        let (main, attached) = files.split_at(usize::from(files[0].name == MAIN));
        if attached.len() > MOST_ATTACHED {
            return Err(SourceError::TooManyFiles(MOST_ATTACHED));
        }
        let failed = |error| explain(&files[0].path, error);
        let mut sqlite = match main {
            [file] => open_file(&file.path, connect)?,
            _ => connect(":memory:").map_err(failed)?,
        };
        for file in attached {
            open_file(&file.path, |uri| {
                connect(uri)?;
                sqlite.execute("ATTACH ?1 AS ?2", [uri, &file.name])
            })?;
        }
        restrict(&mut sqlite).map_err(failed)?;
        Ok(Self { sqlite, files })
    }

    pub fn explain(&self, error: rusqlite::Error) -> SourceError {
        match &self.files[..] {
            [only] => explain(&only.path, error),
            several => explain(format!("one of {}", schemas::identity(several)).as_ref(), error),
        }
    }
}

/// `open` is given the file's URI.
fn open_file<T>(path: &Path, open: impl Fn(&str) -> rusqlite::Result<T>) -> Result<T, SourceError> {
    match std::fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Err(SourceError::Missing(path.into()));
        }
        Err(error) => return Err(SourceError::unreadable(path, error)),
        Ok(file) if !file.is_file() => {
            return Err(SourceError::unreadable(path, "it is not a file"));
        }
        Ok(file) if file.len() == 0 => return Err(SourceError::Empty(path.display().to_string())),
        Ok(_) => {}
    }
    let absolute =
        std::path::absolute(path).map_err(|error| SourceError::unreadable(path, error))?;
    let uri = format!(
        "file:{}",
        percent_encode(absolute.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC)
    );
    let opened = open(&uri).or_else(|error| {
        // A write-ahead database needs side files, which a read-only folder cannot take.
        // With no log there, nothing is writing to it.
        let cannot_create =
            matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly));
        match cannot_create && !schemas::beside(path, LOG_SUFFIX).exists() {
            true => open(&format!("{uri}?immutable=1")),
            false => Err(error),
        }
    });
    opened.map_err(|error| explain(path, error))
}

/// The read-only flag also holds for the files that are attached later.
fn connect(uri: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_NO_MUTEX
        | OpenFlags::SQLITE_OPEN_URI;
    let sqlite = Connection::open_with_flags(uri, flags)?;
    sqlite.busy_timeout(LOCK_WAIT)?;
    // Opening reads nothing, so this is where a locked or damaged file shows.
    sqlite.query_row("SELECT COUNT(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(sqlite)
}

fn restrict(sqlite: &mut Connection) -> rusqlite::Result<()> {
    sqlite.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    sqlite.set_limit(Limit::SQLITE_LIMIT_LENGTH, LARGEST_VALUE_BYTES)?;
    math::register(sqlite)?;
    sqlite.authorizer(Some(authorize))
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => {
            !matches!(function_name, "load_extension" | "readfile" | "writefile" | "fts3_tokenizer")
        }
        AuthAction::Pragma { pragma_name, pragma_value } => match pragma_name {
            "table_info" | "table_xinfo" | "table_list" | "index_list" | "index_info"
            | "index_xinfo" | "foreign_key_list" => true,
            // Full-text tables ask for these.
            "data_version" | "page_size" => pragma_value.is_none(),
            _ => false,
        },
        // Declaring a table-valued function looks like this, and changes nothing.
        AuthAction::Update { table_name, .. } => table_name == "sqlite_master",
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}

fn explain(path: &Path, error: rusqlite::Error) -> SourceError {
    match (error.sqlite_error_code(), error) {
        (Some(ErrorCode::NotADatabase), _) => SourceError::NotSqlite(path.into()),
        (Some(ErrorCode::DatabaseCorrupt), _) => SourceError::Corrupt(path.into()),
        (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => {
            SourceError::Locked(path.into())
        }
        (Some(ErrorCode::DiskFull), _) => SourceError::DiskFull,
        (
            Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied | ErrorCode::SystemIoFailure),
            error,
        ) => SourceError::unreadable(path, error),
        (Some(ErrorCode::AuthorizationForStatementDenied), error)
            if error.to_string().contains(char::REPLACEMENT_CHARACTER) =>
        {
            SourceError::Query(
                "it reads a table or column whose name is not UTF-8. Rename that".into(),
            )
        }
        (_, rusqlite::Error::SqlInputError { msg, .. }) => SourceError::Query(msg),
        (_, error) => SourceError::Query(error.to_string()),
    }
}
