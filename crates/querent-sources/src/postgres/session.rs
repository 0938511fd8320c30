//! One statement in one read-only transaction, which is always rolled back.
//!
//! The statement is prepared, which gives its types and refuses a second one, and then read as
//! text. A cursor could limit the rows, but would switch off parallel plans.

use std::pin::pin;
use std::time::{Duration, Instant};

use deadpool::managed::{self, Metrics, Object, RecycleError, RecycleResult};
use futures_util::TryStreamExt;
use querent_sql::Value;
use querent_sql::catalog::Kind;
use tokio::task::AbortHandle;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{self, Type};
use tokio_postgres::{Client, SimpleQueryMessage};
use tokio_util::sync::CancellationToken;

use super::Connector;
use crate::server::{GRACE, Task, borrowed, lock_wait, within};
use crate::{Feed, ResultColumn, SourceError, cell};

pub(super) type Pool = managed::Pool<Connector>;

/// Set for each transaction, since a pooler may hand each to another session. The guard's reading
/// of strings depends on the first. `DateStyle` keeps the order of day and month that the role has.
const SETTINGS: &str = "SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; \
    SET LOCAL IntervalStyle = postgres; SET LOCAL bytea_output = hex; \
    SET LOCAL extra_float_digits = 3";
/// A result that ends this soon after its last wanted row spares us a new connection.
const LAST_ROWS_WAIT: Duration = Duration::from_millis(20);

pub struct Session {
    client: Client,
    socket: AbortHandle,
    /// A pooler may be passing our transactions from one server session to another.
    may_be_pooled: bool,
}

impl managed::Manager for Connector {
    type Type = Session;
    type Error = SourceError;

    async fn create(&self) -> Result<Session, SourceError> {
        let (client, socket) = self.open().await?;
        let setup = async {
            // Stops our query if we are killed. Servers before 14, and some systems, lack it.
            let _ = client.batch_execute("SET client_connection_check_interval = 1000").await;
            client.simple_query("SELECT inet_server_port()").await.ok()
        };
        let replies = tokio::time::timeout(GRACE, setup).await.ok().flatten().unwrap_or_default();
        let port = replies.iter().find_map(|reply| match reply {
            SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
            _ => None,
        });
        Ok(Session { client, socket, may_be_pooled: !self.is_direct(port) })
    }

    async fn recycle(&self, session: &mut Session, _: &Metrics) -> RecycleResult<SourceError> {
        match tokio::time::timeout(GRACE, session.client.check_connection()).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection is gone")),
        }
    }
}

pub(super) async fn perform(
    pool: &Pool,
    task: Task,
    sql: &str,
    feed: &mut Feed,
    stop: &CancellationToken,
) -> Result<(), SourceError> {
    let session = borrowed(pool, stop).await?;
    let (time, started, mut is_spent) = (feed.time(), Instant::now(), false);
    let begin = opening(time, pool.manager().time_zone.as_deref());
    let outcome =
        within(time, GRACE, stop, read(&session, &begin, task, sql, feed, &mut is_spent)).await;

    let is_running = !matches!(outcome, Ok(Ok(Ending::Whole) | Err(_)));
    // Advisory locks outlive a transaction.
    let rollback = || session.client.batch_execute("ROLLBACK; SELECT pg_advisory_unlock_all()");
    if is_running {
        pool.manager().cancel(&session.client).await;
    }
    // A cancel that comes late would hit the connection's next query, so it gets none.
    if is_running || !matches!(tokio::time::timeout(GRACE, rollback()).await, Ok(Ok(()))) {
        Object::take(session).socket.abort();
    } else if is_spent {
        drop(Object::take(session));
    }
    outcome?.map(drop).map_err(|error| match error.code() {
        Some(&SqlState::QUERY_CANCELED) if started.elapsed() >= time => SourceError::Timeout(time),
        Some(&SqlState::LOCK_NOT_AVAILABLE) => SourceError::Blocked,
        _ => pool.manager().explain(error),
    })
}

fn opening(time: Duration, zone: Option<&str>) -> String {
    // Zero would mean no limit.
    let [time, wait] = [time, lock_wait(time)].map(|it| (it.as_millis() + 1).min(i32::MAX as u128));
    let zone = zone.map(|it| format!("; SET LOCAL TimeZone = '{}'", it.replace(['\'', '\\'], "")));
    format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {time}; SET LOCAL lock_timeout = {wait}; {SETTINGS}{}",
        zone.unwrap_or_default()
    )
}

enum Ending {
    Whole,
    Abandoned,
}

/// Sets `is_spent` when the connection must serve no further query.
async fn read(
    Session { client, may_be_pooled, .. }: &Session,
    begin: &str,
    task: Task,
    sql: &str,
    feed: &mut Feed,
    is_spent: &mut bool,
) -> Result<Ending, tokio_postgres::Error> {
    client.batch_execute(begin).await?;
    let statement = client.prepare(sql).await?;
    // To learn a database's own type, the driver prepares statements and keeps them. On a shared
    // server session their names would clash with the next client's.
    if *may_be_pooled
        && statement.columns().iter().any(|it| Type::from_oid(it.type_().oid()).is_none())
    {
        *is_spent = true;
        client.batch_execute("DEALLOCATE ALL").await?;
    }
    let kinds: Vec<Kind> = statement.columns().iter().map(|it| kind_of_type(it.type_())).collect();
    let names = statement.columns().iter().map(|it| it.name().to_owned());
    feed.start(names.zip(&kinds).map(|(name, &kind)| ResultColumn { name, kind }).collect());
    if task == Task::Prepare {
        return Ok(Ending::Whole);
    }

    let mut messages = pin!(client.simple_query_raw(sql).await?);
    while let Some(message) = messages.try_next().await? {
        let SimpleQueryMessage::Row(row) = message else { continue };
        let mut cells = Vec::with_capacity(kinds.len());
        for (at, kind) in kinds.iter().enumerate() {
            cells.push(row.try_get(at)?.map_or(Value::Null, |text| cell::from_text(*kind, text)));
        }
        if feed.push(cells).await.is_break() {
            let rest = messages.try_for_each(|_| async { Ok(()) });
            let ended = tokio::time::timeout(LAST_ROWS_WAIT, rest).await;
            return Ok(if ended.is_ok() { Ending::Whole } else { Ending::Abandoned });
        }
    }
    Ok(Ending::Whole)
}

fn kind_of_type(of: &Type) -> Kind {
    match of.kind() {
        types::Kind::Enum(_) => Kind::Text,
        types::Kind::Domain(base) => kind_of_type(base),
        _ => kind_of(of.name()),
    }
}

/// By the type's name in `pg_type`.
pub(super) fn kind_of(name: &str) -> Kind {
    match name {
        "int2" | "int4" | "int8" | "oid" => Kind::Integer,
        "float4" | "float8" => Kind::Real,
        "numeric" => Kind::Decimal,
        "bool" => Kind::Boolean,
        "text" | "varchar" | "bpchar" | "char" | "name" | "citext" => Kind::Text,
        "date" => Kind::Date,
        "timestamp" | "timestamptz" => Kind::Timestamp,
        "bytea" => Kind::Binary,
        _ => Kind::Unknown,
    }
}
