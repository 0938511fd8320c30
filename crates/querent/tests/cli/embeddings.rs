//! Choosing, fetching and trying the embedding model.

use serde_json::Value;

use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

const DEFAULT: &str = "hf:sentence-transformers/all-MiniLM-L6-v2";
const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

/// Whether it is well, and the detail.
fn diagnosis(ran: &Ran) -> (bool, String) {
    let report = ran.json();
    let checks = report["checks"].as_array().unwrap();
    let check = checks.iter().find(|it| it["name"] == "embeddings").unwrap();
    (check["ok"] == true, check["detail"].as_str().unwrap().to_owned())
}

#[test]
fn a_pull_with_no_name_fetches_the_embedding_model_which_then_works_offline() {
    let home = Home::new();
    // With this machine's own environment, for its proxies and certificates.
    let mut pull = std::process::Command::new(env!("CARGO_BIN_EXE_querent"));
    let pulled = Ran::of(pull.args(["model", "pull", "--model", "ollama:any", "--cache", CACHE]));
    assert!(pulled.status == 0 && pulled.stdout.contains(DEFAULT), "{}", pulled.stderr);

    let run = |arguments: &[&str]| {
        home.run(&[arguments, &["--cache", CACHE, "--format", "json"]].concat())
    };
    let listed = run(&["model", "list"]).json();
    let is_chosen = |model: &&Value| model["embedding"] == true;
    assert_eq!(
        listed["models"].as_array().unwrap().iter().find(is_chosen).unwrap()["name"],
        DEFAULT
    );
    let expected = format!("{DEFAULT} gives vectors of 384 numbers");
    assert_eq!(diagnosis(&run(&["doctor"])), (true, expected));
    run(&["ask", "How many customers?", "--model", DEFAULT]).fails(1, &["--embedding-model"]);
}

#[test]
fn doctor_fails_only_for_an_embedding_model_that_cannot_work() {
    let home = Home::new();
    for (choice, is_well, words) in [
        ("local", true, "not downloaded yet"),
        ("none", true, "words alone"),
        ("gone.gguf", false, "there is no model at gone.gguf"),
        ("openai:any", false, "QUERENT_EMBEDDING_API_KEY"),
    ] {
        let found = diagnosis(&home.run(&["doctor", "--format=json", "--embedding-model", choice]));
        assert!(found.0 == is_well && found.1.contains(words), "{found:?}");
    }
    home.run(&["doctor", "--embedding-model", "anthropic:any"]).fails(2, &["use local, none"]);
    home.run(&["model", "pull", "--model", "ollama:any", "--embedding-model", "none"])
        .fails(2, &["nothing to download"]);
}

#[test]
fn the_embedding_server_gets_its_own_key_and_never_the_chat_models() {
    let (home, server) = (Home::new(), ScriptedModel::saying(&["OK"]));
    let key_sent = |variables: &[&str]| {
        let mut command = home.command(&server.with_embedder(&["doctor", "--format=json"]));
        let ran = Ran::of(command.envs(variables.iter().map(|name| (name, name))));
        assert!(diagnosis(&ran).0, "{}", ran.stdout);
        server.embedding_key()
    };
    home.write(".config/querent/config.toml", "api-key = 'chat'");
    assert_eq!(key_sent(&["QUERENT_API_KEY"]), None);
    assert_eq!(key_sent(&["OPENAI_API_KEY"]).unwrap(), "Bearer OPENAI_API_KEY");
    home.write(".config/querent/config.toml", "embedding-api-key = 'stored'");
    assert_eq!(key_sent(&["OPENAI_API_KEY"]).unwrap(), "Bearer stored");
    assert_eq!(
        key_sent(&["QUERENT_EMBEDDING_API_KEY"]).unwrap(),
        "Bearer QUERENT_EMBEDDING_API_KEY"
    );
}
