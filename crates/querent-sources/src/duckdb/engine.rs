//! DuckDB files, opened so that nothing can be written and no other file can be read.
//!
//! Each cell is read as DuckDB's own text. Its Arrow forms lose digits of the widest integers and
//! the offsets of times, and have nothing for the types of extensions.

use std::path::Path;

use adbc_core::options::OptionDatabase;
use adbc_core::{Connection, Database, Driver, Statement};
use adbc_driver_manager::{ManagedConnection, ManagedDatabase};
use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use querent_sql::catalog::Kind;
use querent_sql::{Dialect, Value};

use super::library;
use crate::schemas::Schema;
use crate::{Feed, ResultColumn, SourceError, cell};

pub(super) struct Engine {
    pub database: ManagedDatabase,
    /// For sorts and joins that outgrow memory, which would otherwise go beside the user's file.
    _spill: tempfile::TempDir,
}

impl Engine {
    pub fn open(library: Option<&Path>, files: &[Schema]) -> Result<Self, SourceError> {
        let mut driver = library::load(library)?;
        let spill = tempfile::tempdir().map_err(|_| SourceError::DiskFull)?;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let options = [
            ("path", text(&files[0].path)),
            ("access_mode", "read_only".to_owned()),
            ("temp_directory", text(spill.path())),
            ("autoinstall_known_extensions", "false".to_owned()),
            ("autoload_known_extensions", "false".to_owned()),
        ];
        let options = options.map(|(name, it)| (OptionDatabase::Other(name.into()), it.into()));
        let unopened = |file: &Schema, message: &str| match first_paragraph(message) {
            cause if cause.contains("lock") && !cause.contains("block") => {
                SourceError::Locked(file.path.clone())
            }
            cause => SourceError::NotDuckdb { path: file.path.clone(), cause },
        };
        let database = driver.new_database_with_opts(options);
        let database = database.map_err(|error| unopened(&files[0], &error.message))?;

        let mut connection = database.new_connection().map_err(rejected)?;
        for file in &files[1..] {
            let (path, name) = (
                Dialect::Duckdb.text_literal(&text(&file.path)),
                Dialect::Duckdb.spell(&file.name),
            );
            texts(&mut connection, &format!("ATTACH {path} AS {name} (READ_ONLY)"))
                .map_err(|error| unopened(file, &error.to_string()))?;
        }
        texts(&mut connection, "SET enable_external_access = false")?;
        texts(&mut connection, "SET lock_configuration = true")?;
        Ok(Self { database, _spill: spill })
    }
}

/// The driver runs every statement that it is given, and DuckDB's own files stay open to ATTACH and
/// COPY whatever the settings. So text is first given to `query()`, which takes one SELECT alone.
pub(super) fn ensure_one_query(
    connection: &mut ManagedConnection,
    sql: &str,
) -> Result<(), SourceError> {
    match texts(connection, &format!("DESCRIBE FROM query({})", Dialect::Duckdb.text_literal(sql)))
    {
        // It is one statement, though of a kind that this function does not run.
        Err(SourceError::Query(message))
            if message.starts_with("Parser Error: PIVOT statements") =>
        {
            Ok(())
        }
        outcome => outcome.map(drop),
    }
}

/// The query's columns, found without running it.
pub(super) fn describe(
    connection: &mut ManagedConnection,
    sql: &str,
) -> Result<Vec<ResultColumn>, SourceError> {
    ensure_one_query(connection, sql)?;
    let column = |row: Vec<String>| ResultColumn { kind: kind_of(&row[1]), name: row[0].clone() };
    Ok(texts(connection, &format!("DESCRIBE (\n{sql}\n)"))?.into_iter().map(column).collect())
}

pub(super) fn read(
    connection: &mut ManagedConnection,
    sql: &str,
    feed: &mut Feed,
) -> Result<(), SourceError> {
    let columns = describe(connection, sql)?;
    let kinds: Vec<Kind> = columns.iter().map(|it| it.kind).collect();
    feed.start(columns);
    let limit = feed.most_rows().filter(|it| i64::try_from(*it).is_ok());
    let limit = limit.map(|rows| format!(" LIMIT {rows}")).unwrap_or_default();
    let as_text = format!("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (\n{sql}\n){limit}");
    for batch in batches(connection, &as_text)? {
        let batch = batch?;
        for row in 0..batch.num_rows() {
            let value = |(text, kind): (Option<&str>, &Kind)| {
                text.map_or(Value::Null, |text| cell::from_text(*kind, text))
            };
            if feed.push_blocking(cells(&batch, row).zip(&kinds).map(value).collect()).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The rows of a statement of our own, with nothing for a cell that is not text.
pub(super) fn texts(
    connection: &mut ManagedConnection,
    sql: &str,
) -> Result<Vec<Vec<String>>, SourceError> {
    let mut rows = Vec::new();
    for batch in batches(connection, sql)? {
        let batch = batch?;
        let row = |at| cells(&batch, at).map(|it| it.unwrap_or_default().to_owned()).collect();
        rows.extend((0..batch.num_rows()).map(row));
    }
    Ok(rows)
}

fn batches(
    connection: &mut ManagedConnection,
    sql: &str,
) -> Result<impl Iterator<Item = Result<RecordBatch, SourceError>> + use<>, SourceError> {
    let mut statement = connection.new_statement().map_err(rejected)?;
    statement.set_sql_query(sql).map_err(rejected)?;
    let reader = statement.execute().map_err(rejected)?;
    Ok(reader.map(move |batch| {
        let _outlives_its_rows = &statement;
        batch.map_err(|error| {
            let message = error.to_string();
            let own_words = message.split_once("Producer error: ").map_or(&*message, |it| it.1);
            SourceError::Query(first_paragraph(own_words))
        })
    }))
}

fn cells(batch: &RecordBatch, row: usize) -> impl Iterator<Item = Option<&str>> {
    batch.columns().iter().map(move |column| {
        let texts = column.as_string_opt::<i32>().filter(|_| column.is_valid(row))?;
        Some(texts.value(row))
    })
}

pub(super) fn rejected(error: adbc_core::error::Error) -> SourceError {
    SourceError::Query(first_paragraph(&error.message))
}

/// The rest quotes the line of the query as we wrapped it.
fn first_paragraph(message: &str) -> String {
    let paragraph = message.split("\n\nLINE ").next().unwrap_or(message);
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(['.', '!']).into()
}

pub(super) fn kind_of(name: &str) -> Kind {
    match name.split('(').next().unwrap_or(name) {
        _ if name.ends_with(']') => Kind::Unknown,
        "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" | "HUGEINT" | "UTINYINT" | "USMALLINT"
        | "UINTEGER" | "UBIGINT" | "UHUGEINT" | "BIGNUM" | "VARINT" => Kind::Integer,
        "FLOAT" | "DOUBLE" => Kind::Real,
        "DECIMAL" => Kind::Decimal,
        "BOOLEAN" => Kind::Boolean,
        "VARCHAR" | "ENUM" => Kind::Text,
        "DATE" => Kind::Date,
        "BLOB" => Kind::Binary,
        other if other.starts_with("TIMESTAMP") => Kind::Timestamp,
        _ => Kind::Unknown,
    }
}
