use serde_json::{Value, json};

use crate::Home;

const WORDS_ALONE: [&str; 2] = ["--embedding-model", "none"];

fn search<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [&["search"], arguments, &WORDS_ALONE].concat()
}

#[test]
fn json_has_the_fields_of_the_interface() {
    let ran =
        Home::new().run(&search(&["customers in brazil", "--limit", "1", "--format", "json"]));
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    let mut report = ran.json();
    let timings = report.as_object_mut().unwrap().remove("timings_ms").unwrap();
    assert!(["total", "catalog", "index", "search"].iter().all(|it| timings[it].is_f64()));
    let value =
        json!({"table": "customer", "column": "country", "value": "Brazil", "words": "brazil"});
    let table = json!({"name": "customer", "score": 1.0, "columns": ["country"]});
    assert_eq!(
        report,
        json!({"tables": [table], "values": [value], "knowledge": [], "mode": "words"})
    );
}

#[test]
fn a_person_gets_a_table_or_is_told_that_nothing_matches() {
    let home = Home::new();
    let shown = home.run(&search(&["invoices from France"])).stdout;
    assert!(
        ["invoice", "customer.country", "France"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
    let ran = home.run(&search(&["weather"]));
    ran.fails(0, &["Nothing matches"]);
    assert_eq!(ran.stdout, "");
}

#[test]
fn each_line_is_a_search() {
    let arguments = search(&["-", "--each-line", "--format", "json"]);
    let ran = Home::new().pipe("invoice totals\n\ncountries\r\n", &arguments);
    let first = |line| serde_json::from_str::<Value>(line).unwrap()["tables"][0]["name"].take();
    assert_eq!(Vec::from_iter(ran.stdout.lines().map(first)), ["invoice", "customer"]);
}

#[test]
fn without_the_model_words_serve_and_say_why() {
    let ran = Home::new().run(&["search", "countries", "--format", "json"]);
    ran.fails(0, &["by words alone", "HF_HUB_OFFLINE"]);
    assert_eq!(
        (&ran.json()["mode"], &ran.json()["tables"][0]["name"]),
        (&json!("words"), &json!("customer"))
    );
}

#[test]
fn bad_input_is_wrong_usage() {
    let home = Home::new();
    home.run(&search(&[" "])).fails(2, &["empty"]);
    home.pipe("\n", &search(&["-", "--each-line"])).fails(2, &["empty"]);
    home.run(&search(&["x", "--limit", "0"])).fails(2, &["--limit"]);
    home.run(&search(&["x", "--wait", "soon"])).fails(2, &["--wait"]);
}
