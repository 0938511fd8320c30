use serde_json::json;

use crate::Home;
use crate::scripted_model::ScriptedModel;

const MANY: &str = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 20000) \
    SELECT n, 'row ' || n AS label FROM r";

#[test]
fn the_file_gets_every_row_and_reads_back_in_each_format() {
    let home = Home::new();
    for file in ["all.csv", "all.json", "all.XLSX", "all.parquet"] {
        let ran = home.run(&["sql", MANY, "--output", file, "--max-rows", "2"]);
        ran.fails(0, &["Wrote 20,000 rows"]);
        assert_eq!(ran.stdout, "");
        let summed = "SELECT COUNT(*), SUM(n), MAX(label) FROM \"all\"";
        let ran = home.run(&["sql", summed, "--db", file, "--format", "json"]);
        assert_eq!(ran.json()["rows"], json!([[20000, 200_010_000, "row 9999"]]), "{file}");
    }
}

#[test]
fn an_answer_is_shown_cut_and_written_whole() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT name FROM customer"]));
    for (most, summary) in
        [("2", "The first 2 rows. The file has all 3 rows."), ("3", "3 rows: Ana, Rui and Zoë.")]
    {
        let arguments = [
            "ask", "List the customers", "--output", "a.csv", "--max-rows", most, "--format",
            "json",
        ];
        let answer = home.run(&model.with(&arguments)).json();
        assert_eq!((&answer["summary"], &answer["output"]["rows"]), (&json!(summary), &json!(3)));
        assert_eq!(std::fs::read_to_string(home.path("a.csv")).unwrap(), "name\nAna\nRui\nZoë\n");
        std::fs::remove_file(home.path("a.csv")).unwrap();
    }
}

#[test]
fn a_failure_leaves_the_old_file_and_no_other() {
    let home = Home::new();
    home.write("old.csv", "kept\n1\n");
    let fails_late = MANY.replace("'row ' || n", "abs(-9223372036854775807 - n / 19999)");
    let endless = MANY.replace(" WHERE n < 20000", "");
    home.run(&["sql", &fails_late, "--output", "old.csv"]).fails(1, &["overflow"]);
    home.run(&["sql", &endless, "--output", "old.csv", "--timeout", "0.2"])
        .fails(1, &["--timeout"]);
    home.run(&["sql", "DELETE FROM customer", "--output", "old.csv"]).fails(3, &[]);
    home.run(&["sql", "SELECT 1", "--output", "new.pdf"]).fails(2, &[".parquet"]);
    home.run(&["sql", "SELECT 1", "--output", "nowhere/new.csv"]).fails(2, &["nowhere"]);
    assert_eq!(home.files(), ["old.csv", "shop.sqlite"]);
    for source in ["old.csv", "."] {
        home.run(&["sql", "SELECT 1", "--db", source, "--output", "./old.csv"])
            .fails(2, &["part of the source"]);
    }
    assert_eq!(std::fs::read_to_string(home.path("old.csv")).unwrap(), "kept\n1\n");
}
