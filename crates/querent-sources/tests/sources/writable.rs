//! The guard alone, with no read-only mode or role behind it, on engines that run several statements.

use mysql_async::prelude::Queryable;
use querent_sql::Dialect;
use querent_sql::guard::Guard;
use querent_testing::{MARIADB, POSTGRES, fuzz};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{NoTls, SimpleQueryMessage};

const SCHEMA: &str = "CREATE TABLE t (a INTEGER, b VARCHAR(20)); INSERT INTO t VALUES (1, 'x');";
/// Each changes every engine, whenever it is run.
const WRITES: [&str; 2] = ["UPDATE t SET a = a + 1", "INSERT INTO t SELECT 1, 'y'"];
const OTHER_PARTS: [&str; 12] = [
    "1",
    "a",
    "SELECT b FROM t",
    "lower(b)",
    "DELETE FROM t RETURNING a",
    "DROP TABLE t",
    "REPLACE INTO t VALUES (2, 'z')",
    "CREATE TABLE u AS SELECT 1 AS a",
    "a INTO u",
    "PRAGMA user_version = 7",
    "NEXT VALUE FOR s",
    "s.nextval",
];
/// `@` is the place of a part. Many hide it from some engines' readers, and not from others'.
const FRAMES: [&str; 26] = [
    "@",
    "SELECT @ FROM t",
    "SELECT (@) FROM t",
    "SELECT a FROM t WHERE a IN (@) ORDER BY 1 LIMIT 1",
    "SELECT * FROM (@) AS v",
    "WITH w AS (@) SELECT * FROM w",
    "WITH w AS (SELECT 1) @",
    "SELECT 1 UNION @",
    "SELECT 1; @",
    "SELECT '; @; --' FROM t",
    "SELECT '\\'; @; -- '",
    "SELECT '\\'', @ FROM t -- '",
    "SELECT E'\\'; @; -- '",
    "SELECT \"\\\"; @; -- \"",
    "SELECT 1 AS `; @; -- `",
    "SELECT 1 AS [; @; -- ]",
    "SELECT $x$; @; -- $x$",
    "SELECT 1 /* , @ */ FROM t",
    "SELECT 1 /*! , @ */ FROM t",
    "SELECT 1 /*M!100000 , @ */ FROM t",
    "SELECT 1 /* /* */ ; @; -- */",
    "SELECT 1 -- \r; @",
    "SELECT 1 --1; @",
    "SELECT 1 # 1; @",
    "SELECT 1 # '\n; @; -- '",
    "SELECT CASE WHEN a > 0 THEN @ END, COUNT(*) OVER (ORDER BY @) FROM t",
];

/// `run` ignores errors, and `state` reads all that a statement could change.
fn nothing_admitted_writes(
    dialect: Dialect,
    writing_calls: &[&str],
    mut run: impl FnMut(&str) -> bool,
    mut state: impl FnMut() -> String,
) {
    let calls = writing_calls.iter().map(|it| format!("SELECT {it}"));
    for write in WRITES.map(String::from).into_iter().chain(calls) {
        let before = state();
        assert!(run(&format!("SELECT 1; {write}")) && state() != before, "{write} changes nothing");
    }
    let parts = [&WRITES[..], &OTHER_PARTS, writing_calls].concat();
    let framed = FRAMES.iter().flat_map(|frame| parts.iter().map(|it| frame.replace('@', it)));
    let (corpus, guard) = (Vec::from_iter(framed), Guard::new(dialect));
    let (mut before, mut ran) = (state(), 0);
    let mut try_one = |sql: &str| {
        let Ok(query) = guard.admit(sql) else { return };
        ran += usize::from(run(query.statement()));
        assert_eq!(std::mem::replace(&mut before, state()), before, "{sql}");
    };
    corpus.iter().for_each(|it| try_one(it));
    fuzz::text(&corpus, 3000, try_one);
    assert!(ran > 200, "only {ran} statements ran");
    println!("{ran} statements were admitted and ran");
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

#[test]
fn on_sqlite() {
    let scratch = crate::Scratch::with(SCHEMA);
    let writer = scratch.writer();
    let run = |sql: &str| {
        let mut batch = rusqlite::Batch::new(&writer, sql);
        let mut run_all = || {
            while let Some(mut statement) =
                rusqlite::fallible_iterator::FallibleIterator::next(&mut batch)?
            {
                let mut rows = statement.raw_query();
                while rows.next()?.is_some() {}
            }
            Ok::<_, rusqlite::Error>(())
        };
        run_all().is_ok()
    };
    let state = || {
        // Every commit raises the counter in the file's header.
        let header = &std::fs::read(&scratch.path).unwrap()[..100];
        format!("{header:?} {}", writer.is_autocommit())
    };
    nothing_admitted_writes(Dialect::Sqlite, &[], run, state);
}

#[test]
fn on_postgres() {
    let database = POSTGRES.database(&format!(
        "{SCHEMA} CREATE SEQUENCE s; \
         CREATE FUNCTION bump() RETURNS int AS 'UPDATE t SET a = a + 1 RETURNING a' LANGUAGE sql"
    ));
    let runtime = runtime();
    let url = database.url() + "?options=-cstatement_timeout%3D2000";
    let (client, connection) = runtime.block_on(tokio_postgres::connect(&url, NoTls)).unwrap();
    runtime.spawn(connection);
    let state = || {
        let sql = "SELECT concat((SELECT string_agg(concat(xmin, xmax, t), ',') FROM t), \
            (SELECT (last_value, is_called) FROM s), (SELECT COUNT(*) FROM pg_largeobject_metadata), \
            (SELECT COUNT(*) FROM pg_class), current_setting('work_mem'))";
        let messages = runtime.block_on(client.simple_query(sql)).unwrap();
        let text = |it: &SimpleQueryMessage| match it {
            SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
            _ => None,
        };
        messages.iter().find_map(text).unwrap()
    };
    let calls = [
        "bump()",
        "public.\"bump\"()",
        "nextval('s')",
        "lo_creat(-1)",
        "set_config('work_mem', '9MB', false)",
    ];
    let run = |sql: &str| runtime.block_on(client.simple_query(sql)).is_ok();
    nothing_admitted_writes(Dialect::Postgres, &calls, run, state);
}

#[test]
fn on_mariadb() {
    let database = MARIADB.database(&format!(
        "{SCHEMA} CREATE SEQUENCE s NOCACHE; CREATE TABLE calls (n INTEGER);\nDELIMITER //\n\
         CREATE FUNCTION bump() RETURNS INT BEGIN INSERT INTO calls VALUES (1); RETURN 1; END//"
    ));
    let (runtime, url) = (runtime(), database.owner_url().replace("mariadb:", "mysql:"));
    let connect = || {
        runtime.block_on(mysql_async::Conn::from_url(format!("{url}?prefer_socket=false"))).unwrap()
    };
    let (mut writer, mut reader) = (connect(), connect());
    runtime.block_on(writer.query_drop("SET max_statement_time = 2")).unwrap();
    let state = || {
        let sql = "SELECT CONCAT_WS(';', (SELECT GROUP_CONCAT(a, b) FROM t), (SELECT COUNT(*) FROM calls), \
            (SELECT next_not_cached_value FROM s), \
            (SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE()))";
        runtime.block_on(reader.query_first::<String, _>(sql)).unwrap().unwrap()
    };
    let run = |sql: &str| runtime.block_on(writer.query_drop(sql)).is_ok();
    nothing_admitted_writes(Dialect::Mysql, &["bump()", "`bump` ()", "nextval(s)"], run, state);
}
