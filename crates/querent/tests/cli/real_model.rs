//! The smallest real model, fetched once into the build folder. It tests the runtime, not accuracy.

use serde_json::json;

use crate::{Home, Ran};

const MODEL: &str = "hf:HuggingFaceTB/SmolLM2-135M-Instruct";
const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

#[test]
fn a_real_model_is_fetched_converted_and_then_answers_offline() {
    let home = Home::new();
    // With this machine's own environment, for its proxies and certificates.
    let mut pull = std::process::Command::new(env!("CARGO_BIN_EXE_querent"));
    let pulled = Ran::of(pull.args(["model", "pull", MODEL, "--cache", CACHE]));
    assert_eq!(pulled.status, 0, "{}", pulled.stderr);
    let _ = std::fs::remove_dir_all(format!("{CACHE}/prompts"));

    let run = |arguments: &[&str]| {
        home.run(&[arguments, &["--model", MODEL, "--cache", CACHE, "--format", "json"]].concat())
    };
    let question = ["ask", "How many customers have the country France?"];
    let composed = run(&[&question[..], &["--effort", "fast"]].concat()).json();
    assert_eq!(
        [
            &composed["rows"],
            &composed["usage"]["model_calls"],
            &composed["attempts"][0]["composed"]
        ],
        [&json!([[1]]), &json!(0), &json!(true)],
        "{composed}"
    );
    let (first, second) = (run(&question).json(), run(&question).json());
    assert_eq!((&first["model"], &first["rows"]), (&MODEL.into(), &json!([[1]])), "{first}");
    assert_eq!((&first["sql"], &first["confidence"]), (&second["sql"], &json!("high")));
    let cached =
        |answer: &serde_json::Value| answer["usage"]["cached_input_tokens"].as_u64().unwrap();
    assert!(cached(&second) > cached(&first) + 200, "{first}\n{second}");
    assert_eq!(run(&["model", "list"]).json()["models"][0]["name"], MODEL);

    run(&["ask", "How many tracks?", "--db", "demo", "--context-tokens", "512"])
        .fails(1, &["larger than the model's context", "--context-tokens"]);
    let searched = ["ask", "How many customers are there?", "--db", "demo"];
    let answer = run(&[&searched[..], &["--schema-tokens", "200"]].concat()).json();
    assert!(
        answer["ran"] == true && answer["sql"].to_string().contains("FROM customer"),
        "{answer}"
    );
}
