//! The store as one SQLite file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use async_trait::async_trait;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as NO_CHECKPOINT_ON_CLOSE;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, Params, ffi, params_from_iter};

use super::{Access, Cell, Connection, Engine, Lock, PATIENCE, Row, RowLocks};
use crate::{StoreError, home};

/// A larger file would slow each start. Its corruption shows when a statement meets it.
const MOST_BYTES_TO_VERIFY: u64 = 4 << 20;

/// More than one turn uses, so that the next prepares none.
const STATEMENTS_KEPT: usize = 64;

/// None of these is kept in the file. `secure_delete` erases what a retired key could open.
const SETTINGS: &str =
    "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";

pub(super) struct Sqlite {
    path: PathBuf,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Result<Self, StoreError> {
        // SQLite would take a relative path that starts with `file:` for a URI.
        let path = std::path::absolute(&path).map_err(|cause| StoreError::file(&path, cause))?;
        home::create_if_missing(&path).map_err(|cause| StoreError::file(&path, cause))?;
        Ok(Self { path })
    }
}

impl fmt::Display for Sqlite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(formatter)
    }
}

#[async_trait]
impl Engine for Sqlite {
    async fn connect(&self) -> Result<Box<dyn Connection>, StoreError> {
        let path = self.path.clone();
        let connection = blocking(&self.path, move || open(&path)).await?;
        Ok(Box::new(Open { path: self.path.clone(), connection: Arc::new(Mutex::new(connection)) }))
    }
}

fn open(path: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    // Closing would fold a crashed program's log into a file that may not be ours to change.
    connection
        .set_db_config(NO_CHECKPOINT_ON_CLOSE, size(&path.with_extension("sqlite-wal")) > 0)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

struct Open {
    path: PathBuf,
    connection: Arc<Mutex<rusqlite::Connection>>,
}

impl Open {
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let connection = Arc::clone(&self.connection);
        let work = move || work(&connection.lock().unwrap_or_else(PoisonError::into_inner));
        blocking(&self.path, work).await
    }
}

#[async_trait]
impl Connection for Open {
    async fn query(&self, sql: &str, parameters: Vec<Cell>) -> Result<Vec<Row>, StoreError> {
        let sql = numbered(sql);
        self.run(move |it| it.prepare_cached(&sql)?.query_map(bound(parameters), row)?.collect())
            .await
    }

    async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError> {
        let sql = numbered(sql);
        self.run(move |it| Ok(it.prepare_cached(&sql)?.execute(bound(parameters))? as u64)).await
    }

    async fn script(&self, sql: &str) -> Result<(), StoreError> {
        let sql = sql.to_owned();
        self.run(move |it| it.execute_batch(&sql)).await
    }

    async fn begin(&self, _: Access) -> Result<(), StoreError> {
        self.run(|connection| {
            // Only a store that is ours is written to.
            connection.set_db_config(NO_CHECKPOINT_ON_CLOSE, false)?;
            connection.execute_batch("BEGIN IMMEDIATE")
        })
        .await
    }

    /// A transaction has the whole file to itself already.
    async fn lock(&self, _: Lock) -> Result<(), StoreError> {
        Ok(())
    }

    fn row_locks(&self) -> RowLocks {
        RowLocks::default()
    }

    fn tables_query(&self) -> &'static str {
        "SELECT name FROM sqlite_schema"
    }

    fn owned_tables_query(&self) -> &'static str {
        "SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns \
         WHERE tables.type = 'table' AND columns.name = 'owner'"
    }

    async fn verify(&self) -> Result<(), StoreError> {
        if size(&self.path) > MOST_BYTES_TO_VERIFY {
            return Ok(());
        }
        let check = self.run(|it| it.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)));
        let verdict: String = check.await?;
        match verdict == "ok" {
            true => Ok(()),
            false => Err(StoreError::Corrupt(self.path.display().to_string())),
        }
    }

    async fn adopt(&self) -> Result<(), StoreError> {
        self.run(|connection| {
            connection.set_db_config(NO_CHECKPOINT_ON_CLOSE, false)?;
            let started = Instant::now();
            loop {
                // The switch fails at once when another process writes, whatever the busy timeout.
                match connection.execute_batch("PRAGMA journal_mode = WAL") {
                    Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => {
                        thread::sleep(Duration::from_millis(5));
                    }
                    outcome => return outcome,
                }
            }
        })
        .await
    }
}

/// SQLite reads `$2` as a name, and numbers names in the order that they appear.
fn numbered(sql: &str) -> String {
    sql.replace('$', "?")
}

fn bound(parameters: Vec<Cell>) -> impl Params {
    params_from_iter(parameters.into_iter().map(|cell| match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => Value::Integer(number),
        Cell::Text(text) => Value::Text(text),
        Cell::Bytes(bytes) => Value::Blob(bytes),
    }))
}

fn row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    let cell = |index| match row.get_ref(index)? {
        ValueRef::Null => Ok(Cell::Null),
        ValueRef::Integer(number) => Ok(Cell::Integer(number)),
        ValueRef::Blob(bytes) => Ok(Cell::Bytes(bytes.to_vec())),
        _ => row.get(index).map(Cell::Text),
    };
    (0..row.as_ref().column_count()).map(cell).collect::<Result<_, _>>().map(Row::new)
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |it| it.len())
}

async fn blocking<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce() -> rusqlite::Result<T> + Send + 'static,
) -> Result<T, StoreError> {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome.map_err(|error| explain(path, &error)),
        Err(cause) => Err(StoreError::file(path, cause)),
    }
}

fn is_busy(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

fn explain(path: &Path, error: &rusqlite::Error) -> StoreError {
    let store = path.display().to_string();
    let Some(failure) = error.sqlite_error() else {
        return StoreError::Failed { store, cause: error.to_string() };
    };
    match (failure.code, failure.extended_code.get()) {
        (_, ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY) => {
            StoreError::Duplicate
        }
        (ErrorCode::NotADatabase, _) => StoreError::Foreign(store),
        (ErrorCode::DatabaseCorrupt, _) => StoreError::Corrupt(store),
        (ErrorCode::DatabaseBusy, _) => StoreError::Busy(store),
        (ErrorCode::DiskFull, _) => StoreError::DiskFull(store),
        (ErrorCode::CannotOpen, _) => StoreError::file(path, "it cannot be opened"),
        (ErrorCode::ReadOnly | ErrorCode::PermissionDenied | ErrorCode::SystemIoFailure, _) => {
            StoreError::file(path, error)
        }
        _ => StoreError::Failed { store, cause: error.to_string() },
    }
}
