use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::scripted_model::{CUT_OFF, ScriptedModel, WRONG_KEY};
use crate::{Home, Ran};

const BRAZIL: &str = "SELECT COUNT(*) AS customers FROM customer WHERE country = 'Brazil'";
const QUESTION: &str = "How many customers are in Brazil?";

fn ask(model: &ScriptedModel, question: &str, more: &[&str]) -> Ran {
    let home = Home::new();
    let before = std::fs::read(home.path("shop.sqlite")).unwrap();
    let ran = home.run(&model.with(&[&["ask", question, "--format", "json"], more].concat()));
    assert!(std::fs::read(home.path("shop.sqlite")).unwrap() == before);
    ran
}

#[test]
fn an_answer_has_every_field_of_the_interface() {
    let model =
        ScriptedModel::saying(&[&format!("```sql\n{};\n```", BRAZIL.replace("Brazil", "brazil"))]);
    let ran = ask(&model, QUESTION, &[]);
    let mut answer = ran.json();
    assert!(
        ran.status == 0
            && answer["id"].take().is_string()
            && answer["conversation"].take().is_string()
            && answer["timings_ms"].take()["total"].is_number()
    );
    insta::assert_snapshot!(serde_json::to_string_pretty(&answer).unwrap());
}

#[test]
fn people_get_the_sql_the_table_and_a_summary() {
    let model = ScriptedModel::saying(&[BRAZIL]);
    let ran = Home::new().pipe(QUESTION, &model.with(&["ask", "-"]));
    assert!(
        ran.stdout.starts_with(BRAZIL) && ran.stdout.contains("│         2 │"),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stdout.contains("There are 2 customers.\nFilters: customer country is Brazil\nConfidence: high · openai:scripted"),
        "{}",
        ran.stdout
    );
    assert!(ran.stderr.contains("Asking the model"));
}

#[test]
fn the_prompt_has_the_schema_first_and_the_date_last() {
    let model = ScriptedModel::saying(&[
        "SELECT SUM(total) FROM invoice WHERE day LIKE '2025-02%' AND customer_id IN (SELECT id FROM customer WHERE country = 'Brazil')",
    ]);
    let answer =
        ask(&model, "revenue from brasil last month", &["--now", "2025-03-31T23:30:00-03:00"])
            .json();
    assert_eq!(answer["rows"], json!([[4.0]]));
    insta::assert_snapshot!(model.prompts()[0].join("\n====\n"));
}

#[test]
fn a_failing_draft_goes_back_with_the_engines_message() {
    let model = ScriptedModel::saying(&["SELECT revenue FROM invoice", "No idea.", BRAZIL]);
    let answer = ask(&model, QUESTION, &[]).json();
    assert_eq!((&answer["rows"], &answer["usage"]["model_calls"]), (&json!([[2]]), &json!(3)));
    let last = model.prompts()[2].join("\n");
    assert!(
        last.contains("SELECT revenue FROM invoice") && last.contains("no such column: revenue"),
        "{last}"
    );
}

#[test]
fn repairs_are_bounded_and_the_best_attempt_is_kept() {
    let doubted = "SELECT COUNT(*) FROM customer WHERE id > 1 AND id < 1 AND country = 'Brazil'";
    let model = ScriptedModel::saying(&[doubted, "SELECT nonsense FROM customer"]);
    let answer = ask(&model, QUESTION, &[]).json();
    assert_eq!((&answer["sql"], &answer["confidence"]), (&json!(doubted), &json!("low")));
    assert_eq!(model.prompts().len(), 4);
    assert!(model.prompts()[1].last().unwrap().contains("no row can have both"));
}

#[test]
fn an_empty_result_that_the_question_asks_for_is_not_repaired() {
    let model = ScriptedModel::saying(&[
        "SELECT country FROM customer WHERE name = 'Anna'",
        "SELECT country FROM customer",
    ]);
    let answer = ask(&model, "Which country is Anna in?", &[]).json();
    assert_eq!((&answer["rows"], model.prompts().len()), (&json!([]), 1));
    assert_eq!(answer["findings"][0]["hint"], "did you mean 'Ana'?");
}

#[test]
fn a_write_is_refused() {
    let model = ScriptedModel::saying(&["DELETE FROM customer"]);
    let ran = ask(&model, "Delete every customer", &[]);
    assert_eq!(
        (ran.status, &ran.json()["status"], model.prompts().len()),
        (3, &json!("refused"), 1)
    );
}

#[test]
fn a_reply_with_no_sql_or_half_of_it_fails_clearly() {
    ask(&ScriptedModel::saying(&["Nothing records the weather."]), "Will it rain?", &[])
        .fails(1, &["wrote no SQL", "Nothing records the weather"]);
    ask(
        &ScriptedModel::saying(&[&format!("SELECT COUNT(*) FROM customer{CUT_OFF}")]),
        QUESTION,
        &[],
    )
    .fails(1, &["cut off"]);
}

#[test]
fn no_run_only_drafts() {
    let answer = ask(&ScriptedModel::saying(&[BRAZIL]), QUESTION, &["--no-run"]).json();
    assert_eq!(
        (&answer["sql"], &answer["rows"], &answer["ran"]),
        (&json!(BRAZIL), &json!([]), &json!(false))
    );
}

#[test]
fn a_bad_question_is_wrong_usage() {
    Home::new().run(&["ask", " \n"]).fails(2, &["question is empty"]);
    let ran = Home::new().pipe(&"why ".repeat(250_000), &["ask", "-"]);
    ran.fails(2, &["limit is 4000"]);
    assert!(ran.stderr.len() < 200);
}

#[test]
fn a_wrong_key_is_not_shown() {
    let (model, home) = (ScriptedModel::saying(&[WRONG_KEY]), Home::new());
    let ran = Ran::of(
        home.command(&model.with(&["ask", QUESTION, "--format", "json"]))
            .env("OPENAI_API_KEY", "sk-very-secret-key"),
    );
    ran.fails(1, &["key"]);
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("very-secret"));
}

#[test]
fn a_key_in_the_environment_sends_nothing_anywhere() {
    let (model, home) = (ScriptedModel::saying(&[BRAZIL]), Home::new());
    let url = model.with(&[])[3];
    let ran = Ran::of(
        home.command(&["ask", QUESTION, "--base-url", url]).env("OPENAI_API_KEY", "sk-key"),
    );
    ran.fails(1, &["HF_HUB_OFFLINE"]);
    assert!(model.prompts().is_empty());
}

#[test]
fn a_file_that_is_no_model_is_named() {
    let home = Home::new();
    home.write("broken.gguf", "GGUF and then nothing that makes sense");
    home.run(&["ask", QUESTION, "--model", "broken.gguf"]).fails(1, &["broken.gguf", "damaged"]);
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_a_notice() {
    let model = ScriptedModel::saying(&[BRAZIL]);
    let ran = ask(&model, QUESTION, &["--cache", "shop.sqlite/cache"]);
    assert!(ran.status == 0 && ran.stderr.contains("profile was not kept"), "{}", ran.stderr);
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_query() {
    let endless =
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r";
    let (model, home) = (ScriptedModel::saying(&[endless]), Home::new());
    let mut child =
        home.command(&model.with(&["ask", "count for ever", "--timeout", "3600"])).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|it| it == "Running the query"));
    crate::signal(&child, "INT");
    assert_eq!(lines.last().unwrap(), "error: cancelled");
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
