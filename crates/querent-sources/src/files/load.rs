//! Writes the tables. One thread converts the spooled rows while another inserts them.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};

use rusqlite::types::Null;
use rusqlite::{Connection, OpenFlags, Statement};
use tokio_util::sync::CancellationToken;

use super::error::{Fault, Outcome};
use super::infer::{Stored, Table};
use super::spool::Replay;

/// A statement that inserts many rows spreads the cost of starting it.
const VALUES_PER_STATEMENT: usize = 512;
const STATEMENTS_PER_BATCH: usize = 32;
const LARGEST_BATCH_BYTES: usize = 4 << 20;
const BATCHES_WAITING: usize = 4;

/// Whole rows. Their texts follow each other in `text`.
#[derive(Default)]
struct Batch {
    values: Vec<Stored>,
    text: String,
}

pub(super) fn tables(
    path: &Path,
    tables: &[Table],
    mut replay: Replay,
    cancel: &CancellationToken,
) -> Outcome {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let sqlite = Connection::open_with_flags(path, flags).map_err(Fault::cache)?;
    // Nobody sees the file until it is complete, so there is nothing to recover.
    let setup =
        "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN";
    sqlite.execute_batch(setup).map_err(Fault::cache)?;
    for table in tables {
        let (sender, batches) = mpsc::sync_channel(BATCHES_WAITING);
        let replay = &mut replay;
        std::thread::scope(|scope| {
            let converter = scope.spawn(move || convert(table, replay, &sender, cancel));
            insert(&sqlite, table, batches).map_err(Fault::cache)?;
            converter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
    }
    sqlite.execute_batch("COMMIT").map_err(Fault::cache)?;
    sqlite.close().map_err(|(_, error)| Fault::cache(error))
}

fn rows_per_statement(table: &Table) -> usize {
    (VALUES_PER_STATEMENT / table.columns.len()).max(1)
}

fn convert(
    table: &Table,
    replay: &mut Replay,
    batches: &SyncSender<Batch>,
    cancel: &CancellationToken,
) -> Outcome {
    let full = STATEMENTS_PER_BATCH * rows_per_statement(table) * table.columns.len();
    let mut batch = Batch::default();
    replay.seek(table.spool_position).map_err(Fault::cache)?;
    for row in 1..=table.rows {
        let mut cells = replay.next_row().map_err(Fault::cache)?;
        let mut next = 0;
        for column in &table.columns {
            let cell = cells.nth(column.position - next).unwrap_or_default();
            batch.values.push(column.storage.convert(cell, &mut batch.text));
            next = column.position + 1;
        }
        let is_full = batch.values.len() == full || batch.text.len() > LARGEST_BATCH_BYTES;
        // Nobody receives once an insert has failed, and that failure is the one to tell.
        if (is_full || row == table.rows)
            && (cancel.is_cancelled() || batches.send(std::mem::take(&mut batch)).is_err())
        {
            return Err(Fault::Cancelled);
        }
    }
    Ok(())
}

fn insert(sqlite: &Connection, table: &Table, batches: Receiver<Batch>) -> rusqlite::Result<()> {
    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    let (name, width) = (quoted(&table.name), table.columns.len());
    let columns: Vec<String> = (table.columns.iter())
        .map(|it| format!("{} {}", quoted(&it.name), it.storage.declared_type()))
        .collect();
    sqlite.execute(&format!("CREATE TABLE {name} ({})", columns.join(", ")), [])?;

    let row = format!("({})", vec!["?"; width].join(","));
    let prepare = |rows: usize| {
        sqlite.prepare(&format!("INSERT INTO {name} VALUES {}", vec![&*row; rows].join(",")))
    };
    let (mut many, mut one) = (prepare(rows_per_statement(table))?, prepare(1)?);
    for batch in batches {
        let mut text = batch.text.as_str();
        let mut chunks = batch.values.chunks_exact(rows_per_statement(table) * width);
        chunks.try_for_each(|values| execute(&mut many, values, &mut text))?;
        chunks.remainder().chunks(width).try_for_each(|it| execute(&mut one, it, &mut text))?;
    }
    Ok(())
}

fn execute(statement: &mut Statement, values: &[Stored], text: &mut &str) -> rusqlite::Result<()> {
    for (value, place) in values.iter().zip(1_usize..) {
        match *value {
            Stored::Null => statement.raw_bind_parameter(place, Null),
            Stored::Integer(number) => statement.raw_bind_parameter(place, number),
            Stored::Real(number) => statement.raw_bind_parameter(place, number),
            Stored::Text { bytes } => {
                let own;
                (own, *text) = text.split_at(bytes);
                statement.raw_bind_parameter(place, own)
            }
        }?;
    }
    statement.raw_execute().map(drop)
}
