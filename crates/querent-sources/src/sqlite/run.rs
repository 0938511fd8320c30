//! Runs one query, and stops reading at its limits.

use std::time::Instant;

use querent_sql::Value;
use querent_sql::catalog::Kind;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};
use tokio_util::sync::CancellationToken;

use super::connection::ReadOnlyConnection;
use super::introspect::kind_of;
use crate::{Limits, ResultColumn, Rows, SourceError};

/// Virtual machine steps between two looks at the clock: well under a millisecond.
const STEPS_PER_LOOK: i32 = 2000;

pub(super) fn rows(
    connection: &mut ReadOnlyConnection,
    sql: &str,
    limits: Limits,
    stop: CancellationToken,
) -> Result<Rows, SourceError> {
    let started = Instant::now();
    let watched = stop.clone();
    let must_stop = move || watched.is_cancelled() || started.elapsed() >= limits.time;
    let sqlite = &mut connection.sqlite;
    let outcome = sqlite
        .progress_handler(STEPS_PER_LOOK, Some(must_stop))
        .and_then(|()| read(sqlite, sql, limits));
    let _ = sqlite.progress_handler(0, None::<fn() -> bool>);
    outcome.map_err(|error| match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) if stop.is_cancelled() => SourceError::Cancelled,
        Some(ErrorCode::OperationInterrupted) => SourceError::Timeout(limits.time),
        _ => connection.explain(error),
    })
}

fn read(sqlite: &Connection, sql: &str, limits: Limits) -> rusqlite::Result<Rows> {
    let mut statement = sqlite.prepare(sql)?;
    let described = |column: rusqlite::Column<'_>| ResultColumn {
        name: column.name().to_owned(),
        kind: column.decl_type().map_or(Kind::Unknown, kind_of),
    };
    let mut result =
        Rows { columns: statement.columns().map(described).collect(), ..Rows::default() };

    let mut cursor = statement.query([])?;
    let mut bytes = 0;
    while let Some(row) = cursor.next()? {
        if result.rows.len() >= limits.rows || bytes >= limits.bytes {
            result.truncated = true;
            break;
        }
        let cells = (0..result.columns.len()).map(|at| row.get_ref(at).map(value));
        let cells = cells.collect::<Result<Vec<_>, _>>()?;
        bytes += cells.iter().map(Value::bytes).sum::<usize>();
        result.rows.push(cells);
    }
    for (at, column) in result.columns.iter_mut().enumerate() {
        column.kind = kind_held(column.kind, result.rows.iter().map(|row| &row[at]));
    }
    Ok(result)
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
