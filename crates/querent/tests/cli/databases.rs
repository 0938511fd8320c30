use querent_testing::{
    Database, MARIADB, PASSWORD, POSTGRES, duckdb_file, duckdb_library, eventually,
};
use serde_json::json;

use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran, signal};

const AWKWARD: &str = include_str!("../../../querent-sources/tests/cases/awkward-postgres.sql");
const ENDLESS: &str =
    "SELECT MAX(a.n + b.n + c.n + d.n + e.n) AS endless FROM t a, t b, t c, t d, t e";

fn servers() -> [Database; 2] {
    [
        POSTGRES.database("CREATE TABLE t AS SELECT generate_series(1, 1000) AS n; ANALYZE t"),
        MARIADB.database("CREATE TABLE t AS SELECT seq AS n FROM seq_1_to_1000; ANALYZE TABLE t"),
    ]
}

#[test]
fn a_question_about_oddly_named_tables_gets_a_query_that_runs() {
    let (url, home) = (POSTGRES.database(AWKWARD).url(), Home::new());
    for (question, draft, rows) in [
        (
            "What is the unit price?",
            r#"SELECT "unit price ($)" FROM "it's a ""table""; --""#,
            json!([["9.90"]]),
        ),
        ("List the ids of the customers", r#"SELECT CustomerId FROM "Customer""#, json!([[1]])),
        ("How many order lines are there?", "SELECT COUNT(*) FROM order_lines", json!([[2]])),
        (
            "How many orders are in progress?",
            "SELECT COUNT(*) FROM sales.orders WHERE state = 'In Progress'",
            json!([[1]]),
        ),
    ] {
        let model = ScriptedModel::saying(&[draft]);
        let answer =
            home.run(&model.with(&["ask", question, "--db", &url, "--format", "json"])).json();
        assert_eq!(answer["rows"], rows, "{answer}");
        let prompt = model.prompts().concat().concat();
        for part in [
            "PostgreSQL",
            "ILIKE",
            "tstz TIMESTAMPTZ",
            "words text[]",
            "PRIMARY KEY (region, order_no)",
            r#"CREATE TABLE "Archive 2023".orders"#,
            "/* Euros, tax included. NULL until it's priced. */",
            "state ENUM /* 'new', 'in progress', 'won''t ship', 'done' */",
            "FOREIGN KEY (parent_region, parent_no) REFERENCES sales.orders(region, order_no)",
        ] {
            assert!(prompt.contains(part), "{part} is not in {prompt}");
        }
        assert!(!prompt.contains(PASSWORD) && !prompt.contains("127.0.0.1"));
    }
}

#[cfg(unix)]
#[test]
fn postgres_takes_its_variables_and_its_password_file() {
    use std::os::unix::fs::PermissionsExt;
    let (database, home, port) = (
        POSTGRES.database("CREATE SCHEMA s; CREATE TABLE s.t ()"),
        Home::new(),
        POSTGRES.port.to_string(),
    );
    let run = |more: &[(&str, &str)]| {
        let sql = "SELECT COUNT(*), '2024-01-01 00:00+00'::timestamptz FROM t";
        let mut command = home.command(&["sql", sql, "--db", "postgres://", "--format", "csv"]);
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &port),
            ("PGUSER", "admin"),
            ("PGDATABASE", &database.name),
        ]);
        Ran::of(
            command
                .envs([("PGOPTIONS", "-c search_path=s"), ("PGTZ", "Asia/Kolkata")])
                .envs(more.iter().copied()),
        )
    };
    assert!(run(&[("PGPASSWORD", PASSWORD)]).stdout.ends_with("\n0,2024-01-01T05:30:00+05:30\n"));
    run(&[("PGPASSWORD", PASSWORD), ("PGSSLMODE", "verify-full")])
        .fails(1, &["no secure connection"]);

    home.write(
        ".pgpass",
        format!("# note\nother:*:*:*:wrong\n127.0.0.1:{port}:*:admin:admin\\-secret\n"),
    );
    let permit = |mode| {
        std::fs::set_permissions(home.path(".pgpass"), PermissionsExt::from_mode(mode)).unwrap()
    };
    permit(0o644);
    run(&[]).fails(1, &["wants a password"]);
    permit(0o600);
    assert_eq!(run(&[]).status, 0);
}

#[cfg(unix)]
#[test]
fn after_an_interrupt_the_query_is_gone_from_the_server() {
    let servers = servers();
    for (database, name) in servers.iter().flat_map(|it| [(it, "INT"), (it, "TERM")]) {
        let (home, url) = (Home::new(), database.url());
        let arguments = ["sql", ENDLESS, "--db", &url, "--max-cost", "off", "--output", "all.csv"];
        let child = home.command(&arguments).spawn().unwrap();
        eventually("it runs", || !database.running("endless").is_empty());
        signal(&child, name);
        Ran::from(child.wait_with_output().unwrap()).fails(130, &["cancelled"]);
        eventually("it is gone", || database.running("endless").is_empty());
        assert_eq!(home.files(), ["shop.sqlite"]);
    }
}

#[test]
fn with_nobody_to_ask_a_costly_query_is_refused() {
    let (home, library, [postgres, mariadb]) = (Home::new(), duckdb_library(), servers());
    duckdb_file(&home.path("shop.duckdb"), "CREATE TABLE t AS SELECT range AS n FROM range(1000)");
    for source in [postgres.url(), mariadb.owner_url(), "shop.duckdb".to_owned()] {
        let run = |arguments: &[&str]| {
            Ran::of(
                home.command(arguments)
                    .env("QUERENT_DB", &source)
                    .env("QUERENT_DUCKDB_LIBRARY", &library),
            )
        };
        run(&["sql", ENDLESS]).fails(3, &["too-costly", "--max-cost"]);
        run(&["sql", ENDLESS, "--max-cost", "off", "--timeout", "0.1"]).fails(1, &["--timeout"]);
        assert_eq!(run(&["sql", "SELECT SUM(n) FROM t"]).status, 0);
        run(&["sql", "SELECT SUM(n) FROM t", "--max-cost", "10"]).fails(3, &["limit is 10"]);

        let model = ScriptedModel::saying(&[ENDLESS]);
        let ran = run(&model.with(&["ask", "What is the largest sum?", "--format", "json"]));
        ran.fails(3, &["--max-cost"]);
        assert_eq!((&ran.json()["status"], &ran.json()["ran"]), (&json!("refused"), &json!(false)));
    }
}

#[test]
fn doctor_warns_of_a_role_that_can_write() {
    for database in servers() {
        let doctor = |url: &str| Home::new().run(&["doctor", "--db", url]);
        let ran = doctor(&database.url());
        assert!(
            ran.status == 0 && ran.stdout.contains("WARN  role") && !ran.stdout.contains(PASSWORD),
            "{}",
            ran.stdout
        );
        let (user, is_postgres) =
            (format!("reader_{}", database.name), database.url().starts_with("postgres"));
        let password = if is_postgres { "PASSWORD" } else { "IDENTIFIED BY" };
        database
            .execute(&format!("CREATE USER {user} {password} 'x'; GRANT SELECT ON t TO {user}"));
        let ran = doctor(&database.url_as(&format!("{user}:x")));
        assert!(ran.stdout.contains("it can only read"), "{}", ran.stdout);
    }
}

#[test]
fn an_ambiguous_date_is_said_on_every_run_until_it_is_settled() {
    let home = Home::new();
    home.write("sales.csv", "day;total\n01/02/2024;1,50\n03/04/2024;2,25\n");
    let run = |more: &[&str]| {
        home.run(
            &[
                &[
                    "sql",
                    "SELECT MIN(day), SUM(total) FROM sales",
                    "--db",
                    "sales.csv",
                    "--format",
                    "json",
                ],
                more,
            ]
            .concat(),
        )
    };
    for _ in 0..2 {
        let ran = run(&[]);
        ran.fails(0, &["--date-order"]);
        assert!(ran.json()["assumptions"][0].as_str().unwrap().contains("--date-order"));
    }
    let ran = run(&["--date-order", "mdy"]);
    assert_eq!(ran.json()["rows"], json!([["2024-01-02", 3.75]]));
    assert!(ran.json().get("assumptions").is_none(), "{}", ran.stdout);
}

#[cfg(target_os = "linux")]
#[test]
fn duckdb_is_free_to_bring_its_own_cpp_library() {
    let linked =
        Ran::of(std::process::Command::new("ldd").arg(env!("CARGO_BIN_EXE_querent"))).stdout;
    assert!(linked.contains("libc.so") && !linked.contains("libstdc++"), "{linked}");
}
