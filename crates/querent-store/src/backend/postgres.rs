//! The store as the schema `querent` of a PostgreSQL database.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use querent_sources::postgres::Connector;
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};

use super::{Access, Cell, Connection, Engine, Lock, PATIENCE, Row, RowLocks};
use crate::StoreError;

/// Keeps our advisory locks apart from other programs'. It spells QRNT.
const LOCK_CLASS: i32 = 0x5152_4e54;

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
        let open = Open { connector: Arc::clone(&self.0), client };
        // The last setting frees the locks of a replica that vanished in a transaction.
        let wait = PATIENCE.as_millis();
        let settings = format!(
            "{WAIT_FOR_DISK}; SET search_path = querent; SET lock_timeout = {wait}; \
             SET idle_in_transaction_session_timeout = {wait}"
        );
        open.script(&settings).await?;
        Ok(Box::new(open))
    }
}

struct Open {
    connector: Arc<Connector>,
    client: Client,
}

impl Open {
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
        let rows = self.client.query_typed(sql, &typed(&parameters)).await;
        rows.and_then(|rows| rows.iter().map(row).collect()).map_err(|it| self.explain(it))
    }

    async fn execute(&self, sql: &str, parameters: Vec<Cell>) -> Result<u64, StoreError> {
        self.client.execute_typed(sql, &typed(&parameters)).await.map_err(|it| self.explain(it))
    }

    async fn script(&self, sql: &str) -> Result<(), StoreError> {
        self.client.batch_execute(sql).await.map_err(|it| self.explain(it))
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
        self.script(&script).await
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

    async fn is_alive(&self) -> bool {
        self.client.check_connection().await.is_ok()
    }
}

fn lock_arguments(lock: Lock) -> String {
    format!("{LOCK_CLASS}, {}", lock as i32)
}

fn typed(parameters: &[Cell]) -> Vec<(&(dyn ToSql + Sync), Type)> {
    fn typed_cell(cell: &Cell) -> (&(dyn ToSql + Sync), Type) {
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
