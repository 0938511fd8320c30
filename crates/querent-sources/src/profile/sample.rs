//! Reads a small table whole, and a large one in slices.

use std::time::Instant;

use querent_sql::catalog::{Kind, Table};
use querent_sql::{Dialect, Value};

use super::Reader;
use crate::SourceError;

/// A table is read whole up to this many rows, and this many cells.
const MOST_ROWS: usize = 100_000;
const MOST_CELLS: usize = 1_500_000;
const SLICES: i128 = 10;
/// Past this many rows, the engine's estimate serves in place of a count.
const MOST_COUNTED: u64 = 1_000_000;

pub(super) struct Sample {
    pub rows: Vec<Vec<Value>>,
    pub complete: bool,
    pub table_rows: Option<u64>,
}

pub(super) async fn read(reader: &Reader<'_>, table: &Table) -> Result<Sample, SourceError> {
    let (rows, complete) = read_rows(reader, table).await?;
    let table_rows = match table.estimated_rows {
        _ if complete => Some(rows.len() as u64),
        Some(many) if many > MOST_COUNTED => Some(many),
        _ => count(reader, table).await?,
    };
    Ok(Sample { rows, complete, table_rows })
}

/// Counting may scan the table, so it comes last, and may run out of time.
async fn count(reader: &Reader<'_>, table: &Table) -> Result<Option<u64>, SourceError> {
    let sql = format!("SELECT COUNT(*) FROM {}", table.spelled(reader.source.dialect()));
    match reader.rows(&sql, 1).await {
        Ok(result) => Ok(result.rows.first().and_then(|row| row[0].number()).map(|it| it as u64)),
        Err(error) if error.is_about_the_query() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Some of the table's rows, and whether they are all.
async fn read_rows(
    reader: &Reader<'_>,
    table: &Table,
) -> Result<(Vec<Vec<Value>>, bool), SourceError> {
    let dialect = reader.source.dialect();
    let (started, allowed) = (Instant::now(), reader.table_time());
    let columns = table.columns.iter().map(|column| {
        let name = dialect.spell(&column.name);
        match column.kind {
            Kind::Binary => format!("CASE WHEN {name} IS NOT NULL THEN 1 END"),
            _ => name,
        }
    });
    let name = table.spelled(dialect);
    let selection = format!("{} FROM {name}", columns.collect::<Vec<_>>().join(", "));
    let most = MOST_ROWS.min(MOST_CELLS / table.columns.len().max(1));

    let key = slicing_key(table).map(|key| dialect.spell(key));
    let Some((key, (low, high))) = (match key {
        Some(key) => large_range(reader, &name, &key, most).await?.map(|range| (key, range)),
        None => None,
    }) else {
        if let Some(rows) = scattered_pages(reader, table, &selection, most).await? {
            return Ok((rows, false));
        }
        let head = reader.rows(&dialect.select_first(most + 1, &selection), most).await?;
        return Ok((head.rows, !head.truncated));
    };

    // The first rows are often the oldest, so slices from end to end tell more. The last slice
    // is read first, and backwards, since it has the newest rows.
    let (size, width) = (most / SLICES as usize / 2, (high - low) / SLICES + 1);
    let mut rows = Vec::new();
    for slice in (0..SLICES).rev() {
        let (from, order) = (low + slice * width, if slice == SLICES - 1 { "DESC" } else { "ASC" });
        let sliced = format!(
            "{selection} WHERE {key} >= {from} AND {key} < {} ORDER BY {key} {order}",
            from + width
        );
        match reader.rows(&dialect.select_first(size, &sliced), size).await {
            Ok(slice) => rows.extend(slice.rows),
            Err(SourceError::Timeout(_)) if !rows.is_empty() => break,
            Err(error) => return Err(error),
        }
        if started.elapsed() >= allowed {
            break;
        }
    }
    Ok((rows, false))
}

/// For a large table that has no key to slice by, where the engine can pick pages at random.
async fn scattered_pages(
    reader: &Reader<'_>,
    table: &Table,
    selection: &str,
    most: usize,
) -> Result<Option<Vec<Vec<Value>>>, SourceError> {
    let can_sample = reader.source.dialect() == Dialect::Postgres && !table.is_view;
    let Some(rows) = table.estimated_rows.filter(|it| can_sample && *it > 2 * most as u64) else {
        return Ok(None);
    };
    // With one seed, the prompt stays the same from run to run.
    let percent = 50.0 * most as f64 / rows as f64;
    let sql = format!("SELECT {selection} TABLESAMPLE SYSTEM ({percent:.9}) REPEATABLE (1)");
    match reader.rows(&sql, most).await {
        Ok(sample) => Ok(Some(sample.rows).filter(|it| !it.is_empty())),
        Err(error) if error.is_about_the_query() => Ok(None),
        Err(error) => Err(error),
    }
}

/// An indexed integer, so that a slice costs no scan.
fn slicing_key(table: &Table) -> Option<&str> {
    let first = table.primary_key.first().map(|at| &table.columns[*at]);
    let declared = first.filter(|it| it.kind == Kind::Integer).map(|it| it.name.as_str());
    declared.or((table.has_row_id && table.column_named("rowid").is_none()).then_some("rowid"))
}

/// The key's range, if the table has more than `most` rows.
async fn large_range(
    reader: &Reader<'_>,
    table: &str,
    key: &str,
    most: usize,
) -> Result<Option<(i128, i128)>, SourceError> {
    let head = reader.source.dialect().select_first(most + 1, &format!("1 AS one FROM {table}"));
    let sql = format!(
        "SELECT COUNT(*), (SELECT MIN({key}) FROM {table}), (SELECT MAX({key}) FROM {table}) FROM ({head}) h"
    );
    let result = reader.rows(&sql, 1).await?;
    let figure = |at: usize| result.rows.first()?[at].integer();
    let is_large = figure(0).is_some_and(|rows| rows > most as i128);
    // No engine's keys are wider, and the slices' arithmetic stays in range.
    let bound = |at: usize| figure(at).filter(|it| it.unsigned_abs() <= u64::MAX.into());
    Ok(bound(1).zip(bound(2)).filter(|_| is_large))
}
