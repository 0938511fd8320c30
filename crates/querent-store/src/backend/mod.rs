//! Statements, rows and transactions, the same over SQLite and PostgreSQL.

mod postgres;
mod row;
mod sqlite;

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use deadpool::managed::{self, Metrics, Object, Pool, PoolError, RecycleError, RecycleResult};

pub(crate) use row::{BATCH_KEYS, BATCH_ROWS, Cell, Row, cells, placeholders, value_rows};

use crate::StoreError;

const POOL_SIZE: usize = 8;
/// How long to wait for a lock or a free connection.
const PATIENCE: Duration = Duration::from_secs(30);
/// A connection that takes longer to say that it works is replaced.
const PING_PATIENCE: Duration = Duration::from_secs(3);
/// More than one turn uses, so that the next prepares none.
const STATEMENTS_KEPT: usize = 128;
/// A connection that worked this recently is not asked whether it still does.
const TRUSTED_FOR: Duration = Duration::from_millis(200);

/// The outcome of a commit that is on its way to the disk.
type Pending = tokio::sync::oneshot::Receiver<Result<(), StoreError>>;

#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// Excludes a migration.
    Records,
    /// Excludes every other transaction.
    Migration,
}

/// What one transaction at a time may do. Versions that share a store must agree on the numbers.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    Format = 1,
    Secrets = 2,
    Accounts = 3,
    Uploads = 4,
    Hosts = 5,
}

/// Endings for a `SELECT` that lock its rows until the transaction ends.
#[derive(Default)]
pub(crate) struct RowLocks {
    /// Against removal only.
    pub keep: &'static str,
    pub update: &'static str,
    /// Passes over the rows that others have locked.
    pub update_if_free: &'static str,
}

#[async_trait]
trait Engine: fmt::Display + Send + Sync {
    fn is_server(&self) -> bool {
        false
    }

    /// Starts a transaction that reads the store as it is at one moment, and holds up no writer.
    fn snapshot_script(&self) -> String {
        "BEGIN".to_owned()
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, StoreError>;

    /// A connection for one transaction, where those have one apart from the pool.
    async fn writer(&self) -> Result<Option<Box<dyn Connection>>, StoreError> {
        Ok(None)
    }
}

#[async_trait]
trait Connection: Send + Sync {
    async fn query(&self, sql: &str, parameters: Vec<Cell>) -> Result<Vec<Row>, StoreError>;
    async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError>;
    async fn script(&self, sql: &str) -> Result<(), StoreError>;
    async fn begin(&self, access: Access) -> Result<(), StoreError>;
    /// What is pending goes on once the connection is dropped.
    async fn commit(&self) -> Result<Option<Pending>, StoreError>;
    async fn lock(&self, lock: Lock) -> Result<(), StoreError>;
    fn row_locks(&self) -> RowLocks;
    /// A query for the names of all that is in the store.
    fn tables_query(&self) -> &'static str;
    /// A query for the names of the tables that have an `owner` column.
    fn owned_tables_query(&self) -> &'static str;

    fn expect_brief_statements(&self) {}

    async fn is_alive(&self, _is_trusted: bool) -> bool {
        true
    }

    async fn verify(&self) -> Result<(), StoreError> {
        Ok(())
    }

    async fn adopt(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

struct Manager(Arc<dyn Engine>);

impl managed::Manager for Manager {
    type Type = Box<dyn Connection>;
    type Error = StoreError;

    async fn create(&self) -> Result<Self::Type, StoreError> {
        self.0.connect().await
    }

    async fn recycle(
        &self,
        connection: &mut Self::Type,
        used: &Metrics,
    ) -> RecycleResult<StoreError> {
        let is_alive = connection.is_alive(used.last_used() < TRUSTED_FOR).await;
        is_alive.then_some(()).ok_or(RecycleError::message("it was closed"))
    }
}

#[derive(Clone)]
pub(crate) struct Backend(Pool<Manager>);

impl Backend {
    pub fn sqlite(path: PathBuf) -> Result<Self, StoreError> {
        Self::new(Arc::new(sqlite::Sqlite::new(path)?))
    }

    pub fn postgres(url: &str) -> Result<Self, StoreError> {
        Self::new(Arc::new(postgres::Postgres::new(url)?))
    }

    pub fn is_server(&self) -> bool {
        self.0.manager().0.is_server()
    }

    /// Only for reading, and ended by dropping it.
    pub async fn snapshot(&self) -> Result<Transaction, StoreError> {
        let snapshot = Transaction(Some(self.session().await?));
        snapshot.script(&self.0.manager().0.snapshot_script()).await?;
        Ok(snapshot)
    }

    fn new(engine: Arc<dyn Engine>) -> Result<Self, StoreError> {
        let store = engine.to_string();
        let pool = Pool::builder(Manager(engine))
            .max_size(POOL_SIZE)
            .runtime(deadpool::Runtime::Tokio1)
            .wait_timeout(Some(PATIENCE))
            .recycle_timeout(Some(PING_PATIENCE));
        pool.build().map(Self).map_err(|it| StoreError::Failed { store, cause: it.to_string() })
    }

    pub async fn session(&self) -> Result<Session, StoreError> {
        self.0.get().await.map(Held::Pooled).map(Session).map_err(|error| match error {
            PoolError::Backend(error) => error,
            _ => StoreError::Busy(self.to_string()),
        })
    }

    pub async fn begin(&self, access: Access) -> Result<Transaction, StoreError> {
        let transaction = Transaction(Some(match self.0.manager().0.writer().await? {
            Some(writer) => Session(Held::Writer(writer)),
            None => self.session().await?,
        }));
        transaction.connection().begin(access).await?;
        Ok(transaction)
    }
}

/// The path, or the URL without its password.
impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.manager().0.fmt(formatter)
    }
}

/// A connection, until it is dropped. Hold one at a time, or a busy pool deadlocks.
pub(crate) struct Session(Held);

enum Held {
    Pooled(Object<Manager>),
    Writer(Box<dyn Connection>),
}

impl Session {
    pub async fn query(&self, sql: &str, parameters: Vec<Cell>) -> Result<Vec<Row>, StoreError> {
        self.connection().query(sql, portable(parameters)?).await
    }

    pub async fn first(&self, sql: &str, parameters: Vec<Cell>) -> Result<Option<Row>, StoreError> {
        Ok(self.query(sql, parameters).await?.into_iter().next())
    }

    /// For a statement that always gives a row.
    pub async fn one(&self, sql: &str, parameters: Vec<Cell>) -> Result<Row, StoreError> {
        let row = self.first(sql, parameters).await?;
        row.ok_or_else(|| StoreError::Damaged("a row that should be there is not".to_owned()))
    }

    /// Returns the number of rows changed.
    pub async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError> {
        self.connection().execute(sql, portable(parameters)?).await
    }

    pub async fn script(&self, sql: &str) -> Result<(), StoreError> {
        self.connection().script(sql).await
    }

    pub async fn tables(&self) -> Result<Vec<String>, StoreError> {
        let rows = self.query(self.connection().tables_query(), cells![]).await?;
        rows.into_iter().map(|mut row| row.text()).collect()
    }

    pub async fn owned_tables(&self) -> Result<Vec<String>, StoreError> {
        let rows = self.query(self.connection().owned_tables_query(), cells![]).await?;
        rows.into_iter().map(|mut row| row.text()).collect()
    }

    /// Looks for corruption, where that is cheap. Writes nothing.
    pub async fn verify(&self) -> Result<(), StoreError> {
        self.connection().verify().await
    }

    /// Applies the settings that would change a store, now that it is known to be ours.
    pub async fn adopt(&self) -> Result<(), StoreError> {
        self.connection().adopt().await
    }

    fn connection(&self) -> &dyn Connection {
        match &self.0 {
            Held::Pooled(connection) => &***connection,
            Held::Writer(connection) => &**connection,
        }
    }
}

/// Dropping it rolls it back, even when the caller was cancelled.
pub(crate) struct Transaction(Option<Session>);

impl Transaction {
    /// Held until the transaction ends.
    pub async fn lock(&self, lock: Lock) -> Result<(), StoreError> {
        self.connection().lock(lock).await
    }

    pub fn row_locks(&self) -> RowLocks {
        self.connection().row_locks()
    }

    /// For one whose statements each find a few rows by key. SQLite then runs them in place.
    pub fn brief(self) -> Self {
        self.connection().expect_brief_statements();
        self
    }

    /// Returns once it is on the disk.
    pub async fn commit(mut self) -> Result<(), StoreError> {
        let pending = self.connection().commit().await?;
        self.0 = None;
        let Some(pending) = pending else { return Ok(()) };
        pending.await.unwrap_or(Err(StoreError::Stopping))
    }
}

impl Deref for Transaction {
    type Target = Session;

    fn deref(&self) -> &Session {
        self.0.as_ref().expect("only `commit` and `drop` take the session, and they come last")
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(Session(Held::Pooled(pooled))) = self.0.take() {
            // Closing the connection needs no waiting, as a `ROLLBACK` would.
            drop(Object::take(pooled));
        }
    }
}

/// PostgreSQL's text has no NUL, and what one engine stores must fit in the other.
fn portable(parameters: Vec<Cell>) -> Result<Vec<Cell>, StoreError> {
    match parameters.iter().any(|it| matches!(it, Cell::Text(text) if text.contains('\0'))) {
        true => Err(StoreError::NulInText),
        false => Ok(parameters),
    }
}
