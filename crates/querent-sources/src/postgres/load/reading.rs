//! A SQLite file's tables, in the types and the text that PostgreSQL's COPY takes.

use std::io::{Read, Write};
use std::path::Path;

use jiff::civil::{Date, DateTime};
use querent_sql::catalog::{Kind, Table};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;

use crate::SourceError;

const CHUNK_BYTES: usize = 256 << 10;

type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Boolean,
    Integer,
    /// Also for reals, since PostgreSQL cannot round a double to some places.
    Numeric,
    Date,
    Timestamp,
    Binary,
    Text,
}

impl Type {
    /// SQLite holds any value in any column, so these are tried in turn. Text takes the rest.
    fn choices(kind: Kind) -> Vec<Self> {
        match kind {
            Kind::Boolean => vec![Self::Boolean, Self::Integer],
            Kind::Integer => vec![Self::Integer, Self::Numeric],
            Kind::Real | Kind::Decimal => vec![Self::Numeric],
            Kind::Date => vec![Self::Date, Self::Timestamp, Self::Integer],
            Kind::Timestamp => vec![Self::Timestamp, Self::Integer],
            Kind::Unknown => vec![Self::Integer, Self::Numeric, Self::Binary],
            Kind::Binary => vec![Self::Binary],
            Kind::Text => Vec::new(),
        }
    }

    fn holds(self, value: ValueRef<'_>) -> bool {
        // The parsers also take forms with offsets and other marks, which would be lost.
        let date_text = value.as_str().ok().filter(|it| {
            it.rfind('-') == Some(7)
                && !it.starts_with("0000")
                && it.bytes().all(|byte| byte.is_ascii_digit() || b"-:. T".contains(&byte))
        });
        match (self, value) {
            (_, ValueRef::Null)
            | (Self::Boolean, ValueRef::Integer(0 | 1))
            | (Self::Integer | Self::Numeric, ValueRef::Integer(_))
            | (Self::Binary, ValueRef::Blob(_)) => true,
            (Self::Numeric, ValueRef::Real(number)) => number.is_finite(),
            (Self::Date, _) => {
                date_text.is_some_and(|it| it.len() == 10 && it.parse::<Date>().is_ok())
            }
            (Self::Timestamp, _) => date_text.is_some_and(|it| {
                (it.len() == 10 || it.contains(':')) && it.parse::<DateTime>().is_ok()
            }),
            _ => false,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Integer => "bigint",
            Self::Numeric => "numeric",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::Binary => "bytea",
            // It then sorts as it did in SQLite.
            Self::Text => "text COLLATE \"C\"",
        }
    }
}

/// Of the file and its log, to know a copy of it again.
pub(super) async fn digest(file: &Path) -> Result<String, SourceError> {
    apart(file, |file| {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; CHUNK_BYTES]);
        let log = std::fs::File::open(format!("{}-wal", file.display()));
        for mut part in std::iter::once(std::fs::File::open(file)?).chain(log) {
            while let length @ 1.. = part.read(&mut buffer)? {
                hasher.update(&buffer[..length]);
            }
        }
        Ok(hex::encode(hasher.finalize()))
    })
    .await
}

/// For each column, a type that holds all its values.
pub(super) async fn types(file: &Path, table: &Table) -> Result<Vec<&'static str>, SourceError> {
    let table = table.clone();
    apart(file, move |file| {
        let mut choices = Vec::from_iter(table.columns.iter().map(|it| Type::choices(it.kind)));
        each_row(file, &table, |row| {
            for (column, types) in choices.iter_mut().enumerate() {
                let value = row.get_ref(column)?;
                types.retain(|it| it.holds(value));
            }
            Ok(())
        })?;
        Ok(choices.iter().map(|it| it.first().unwrap_or(&Type::Text).name()).collect())
    })
    .await
}

pub(super) async fn rows(
    file: &Path,
    table: &Table,
    chunks: mpsc::Sender<Vec<u8>>,
) -> Result<(), SourceError> {
    let table = table.clone();
    apart(file, move |file| {
        let mut chunk = Vec::new();
        each_row(file, &table, |row| {
            for column in 0..table.columns.len() {
                write_cell(row.get_ref(column)?, &mut chunk)?;
                chunk.push(if column + 1 == table.columns.len() { b'\n' } else { b'\t' });
            }
            if chunk.len() >= CHUNK_BYTES {
                chunks.blocking_send(std::mem::take(&mut chunk))?;
            }
            Ok(())
        })?;
        Ok(chunks.blocking_send(chunk)?)
    })
    .await
}

fn write_cell(value: ValueRef<'_>, line: &mut Vec<u8>) -> std::io::Result<()> {
    match value {
        ValueRef::Null => write!(line, "\\N"),
        ValueRef::Integer(number) => write!(line, "{number}"),
        ValueRef::Real(number) => write!(line, "{number:?}"),
        ValueRef::Blob(bytes) => write!(line, "\\\\x{}", hex::encode(bytes)),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).bytes().try_for_each(|byte| {
            match byte {
                b'\\' => write!(line, "\\\\"),
                b'\n' => write!(line, "\\n"),
                b'\r' => write!(line, "\\r"),
                b'\t' => write!(line, "\\t"),
                // PostgreSQL's text cannot hold it.
                0 => write!(line, "{}", char::REPLACEMENT_CHARACTER),
                _ => line.write_all(&[byte]),
            }
        }),
    }
}

fn each_row(
    file: &Path,
    table: &Table,
    mut take: impl FnMut(&Row<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    let columns = Vec::from_iter(table.columns.iter().map(|it| quoted(&it.name))).join(", ");
    let sqlite = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut statement =
        sqlite.prepare(&format!("SELECT {columns} FROM {}", quoted(&table.name)))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        take(row)?;
    }
    Ok(())
}

async fn apart<T: Send + 'static>(
    file: &Path,
    work: impl FnOnce(&Path) -> Result<T, Failure> + Send + 'static,
) -> Result<T, SourceError> {
    let path = file.to_owned();
    let outcome = tokio::task::spawn_blocking(move || work(&path)).await;
    let outcome = outcome.map_err(SourceError::driver)?;
    outcome.map_err(|it| SourceError::unreadable(file, it))
}
