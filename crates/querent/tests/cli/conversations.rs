use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::Home;
use crate::scripted_model::ScriptedModel;

const BY_COUNTRY: &str = "SELECT c.country, SUM(i.total) FROM invoice i JOIN customer c ON c.id = i.customer_id GROUP BY c.country";
const BRAZILIANS: &str = "SELECT name FROM customer WHERE country = 'Brazil'";

fn say(home: &Home, model: &ScriptedModel, message: &str) -> Value {
    home.ask(model, message, &["--conversation", "talk"])
}

#[test]
fn a_follow_up_sees_the_last_query_and_an_unrelated_question_does_not() {
    let february = BY_COUNTRY.replace("GROUP", "WHERE i.day LIKE '2025-02%' GROUP");
    let model = ScriptedModel::saying(&[BY_COUNTRY, &february, "SELECT COUNT(*) FROM customer"]);
    let home = Home::new();
    assert_eq!(say(&home, &model, "Total of the invoices by country")["conversation"], "talk");
    let refined = say(&home, &model, "Only February 2025");
    assert_eq!(
        (&refined["rows"], &refined["follow_up"]),
        (&json!([["Brazil", 4.0]]), &json!(true))
    );
    assert!(model.prompts()[1].contains(&format!("{BY_COUNTRY};")));

    assert_eq!(say(&home, &model, "How many customers are there?")["follow_up"], false);
    assert!(!model.prompts()[2].join("\n").contains("February"));
}

#[test]
fn a_condition_that_a_follow_up_loses_is_put_back() {
    let model = ScriptedModel::saying(&[BRAZILIANS, "SELECT SUM(total) FROM invoice"]);
    let home = Home::new();
    say(&home, &model, "Which customers are in Brazil?");
    let answer = say(&home, &model, "How much did they spend?");
    assert_eq!(answer["rows"], json!([[14.5]]));
    assert_eq!(
        (&answer["findings"][0]["code"], &answer["findings"][0]["fixed"]),
        (&json!("filter-dropped"), &json!(true))
    );
}

#[test]
fn a_follow_up_may_replace_or_widen_a_condition() {
    let france = BRAZILIANS.replace("Brazil", "France");
    let model = ScriptedModel::saying(&[BRAZILIANS, &france, "SELECT name FROM customer"]);
    let home = Home::new();
    say(&home, &model, "Which customers are in Brazil?");
    assert_eq!(say(&home, &model, "Only France")["rows"], json!([["Zoë"]]));
    let all = say(&home, &model, "Now show all of them");
    assert_eq!((all["rows"].as_array().unwrap().len(), &all["findings"]), (3, &json!([])));
}

#[test]
fn the_model_asks_back_and_a_number_chooses() {
    let asking = "ASK: Which day do you mean?\n- The first invoice's\n- The last invoice's";
    let model = ScriptedModel::saying(&[asking, "SELECT MAX(day) FROM invoice"]);
    let home = Home::new();
    let asked = say(&home, &model, "When was the big day?");
    assert_eq!(
        (&asked["status"], &asked["message"]),
        (&json!("needs_clarification"), &json!("Which day do you mean?"))
    );
    assert_eq!(asked["choices"], json!(["The first invoice's", "The last invoice's"]));
    assert_eq!(say(&home, &model, "2")["rows"], json!([["2025-03-01"]]));
    assert!(
        model.prompts()[1]
            .last()
            .unwrap()
            .starts_with("When was the big day? (The last invoice's)")
    );
}

#[test]
fn when_the_retries_run_out_it_offers_questions_that_can_be_asked() {
    let model = ScriptedModel::saying(&["SELECT margin FROM invoice"]);
    let home = Home::new();
    let asked = say(&home, &model, "What is the margin of our invoices?");
    assert_eq!(asked["status"], "needs_clarification");
    assert!(asked["attempts"][0]["error"].as_str().unwrap().contains("margin"));
    say(&home, &model, "1");
    assert!(model.prompts()[4].last().unwrap().starts_with(asked["choices"][0].as_str().unwrap()));
    assert_eq!(home.ask(&model, "What is the margin?", &["--ask-back", "off"])["status"], "failed");
}

#[test]
fn what_the_data_cannot_answer_gets_no_query() {
    for reply in ["CANNOT: Nothing records the weather.", "The database does not contain weather."]
    {
        let model = ScriptedModel::saying(&[reply, BRAZILIANS]);
        let ran = Home::new().run(&model.with(&["ask", "Will it rain?", "--format", "json"]));
        let answer = ran.json();
        assert_eq!(
            (ran.status, &answer["status"], &answer["sql"]),
            (1, &json!("unanswerable"), &Value::Null)
        );
        assert!(
            answer["message"].as_str().unwrap().contains("weather") && model.prompts().len() == 1
        );
    }
}

#[test]
fn some_messages_need_no_model() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS]));
    let tables = home.ask(&model, "What tables are there?", &[]);
    assert!(tables["status"] == "answered" && tables["rows"].to_string().contains("invoice"));
    assert_eq!(
        home.ask(&model, "How many of those are left?", &[])["status"],
        "needs_clarification"
    );
    assert!(model.prompts().is_empty());
}

#[test]
fn a_chat_is_stored_and_goes_on_later() {
    let count = "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'";
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS, count]));
    let chat = model.with(&["chat", "--conversation", "talk"]);
    let first = home.pipe("/nonsense\n\nWhich customers are in Brazil?\n/right\n", &chat);
    assert!(
        first.status == 2 && first.stdout.contains("Rui") && first.stdout.contains("Verified"),
        "{}",
        first.stderr
    );
    assert!(first.stderr.contains("no command /nonsense"));

    home.pipe("How many of them?\n/quit\nnever asked\n", &chat);
    assert!(model.prompts()[1].contains(&format!("{BRAZILIANS};")));
    let shown = home.run(&["conversation", "show", "talk", "--format", "json"]).json();
    assert_eq!(
        (&shown["turns"][0]["feedback"]["verdict"], &shown["turns"][1]["answer"]["rows"]),
        (&json!("right"), &json!([[2]]))
    );
    assert!(home.run(&["conversation", "list"]).stdout.contains("Which customers are in Brazil?"));

    assert_eq!(home.run(&["conversation", "remove", "talk"]).status, 0);
    home.run(&["conversation", "show", "talk"]).fails(1, &["no conversation talk"]);
}

#[test]
fn a_conversation_keeps_to_its_source_and_needs_a_plain_id() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS]));
    say(&home, &model, "Which customers are in Brazil?");
    let elsewhere = model.with(&["ask", "How many?", "--conversation", "talk", "--db", "demo"]);
    home.run(&elsewhere).fails(1, &["talk", "source"]);
    home.run(&["ask", "How many?", "--conversation", "a\nb"]).fails(2, &["one line"]);
}

#[test]
fn eval_holds_each_dialogue_apart_and_stores_nothing() {
    let count = "SELECT COUNT(*) FROM customer WHERE country = 'Brazil'";
    let cases = json!([
        {"dialogue": 1, "question": "Which customers are in Brazil?", "query": BRAZILIANS, "draft": BRAZILIANS},
        {"dialogue": 2, "question": "How many of them?", "query": count, "draft": "SELECT COUNT(*) FROM customer"},
        {"dialogue": 1, "question": "How many of them?", "query": count, "draft": "SELECT COUNT(*) FROM customer"},
    ]);
    let home = Home::new();
    home.write("cases.json", cases.to_string());
    let report = home.run(&["eval", "cases.json", "--format", "json"]).json();
    let follow_ups = &report["summary"]["follow_ups"];
    assert_eq!([&follow_ups["total"], &follow_ups["correct"]], [1, 1]);
    assert_eq!(report["cases"][1]["correct"], false);
    assert!(!home.path(".local").exists());
}

#[test]
fn a_reply_adds_to_the_question_only_where_it_was_asked_for() {
    let asking = "ASK: Which day?\n- The first\n- The last";
    let failing = "SELECT margin FROM invoice";
    let model = ScriptedModel::saying(&[asking, asking, asking, failing]);
    let (home, options) = (Home::new(), ["--conversation", "talk", "--repairs", "0"]);
    let sent = |message| {
        home.ask(&model, message, &options);
        model.prompts().last().unwrap().last().unwrap().lines().next().unwrap().to_owned()
    };
    sent("When was it paid?");
    assert_eq!(sent("the second one"), "When was it paid? (The last)");
    assert_eq!(sent("Number of invoices"), "Number of invoices");
    assert_eq!(sent("any"), "Number of invoices (Which day? any)");
    assert_eq!(sent("customers"), "customers");
}

#[test]
fn a_small_word_of_another_language_is_no_country() {
    for question in ["Combien de clients y a-t-il, et fr ?", "Wie viele Kunden gibt es, br?"] {
        let answer = Home::new().ask(
            &ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]),
            question,
            &[],
        );
        assert_eq!((&answer["rows"], &answer["findings"]), (&json!([[3]]), &json!([])));
        assert!(!answer["summary"].as_str().unwrap().contains("There"));
    }
}

#[test]
fn a_piped_line_may_be_in_any_encoding() {
    let (home, model) =
        (Home::new(), ScriptedModel::saying(&["SELECT country FROM customer WHERE name = 'Zoë'"]));
    home.write("lines.txt", b"Which country is the customer Zo\xeb in?\r\n");
    let lines = std::fs::File::open(home.path("lines.txt")).unwrap();
    let ran = crate::Ran::of(home.command(&model.with(&["chat"])).stdin(lines));
    assert!(ran.status == 0 && model.prompts()[0].last().unwrap().contains("customer Zoë in?"));
}

#[test]
fn a_chat_reads_a_file_as_it_is_at_each_question() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT SUM(n) FROM numbers"]));
    home.write("numbers.csv", "n\n1\n2\n");
    let arguments = model.with(&["chat", "--db", "numbers.csv", "--format", "json"]);
    let mut chat = home.command(&arguments).spawn().unwrap();
    let mut printed = BufReader::new(chat.stdout.take().unwrap()).lines();
    let mut ask = || {
        writeln!(chat.stdin.as_ref().unwrap(), "What is the sum of n in numbers?").unwrap();
        let mut text = String::new();
        loop {
            text += &printed.next().unwrap().unwrap();
            if let Ok(answer) = serde_json::from_str::<Value>(&text) {
                return answer;
            }
        }
    };
    assert_eq!(ask()["rows"], json!([[3]]));
    std::fs::remove_file(home.path("numbers.csv")).unwrap();
    assert!(ask()["message"].to_string().contains("numbers.csv"));
    home.write("numbers.csv", "n\n1\n2\n40\n");
    assert_eq!(ask()["rows"], json!([[43]]));
    chat.wait().unwrap();
}

#[test]
fn a_small_model_that_repeats_the_last_query_is_doubted() {
    let case = |question| json!({"dialogue": 1, "question": question, "query": BRAZILIANS, "draft": BRAZILIANS});
    let home = Home::new();
    home.write(
        "cases.json",
        json!([case("Which customers are in Brazil?"), case("Sort them")]).to_string(),
    );
    let report = home.run(&["eval", "cases.json", "--format", "json", "--repairs", "0"]).json();
    assert_eq!(report["cases"][1]["findings"][0]["code"], "query-unchanged");
}

#[test]
fn what_the_program_declines_goes_to_the_model_when_the_person_insists() {
    let home = Home::new();
    let ask = || {
        let question = "Which customer has the highest `loyalty_tier_score`?";
        let options = ["--conversation", "talk", "--turn-tokens", "1", "--embedding-model", "none"];
        home.run(&[&["ask", question, "--format", "json"], &options[..]].concat()).json()
    };
    let declined = ask();
    assert!(
        declined["status"] == "unanswerable"
            && declined["message"].to_string().contains("loyalty_tier_score")
    );
    assert!(ask()["message"].to_string().contains("--turn-tokens"));
}
