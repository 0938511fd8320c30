use serde_json::{Value, json};

use crate::Home;
use crate::scripted_model::{ScriptedModel, calling};

const QUESTION: &str = "How many customers are in Brazil?";
const BRAZIL: &str = "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'";

fn query(sql: &str) -> String {
    calling(&[("run_query", json!({"sql": sql}))])
}

fn errors(answer: &Value) -> Vec<&str> {
    answer["tool_uses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["error"].as_str().unwrap_or(""))
        .collect()
}

#[test]
fn a_model_searches_and_runs_checked_queries_before_it_answers() {
    let search = calling(&[("search", json!({"words": "brazil"}))]);
    let look = query("SELECT name FROM customer WHERE country = 'brazil'");
    let model = ScriptedModel::saying(&[&search, &look, BRAZIL]);
    let answer = Home::new().ask(&model, QUESTION, &[]);
    assert_eq!((&answer["rows"], errors(&answer)), (&json!([[2]]), vec!["", ""]));
    let prompts = model.prompts();
    assert!(prompts[1].last().unwrap().contains("customer.country has 'Brazil'"));
    let seen = prompts[2].last().unwrap();
    assert!(seen.contains("Rui") && seen.contains("mended"), "{seen}");
}

#[test]
fn a_tool_passes_the_guard_and_survives_nonsense() {
    let calls = calling(&[
        ("run_query", json!({"sql": "DELETE FROM customer"})),
        ("run_query", json!("{not json")),
        ("drop_everything", json!({})),
    ]);
    let (home, model) = (Home::new(), ScriptedModel::saying(&[&calls, BRAZIL]));
    let answer = home.ask(&model, QUESTION, &[]);
    assert_eq!(answer["rows"], json!([[2]]));
    assert!(errors(&answer).len() == 3 && errors(&answer).iter().all(|it| !it.is_empty()));
}

#[test]
fn the_limits_are_settings_and_a_model_that_never_answers_is_stopped() {
    let model = ScriptedModel::saying(&[&query("SELECT 1")]);
    let answer = Home::new().ask(&model, QUESTION, &["--tool-queries", "2", "--repairs", "0"]);
    assert_eq!(errors(&answer).iter().filter(|it| it.is_empty()).count(), 2);
    assert!(errors(&answer)[2].contains("limit of 2") && answer["status"] == "failed");
    assert_eq!(model.requests()[5]["tool_choice"], "none");

    let model = ScriptedModel::saying(&[BRAZIL]);
    let none = ["--tool-queries", "0", "--tool-searches", "0", "--tool-proposals", "0"];
    Home::new().ask(&model, QUESTION, &none);
    assert!(model.requests()[0].get("tools").is_none());
}

#[test]
fn an_answer_in_words_stands_on_the_last_query_that_ran() {
    let model = ScriptedModel::saying(&[&query(BRAZIL), "There are 7."]);
    let answer = Home::new().ask(&model, QUESTION, &[]);
    assert_eq!((&answer["sql"], &answer["rows"]), (&json!(BRAZIL), &json!([[2]])));
    assert!(!answer["summary"].as_str().unwrap().contains('7'));

    let model =
        ScriptedModel::saying(&[&query("SELECT COUNT(*) FROM customer"), "Sorry, no ages here."]);
    assert_eq!(
        Home::new().ask(&model, "What is the average age of customers?", &[])["status"],
        "failed"
    );
}

#[test]
fn a_summary_is_shown_only_if_the_rows_support_its_figures() {
    let summary = |reply| {
        let model = ScriptedModel::saying(&[BRAZIL, reply]);
        let ran = Home::new().run(&model.with(&["ask", QUESTION, "--model-summary", "on"]));
        ran.stdout + &ran.stderr
    };
    assert!(summary("Brazil is home to 2 of them.").contains("Brazil is home to 2 of them."));
    let caught = summary("Brazil is home to 417 of them.");
    assert!(!caught.contains("417") && caught.contains("unsupported-figure"), "{caught}");
}

#[test]
fn the_model_sees_a_digest_and_never_all_rows() {
    let many = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 900) SELECT 'row ' || n FROM r";
    let model = ScriptedModel::saying(&[many, "These are the rows."]);
    let answer = Home::new().ask(&model, "List some rows", &["--model-summary", "on"]);
    let seen = model.prompts()[1].join("\n");
    assert!(
        answer["rows"].as_array().unwrap().len() == 900
            && seen.len() < 6000
            && !seen.contains("row 450")
    );
}

#[test]
fn a_setting_keeps_every_stored_value_from_a_hosted_model() {
    let search = calling(&[
        ("search", json!({"words": "brasil france zoe"})),
        ("run_query", json!({"sql": "SELECT * FROM customer"})),
    ]);
    let failing = "SELECT json_extract('{}', name) FROM customer WHERE country = 'Frnce'";
    let mended = "SELECT name FROM customer WHERE country = 'brasil'";
    let (home, model) = (Home::new(), ScriptedModel::saying(&[&search, failing, mended]));
    let options = ["--share-values", "off", "--model-summary", "on", "--conversation", "talk"];
    assert_eq!(
        home.ask(&model, "Which customers are in brasil?", &options)["rows"],
        json!([["Ana"], ["Rui"]])
    );
    assert_eq!(home.ask(&model, "Sort them by name", &options)["follow_up"], true);
    let sent = json!(model.requests()).to_string();
    for value in ["Brazil", "France", "Ana", "Rui", "Zoë", "2025-0", "10.5"] {
        assert!(!sent.contains(value), "{value} is in {sent}");
    }
}

#[test]
fn a_large_schema_is_searched_and_the_prompt_keeps_to_its_budget() {
    let home = Home::new();
    let columns: String = (0..400).map(|it| format!(", reading_{it} REAL")).collect();
    let mut script =
        format!("CREATE TABLE gauge (id INTEGER PRIMARY KEY{columns}, rainfall REAL);");
    script.extend(
        (0..300)
            .map(|it| format!("CREATE TABLE ledger_{it} (id INTEGER PRIMARY KEY, amount REAL);")),
    );
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(&script).unwrap();
    let model = ScriptedModel::saying(&[BRAZIL]);
    let options = ["--schema-tokens", "300", "--embedding-model", "none"];
    assert_eq!(home.ask(&model, QUESTION, &options)["rows"], json!([[2]]));
    home.ask(&model, "What is the highest rainfall at a gauge?", &options);

    let schema = |prompt: &Vec<String>| {
        Vec::from_iter(prompt[1].lines().filter(|it| it.starts_with("CREATE"))).join("\n")
    };
    let schemas = Vec::from_iter(model.prompts().iter().map(schema));
    assert!(
        schemas[0].starts_with("CREATE TABLE customer")
            && model.prompts()[0][1].contains("has 'Brazil'")
    );
    assert!(
        schemas[1].contains("rainfall") && schemas[1].contains("more columns"),
        "{}",
        schemas[1]
    );
    assert!(schemas.iter().all(|it| it.len() <= 900));
}

#[test]
fn a_literal_that_nobody_typed_is_hidden_once_values_are_withheld() {
    let sql =
        "SELECT id FROM invoice WHERE total = 10.5 AND day = '2025-01-20' AND customer_id < 777";
    let (home, model) = (Home::new(), ScriptedModel::saying(&[sql]));
    home.ask(&model, "The odd invoices below 777", &["--conversation", "talk"]);
    let before = model.prompts().len();
    home.ask(&model, "Sort them", &["--conversation", "talk", "--share-values", "off"]);
    let hidden = "SELECT id FROM invoice WHERE total = … AND day = '…' AND customer_id < 777;";
    assert!(model.prompts()[before].iter().any(|it| it == hidden), "{:?}", model.prompts()[before]);
}

#[test]
fn so_is_one_in_other_quotes_or_in_a_comment() {
    let postgres = querent_testing::POSTGRES.database(crate::SHOP);
    for (db, condition) in [
        ("shop.sqlite", "\"country\" <> 'x' /* not France */ AND upper(name) <> \"RUI\""),
        (&postgres.url(), "\"country\" <> 'x' -- not France\n AND upper(name) <> $v$RUI$v$"),
        (&postgres.url(), r#""country" <> 'x' /* /* not */ France */ AND name <> E'a\' RUI'"#),
    ] {
        let sql = format!("SELECT name FROM customer WHERE {condition}");
        let (home, model) = (Home::new(), ScriptedModel::saying(&[&sql]));
        let options = ["--conversation", "talk", "--db", db, "--repairs", "0"];
        home.ask(&model, "The odd customers", &options);
        home.ask(&model, "Sort them", &[&options[..], &["--share-values", "off"]].concat());
        let sent = model.prompts()[1].join("\n");
        assert!(sent.contains("WHERE \"country\" <> '…'"), "{sent}");
        assert!(!sent.contains("France") && !sent.contains("RUI"), "{sent}");
    }
}

#[test]
fn a_count_is_not_rounded_without_a_hedge() {
    let is_shown = |reply| {
        let model = ScriptedModel::saying(&["SELECT 400 + 12 AS parcels", reply]);
        Home::new().ask(&model, "Parcels, please", &["--model-summary", "on"])["summary"] == reply
    };
    assert!(!is_shown("There are 410 parcels.") && is_shown("There are about 410 parcels."));
}

#[test]
fn no_stored_value_is_sent_to_be_embedded() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZIL]));
    home.run(&model.with_embedder(&["search", "buyers"]));
    let sent = model.embedded_texts().join("\n");
    assert!(
        sent.contains("country") && !sent.contains("Brazil") && !sent.contains("Rui"),
        "{sent}"
    );
}

#[test]
fn a_silent_embedding_server_does_not_hold_up_the_answer() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", silent.local_addr().unwrap());
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZIL]));
    home.write("k/a.md", "Customers are people.");
    let embedder =
        ["--embedding-model", "openai:x", "--embedding-url", &url, "--model-timeout", "3600"];
    let ran =
        home.run(&model.with(&[&["ask", QUESTION, "--knowledge", "k"], &embedder[..]].concat()));
    assert!(ran.status == 0 && ran.stderr.contains("did not reply in time"), "{}", ran.stderr);
}

#[test]
fn a_copied_column_is_no_second_key() {
    let home = Home::new();
    let script = "ALTER TABLE customer ADD postal_code TEXT; UPDATE customer SET postal_code = 'P' || id;
        INSERT INTO customer (name, postal_code) VALUES ('A', 'P4'), ('B', 'P5');
        ALTER TABLE invoice ADD billing_postal_code TEXT;
        INSERT INTO invoice (customer_id) VALUES (2), (4), (5); UPDATE invoice SET billing_postal_code = 'P' || customer_id";
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(script).unwrap();
    let model = ScriptedModel::saying(&[BRAZIL]);
    home.ask(&model, QUESTION, &[]);
    assert_eq!(model.prompts()[0][0].matches("REFERENCES").count(), 1);
}
