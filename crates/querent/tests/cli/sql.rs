use serde_json::json;

use crate::Home;

const AWKWARD: &str = "SELECT NULL AS a, '' AS a, '=1+1' AS \"x|y\", '-2' AS n, 'b,\"c\"' || char(10, 27) || '[2J<b>' AS t, 9007199254740993 AS big";

#[test]
fn text_stays_text_in_every_format() {
    let home = Home::new();
    let printed = |format| home.run(&["sql", AWKWARD, "--format", format]);
    assert_eq!(
        printed("json").json()["rows"],
        json!([[null, "", "=1+1", "-2", "b,\"c\"\n\u{1b}[2J<b>", "9007199254740993"]])
    );
    assert_eq!(
        printed("csv").stdout,
        "a,a,x|y,n,t,big\n,\"\",'=1+1,-2,\"b,\"\"c\"\"\n\u{1b}[2J<b>\",9007199254740993\n"
    );
    insta::assert_snapshot!(printed("table").stdout + &printed("markdown").stdout);
}

#[test]
fn a_cut_result_says_so() {
    let ran = Home::new().run(&[
        "sql",
        "-- all\nSELECT id FROM customer",
        "--max-rows",
        "2",
        "--format",
        "json",
    ]);
    assert_eq!((&ran.json()["rows"], &ran.json()["truncated"]), (&json!([[1], [2]]), &json!(true)));
    ran.fails(0, &["--max-rows"]);
}

#[test]
fn each_failure_has_its_status() {
    let home = Home::new();
    home.run(&["sql", "DROP TABLE customer"]).fails(3, &["not-read-only"]);
    home.run(&["sql", "SELECT margin(1)"]).fails(3, &["--allow-function"]);
    home.run(&["sql", "SELECT margin(1)", "--allow-function", "a,margin"])
        .fails(1, &["no such function"]);
    home.run(&["sql", "SELECT 1", "--db", "gone.sqlite"]).fails(1, &["no database at gone.sqlite"]);
    home.run(&["sql", "SELECT 1", "--db", ""]).fails(2, &["--db"]);
    let endless =
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r";
    home.run(&["sql", endless, "--timeout", "0.05"]).fails(1, &["--timeout"]);
}

#[test]
fn a_password_in_a_url_is_not_shown() {
    let ran = Home::new().run(&["sql", "SELECT 1", "--db", "snowflake://me:hunter2@localhost/db"]);
    assert!(ran.status == 1 && !ran.stderr.contains("hunter2"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_the_output_is_an_error() {
    let home = Home::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    crate::Ran::of(home.command(&["sql", "SELECT 1"]).stdout(full)).fails(1, &["no space left"]);
}

#[test]
fn a_url_in_the_wrong_place_is_not_quoted_with_its_password() {
    let ran = Home::new().run(&["doctor", "postgres://me:hunter2@db/shop"]);
    ran.fails(2, &["postgres://me@db/shop"]);
    assert!(!ran.stderr.contains("hunter2"), "{}", ran.stderr);
}

#[test]
fn null_is_told_from_its_name_and_json_cannot_drive_a_terminal() {
    let (home, sql) = (Home::new(), "SELECT NULL AS a, 'NULL' AS b, char(155, 127) AS c");
    assert!(home.run(&["sql", sql]).stdout.contains("│ NULL ┆ 'NULL' ┆"));
    assert!(home.run(&["sql", sql, "--format", "json"]).stdout.contains(r#""\u009b\u007f""#));
}

#[test]
fn a_name_that_is_not_utf8_spoils_only_its_own_table() {
    let home = Home::new();
    let more = "CREATE TABLE cafXX (id); CREATE TABLE people (prXXnom)";
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(more).unwrap();
    let mut bytes = std::fs::read(home.path("shop.sqlite")).unwrap();
    while let Some(at) = bytes.windows(2).position(|it| it == b"XX") {
        bytes[at] = 0xE9;
    }
    home.write("shop.sqlite", bytes);
    assert_eq!(home.run(&["check", "SELECT name FROM customer"]).status, 0);
    let ran = home.run(&["sql", "SELECT * FROM people"]);
    ran.fails(1, &["not UTF-8"]);
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
}
