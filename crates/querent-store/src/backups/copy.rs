//! Copies every row from one store to another of the same format, in bounded memory.

use super::BackupError;
use super::layout::{self, Table};
use crate::backend::{Access, BATCH_ROWS, Backend, Row, Transaction, cells, value_rows};
use crate::{StoreError, migrations};

/// A batch holds no more than this, or else one row.
const BATCH_BYTES: u64 = 16 << 20;

struct Size {
    rows: u64,
    batch_rows: u64,
}

/// From one snapshot, in one transaction. Returns the number of rows.
pub(super) async fn all(from: &Backend, to: &Backend, replaces: bool) -> Result<u64, StoreError> {
    let (tables, snapshot) = (layout::tables()?, from.snapshot().await?);
    migrations::known_version(from, &snapshot).await?;
    // Before the target's transaction, which a server would not let wait this long.
    let mut sizes = Vec::new();
    for table in &tables {
        sizes.push(size_of(&snapshot, table).await?);
    }

    let target = to.begin(Access::Migration).await?;
    migrations::known_version(to, &target).await?;
    for table in tables.iter().filter(|_| !replaces) {
        if count(&target, table).await? > table.first_rows {
            return Err(BackupError::NotEmpty(to.to_string()).into());
        }
    }
    for table in tables.iter().rev() {
        target.execute(&format!("DELETE FROM {}", table.name), cells![]).await?;
    }
    for (table, size) in tables.iter().zip(&sizes) {
        match from.is_server() {
            true => by_cursor(&snapshot, &target, table, size.batch_rows).await?,
            false => by_row_id(&snapshot, &target, table, size.batch_rows).await?,
        }
        let (expected, found) = (size.rows, count(&target, table).await?);
        if found != expected {
            let table = table.name.clone();
            return Err(BackupError::Miscounted { table, expected, found }.into());
        }
    }
    target.commit().await?;
    Ok(sizes.iter().map(|it| it.rows).sum())
}

async fn size_of(snapshot: &Transaction, table: &Table) -> Result<Size, StoreError> {
    let lengths = table.long_columns.iter().map(|it| format!(" + COALESCE(octet_length({it}), 0)"));
    let select = format!(
        "SELECT COUNT(*), COALESCE(MAX(CAST(1 AS BIGINT){}), 1) FROM {}",
        String::from_iter(lengths),
        table.name
    );
    let mut row = snapshot.one(&select, cells![]).await?;
    let (rows, longest) = (row.count()?, row.count()?);
    Ok(Size { rows, batch_rows: (BATCH_BYTES / longest).clamp(1, BATCH_ROWS as u64) })
}

async fn count(transaction: &Transaction, table: &Table) -> Result<u64, StoreError> {
    transaction.one(&format!("SELECT COUNT(*) FROM {}", table.name), cells![]).await?.count()
}

async fn by_cursor(
    snapshot: &Transaction,
    target: &Transaction,
    table: &Table,
    batch_rows: u64,
) -> Result<(), StoreError> {
    let (name, columns) = (&table.name, table.columns.join(", "));
    let declare = format!("DECLARE all_{name} NO SCROLL CURSOR FOR SELECT {columns} FROM {name}");
    snapshot.script(&declare).await?;
    loop {
        let rows = snapshot.query(&format!("FETCH {batch_rows} FROM all_{name}"), cells![]).await?;
        if rows.is_empty() {
            return Ok(());
        }
        insert(target, table, rows).await?;
    }
}

async fn by_row_id(
    snapshot: &Transaction,
    target: &Transaction,
    table: &Table,
    batch_rows: u64,
) -> Result<(), StoreError> {
    let (name, columns) = (&table.name, table.columns.join(", "));
    let select =
        format!("SELECT rowid, {columns} FROM {name} WHERE rowid > $1 ORDER BY rowid LIMIT $2");
    let mut last = i64::MIN;
    loop {
        let mut rows = snapshot.query(&select, cells![last, batch_rows]).await?;
        if rows.is_empty() {
            return Ok(());
        }
        for row in &mut rows {
            last = row.integer()?;
        }
        insert(target, table, rows).await?;
    }
}

async fn insert(target: &Transaction, table: &Table, rows: Vec<Row>) -> Result<(), StoreError> {
    let values = value_rows(0, table.columns.len(), rows.len());
    let (name, columns) = (&table.name, table.columns.join(", "));
    let insert = format!("INSERT INTO {name} ({columns}) VALUES {values}");
    let parameters = Vec::from_iter(rows.into_iter().flat_map(Row::rest));
    target.execute(&insert, parameters).await.map(drop)
}
