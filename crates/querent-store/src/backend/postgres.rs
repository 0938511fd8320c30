//! The store as the schema `querent` of a PostgreSQL database.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use querent_sources::postgres::Connector;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Statement};

use super::{
    Access, Cell, Connection, Engine, Lock, PATIENCE, Pending, Row, RowLocks, STATEMENTS_KEPT,
};
use crate::StoreError;

/// Keeps our advisory locks apart from other programs'. It spells QRNT.
const LOCK_CLASS: i32 = 0x5152_4e54;

/// The server gives up on a lock before this, so one that says nothing for longer is gone.
const LONGEST_SILENCE: Duration = PATIENCE.saturating_add(Duration::from_secs(10));

/// A statement with more is a batch, whose text seldom repeats.
const MOST_PREPARED_PARAMETERS: usize = 24;

/// `IF NOT EXISTS` would need the right to create schemas, even when this one exists.
const CREATE_SCHEMA: &str = "DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'querent') THEN
        CREATE SCHEMA querent;
    END IF;
END $$";

/// A commit must be on the disk. A server's stricter setting stands.
const WAIT_FOR_DISK: &str = "SELECT set_config('synchronous_commit', 'local', false) \
     WHERE current_setting('synchronous_commit') = 'off'";

pub(super) struct Postgres(Arc<Connector>);

impl Postgres {
    pub fn new(url: &str) -> Result<Self, StoreError> {
        let scheme = url.trim().split_once("://").unwrap_or_default().0;
        if !scheme.to_lowercase().contains("postgres") {
            return Err(StoreError::NotPostgres);
        }
        Ok(Self(Arc::new(Connector::new(url).map_err(StoreError::Server)?)))
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[async_trait]
impl Engine for Postgres {
    async fn connect(&self) -> Result<Box<dyn Connection>, StoreError> {
        let client = self.0.connect().await.map_err(StoreError::Server)?;
        let open = Open { connector: Arc::clone(&self.0), client, state: Mutex::default() };
        // The last setting frees the locks of a replica that vanished in a transaction.
        let wait = PATIENCE.as_millis();
        let settings = format!(
            "{WAIT_FOR_DISK}; SET search_path = querent; SET lock_timeout = {wait}; \
             SET idle_in_transaction_session_timeout = {wait}"
        );
        open.script(&settings).await?;
        Ok(Box::new(open))
    }

    fn is_server(&self) -> bool {
        true
    }

    fn snapshot_script(&self) -> String {
        format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; \
             SET LOCAL idle_in_transaction_session_timeout = 0; \
             SELECT pg_advisory_xact_lock_shared({})",
            lock_arguments(Lock::Format)
        )
    }
}

struct Open {
    connector: Arc<Connector>,
    client: Client,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    prepared: HashMap<(String, Vec<Type>), Statement>,
    /// What begins the transaction. It travels with the first statement, which saves a round trip.
    opening: Option<String>,
    is_migrating: bool,
    is_lost: bool,
}

impl Open {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn send<T>(
        &self,
        request: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, StoreError> {
        let opening = self.state().opening.take();
        let exchange = async {
            match opening {
                // The client sends requests in the order in which they are first polled.
                Some(script) => {
                    let (opened, outcome) =
                        tokio::join!(biased; self.client.batch_execute(&script), request);
                    opened.and(outcome)
                }
                None => request.await,
            }
        };
        let patience = if self.state().is_migrating { Duration::MAX } else { LONGEST_SILENCE };
        let Ok(outcome) = tokio::time::timeout(patience, exchange).await else {
            self.state().is_lost = true;
            let cause = format!("it was silent for {} seconds", patience.as_secs());
            return Err(StoreError::Failed { store: self.connector.to_string(), cause });
        };
        outcome.map_err(|error| self.explain(error))
    }

    /// Absent for a batch, and where a NULL leaves a parameter's type open.
    async fn prepared(
        &self,
        sql: &str,
        parameters: &[Typed<'_>],
    ) -> Result<Option<Statement>, tokio_postgres::Error> {
        let key = (sql.to_owned(), Vec::from_iter(parameters.iter().map(|it| it.1.clone())));
        if key.1.len() > MOST_PREPARED_PARAMETERS || key.1.contains(&Type::UNKNOWN) {
            return Ok(None);
        }
        let known = self.state().prepared.get(&key).cloned();
        if known.is_some() {
            return Ok(known);
        }
        let statement = self.client.prepare_typed(sql, &key.1).await?;
        let mut state = self.state();
        if state.prepared.len() >= STATEMENTS_KEPT {
            state.prepared.clear();
        }
        state.prepared.insert(key, statement.clone());
        Ok(Some(statement))
    }

    fn explain(&self, error: tokio_postgres::Error) -> StoreError {
        let Some(refusal) = error.as_db_error() else {
            return StoreError::Server(self.connector.explain(error));
        };
        // The message alone: the detail repeats the row.
        let (store, cause) = (self.connector.to_string(), refusal.message().to_owned());
        match *refusal.code() {
            SqlState::UNIQUE_VIOLATION => StoreError::Duplicate,
            SqlState::LOCK_NOT_AVAILABLE => StoreError::Busy(store),
            SqlState::DISK_FULL => StoreError::DiskFull(store),
            // A schema that the login may not use is left out of the search path.
            SqlState::INSUFFICIENT_PRIVILEGE
            | SqlState::READ_ONLY_SQL_TRANSACTION
            | SqlState::INVALID_SCHEMA_NAME
            | SqlState::UNDEFINED_TABLE => StoreError::Denied { store, cause },
            _ => StoreError::Failed { store, cause },
        }
    }
}

#[async_trait]
impl Connection for Open {
    async fn query(&self, sql: &str, parameters: Vec<Cell>) -> Result<Vec<Row>, StoreError> {
        let parameters = typed(&parameters);
        self.send(async {
            let rows = match self.prepared(sql, &parameters).await? {
                Some(statement) => self.client.query(&statement, &values(&parameters)).await?,
                None => self.client.query_typed(sql, &parameters).await?,
            };
            rows.iter().map(row).collect()
        })
        .await
    }

    async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError> {
        let parameters = typed(&parameters);
        self.send(async {
            match self.prepared(sql, &parameters).await? {
                Some(statement) => self.client.execute(&statement, &values(&parameters)).await,
                None => self.client.execute_typed(sql, &parameters).await,
            }
        })
        .await
    }

    async fn script(&self, sql: &str) -> Result<(), StoreError> {
        self.send(self.client.batch_execute(sql)).await
    }

    async fn begin(&self, access: Access) -> Result<(), StoreError> {
        // At a stricter level, a statement would not see what was committed while it waited.
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED";
        let lock = lock_arguments(Lock::Format);
        let script = match access {
            Access::Records => format!("{begin}; SELECT pg_advisory_xact_lock_shared({lock})"),
            Access::Migration => {
                format!("{begin}; SELECT pg_advisory_xact_lock({lock}); {CREATE_SCHEMA}")
            }
        };
        let mut state = self.state();
        (state.opening, state.is_migrating) = (Some(script), matches!(access, Access::Migration));
        Ok(())
    }

    async fn commit(&self) -> Result<Option<Pending>, StoreError> {
        self.script("COMMIT").await?;
        self.state().is_migrating = false;
        Ok(None)
    }

    async fn lock(&self, lock: Lock) -> Result<(), StoreError> {
        self.script(&format!("SELECT pg_advisory_xact_lock({})", lock_arguments(lock))).await
    }

    fn row_locks(&self) -> RowLocks {
        RowLocks {
            keep: "FOR KEY SHARE",
            update: "FOR NO KEY UPDATE",
            update_if_free: "FOR NO KEY UPDATE SKIP LOCKED",
        }
    }

    fn tables_query(&self) -> &'static str {
        "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace \
         WHERE nspname = 'querent'"
    }

    fn owned_tables_query(&self) -> &'static str {
        "SELECT relname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid \
         WHERE relnamespace = 'querent'::regnamespace AND relkind = 'r' AND attname = 'owner'"
    }

    async fn is_alive(&self, is_trusted: bool) -> bool {
        let is_lost = self.state().is_lost || self.client.is_closed();
        !is_lost && (is_trusted || self.client.check_connection().await.is_ok())
    }
}

fn lock_arguments(lock: Lock) -> String {
    format!("{LOCK_CLASS}, {}", lock as i32)
}

type Typed<'a> = (&'a (dyn ToSql + Sync), Type);

fn values<'a>(parameters: &[Typed<'a>]) -> Vec<&'a (dyn ToSql + Sync)> {
    parameters.iter().map(|it| it.0).collect()
}

fn typed(parameters: &[Cell]) -> Vec<Typed<'_>> {
    fn typed_cell(cell: &Cell) -> Typed<'_> {
        match cell {
            Cell::Null => (&None::<&str>, Type::UNKNOWN),
            Cell::Integer(number) => (number, Type::INT8),
            Cell::Text(text) => (text, Type::TEXT),
            Cell::Bytes(bytes) => (bytes, Type::BYTEA),
        }
    }
    parameters.iter().map(typed_cell).collect()
}

fn row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    let cell = |(index, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index).map(Cell::from),
        Type::BYTEA => {
            row.try_get::<_, Option<_>>(index).map(|it| it.map_or(Cell::Null, Cell::Bytes))
        }
        _ => row.try_get::<_, Option<String>>(index).map(Cell::from),
    };
    row.columns().iter().enumerate().map(cell).collect::<Result<_, _>>().map(Row::new)
}
