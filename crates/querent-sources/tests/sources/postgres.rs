use std::time::Duration;

use querent_sources::profile::{self, Plan};
use querent_sources::{Limits, Source};
use querent_sql::Value;
use querent_sql::catalog::{Catalog, Kind};
use querent_testing::{Database, POSTGRES};
use tokio_util::sync::CancellationToken;

use crate::{connect, json, run_within};

const AWKWARD: &str = include_str!("../cases/awkward-postgres.sql");

async fn profiled(source: &dyn Source, folder: &tempfile::TempDir) -> Catalog {
    let (never, budget) = (CancellationToken::new(), Duration::from_secs(100));
    let mut catalog = source.introspect(&never).await.unwrap();
    let plan = Plan { folder: folder.path(), budget, focus: "", report: &|_| () };
    profile::enrich(source, &mut catalog, &plan, &never).await.unwrap();
    catalog
}

/// Whether a cell says all that psql's text does.
fn is_intact(cell: &Value, kind: Kind, text: Option<&str>) -> bool {
    match (cell, text) {
        (_, None) => cell.is_null(),
        (Value::Boolean(truth), Some(text)) => text == if *truth { "t" } else { "f" },
        (Value::Real(number), Some(text)) => {
            format!("{number:?}") == format!("{:?}", text.parse::<f64>().unwrap())
        }
        (Value::Text(iso), Some(text)) if kind == Kind::Timestamp => {
            *iso == text.replace(' ', "T").replace("+00", "+00:00")
        }
        (_, Some(text)) => !cell.is_null() && cell.to_string() == text,
    }
}

#[tokio::test]
async fn awkward_values_come_back_intact_whatever_the_role_has_set() {
    let database = POSTGRES.database(AWKWARD);
    for setting in [
        "DateStyle = German",
        "bytea_output = escape",
        "extra_float_digits = -10",
        "standard_conforming_strings = off",
    ] {
        database.execute(&format!("ALTER DATABASE {} SET {setting}", database.name));
    }
    let source = connect(&database.url()).await.unwrap();
    assert_eq!(
        json(&*source, r"SELECT 'a\', 1 / 3.0::float8").await,
        r#"[["a\\",0.3333333333333333]]"#
    );

    let cases: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../cases/awkward-postgres.json")).unwrap();
    for case in cases {
        let (sql, expected) =
            (case["sql"].as_str().unwrap(), case["text_rows"].as_array().unwrap());
        let limits = Limits::new(100, Duration::from_secs(60));
        let result = run_within(&*source, sql, limits, &CancellationToken::new()).await.unwrap();
        assert_eq!(result.rows.len(), expected.len(), "{sql}");
        for (row, texts) in result.rows.iter().zip(expected) {
            assert_eq!(row.len(), texts.as_array().unwrap().len(), "{sql}");
            for (at, cell) in row.iter().enumerate() {
                assert!(
                    is_intact(cell, result.columns[at].kind, texts[at].as_str()),
                    "{sql}: {cell:?} is not {}",
                    texts[at]
                );
            }
        }
    }
}

#[tokio::test]
async fn awkward_tables_are_described_and_profiled() {
    let source = connect(&POSTGRES.database(AWKWARD).url()).await.unwrap();
    let catalog = profiled(&*source, &tempfile::tempdir().unwrap()).await;
    let table = |name: &str| catalog.tables.iter().find(|it| it.full_name() == name).expect(name);

    let mut left_out = catalog.left_out.clone();
    left_out.sort();
    assert_eq!(left_out, ["events_2024", "events_other", "never_refreshed", "no_columns"]);
    assert!(catalog.tables.iter().all(|it| it.is_fully_profiled()));
    assert_eq!(table("sales.events").profile.as_ref().unwrap().rows, 2);
    assert!(table("sales.region_totals").is_view);
    assert_eq!(table("Archive 2023.orders").spelled(catalog.dialect), r#""Archive 2023".orders"#);
    assert_eq!(table("sales.order_lines").columns.len(), 4);

    let orders = table("sales.orders");
    assert_eq!(orders.columns[2].choices, ["new", "in progress", "won't ship", "done"]);
    assert!(orders.column_profile(2).unwrap().holds("new"), "a label that no row has");
    assert_eq!(orders.columns[3].kind, Kind::Decimal, "a domain's base type");
    let words = table("things").column_named("words").unwrap();
    assert!(
        table("things").column_profile(words).unwrap().values.is_empty(),
        "an array is not text"
    );
}

#[tokio::test]
async fn the_version_and_the_profile_follow_a_change() {
    let database = POSTGRES.database("CREATE TABLE t (colour text); INSERT INTO t VALUES ('red')");
    let (source, folder) = (connect(&database.url()).await.unwrap(), tempfile::tempdir().unwrap());
    profiled(&*source, &folder).await;
    let before = source.version().await;
    database.execute("ALTER TABLE t ADD size int; UPDATE t SET colour = 'blue'");
    assert_ne!(source.version().await, before);
    let table = profiled(&*source, &folder).await.tables.remove(0);
    assert!(table.columns.len() == 2 && table.column_profile(0).unwrap().holds("blue"));
}

#[tokio::test]
async fn a_large_table_without_a_key_is_sampled_from_end_to_end() {
    let setup = "CREATE TABLE t (n int) PARTITION BY RANGE (n); \
        CREATE TABLE old PARTITION OF t FOR VALUES FROM (0) TO (200000); CREATE TABLE new PARTITION OF t DEFAULT; \
        INSERT INTO t SELECT generate_series(1, 400000); ANALYZE old, new";
    let source = connect(&POSTGRES.database(setup).url()).await.unwrap();
    let table = profiled(&*source, &tempfile::tempdir().unwrap()).await.tables.remove(0);
    assert!(!table.is_fully_profiled());
    assert!(table.column_profile(0).unwrap().number_range.unwrap().1 > 350_000.0);
}

#[tokio::test]
async fn an_inherited_key_is_no_key_and_a_stray_byte_stops_nothing() {
    let server =
        POSTGRES.database("CREATE DATABASE bytes ENCODING SQL_ASCII TEMPLATE template0").server;
    let database = Database { server, name: "bytes".to_owned() };
    database.execute(r"CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE heir () INHERITS (t); COMMENT ON TABLE t IS E'caf\xE9'");
    let source = connect(&database.url()).await.unwrap();
    let table = source.introspect(&CancellationToken::new()).await.unwrap().tables.remove(0);
    assert_eq!((table.comment.as_deref(), table.primary_key.len()), (Some("caf?"), 0));
}

#[tokio::test]
async fn a_silent_host_gives_way_to_the_next() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url =
        POSTGRES.database("").url().replace('@', &format!("@{},", silent.local_addr().unwrap()));
    let source = connect(&format!("{url}?connect_timeout=3")).await.unwrap();
    assert_eq!(json(&*source, "SELECT 1").await, "[[1]]");
}

#[tokio::test]
async fn nothing_is_left_prepared_where_a_pooler_may_share_the_session() {
    // Over a socket the server has no port to compare, just as a pooler has another.
    let database = POSTGRES.database("CREATE TYPE mood AS ENUM ('ok')");
    let url = format!(
        "postgres://admin@/{}?host={}&port={}",
        database.name,
        POSTGRES.folder.display(),
        POSTGRES.port
    );
    let source = connect(&url).await.unwrap();
    assert_eq!(
        json(&*source, "SELECT 'ok'::mood, COUNT(*) FROM pg_prepared_statements").await,
        r#"[["ok",0]]"#
    );
    assert_eq!(json(&*source, "SELECT ARRAY['ok'::mood]").await, r#"[["{ok}"]]"#);
}

#[tokio::test]
async fn a_slow_table_is_not_read_again_each_time_that_the_server_changes() {
    let setup = "CREATE VIEW slow AS SELECT 'a'::text AS letter FROM pg_sleep(2.1)";
    let database = POSTGRES.database(setup);
    let (source, folder) = (connect(&database.url()).await.unwrap(), tempfile::tempdir().unwrap());
    assert!(profiled(&*source, &folder).await.tables[0].is_fully_profiled());
    database.execute("CREATE OR REPLACE VIEW slow AS SELECT 'b'::text AS letter");
    let table = profiled(&*source, &folder).await.tables.remove(0);
    assert!(table.column_profile(0).unwrap().holds("a") && !table.is_fully_profiled());
}
