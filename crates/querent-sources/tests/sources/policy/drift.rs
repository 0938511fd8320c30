//! Schemas that change under a policy, and tables that show the rows of others.

use std::sync::Arc;

use querent_sources::Source;
use querent_sources::profile::{self, Plan};
use querent_testing::{MARIADB, POSTGRES};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{LONG, failure, shop};
use crate::{Scratch, connect, json as rows};

fn under(source: &Arc<dyn Source>, policy: serde_json::Value) -> Arc<dyn Source> {
    super::under(source, serde_json::from_value(policy).unwrap())
}

async fn tables(source: &dyn Source) -> String {
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    catalog.tables.iter().map(|it| it.full_name()).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn a_policy_that_no_longer_fits_shows_nothing() {
    for change in [
        "ALTER TABLE payroll RENAME TO wages",
        "ALTER TABLE orders RENAME TO sales",
        "ALTER TABLE orders RENAME margin TO profit",
        "ALTER TABLE orders RENAME region TO area",
    ] {
        let scratch = Scratch::with(&shop::statements(true));
        let source = super::under(&scratch.open().await.unwrap(), shop::policy());
        assert_eq!(rows(&*source, "SELECT COUNT(*) FROM orders").await, "[[12]]");
        // The file grows, so that it has changed even by a coarse clock.
        scratch.writer().execute_batch(&format!("{change}; CREATE TABLE new (a)")).unwrap();
        assert!(failure(&*source, "SELECT * FROM product").await.contains("no longer fits"));
        assert!(source.introspect(&CancellationToken::new()).await.is_err());
    }
}

#[tokio::test]
async fn a_dropped_column_of_a_filter_is_not_taken_from_the_query() {
    let database = POSTGRES.database(&shop::statements(true));
    let source = super::under(&connect(&database.url()).await.unwrap(), shop::policy());
    assert_eq!(rows(&*source, "SELECT COUNT(*) FROM item").await, "[[7]]");
    database.execute("ALTER TABLE rep DROP email");
    let sql = "SELECT (SELECT COUNT(*) FROM item) FROM (SELECT 'secret1@x.org' AS email) rep";
    let message = failure(&*source, sql).await;
    assert!(message.contains("no longer fits") && !message.contains("email"), "{message}");
}

#[tokio::test]
async fn heirs_partitions_and_functions_lead_to_no_hidden_row() {
    let database = POSTGRES.database(
        "CREATE TABLE staff (region text, pay int); CREATE TABLE boss (car text) INHERITS (staff);
        CREATE TABLE person (name text); CREATE TABLE spy () INHERITS (person);
        CREATE TABLE sale (region text) PARTITION BY LIST (region);
        CREATE TABLE sale_rest PARTITION OF sale DEFAULT;
        CREATE TABLE plain (id int);
        CREATE MATERIALIZED VIEW sales AS SELECT * FROM sale;
        CREATE FUNCTION wages(plain) RETURNS bigint LANGUAGE sql AS 'SELECT sum(pay) FROM staff';
        INSERT INTO boss VALUES ('eu', 1, 'a'), ('us', 2, 'b');
        INSERT INTO sale VALUES ('eu'), ('us'); INSERT INTO plain VALUES (1)",
    );
    let whole = connect(&database.url()).await.unwrap();
    let source = under(
        &whole,
        json!({"hidden_tables": ["spy"], "tables": {
            "staff": {"hidden_columns": ["pay"], "row_filter": "staff.region IN (:regions)"},
            "sale": {"row_filter": "region IN (:regions)"},
        }}),
    );
    assert_eq!(tables(&*source).await, "staff boss sale plain");
    assert_eq!(
        rows(&*source, "SELECT * FROM boss, staff, sale").await,
        r#"[["eu","a","eu","eu"]]"#
    );
    assert!(failure(&*source, "SELECT * FROM sale_rest").await.contains("no table"));
    assert_eq!(rows(&*whole, "SELECT p.wages FROM plain p").await, "[[3]]");
    assert!(failure(&*source, "SELECT p.wages FROM plain p").await.contains("no column"));
}

#[tokio::test]
async fn virtual_tables_need_a_grant() {
    let scratch = Scratch::with(
        "CREATE TABLE memo (body); CREATE TABLE plain (a); INSERT INTO memo VALUES ('secret');
        CREATE VIRTUAL TABLE search USING fts5 (body, content = memo);
        CREATE VIRTUAL TABLE help USING fts5 (body); INSERT INTO help VALUES ('press start')",
    );
    let policy = json!({"hidden_tables": ["memo"], "granted_views": ["help"]});
    let source = under(&scratch.open().await.unwrap(), policy);
    assert_eq!(tables(&*source).await, "plain help");
    assert_eq!(rows(&*source, "SELECT rowid FROM help WHERE help MATCH 'start'").await, "[[1]]");
    for table in ["search", "search_data", "search_docsize", "help_content"] {
        assert!(failure(&*source, &format!("SELECT * FROM {table}")).await.contains("no table"));
    }

    let database = MARIADB.database(
        "CREATE TABLE memo (a INT) ENGINE = MyISAM; CREATE TABLE plain (a INT);
        CREATE TABLE memos (a INT) ENGINE = MERGE UNION = (memo)",
    );
    let whole = connect(&database.owner_url()).await.unwrap();
    assert_eq!(tables(&*under(&whole, json!({"hidden_tables": ["memo"]}))).await, "plain");
}

#[tokio::test]
async fn a_large_table_is_sampled_among_its_permitted_rows() {
    // So many columns make 3,000 rows a large table.
    let columns: String = (0..500).map(|it| format!(", c{it}")).collect();
    let scratch = Scratch::with(&format!(
        "CREATE TABLE keyed (id INTEGER PRIMARY KEY, region TEXT {columns});
        WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
        INSERT INTO keyed (id, region) SELECT i, iif(i % 5, 'eu', 'secret') FROM n"
    ));
    let policy = json!({"tables": {"keyed": {"row_filter": "region IN (:regions)"}}});
    let (source, never) = (under(&scratch.open().await.unwrap(), policy), CancellationToken::new());
    let mut catalog = source.introspect(&never).await.unwrap();
    let plan = Plan { folder: scratch.folder.path(), budget: LONG, focus: "", report: &|_| () };
    profile::enrich(&*source, &mut catalog, &plan, &never).await.unwrap();
    let profile = catalog.tables[0].profile.as_ref().unwrap();
    assert_eq!((profile.complete, profile.table_rows), (false, Some(3200)));
    assert!(profile.columns[1].holds("eu") && !profile.columns[1].holds("secret"));

    let is_profile = |it: &std::fs::DirEntry| it.path().extension().is_some_and(|it| it == "json");
    let profiles = || std::fs::read_dir(plan.folder).unwrap().flatten().filter(is_profile).count();
    assert_eq!(profiles(), 1);
    profile::forget(plan.folder, &scratch.open().await.unwrap().identity());
    assert_eq!(profiles(), 0);
}
