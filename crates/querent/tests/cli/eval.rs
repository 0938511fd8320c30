use serde_json::{Value, json};

use crate::Home;
use crate::scripted_model::ScriptedModel;

#[test]
fn it_scores_by_rows_and_writes_a_report() {
    let home = Home::new();
    let brazil = "SELECT name FROM customer WHERE country = 'Brazil'";
    let cases = json!([
        {"id": "a", "db_id": "shop", "question": "names in Brazil", "query": brazil, "draft": brazil.to_lowercase()},
        {"id": "b", "db_id": "shop", "question": "any total", "query": "SELECT 0", "alternatives": ["SELECT 21.5"], "evidence": "totals are in euros"},
        {"id": "c", "db_id": "shop", "question": "the ids", "query": "SELECT id FROM customer"},
        {"id": "d", "db_id": "shop", "question": "the rest", "query": "SELECT gone FROM customer"},
    ]);
    home.write("questions.json", format!("\u{feff}{cases}"));
    let model = ScriptedModel::saying(&["SELECT SUM(total) FROM invoice"]);
    let ran = home.run(&model.with(&[
        "eval", "questions.json", "--db", "{db_id}.sqlite", "--report", "out/report.json",
    ]));
    assert!(
        ran.status == 0 && ran.stdout.starts_with("2 of 4 right (50.0%)"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );

    let report: Value =
        serde_json::from_slice(&std::fs::read(home.path("out/report.json")).unwrap()).unwrap();
    let verdicts: Vec<&Value> =
        report["cases"].as_array().unwrap().iter().map(|it| &it["correct"]).collect();
    assert_eq!(verdicts, [true, true, false, false]);
    assert_eq!(
        (&report["summary"]["drafts"]["won"], &report["summary"]["gold_errors"]),
        (&json!(1), &json!(1))
    );
    assert!(model.prompts()[0].last().unwrap().contains("totals are in euros"));
}

#[test]
fn a_bad_file_or_a_missing_database_stops_it_at_once() {
    let home = Home::new();
    home.write("bad.json", "[{\"question\": 1}]");
    home.run(&["eval", "bad.json"]).fails(1, &["bad.json", "line 1"]);
    home.write("good.json", r#"[{"db_id": "gone", "question": "q", "query": "SELECT 1"}]"#);
    home.run(&["eval", "good.json", "--databases", "data"]).fails(1, &["data/gone/gone.sqlite"]);
}
