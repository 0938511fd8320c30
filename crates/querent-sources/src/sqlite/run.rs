//! Runs one query, and stops reading at its limits.

use std::time::Instant;

use querent_sql::Value;
use querent_sql::catalog::Kind;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};
use tokio_util::sync::CancellationToken;

use super::connection::ReadOnlyConnection;
use super::introspect::kind_of;
use crate::{Feed, ResultColumn, SourceError};

/// Virtual machine steps between two looks at the clock: well under a millisecond.
const STEPS_PER_LOOK: i32 = 2000;

pub(super) fn rows(
    connection: &mut ReadOnlyConnection,
    sql: &str,
    feed: &mut Feed,
    stop: CancellationToken,
) -> Result<(), SourceError> {
    let (started, time) = (Instant::now(), feed.time());
    let watched = stop.clone();
    let must_stop = move || watched.is_cancelled() || started.elapsed() >= time;
    let sqlite = &mut connection.sqlite;
    let outcome = sqlite
        .progress_handler(STEPS_PER_LOOK, Some(must_stop))
        .and_then(|()| read(sqlite, sql, feed));
    let _ = sqlite.progress_handler(0, None::<fn() -> bool>);
    outcome.map_err(|error| match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) if stop.is_cancelled() => SourceError::Cancelled,
        Some(ErrorCode::OperationInterrupted) => SourceError::Timeout(time),
        _ => connection.explain(error),
    })
}

fn read(sqlite: &Connection, sql: &str, feed: &mut Feed) -> rusqlite::Result<()> {
    let mut statement = sqlite.prepare(sql)?;
    let described = |column: rusqlite::Column<'_>| ResultColumn {
        name: column.name().to_owned(),
        kind: column.decl_type().map_or(Kind::Unknown, kind_of),
    };
    feed.start(statement.columns().map(described).collect());
    let width = statement.column_count();

    let mut cursor = statement.query([])?;
    while let Some(row) = cursor.next()? {
        let cells = (0..width).map(|at| row.get_ref(at).map(value));
        if feed.push_blocking(cells.collect::<Result<_, _>>()?).is_break() {
            break;
        }
    }
    let kept = feed.kept_mut();
    for (at, column) in kept.columns.iter_mut().enumerate() {
        column.kind = kind_held(column.kind, kept.rows.iter().map(|row| &row[at]));
    }
    Ok(())
}

fn value(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Value::Binary(bytes.to_vec()),
    }
}

/// In SQLite each value has its own type, and the declared one is only a hint.
fn kind_held<'a>(declared: Kind, values: impl Iterator<Item = &'a Value>) -> Kind {
    match (declared, crate::profile::kind_of_values(values)) {
        (Kind::Decimal | Kind::Real, None | Some(Kind::Integer)) => Kind::Real,
        (Kind::Date | Kind::Timestamp, Some(Kind::Text)) | (_, None) => declared,
        (_, Some(held)) => held,
    }
}
