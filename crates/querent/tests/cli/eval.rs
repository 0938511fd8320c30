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

#[test]
fn recorded_replies_stand_in_for_the_model() {
    let home = Home::new();
    let case = |question, query| json!({"question": question, "query": query});
    let cases = json!([
        case("the ids of customers", "SELECT id FROM customer"),
        case("the names of customers", "SELECT name FROM customer"),
    ]);
    home.write("questions.json", cases.to_string());
    let model = ScriptedModel::saying(&["SELECT id FROM customer", "SELECT name FROM customer"]);
    let eval = |more: &[&str]| {
        let usual = ["eval", "questions.json", "--replies", "kept/replies.jsonl", "--effort=fast"];
        home.run(&model.with(&[&usual, more].concat()))
    };
    assert!(eval(&["--limit", "1"]).stdout.starts_with("1 of 1 right"));
    eval(&["--replay-only"]).fails(1, &["has no reply to this prompt", "--replay-only"]);
    assert_eq!(model.requests().len(), 1);

    // As a kill would leave it.
    let kept = std::fs::read_to_string(home.path("kept/replies.jsonl")).unwrap();
    home.write("kept/replies.jsonl", kept + "{\"call\":{\"key\":\"12");
    assert!(eval(&[]).stdout.starts_with("2 of 2 right"));
    assert!(eval(&["--replay-only"]).stdout.starts_with("2 of 2 right"));
    assert_eq!(model.requests().len(), 2);

    home.run(&["eval", "questions.json", "--replies", "kept/replies.jsonl", "--replay-only"])
        .fails(1, &["no reply from local", "--model"]);
    home.run(&["eval", "questions.json", "--replies", "questions.json"])
        .fails(1, &["line 1 of questions.json is no recorded reply"]);
    assert_eq!(std::fs::read_to_string(home.path("questions.json")).unwrap(), cases.to_string());
}

#[test]
fn questions_are_chosen_by_difficulty_place_and_count() {
    let home = Home::new();
    let case = |id: usize| {
        let (sql, difficulty) = ("SELECT id FROM customer", if id < 2 { "easy" } else { "hard" });
        json!({"question": "the ids", "query": sql, "draft": sql, "difficulty": difficulty})
    };
    home.write("questions.json", Value::from_iter((0..9).map(case)).to_string());
    let model = ScriptedModel::saying(&["SELECT id FROM customer"]);
    let ids = |more: &[&str]| {
        let usual = ["eval", "questions.json", "--format", "json"];
        let report = home.run(&model.with(&[&usual, more].concat())).json();
        Value::from_iter(report["cases"].as_array().unwrap().iter().map(|it| it["id"].clone()))
    };
    assert_eq!(ids(&["--every", "3"]), json!([0, 3, 6]));
    assert_eq!(ids(&["--difficulty", "Hard", "--every", "2", "--limit", "2"]), json!([2, 4]));
    home.run(&["eval", "questions.json", "--difficulty", "extra"]).fails(2, &["easy, hard"]);
    home.run(&["eval", "questions.json", "--without", "luck"]).fails(2, &["mends"]);
}
