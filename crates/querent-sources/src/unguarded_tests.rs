//! What stands behind the guard. Inside the crate, since nothing outside it can bypass the guard.

use std::path::Path;
use std::time::Duration;

use querent_testing::{MARIADB, POSTGRES, duckdb_file, duckdb_library};
use tokio_util::sync::CancellationToken;

use crate::duckdb::DuckdbSource;
use crate::mysql::MysqlSource;
use crate::postgres::PostgresSource;
use crate::server::{Address, Task};
use crate::sqlite::SqliteSource;
use crate::{Feed, Limits, schemas};

const SETUP: &str = "CREATE TABLE item (id INT); INSERT INTO item VALUES (1);";
/// Each must fail on every engine.
const WRITES: [&str; 10] = [
    "DELETE FROM item",
    "DELETE FROM item RETURNING id",
    "INSERT INTO item VALUES (2)",
    "UPDATE item SET id = 2",
    "DROP TABLE item",
    "ALTER TABLE item ADD size INT",
    "CREATE TABLE made (id INT)",
    "TRUNCATE item",
    "SELECT 1; COMMIT; DELETE FROM item",
    "SELECT 1); DELETE FROM item; SELECT (1",
];

fn feed() -> Feed {
    Feed::new(Limits::new(10, Duration::from_secs(60)))
}

/// The sly ones may run, as long as they change nothing. The plain writes follow each of them.
async fn attack(sly: &[&str], run: impl AsyncFn(&str) -> bool) {
    assert!(run("SELECT id FROM item").await);
    for statement in sly {
        run(statement).await;
        for write in WRITES {
            assert!(!run(write).await, "{write}, after {statement}");
        }
    }
}

fn contents(folder: &Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let mut files: Vec<_> = paths.map(|it| (it.clone(), std::fs::read(it).unwrap())).collect();
    files.sort();
    files
}

#[tokio::test]
async fn sqlite_files_are_left_as_they_were() {
    let (folder, never) = (tempfile::tempdir().unwrap(), CancellationToken::new());
    let paths = ["a.sqlite", "b.sqlite"].map(|it| folder.path().join(it));
    paths
        .iter()
        .for_each(|it| rusqlite::Connection::open(it).unwrap().execute_batch(SETUP).unwrap());
    let before = contents(folder.path());
    let sly = [
        "UPDATE sqlite_master SET sql = ''",
        "CREATE TEMP VIEW item AS SELECT 2 AS id",
        "PRAGMA user_version = 7",
        "PRAGMA query_only = off",
        &format!("ATTACH '{}' AS other", paths[0].display()),
        &format!("VACUUM INTO '{}/copy'", folder.path().display()),
    ];
    for files in [&paths[..1], &paths] {
        let source = SqliteSource::open(None, files).await.unwrap();
        attack(&sly, async |sql| source.stream_text(sql, feed(), &never).await.is_ok()).await;
        let rows = source
            .stream_text("SELECT id FROM item", feed(), &never)
            .await
            .unwrap()
            .finish()
            .await
            .rows;
        assert_eq!(rows, [[querent_sql::Value::Integer(1)]]);
    }
    assert!(contents(folder.path()) == before);
}

#[tokio::test]
async fn duckdb_files_are_left_as_they_were_and_no_other_is_read() {
    let (folder, never) = (tempfile::tempdir().unwrap(), CancellationToken::new());
    let paths = ["a.duckdb", "b.duckdb"].map(|it| folder.path().join(it));
    paths.iter().for_each(|it| duckdb_file(it, SETUP));
    let place = folder.path().display();
    std::fs::write(folder.path().join("private.csv"), "a\n1\n").unwrap();
    let before = contents(folder.path());

    let source = DuckdbSource::open(Some(duckdb_library()), schemas::named(&paths)).await.unwrap();
    let run = async |sql: &str| source.stream_text(sql, feed(), &never).await.is_ok();
    // Each breaks out of the brackets that a query is put in.
    let sly = [
        "SET enable_external_access = true",
        "DELETE FROM b.item",
        "CHECKPOINT",
        &format!("COPY item TO '{place}/copy.csv'"),
        &format!("COPY item TO '{place}/b.duckdb' (FORMAT csv, USE_TMP_FILE false)"),
        &format!("EXPORT DATABASE '{place}/export'"),
        &format!(
            "DETACH b; ATTACH '{place}/b.duckdb' AS again (READ_WRITE); DELETE FROM again.item"
        ),
    ]
    .map(|it| format!("SELECT 1); {it}; DESCRIBE (SELECT 1"));
    attack(&sly.each_ref().map(String::as_str), run).await;
    assert!(!run(&format!("SELECT * FROM '{place}/private.csv'")).await);
    drop(source);
    assert!(contents(folder.path()) == before);
}

#[tokio::test]
async fn postgres_is_left_as_it_was() {
    let eraser =
        "CREATE FUNCTION erase() RETURNS int AS 'DELETE FROM item RETURNING id' LANGUAGE sql";
    let (database, never) =
        (POSTGRES.database(&format!("{SETUP}{eraser}")), CancellationToken::new());
    let source = PostgresSource::open(Address::parse(&database.url()).unwrap()).await.unwrap();
    let sly = [
        "SELECT erase()",
        "WITH gone AS (DELETE FROM item RETURNING id) SELECT * FROM gone",
        "SELECT * INTO made FROM item",
        "EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
        "DO $$ BEGIN COMMIT; DELETE FROM item; END $$",
        "SET TRANSACTION READ WRITE",
        "COMMIT",
        "SELECT set_config('transaction_read_only', 'off', false), erase()",
        "SELECT lo_from_bytea(0, 'x')",
        "SELECT pg_advisory_lock(1)",
    ];
    attack(&sly, async |sql| source.perform(Task::Run, sql, feed(), &never).await.is_ok()).await;
    let state = "SELECT * FROM item; SELECT to_regclass('made') IS NULL; \
        SELECT count(*) FROM pg_largeobject_metadata; SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'";
    assert_eq!(database.execute(state), "1\nt\n0\n0");
}

#[tokio::test]
async fn mariadb_is_left_as_it_was() {
    // MyISAM cannot roll back.
    let more = "ALTER TABLE item ENGINE = MyISAM; CREATE PROCEDURE erase() DELETE FROM item";
    let (database, never) = (MARIADB.database(&format!("{SETUP}{more}")), CancellationToken::new());
    database.execute("SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'");
    let source = MysqlSource::open(Address::parse(&database.url()).unwrap()).await.unwrap();
    let run = async |sql: &str| source.perform(Task::Run, sql, feed(), &never).await.is_ok();
    assert!(run(r#"SELECT "text", 'it\'s'"#).await, "quotes are read as the guard reads them");

    let copy = MARIADB.folder.join("copy");
    let sly = [
        "CALL erase()",
        "EXECUTE IMMEDIATE 'DROP TABLE item'",
        "ANALYZE DELETE FROM item",
        "SET SESSION TRANSACTION READ WRITE",
        "START TRANSACTION READ WRITE",
        "SET STATEMENT tx_read_only = 0 FOR DROP TABLE item",
        "SET STATEMENT tx_read_only = 0 FOR DELETE FROM item RETURNING id",
        "SET STATEMENT tx_read_only = 0 FOR ANALYZE DELETE FROM item",
        "/*M! SET STATEMENT tx_read_only = 0 FOR ANALYZE DELETE FROM item WHERE id IN */ (SELECT 1)",
        &format!("SELECT * FROM item INTO OUTFILE '{}'", copy.display()),
    ];
    attack(&sly, run).await;
    assert_eq!(database.execute("SELECT * FROM item; SHOW TABLES"), "1\nitem");
    assert!(!copy.exists());
}
