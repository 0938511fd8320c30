use querent_testing::MARIADB;
use tokio_util::sync::CancellationToken;

use crate::{connect, json};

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
