//! One query in one read-only transaction, which is always rolled back.
//!
//! The driver always lets several statements through, so the query is prepared first, which refuses
//! a second one. It is then read as text, in which form the driver changes nothing in it.

use std::time::Instant;

use deadpool::managed::{self, Metrics, Object, RecycleError, RecycleResult};
use mysql_async::consts::{ColumnFlags, ColumnType};
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Error};
use querent_sql::Value;
use querent_sql::catalog::Kind;
use tokio_util::sync::CancellationToken;

use super::connect::{Connector, Session};
use crate::server::{GRACE, Task, borrowed, lock_wait, within};
use crate::{Feed, ResultColumn, SourceError, cell};

pub(super) type Pool = managed::Pool<Connector>;

const BINARY_CHARACTER_SET: u16 = 63;
/// MariaDB's, then MySQL's.
const TIMEOUT_CODES: [u16; 2] = [1969, 3024];
const LOCK_WAIT_CODE: u16 = 1205;

impl managed::Manager for Connector {
    type Type = Session;
    type Error = SourceError;

    async fn create(&self) -> Result<Session, SourceError> {
        self.connect().await
    }

    async fn recycle(&self, session: &mut Session, _: &Metrics) -> RecycleResult<SourceError> {
        match tokio::time::timeout(GRACE, session.connection.ping()).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection is gone")),
        }
    }
}

enum Ending {
    Whole,
    Abandoned,
    NotAQuery,
}

pub(super) async fn perform(
    pool: &Pool,
    task: Task,
    sql: &str,
    feed: &mut Feed,
    stop: &CancellationToken,
) -> Result<(), SourceError> {
    let mut session = borrowed(pool, stop).await?;
    let (time, started) = (feed.time(), Instant::now());
    let outcome = within(time, GRACE, stop, read(&mut session, task, sql, feed)).await;

    let is_running = matches!(outcome, Err(_) | Ok(Ok(Ending::Abandoned)));
    let session_id = session.connection.id();
    let is_stopped = !is_running || pool.manager().kill(session_id, &session.server).await;
    let mut rollback =
        async || tokio::time::timeout(GRACE, session.connection.query_drop("ROLLBACK")).await;
    if is_running || !matches!(rollback().await, Ok(Ok(()))) {
        drop(Object::take(session));
    }
    // One that is only abandoned ends when it finds nobody reading.
    if !is_stopped && matches!(outcome, Err(SourceError::Cancelled)) {
        return Err(SourceError::StillRunning {
            address: pool.manager().to_string(),
            session: session_id,
        });
    }
    match outcome? {
        Ok(Ending::NotAQuery) => Err(SourceError::Query("it is not a query".to_owned())),
        Ok(_) => Ok(()),
        Err(Error::Server(reply)) if reply.code == LOCK_WAIT_CODE => Err(SourceError::Blocked),
        // A sort that is stopped reports its own code.
        Err(Error::Server(reply))
            if TIMEOUT_CODES.contains(&reply.code) || started.elapsed() >= time =>
        {
            Err(SourceError::Timeout(time))
        }
        Err(error) => Err(pool.manager().explain(&error)),
    }
}

async fn read(
    session: &mut Session,
    task: Task,
    sql: &str,
    feed: &mut Feed,
) -> Result<Ending, Error> {
    let milliseconds = feed.time().as_millis() + 1;
    let timeout = match session.is_mariadb {
        true => format!("max_statement_time = {}", milliseconds as f64 / 1e3),
        false => format!("max_execution_time = {milliseconds}"),
    };
    let most_rows = feed.most_rows().unwrap_or(usize::MAX);
    let connection = &mut session.connection;
    let limits = format!(
        "lock_wait_timeout = {}, sql_select_limit = {most_rows}",
        lock_wait(feed.time()).as_secs().max(1)
    );
    connection.query_drop(format!("SET SESSION {timeout}, {limits}")).await?;
    connection.query_drop("START TRANSACTION READ ONLY").await?;
    if task != Task::Inquire {
        let prepared = connection.prep(sql).await?;
        // `SET STATEMENT … FOR` and `INTO OUTFILE` get past the read-only mode, and have no columns.
        let is_query = prepared.num_columns() > 0;
        connection.close(prepared).await?;
        match (is_query, task) {
            (false, _) => return Ok(Ending::NotAQuery),
            (true, Task::Prepare) => return Ok(Ending::Whole),
            _ => {}
        }
    }

    let mut result = connection.query_iter(sql).await?;
    let columns = result.columns().unwrap_or_default();
    let described =
        |it: &Column| ResultColumn { name: it.name_str().into(), kind: kind_of_column(it) };
    let described: Vec<ResultColumn> = columns.iter().map(described).collect();
    feed.start(described.clone());
    let mut rows = 0;
    while let Some(row) = result.next().await? {
        let cells = row.unwrap().into_iter().zip(columns.iter().zip(&described));
        let cells = cells.map(|(cell, (column, it))| value(cell, column, it.kind)).collect();
        rows += 1;
        // The server stops by itself at `most_rows`, unless the query has a LIMIT of its own.
        if feed.push(cells).await.is_break() && rows != most_rows {
            return Ok(Ending::Abandoned);
        }
    }
    Ok(Ending::Whole)
}

fn value(cell: mysql_async::Value, column: &Column, kind: Kind) -> Value {
    let mysql_async::Value::Bytes(bytes) = cell else { return Value::Null };
    match (column.column_type(), kind) {
        // MariaDB sends the bits of an expression as digits, and marks those so.
        (ColumnType::MYSQL_TYPE_BIT, _) if !column.flags().contains(ColumnFlags::BINARY_FLAG) => {
            let number = bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
            cell::from_text(kind, &number.to_string())
        }
        (_, Kind::Binary) => Value::Binary(bytes),
        _ => cell::from_text(kind, &String::from_utf8_lossy(&bytes)),
    }
}

fn kind_of_column(column: &Column) -> Kind {
    use ColumnType::*;
    match column.column_type() {
        MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG
        | MYSQL_TYPE_LONGLONG | MYSQL_TYPE_YEAR | MYSQL_TYPE_BIT => Kind::Integer,
        MYSQL_TYPE_FLOAT | MYSQL_TYPE_DOUBLE => Kind::Real,
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => Kind::Decimal,
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => Kind::Date,
        MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP => Kind::Timestamp,
        MYSQL_TYPE_TIME | MYSQL_TYPE_JSON | MYSQL_TYPE_NULL => Kind::Unknown,
        _ if column.character_set() == BINARY_CHARACTER_SET => Kind::Binary,
        _ => Kind::Text,
    }
}
