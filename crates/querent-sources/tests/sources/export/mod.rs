mod files;
mod parquet;
mod text;
mod xlsx;

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};
use querent_sources::export::{Writer, Written};
use querent_sources::{ResultColumn, Rows};
use querent_sql::Value;
use querent_sql::catalog::Kind;
use tokio_util::sync::CancellationToken;

struct Exported {
    _folder: tempfile::TempDir,
    path: PathBuf,
    notes: Vec<String>,
}

/// Sends each row as a batch of its own, after an empty one.
fn export(extension: &str, result: &Rows) -> Exported {
    let batch = |rows: &[Vec<Value>]| Rows {
        columns: result.columns.clone(),
        rows: rows.to_vec(),
        truncated: false,
    };
    export_batches(extension, [batch(&[])].into_iter().chain(result.rows.chunks(1).map(batch)))
}

fn export_batches(extension: &str, batches: impl Iterator<Item = Rows>) -> Exported {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(&folder.path().join(format!("out.{extension}"))).unwrap();
    let mut sent = 0;
    for batch in batches {
        writer.write(&batch).unwrap();
        sent += batch.rows.len() as u64;
    }
    let Written { path, rows, notes } = writer.finish(&CancellationToken::new()).unwrap();
    assert_eq!(rows, sent);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    Exported { _folder: folder, path, notes }
}

fn table(names: &[&str], rows: Vec<Vec<Value>>) -> Rows {
    let column = |name: &&str| ResultColumn { name: name.to_string(), kind: Kind::Unknown };
    Rows { columns: names.iter().map(column).collect(), rows, truncated: false }
}

/// One column, named `c`.
fn column(kind: Kind, values: impl IntoIterator<Item = Value>) -> Rows {
    let columns = vec![ResultColumn { name: "c".into(), kind }];
    Rows { columns, rows: values.into_iter().map(|it| vec![it]).collect(), truncated: false }
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn decimal(digits: &str) -> Value {
    Value::Decimal(digits.into())
}

fn seeded() -> Config {
    Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
