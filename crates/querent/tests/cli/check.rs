use serde_json::json;

use crate::Home;

const SCRIPT: &str = "-- Zoë's report\r\nSELECT name\r\nFROM customer\r\nWHERE country = 'france';\r\n\r\nselect 1;\r\n-- end\r\n";

#[test]
fn diagnostics_point_into_the_query() {
    let sql = "SELECT c.country, COUNT(c.id)\nFROM customer c JOIN invoice i ON i.id = c.id\nWHERE c.country = 'brazil' GROUP BY 1";
    let ran =
        Home::new().run(&["check", sql, "--question", "how many customers in Brazil have bought"]);
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.stdout);
}

#[test]
fn the_guard_alone_needs_no_database() {
    let home = Home::new();
    let ran = home
        .pipe("SELECT TOP 1 * FROM t", &["check", "-", "--dialect", "mssql", "--format", "json"]);
    assert_eq!(
        (ran.status, ran.json()),
        (0, json!({"allowed": true, "findings": [], "fixed_sql": null}))
    );
    let ran =
        home.run(&["check", "SELECT pg_sleep(1)", "--dialect", "postgres", "--format", "json"]);
    assert_eq!((ran.status, &ran.json()["allowed"]), (3, &json!(false)));
}

#[test]
fn a_query_may_start_with_a_comment() {
    assert_eq!(Home::new().run(&["check", "-- a note\nSELECT 1", "--dialect", "sqlite"]).status, 0);
}

#[test]
fn fix_prints_only_the_mended_query() {
    let ran = Home::new().run(&["check", "--fix", "SELECT id FROM customer WHERE name = 'zoe'"]);
    assert_eq!(
        (ran.status, ran.stdout.as_str()),
        (0, "SELECT id FROM customer WHERE name = 'Zoë'\n")
    );
}

#[test]
fn fix_keeps_each_file_as_it_was_saved() {
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encode); 4] = [
        ("reports/plain.sql", |text| text.into()),
        ("reports/marked.SQL", |text| format!("\u{feff}{text}").into()),
        ("reports/old/latin.sql", |text| text.chars().map(|it| it as u8).collect()),
        ("reports/wide.sql", |text| {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
    ];
    let home = Home::new();
    encodings.iter().for_each(|(name, encode)| home.write(name, encode(SCRIPT)));
    let ran = home.run(&["check", "reports"]);
    assert!(ran.status == 1 && ran.stdout.contains("reports/wide.sql:4:17"), "{}", ran.stdout);
    assert_eq!(std::fs::read(home.path("reports/plain.sql")).unwrap(), SCRIPT.as_bytes());

    assert_eq!(home.run(&["check", "reports", "--fix"]).status, 0);
    for (name, encode) in encodings {
        assert_eq!(
            std::fs::read(home.path(name)).unwrap(),
            encode(&SCRIPT.replace("france", "France")),
            "{name}"
        );
    }
    assert_eq!(home.run(&["check", "reports"]).stdout, "Nothing found in 4 files.\n");
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let home = Home::new();
    home.write("a.sql", "DELETE FROM customer;");
    home.write("b.sql", SCRIPT);
    let ran = home.run(&["check", "a.sql", "gone.sql", "b.sql", "--format", "json"]);
    ran.fails(3, &["gone.sql"]);
    assert_eq!(ran.json()["files"][1]["findings"][0]["code"], "value-not-found");
}
