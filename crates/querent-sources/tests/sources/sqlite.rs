use std::time::Duration;

use querent_sources::{Limits, SourceError};
use tokio_util::sync::CancellationToken;

use crate::{Scratch, json, run_within};

const TABLE: &str = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1);";
const ENDLESS: &str = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r)";

#[tokio::test]
async fn each_kind_of_bad_file_gets_its_own_error() {
    let scratch = Scratch::with(TABLE);
    let whole = std::fs::read(&scratch.path).unwrap();
    let mut damaged = whole.clone();
    damaged[100..200].fill(0xff);
    for (bytes, expected) in [
        (&b""[..], "is empty"),
        (b"name,total\nAda,3\n", "not a SQLite or DuckDB database"),
        (&damaged, "is corrupt"),
    ] {
        std::fs::write(&scratch.path, bytes).unwrap();
        let error = scratch.open().await.err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(std::fs::read(&scratch.path).unwrap(), bytes);
    }
    std::fs::remove_file(&scratch.path).unwrap();
    assert!(matches!(scratch.open().await, Err(SourceError::Missing(_))));
    assert!(!scratch.path.exists());
}

#[tokio::test]
async fn a_locked_file_says_so() {
    let scratch = Scratch::with(TABLE);
    let writer = scratch.writer();
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(matches!(scratch.open().await, Err(SourceError::Locked(_))));
}

#[tokio::test]
async fn rows_and_bytes_are_capped_while_they_stream() {
    let scratch = Scratch::with(TABLE);
    let (source, cancel) = (scratch.open().await.unwrap(), CancellationToken::new());
    let limits = Limits::new(3, Duration::from_secs(60));
    let result =
        run_within(&*source, &format!("{ENDLESS} SELECT n FROM r"), limits, &cancel).await.unwrap();
    assert_eq!((result.rows.len(), result.truncated), (3, true));
    let result =
        run_within(&*source, &format!("{ENDLESS} SELECT n FROM r LIMIT 3"), limits, &cancel)
            .await
            .unwrap();
    assert_eq!((result.rows.len(), result.truncated), (3, false));
    let result = run_within(
        &*source,
        &format!("{ENDLESS} SELECT n FROM r"),
        Limits { bytes: 1, ..limits },
        &cancel,
    )
    .await
    .unwrap();
    assert_eq!((result.rows.len(), result.truncated), (1, true));
}

#[tokio::test]
async fn a_timeout_or_a_cancel_frees_the_connection() {
    let scratch = Scratch::with(TABLE);
    let (source, cancel) = (scratch.open().await.unwrap(), CancellationToken::new());
    let endless = format!("{ENDLESS} SELECT COUNT(*) FROM r");
    let outcome =
        run_within(&*source, &endless, Limits::new(1, Duration::from_millis(20)), &cancel).await;
    assert!(matches!(outcome, Err(SourceError::Timeout(_))));

    let running =
        run_within(&*source, &endless, Limits::new(1, Duration::from_secs(3600)), &cancel);
    let (outcome, ()) = tokio::join!(running, async { cancel.cancel() });
    assert!(matches!(outcome, Err(SourceError::Cancelled)));
    assert_eq!(json(&*source, "SELECT n FROM t").await, "[[1]]");
}

#[tokio::test]
async fn a_write_ahead_log_is_read_and_changes_the_version() {
    let scratch = Scratch::with("PRAGMA journal_mode = WAL; CREATE TABLE t (n INTEGER)");
    let source = scratch.open().await.unwrap();
    let (before, writer) = (source.version().await, scratch.writer());
    writer.execute_batch("INSERT INTO t VALUES (7)").unwrap();
    assert_eq!(json(&*source, "SELECT n FROM t").await, "[[7]]");
    assert_ne!(source.version().await, before);
}

#[tokio::test]
async fn maths_json_and_full_text_work_behind_the_authorizer() {
    let scratch = Scratch::with(
        "CREATE VIRTUAL TABLE note USING fts5(body); INSERT INTO note VALUES ('blue harbor')",
    );
    let source = scratch.open().await.unwrap();
    assert_eq!(
        json(&*source, "SELECT sqrt(16), floor(7), ln(0), power(NULL, 0)").await,
        "[[4.0,7,null,null]]"
    );
    assert_eq!(json(&*source, "SELECT value FROM json_each('[5]')").await, "[[5]]");
    assert_eq!(
        json(&*source, "SELECT body FROM note WHERE note MATCH 'harbor'").await,
        r#"[["blue harbor"]]"#
    );
}

#[tokio::test]
async fn keys_are_read_and_a_broken_view_stops_nothing() {
    let scratch = Scratch::with(
        r#"CREATE TABLE "order" (shop INT, "no." INT, code TEXT UNIQUE, PRIMARY KEY (shop, "no."));
           CREATE TABLE line (shop INT, number INT, gone INT REFERENCES nowhere (id),
             FOREIGN KEY (shop, number) REFERENCES "ORDER");
           CREATE VIEW broken AS SELECT * FROM nowhere;"#,
    );
    let catalog =
        scratch.open().await.unwrap().introspect(&CancellationToken::new()).await.unwrap();
    assert_eq!(
        catalog.tables.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["order", "line"]
    );
    assert_eq!(catalog.tables[0].keys(), [vec![0, 1], vec![2]]);
    assert_eq!(
        catalog.relationships.iter().map(|it| it.columns.clone()).collect::<Vec<_>>(),
        [[(0, 0), (1, 1)]]
    );
    assert_eq!(catalog.left_out, ["broken"]);
}
