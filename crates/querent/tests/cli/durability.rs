use serde_json::{Value, json};

use crate::Home;
use crate::scripted_model::{HANG, ScriptedModel, calling};

const QUESTION: &str = "How many customers are in Brazil?";
const BRAZIL: &str = "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'";

fn kill_at_request(home: &Home, model: &ScriptedModel, arguments: &[&str], request: usize) {
    let mut child = home.command(&model.with(arguments)).spawn().unwrap();
    model.wait_for_requests(request);
    child.kill().unwrap();
    child.wait().unwrap();
}

fn turns(home: &Home, store: &[&str]) -> Vec<Value> {
    let shown = home.run(&[&["conversation", "show", "talk", "--format", "json"], store].concat());
    shown.json()["turns"].as_array().unwrap().clone()
}

fn survives_a_kill(store: &[&str]) {
    let look = calling(&[("run_query", json!({"sql": "SELECT DISTINCT country FROM customer"}))]);
    let first = "SELECT COUNT(*) FROM invoice";
    let model =
        ScriptedModel::saying(&[first, &look, "SELECT nonsense FROM customer", HANG, BRAZIL]);
    let (home, options) = (Home::new(), [&["--conversation", "talk"], store].concat());
    home.ask(&model, "How many invoices are there?", &options);
    kill_at_request(&home, &model, &[&["ask", QUESTION], &options[..]].concat(), 4);
    let cut_off = turns(&home, store);
    assert_eq!(cut_off[0]["answer"]["rows"], json!([[3]]));
    assert_eq!((&cut_off[1]["question"], &cut_off[1]["answer"]), (&json!(QUESTION), &Value::Null));

    let answer = home.ask(&model, QUESTION, &options);
    assert_eq!((&answer["rows"], &answer["usage"]["model_calls"]), (&json!([[2]]), &json!(3)));
    // Only the call that never got its reply is made again.
    let requests = model.requests();
    assert_eq!((requests.len(), &requests[4]), (5, &requests[3]));
    let finished = turns(&home, store);
    assert_eq!((finished.len(), &finished[1]["answer"]["id"]), (2, &answer["id"]));
}

#[test]
fn a_killed_turn_resumes_with_no_call_repeated_and_no_turn_lost() {
    survives_a_kill(&[]);
}

#[test]
fn so_it_does_with_the_store_in_postgres() {
    let store = querent_testing::POSTGRES.database("");
    survives_a_kill(&["--store", &store.url()]);
}

#[test]
fn a_chat_finishes_the_turn_that_was_killed_before_its_summary() {
    let (home, model) =
        (Home::new(), ScriptedModel::saying(&[BRAZIL, HANG, "Brazil has 2 customers."]));
    let options = ["--conversation", "talk", "--model-summary", "on"];
    kill_at_request(&home, &model, &[&["ask", QUESTION], &options[..]].concat(), 2);
    let ran = home.pipe("", &model.with(&[&["chat"], &options[..]].concat()));
    assert!(ran.stdout.contains("Brazil has 2 customers."), "{}{}", ran.stdout, ran.stderr);
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn a_finished_turn_leaves_no_reply_for_the_next() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZIL]));
    let ids = [(); 2].map(|()| home.ask(&model, QUESTION, &[])["id"].clone());
    assert!(ids[0] != ids[1] && model.requests().len() == 2);
}

#[test]
fn the_ceilings_stop_a_turn_and_a_conversation() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZIL]));
    let ran = home.run(&model.with(&["ask", QUESTION, "--turn-tokens", "50"]));
    ran.fails(3, &["ceiling of 50", "--turn-tokens"]);
    assert!(model.requests().is_empty());

    // Each reply reports 110 tokens.
    let options = ["--conversation", "talk", "--conversation-tokens", "1500"];
    let answers = (0..14).map(|_| home.ask(&model, QUESTION, &options));
    let stopped = answers.enumerate().find(|it| it.1["status"] == "refused").unwrap();
    assert!(stopped.0 > 0 && stopped.0 == model.requests().len());
    assert!(stopped.1["message"].as_str().unwrap().contains("--conversation-tokens"));
}

#[test]
fn a_home_that_cannot_be_written_answers_a_lone_question_and_says_so() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZIL]));
    let ask = model.with(&["ask", QUESTION, "--home", "shop.sqlite/home"]);
    let ran = home.run(&ask);
    assert!(ran.status == 0 && ran.stderr.contains("will not be saved"), "{}", ran.stderr);
    assert_eq!(home.run(&[&ask[..], &["--conversation", "talk"]].concat()).status, 1);
}
