use querent_eval::{DEMO_QUESTIONS, Split, parse_cases};
use querent_testing::{PASSWORD, POSTGRES};
use serde_json::{Value, json};

use crate::Home;
use crate::eval::write_cases;
use crate::scripted_model::{ScriptedModel, calling};

fn report(home: &Home, model: &ScriptedModel, more: &[&str]) -> Value {
    let usual = ["eval", "questions.json", "--format", "json"];
    let ran = home.run(&model.with(&[&usual, more].concat()));
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.json()
}

#[test]
fn only_the_modes_that_repair_draft_again() {
    let home = Home::new();
    write_cases(&home, &[("the ids of customers", "SELECT id FROM customer")]);
    for (mode, calls) in [("one-shot", 1), ("run", 1), ("repair", 2)] {
        let model = ScriptedModel::saying(&["SELECT FROM WHERE", "SELECT id FROM customer"]);
        let summary = &report(&home, &model, &["--mode", mode])["summary"];
        assert_eq!((model.requests().len(), &summary["correct"]), (calls, &json!(calls - 1)));
        assert!(model.requests()[0]["tools"].is_null(), "{mode}");
    }
}

#[test]
fn the_order_of_tools_and_their_limits_are_reported() {
    let home = Home::new();
    write_cases(&home, &[("the ids of customers", "SELECT id FROM customer")]);
    let search = ("search", json!({"words": "customer"}));
    let calls = calling(&[search.clone(), ("run_query", json!({"sql": "SELECT 1"})), search]);
    let model = ScriptedModel::saying(&[&calls, "SELECT id FROM customer"]);
    let tools = &report(&home, &model, &["--tool-searches", "1"])["summary"]["tools"];
    assert_eq!(tools["by_order"]["search > run_query > search"]["correct"], 1, "{tools}");
    assert_eq!([&tools["past_a_limit"], &tools["failed_calls"]], [1, 1]);
}

#[test]
fn a_playbook_learns_in_a_store_of_its_own() {
    let home = Home::new();
    assert_eq!(home.run(&["source", "add", "shop", "shop.sqlite"]).status, 0);
    let (wrong, right) =
        ("SELECT COUNT(*) FROM invoice", "SELECT COUNT(*) FROM invoice WHERE total > 5");
    let cases = json!([
        {"question": "how many proper invoices are there", "query": right, "split": "learn"},
        {"question": "count the proper invoices", "query": right, "split": "holdout"},
    ]);
    home.write("questions.json", cases.to_string());
    let model = ScriptedModel::saying(&[wrong, wrong, right]);
    let report = report(&home, &model, &["--db", "shop", "--mode", "playbook", "--effort=fast"]);

    let (summary, playbook) = (&report["summary"], &report["summary"]["playbook"]);
    assert_eq!([&summary["total"], &summary["correct"]], [1, 1], "{report}");
    assert_eq!(
        (&playbook["before_learning"]["correct"], &playbook["won"]),
        (&json!(0), &json!([1]))
    );
    assert_eq!(playbook["lessons"].as_array().unwrap().len(), 1);
    let is_taught =
        Vec::from_iter(model.prompts().iter().map(|it| it.concat().contains("total > 5")));
    assert_eq!(is_taught, [false, false, true]);
    for listing in ["memory", "conversation", "knowledge"] {
        let ran = home.run(&[listing, "list", "--db", "shop", "--format", "json"]);
        assert!(ran.status == 0 && !ran.stdout.contains("proper"), "{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn the_demo_has_its_questions_and_their_queries_run() {
    let cases = parse_cases(DEMO_QUESTIONS).unwrap();
    let count = |split| cases.iter().filter(|it| it.is_in(split)).count();
    assert_eq!([Split::Learn, Split::Holdout].map(count), [30, 20]);
    let model = ScriptedModel::saying(&["SELECT 1"]);
    let arguments = ["eval", "demo", "--mode", "one-shot", "--format", "json"];
    let summary = &Home::new().run(&model.with(&arguments)).json()["summary"];
    assert_eq!([&summary["total"], &summary["gold_errors"]], [50, 0]);
}

#[test]
fn a_copy_in_postgres_is_scored_against_the_original_and_overwrites_nothing() {
    let home = Home::new();
    let odd = r#"CREATE TABLE "Odd One" (Id INTEGER PRIMARY KEY, mixed INT, at DATETIME, paid BOOL,
            raw BLOB, note TEXT, customer TEXT REFERENCES customer (id));
        INSERT INTO "Odd One" VALUES (1, 7, '2025-01-20 08:30:00', 1, x'00ff', 'a\b' || char(9, 10), 9),
            (2, '', NULL, 0, NULL, '\N', NULL)"#;
    let sqlite = rusqlite::Connection::open(home.path("shop.sqlite")).unwrap();
    sqlite.execute_batch(&format!("PRAGMA foreign_keys = OFF; {odd}")).unwrap();
    let by_month = "SELECT strftime('%m', day), MAX(day), SUM(total) FROM invoice GROUP BY 1";
    write_cases(&home, &[("sales by month", by_month), ("odd ones", r#"SELECT * FROM "Odd One""#)]);
    let in_postgres =
        "SELECT EXTRACT(MONTH FROM day), MAX(day), SUM(total) FROM invoice GROUP BY 1";
    let server = POSTGRES.database("CREATE TABLE own_secrets (n int)");
    for _ in ["copied", "used again"] {
        let model = ScriptedModel::saying(&[in_postgres, r#"SELECT * FROM "odd one""#]);
        let report = report(&home, &model, &["--load-into", &server.url(), "--mode", "one-shot"]);
        assert_eq!(report["summary"]["correct"], 2, "{report}");
        assert!(!report.to_string().contains(PASSWORD));
        assert!(!model.prompts()[0].concat().contains("own_secrets"));
    }
    let references = "SELECT conrelid::regclass FROM pg_constraint WHERE contype = 'f'";
    assert_eq!(server.execute(references), "shop.invoice");

    let taken =
        POSTGRES.database("CREATE SCHEMA shop; CREATE TABLE shop.customer AS SELECT 42 AS n");
    let ran = home.run(&["eval", "questions.json", "--load-into", &taken.url()]);
    ran.fails(1, &["has a schema shop", "left as it is"]);
    assert!(!ran.stderr.contains(PASSWORD));
    assert_eq!(taken.execute("SELECT n FROM shop.customer"), "42");
}

#[test]
fn thorough_takes_the_result_that_most_candidates_reach() {
    let home = Home::new();
    let question = "the ids of customers";
    write_cases(&home, &[(question, "SELECT id FROM customer")]);
    let replies = [
        "SELECT id + 1 FROM customer",
        "SELECT id FROM customer",
        "SELECT c.id FROM customer c",
        "SELECT id FROM customer",
    ];
    for (more, correct) in [
        (&["--effort", "balanced"][..], 0),
        (&["--effort", "thorough"], 1),
        (&["--effort", "thorough", "--without", "search"], 0),
    ] {
        let report = report(&home, &ScriptedModel::saying(&replies), more);
        assert_eq!(report["summary"]["correct"], correct, "{more:?}: {report}");
    }
}

#[test]
fn a_stage_that_is_off_leaves_no_trace() {
    let home = Home::new();
    let right = "SELECT id FROM customer WHERE country = 'France'";
    write_cases(&home, &[("the ids of customers in france", right)]);
    let without = |stage: &str| {
        let model = ScriptedModel::saying(&[&right.replace("France", "france")]);
        let report = report(&home, &model, &["--without", stage, "--effort", "fast"]);
        (report["summary"]["correct"] == 1, model.prompts().remove(0))
    };
    let (is_right, whole) = without("triage");
    assert!(is_right && !without("mends").0 && !without("checks").0);
    assert!(whole.last().unwrap().contains("'France'"), "{whole:?}");
    assert!(!without("hints").1.last().unwrap().contains("'France'"));
    assert!(without("examples").1.concat().len() < whole.concat().len());
}
