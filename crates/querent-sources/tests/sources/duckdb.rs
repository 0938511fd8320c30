use querent_sources::{Options, SourceError};
use querent_sql::guard::Guard;
use querent_testing::duckdb_file;
use tokio_util::sync::CancellationToken;

use crate::{connect, json};

#[tokio::test]
async fn its_own_types_come_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("it's.duckdb");
    duckdb_file(&path, "CREATE TABLE t (e ENUM('a', 'it''s')); INSERT INTO t VALUES ('it''s')");
    let source = connect(path.to_str().unwrap()).await.unwrap();
    let sql = "SELECT e, 340282366920938463463374607431768211455::UHUGEINT, '10:00:00+05:30'::TIMETZ, \
        [1, NULL], {'a': 1.50}, 'infinity'::DATE, 0.1::FLOAT, INTERVAL 14 MONTH, true, \
        '2024-01-01 00:00:00.123456789'::TIMESTAMP_NS FROM t";
    assert_eq!(
        json(&*source, sql).await,
        r#"[["it's","340282366920938463463374607431768211455","10:00:00+05:30","[1, NULL]","{'a': 1.50}","infinity",0.1,"1 year 2 months",true,"2024-01-01T00:00:00.123456789"]]"#
    );
    let moment = json(&*source, "SELECT '2024-01-01 05:30:00+05:30'::TIMESTAMPTZ").await;
    let moment: jiff::Timestamp = moment.trim_matches(['[', '"', ']']).parse().unwrap();
    assert_eq!(moment.to_string(), "2024-01-01T00:00:00Z");
    assert_eq!(
        json(&*source, "PIVOT t ON e::VARCHAR USING COUNT(*) GROUP BY e").await,
        r#"[["it's",1]]"#
    );
    let sorted = json(&*source, "SELECT * FROM range(1000000) ORDER BY 1 DESC").await;
    assert!(sorted.starts_with("[[999999],[999998],"), "{sorted}");
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    assert_eq!(catalog.tables[0].columns[0].choices, ["a", "it's"]);
}

#[tokio::test]
async fn several_files_are_schemas_of_one_source() {
    let setup = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);";
    for (extension, expected) in [
        ("duckdb", &["t", "b.t", "b.raw.t", "main_2.t"][..]),
        ("sqlite", &["t", "b.t", "main_2.t"]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["a", "b", "main"].map(|it| folder.path().join(it).with_extension(extension));
        for (path, more) in
            paths.iter().zip(["", "CREATE SCHEMA raw; CREATE TABLE raw.t AS SELECT 1 AS id", ""])
        {
            match extension {
                "duckdb" => duckdb_file(path, &format!("{setup}{more}")),
                _ => rusqlite::Connection::open(path).unwrap().execute_batch(setup).unwrap(),
            }
        }
        let listed = paths.map(|it| it.display().to_string()).join(",");
        for location in [&listed, folder.path().to_str().unwrap()] {
            let source = connect(location).await.unwrap();
            let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
            assert_eq!(
                catalog.tables.iter().map(|it| it.full_name()).collect::<Vec<_>>(),
                expected
            );
            for table in &catalog.tables {
                let sql = format!(
                    "SELECT y.id FROM a.t x JOIN {} y ON x.id = y.id",
                    table.spelled(catalog.dialect)
                );
                assert_eq!(json(&*source, &sql).await, "[[1]]");
            }
        }
    }
}

#[tokio::test]
async fn what_stops_it_opening_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.duckdb");
    duckdb_file(&path, "CREATE TABLE t AS SELECT * FROM range(100000)");
    let location = path.to_str().unwrap();

    let options =
        Options { duckdb_library: Some(folder.path().into()), ..Options::new(folder.path()) };
    let outcome = querent_sources::open(location, &options, &CancellationToken::new()).await;
    let message = outcome.err().unwrap().to_string();
    assert!(message.contains("was not found") && message.contains("conda install"), "{message}");

    let sqlite = folder.path().join("other.sqlite");
    rusqlite::Connection::open(&sqlite).unwrap().execute_batch("CREATE TABLE t (id)").unwrap();
    let mixed = connect(&format!("{location},{}", sqlite.display())).await;
    assert!(matches!(mixed, Err(SourceError::MixedFiles(..))));

    std::fs::write(&path, &std::fs::read(&path).unwrap()[..20_000]).unwrap();
    let error = connect(location).await.err().unwrap();
    assert!(matches!(error, SourceError::NotDuckdb { .. }), "{error}");
}

#[tokio::test]
async fn a_limit_lowers_the_predicted_work_only_of_what_streams() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.duckdb");
    duckdb_file(&path, "CREATE TABLE t AS SELECT range AS n FROM range(100000)");
    let source = connect(path.to_str().unwrap()).await.unwrap();
    for (sql, wanted, is_costly) in [
        ("SELECT * FROM t a, t b", Some(10), false),
        ("SELECT * FROM t a, t b", None, true),
        ("SELECT * FROM t a, t b ORDER BY a.n + b.n LIMIT 1", Some(10), true),
        ("SELECT * FROM t a JOIN t b ON a.n % 2 = b.n % 2 LIMIT 1", None, false),
        ("SELECT COUNT(*) FROM t a JOIN t b USING (n)", None, false),
    ] {
        let query = Guard::new(source.dialect()).admit(sql).unwrap();
        let work =
            source.estimate(&query, wanted, &CancellationToken::new()).await.unwrap().unwrap();
        assert_eq!(work > 1e9, is_costly, "{sql}: {work}");
    }
}

#[tokio::test]
async fn a_schema_named_like_its_file_is_spelled_in_full() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sales.duckdb");
    duckdb_file(&path, "CREATE SCHEMA sales; CREATE TABLE sales.sales.t AS SELECT 1 AS id");
    let source = connect(path.to_str().unwrap()).await.unwrap();
    let catalog = source.introspect(&CancellationToken::new()).await.unwrap();
    let sql = format!("SELECT id FROM {}", catalog.tables[0].spelled(catalog.dialect));
    assert_eq!(json(&*source, &sql).await, "[[1]]");
}
