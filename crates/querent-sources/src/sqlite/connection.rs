//! A connection that cannot write, whatever gets past the guard.
//!
//! The read-only flag protects the file. It still lets through ATTACH, VACUUM INTO, temporary
//! tables and pragmas, which the authorizer stops.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{math, unreadable};
use crate::SourceError;

const LOCK_WAIT: Duration = Duration::from_secs(2);
const LARGEST_VALUE_BYTES: i32 = 128 << 20;

pub(super) struct ReadOnlyConnection {
    pub sqlite: Connection,
    pub path: PathBuf,
}

impl ReadOnlyConnection {
    pub fn open(path: &Path) -> Result<Self, SourceError> {
        match std::fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(SourceError::Missing(path.into()));
            }
            Err(error) => return Err(unreadable(path, error)),
            Ok(file) if !file.is_file() => return Err(unreadable(path, "it is not a file")),
            Ok(file) if file.len() == 0 => {
                return Err(SourceError::Empty(path.display().to_string()));
            }
            Ok(_) => {}
        }
        let absolute = std::path::absolute(path).map_err(|error| unreadable(path, error))?;
        let sqlite = connect(&absolute, OpenFlags::empty()).or_else(|error| {
            // A write-ahead database needs side files, which a read-only folder cannot take.
            // With no log there, nothing is writing to it.
            let cannot_create = matches!(
                error.sqlite_error_code(),
                Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly)
            );
            match cannot_create && !log_path(path).exists() {
                true => connect(Path::new(&immutable_uri(&absolute)), OpenFlags::SQLITE_OPEN_URI),
                false => Err(error),
            }
        });
        Ok(Self { sqlite: sqlite.map_err(|error| explain(path, error))?, path: path.to_owned() })
    }

    pub fn explain(&self, error: rusqlite::Error) -> SourceError {
        explain(&self.path, error)
    }
}

pub(super) fn log_path(database: &Path) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn immutable_uri(path: &Path) -> String {
    let escaped =
        path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    format!("file:{escaped}?immutable=1")
}

fn connect(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut sqlite = Connection::open_with_flags(path, flags)?;
    sqlite.busy_timeout(LOCK_WAIT)?;
    sqlite.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    sqlite.set_limit(Limit::SQLITE_LIMIT_LENGTH, LARGEST_VALUE_BYTES)?;
    math::register(&sqlite)?;
    // Opening reads nothing, so this is where a locked or damaged file shows.
    sqlite.query_row("SELECT COUNT(*) FROM sqlite_schema", [], |_| Ok(()))?;
    sqlite.authorizer(Some(authorize))?;
    Ok(sqlite)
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
        ) => unreadable(path, error),
        (_, rusqlite::Error::SqlInputError { msg, .. }) => SourceError::Query(msg),
        (_, error) => SourceError::Query(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Inside the crate, since nothing outside it can hand a connection unguarded SQL.
    #[test]
    fn statements_that_bypass_the_guard_change_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shop.sqlite");
        let setup = "CREATE TABLE item (id); INSERT INTO item VALUES (1)";
        Connection::open(&path).unwrap().execute_batch(setup).unwrap();
        let before = std::fs::read(&path).unwrap();
        let copy = folder.path().join("copy.sqlite");

        let connection = ReadOnlyConnection::open(&path).unwrap();
        for statement in [
            "DELETE FROM item",
            "DROP TABLE item",
            "UPDATE sqlite_master SET sql = ''",
            "CREATE TEMP VIEW item AS SELECT 2",
            "PRAGMA user_version = 7",
            "PRAGMA case_sensitive_like = 1",
            "BEGIN",
            &format!("ATTACH '{}' AS other", path.display()),
            &format!("VACUUM INTO '{}'", copy.display()),
        ] {
            assert!(connection.sqlite.execute_batch(statement).is_err(), "{statement}");
        }
        assert_eq!(std::fs::read(&path).unwrap(), before);
        assert!(!copy.exists());
    }
}
