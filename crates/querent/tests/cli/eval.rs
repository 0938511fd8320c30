use serde_json::{Value, json};

use crate::scripted_model::{ScriptedModel, WRONG_KEY};
use crate::{Home, Ran};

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
    let kept = std::fs::read_to_string(home.path("kept/replies.jsonl")).unwrap();
    home.write("kept/replies.jsonl", kept.replace("\"ms\":", "\"ms\":9000"));
    let report = eval(&["--replay-only", "--format=json"]).json();
    assert_eq!(report["summary"]["correct"], 2);
    assert!(report["summary"]["median_ms"].as_f64().unwrap() >= 90_000.0, "{report}");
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

pub fn write_cases(home: &Home, cases: &[(&str, &str)]) {
    let case = |(question, query): &(&str, &str)| json!({"question": question, "query": query});
    home.write("questions.json", Value::from_iter(cases.iter().map(case)).to_string());
}

const IDS: (&str, &str) = ("the ids of customers", "SELECT id FROM customer");
const NAMES: (&str, &str) = ("the names of customers", "SELECT name FROM customer");

#[test]
fn reports_have_every_figure_and_keep_text_as_text() {
    let home = Home::new();
    let cases = json!([
        {"question": IDS.0, "query": IDS.1, "difficulty": "easy"},
        {"question": "customers' names | <b>\u{1b}[2J", "query": NAMES.1, "difficulty": "hard"},
    ]);
    home.write("questions.json", cases.to_string());
    let replies = ["SELECT FROM WHERE", IDS.1, "SELECT id, name FROM customer"];
    let (model, judge) = (ScriptedModel::saying(&replies), ScriptedModel::saying(&["Yes.", "no"]));
    let ran = home.run(&model.with(&[
        "eval",
        "questions.json",
        "--reports",
        "out",
        "--effort=fast",
        "--fail-under",
        "51%",
        "--input-price=1000",
        "--output-price=2000",
        "--judge=openai:judge",
        "--judge-url",
        judge.with(&[])[3],
    ]));
    ran.fails(1, &["50.0% are right", "51.0%"]);

    let mut files =
        Vec::from_iter(home.path("out").read_dir().unwrap().map(|it| it.unwrap().path()));
    files.sort();
    let [json, markdown] = [0, 1].map(|it| std::fs::read_to_string(&files[it]).unwrap());
    let report: Value = serde_json::from_str(&json).unwrap();
    let figures = [
        ("/summary/with_extra_columns/correct", json!(2)),
        ("/summary/by_difficulty/hard/correct", json!(0)),
        ("/summary/repair", json!({"won": [0], "lost": []})),
        ("/summary/tables", json!({"needed": 2, "shown": 2, "used": 2})),
        ("/summary/explanations/by_program/correct", json!(2)),
        ("/summary/explanations/by_judge/accuracy", json!(0.5)),
        ("/summary/usage/model_calls", json!(3)),
        ("/summary/usage/cost", json!(0.36)),
        ("/cases/0/attempts/0/correct", json!(false)),
        ("/cases/0/attempts/1/correct", json!(true)),
    ];
    for (place, expected) in figures {
        assert_eq!(report.pointer(place), Some(&expected), "{place} in {json}");
    }
    assert!(markdown.contains(r"names \| \<b\>\\u{1b}\[2J"), "{markdown}");
    assert!(markdown.contains("| extra columns |") && !ran.stderr.contains('\u{1b}'), "{markdown}");
    assert!(judge.prompts()[1][1].contains("Zoë"));
}

#[test]
fn a_stopped_run_goes_on_and_compares_with_another() {
    let home = Home::new();
    write_cases(&home, &[IDS, NAMES]);
    let model = ScriptedModel::saying(&[IDS.1, WRONG_KEY, NAMES.1]);
    let eval = |more: &[&str]| {
        let arguments = [&["eval", "questions.json", "--effort=fast"], more].concat();
        Ran::of(home.command(&model.with(&arguments)).env("QUERENT_API_KEY", "sk-wrong"))
    };
    eval(&[]).fails(1, &["--resume"]);
    assert!(eval(&["--resume", "--report", "a.json"]).stdout.starts_with("2 of 2 right"));
    assert_eq!(model.requests().len(), 3);
    assert!(eval(&["--resume", "--report", "b.json"]).stdout.starts_with("1 of 2 right"));

    let changes = home.run(&["eval", "compare", "a.json", "b.json"]).stdout;
    assert!(
        changes.contains("Lost:\n- #0 the ids of customers\n  - before: SELECT id"),
        "{changes}"
    );
    home.run(&["eval", "compare", "a.json", "questions.json"])
        .fails(1, &["questions.json", "report"]);
    eval(&["--report", "questions.json"]).fails(2, &["another --report"]);
}
