use std::time::Duration;

use querent_sources::Limits;
use querent_testing::{MARIADB, eventually};
use tokio_util::sync::CancellationToken;

use crate::{connect, json, run_within};

#[tokio::test]
async fn its_own_types_come_back_whole() {
    let database = MARIADB.database(
        "SET sql_mode = ''; \
         CREATE TABLE t (u BIGINT UNSIGNED, b BIT(9), y YEAR, t TIME(3), d DATE, e ENUM('a', 'it''s'), \
           s SET('x', 'y'), j JSON, raw VARBINARY(4), word VARCHAR(4) CHARACTER SET latin1, f DOUBLE); \
         INSERT INTO t VALUES (18446744073709551615, 257, 2024, '-838:59:58.5', '0000-00-00', 'it''s', \
           'x,y', '{\"a\": 1.10}', X'00FF', 'é', 0.1e0 + 0.2e0)",
    );
    let source = connect(&database.owner_url()).await.unwrap();
    assert_eq!(
        json(&*source, "SELECT * FROM t").await,
        r#"[["18446744073709551615",257,2024,"-838:59:58.500","0000-00-00","it's","x,y","{\"a\": 1.10}","X'00FF'","é",0.30000000000000004]]"#
    );
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    assert_eq!(catalog.tables[0].columns[5].choices, ["a", "it's"]);
    let of_bits =
        "SELECT MAX(b), (SELECT b FROM t), LENGTH(GROUP_CONCAT(REPEAT('x', 2000000))) FROM t";
    assert_eq!(json(&*source, of_bits).await, "[[257,257,2000000]]");
    let like_parameters = "SELECT /* it's */ ':a' AS `:b`, '?' -- don't :c";
    assert_eq!(json(&*source, like_parameters).await, r#"[[":a","?"]]"#);
}

#[tokio::test]
async fn other_databases_that_the_user_may_read_are_schemas() {
    let other = MARIADB.database("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE T (id INT)");
    let own = MARIADB.database(&format!(
        "CREATE TABLE t (id INT, secret INT, FOREIGN KEY (id) REFERENCES {0}.t (id)); \
         CREATE TABLE gone (id INT); CREATE VIEW broken AS SELECT id FROM gone; DROP TABLE gone; \
         CREATE USER two_schemas; GRANT SELECT (id) ON t TO two_schemas; \
         GRANT SELECT ON broken TO two_schemas; GRANT SELECT ON {0}.* TO two_schemas",
        other.name
    ));
    let source = connect(&own.url_as("two_schemas")).await.unwrap();
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    let listed: Vec<_> =
        catalog.tables.iter().map(|it| (it.full_name(), it.columns.len())).collect();
    assert_eq!(
        listed,
        [("t".into(), 1), (format!("{}.T", other.name), 1), (format!("{}.t", other.name), 1)]
    );
    assert_eq!(catalog.tables[2].primary_key, [0], "keys show to a user who may only read");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancel_that_cannot_reach_the_server_says_so() {
    let database = MARIADB.database(
        "CREATE TABLE t AS SELECT seq AS n FROM seq_1_to_1000; \
         CREATE USER lonely WITH MAX_USER_CONNECTIONS 1; GRANT SELECT ON t TO lonely",
    );
    let (source, cancel) =
        (connect(&database.url_as("lonely")).await.unwrap(), CancellationToken::new());
    let (sql, watched) =
        ("SELECT MAX(a.n + b.n + c.n + d.n) AS endless FROM t a, t b, t c, t d", cancel.clone());
    let limits = Limits::new(1, Duration::from_secs(600));
    let running = tokio::spawn(async move { run_within(&*source, sql, limits, &watched).await });
    eventually("it runs", || !database.running("endless").is_empty());
    cancel.cancel();
    let (message, kill) = (
        running.await.unwrap().unwrap_err().to_string(),
        format!("KILL {}", database.running("endless")[0]),
    );
    database.execute(&kill);
    assert!(message.contains(&kill), "{message}");
}
