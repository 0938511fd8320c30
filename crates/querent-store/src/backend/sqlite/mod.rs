//! The store as one SQLite file.
//!
//! Most statements take less time than handing them to another thread would, so they run on the
//! caller's. Whatever waits for the disk or a lock, or may be long, goes to a blocking thread.

mod writer;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use async_trait::async_trait;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as NO_CHECKPOINT_ON_CLOSE;
use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, OpenFlags, Params, ffi, params_from_iter};
use tokio::sync::OnceCell;

use super::{
    Access, Cell, Connection, Engine, Lock, PATIENCE, Pending, Row, RowLocks, STATEMENTS_KEPT,
};
use crate::{StoreError, home};
use writer::{Lease, Writer};

/// A larger file would slow each start. Its corruption shows when a statement meets it.
const MOST_BYTES_TO_VERIFY: u64 = 4 << 20;

/// A read that takes longer starts again on a blocking thread.
const MOMENT: Duration = Duration::from_millis(1);
/// Virtual machine steps between two looks at the clock.
const STEPS_PER_LOOK: i32 = 200;

/// None of these is kept in the file. `secure_delete` erases what a retired key could open.
/// The cache is 512 kB, since each connection has its own and the system's holds the file too.
const SETTINGS: &str = "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; \
    PRAGMA secure_delete = ON; PRAGMA cache_size = -512";

pub(super) struct Sqlite {
    path: Arc<Path>,
    /// Known to be a store of ours, and so free to change.
    is_adopted: Arc<AtomicBool>,
    writer: OnceCell<Writer>,
}

impl Sqlite {
    pub fn new(path: PathBuf) -> Result<Self, StoreError> {
        // SQLite would take a relative path that starts with `file:` for a URI.
        let path = std::path::absolute(&path).map_err(|cause| StoreError::file(&path, cause))?;
        home::create_if_missing(&path).map_err(|cause| StoreError::file(&path, cause))?;
        Ok(Self { path: path.into(), is_adopted: Arc::default(), writer: OnceCell::new() })
    }

    async fn open(&self, is_ours: bool) -> Result<rusqlite::Connection, StoreError> {
        let path = Arc::clone(&self.path);
        blocking(&self.path, move || open(&path, is_ours)).await
    }

    fn over(&self, link: Link) -> Box<dyn Connection> {
        Box::new(Open {
            path: Arc::clone(&self.path),
            link: Arc::new(Mutex::new(link)),
            is_adopted: Arc::clone(&self.is_adopted),
            is_brief: AtomicBool::new(false),
        })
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
        Ok(self.over(Link::Reader(self.open(self.is_adopted.load(Ordering::Relaxed)).await?)))
    }

    async fn writer(&self) -> Result<Option<Box<dyn Connection>>, StoreError> {
        // Only a store that is ours is written to.
        let open = async || self.open(true).await.map(|it| Writer::new(Arc::clone(&self.path), it));
        let leasing = self.writer.get_or_try_init(open).await?.lease();
        let lease = tokio::time::timeout(PATIENCE, leasing).await;
        let lease = lease.map_err(|_| StoreError::Busy(self.to_string()))??;
        Ok(Some(self.over(Link::Writer(lease))))
    }
}

fn open(path: &Path, is_ours: bool) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    // Closing would fold a crashed program's log into a file that may not be ours to change.
    let keeps_log = !is_ours && size(&path.with_extension("sqlite-wal")) > 0;
    connection.set_db_config(NO_CHECKPOINT_ON_CLOSE, keeps_log)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    connection.execute_batch(SETTINGS)?;
    Ok(connection)
}

struct Open {
    path: Arc<Path>,
    /// A statement on another thread keeps it, though its caller may be gone.
    link: Arc<Mutex<Link>>,
    is_adopted: Arc<AtomicBool>,
    is_brief: AtomicBool,
}

enum Link {
    Reader(rusqlite::Connection),
    Writer(Lease),
}

impl Link {
    fn connection(&mut self) -> rusqlite::Result<&mut rusqlite::Connection> {
        match self {
            Self::Reader(connection) => Ok(connection),
            Self::Writer(lease) => lease.connection(),
        }
    }
}

impl Open {
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let link = Arc::clone(&self.link);
        let work = move || work(link.lock().unwrap_or_else(PoisonError::into_inner).connection()?);
        match self.is_brief.load(Ordering::Relaxed) {
            true => work().map_err(|error| explain(&self.path, &error)),
            false => blocking(&self.path, work).await,
        }
    }

    /// Absent for a statement that writes, would wait, or is not done in a moment.
    fn read_at_once(&self, sql: &str, parameters: &[Cell]) -> Option<rusqlite::Result<Vec<Row>>> {
        let mut link = self.link.try_lock().ok()?;
        let outcome = without_waiting(link.connection().ok()?, |connection| {
            // Interrupting a write would roll back its whole transaction.
            if !connection.prepare_cached(sql)?.readonly() {
                return Ok(None);
            }
            let started = Instant::now();
            connection
                .progress_handler(STEPS_PER_LOOK, Some(move || started.elapsed() > MOMENT))?;
            let outcome = rows(connection, sql, parameters);
            connection.progress_handler(0, None::<fn() -> bool>)?;
            outcome.map(Some)
        });
        match outcome.as_ref().map_err(rusqlite::Error::sqlite_error_code) {
            Err(Some(ErrorCode::DatabaseBusy | ErrorCode::OperationInterrupted)) => None,
            _ => outcome.transpose(),
        }
    }
}

#[async_trait]
impl Connection for Open {
    async fn query(&self, sql: &str, parameters: Vec<Cell>) -> Result<Vec<Row>, StoreError> {
        let sql = numbered(sql);
        match self.read_at_once(&sql, &parameters) {
            Some(outcome) => outcome.map_err(|error| explain(&self.path, &error)),
            None => self.run(move |it| rows(it, &sql, &parameters)).await,
        }
    }

    async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError> {
        let sql = numbered(sql);
        self.run(move |it| Ok(it.prepare_cached(&sql)?.execute(bound(&parameters))? as u64)).await
    }

    async fn script(&self, sql: &str) -> Result<(), StoreError> {
        let sql = sql.to_owned();
        self.run(move |it| it.execute_batch(&sql)).await
    }

    /// A lease is a transaction already.
    async fn begin(&self, _: Access) -> Result<(), StoreError> {
        Ok(())
    }

    fn expect_brief_statements(&self) {
        self.is_brief.store(true, Ordering::Relaxed);
    }

    async fn commit(&self) -> Result<Option<Pending>, StoreError> {
        match &mut *self.link.lock().unwrap_or_else(PoisonError::into_inner) {
            Link::Writer(lease) => lease.finish().map(Some).map_err(|it| explain(&self.path, &it)),
            Link::Reader(_) => Ok(None),
        }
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
        self.is_adopted.store(true, Ordering::Relaxed);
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

fn without_waiting<T>(
    connection: &mut rusqlite::Connection,
    work: impl FnOnce(&mut rusqlite::Connection) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    connection.busy_timeout(Duration::ZERO)?;
    let outcome = work(connection);
    connection.busy_timeout(PATIENCE)?;
    outcome
}

fn bound(parameters: &[Cell]) -> impl Params {
    params_from_iter(parameters.iter().map(|cell| match cell {
        Cell::Null => ValueRef::Null,
        Cell::Integer(number) => ValueRef::Integer(*number),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
        Cell::Bytes(bytes) => ValueRef::Blob(bytes),
    }))
}

fn rows(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: &[Cell],
) -> rusqlite::Result<Vec<Row>> {
    connection.prepare_cached(sql)?.query_map(bound(parameters), row)?.collect()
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
