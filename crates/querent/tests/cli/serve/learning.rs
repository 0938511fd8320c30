use serde_json::{Value, json};

use super::Server;
use crate::Home;
use crate::scripted_model::ScriptedModel;

const KNOWLEDGE: &str = "/api/v1/sources/shop/knowledge";

fn ids(listing: &Value) -> Vec<&str> {
    let mut ids = Vec::from_iter(
        listing["entries"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()),
    );
    ids.sort();
    ids
}

#[test]
fn a_correction_and_a_memory_change_the_next_answer() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]));
    let server = Server::start(&home, &model.with(&[]));
    let client = server.client();
    let ask = || client.post("/api/v1/ask", json!({"question": "How many customers count?"})).ok();
    let memory = client.post("/api/v1/memories", json!({"text": "Amounts in EUR."})).ok();
    let path = format!("/api/v1/answers/{}", ask()["id"].as_str().unwrap());
    assert!(model.prompts()[0].concat().contains("Amounts in EUR."));

    let feedback = |sql: &str| {
        client.post(&format!("{path}/feedback"), json!({"verdict": "wrong", "sql": sql}))
    };
    feedback("DROP TABLE customer").fails(422, "refused");
    feedback("SELECT COUNT(DISTINCT customer_id) FROM invoice").ok();
    assert_eq!(client.get(&path).ok()["feedback"]["verdict"], "wrong");
    let again = ask();
    assert_eq!((&again["verified"], &again["rows"]), (&json!(true), &json!([[2]])));

    let forget = format!("/api/v1/memories/{}", memory["id"].as_str().unwrap());
    client.delete(&forget).ok();
    client.delete(&forget).fails(404, "unknown_memory");
    let listed = client.get("/api/v1/conversations").ok();
    assert_eq!(listed["conversations"].as_array().unwrap().len(), 2);
}

#[test]
fn knowledge_is_edited_and_travels_as_files() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let (client, files) = (server.client(), format!("{KNOWLEDGE}/files"));
    let import = |path: &str, text: &str| {
        client.post(&files, json!({"files": [{"path": path, "text": text}]}))
    };
    let term =
        |definition: &str| format!("terms:\n  - name: sales\n    definition: {definition}\n");
    import("terms.yaml", &format!("\u{feff}{}rules: [Be brief.]", term("All totals."))).ok();
    import("notes/year.md", "# Year\r\nIt starts in April.").ok();
    client
        .post(&format!("{KNOWLEDGE}/describe"), json!({"name": "invoice.total", "text": "In EUR."}))
        .ok();
    assert_eq!(ids(&client.get(KNOWLEDGE).ok()).len(), 4);

    let changed = import("terms.yaml", &term("Paid totals.")).ok();
    assert!(
        changed["updated"] == json!(["term:sales"])
            && changed["removed"].as_array().unwrap().len() == 1
    );
    client.post(KNOWLEDGE, json!({"kind": "term", "name": "sales", "definition": "Mine."})).ok();
    assert_eq!(import("terms.yaml", &term("Theirs.")).ok()["conflicts"][0]["file"], "terms.yaml");
    let fault = import("bad.yaml", "terms: [\n").ok()["faults"][0].clone();
    assert!(fault["file"] == "bad.yaml" && fault["line"].is_u64(), "{fault}");
    for path in ["../escape.md", "/tmp/escape.md", "a.exe", ""] {
        import(path, "text").fails(400, "invalid_request");
    }

    let (before, exported) = (client.get(KNOWLEDGE).ok(), client.get(&files).ok());
    for id in ids(&before) {
        client.delete(&format!("{KNOWLEDGE}/entries/{}", id.replace('/', "%2F"))).ok();
    }
    assert!(ids(&client.get(KNOWLEDGE).ok()).is_empty());
    client.post(&files, exported).ok();
    assert_eq!(ids(&client.get(KNOWLEDGE).ok()), ids(&before));
    assert_eq!(client.get(&format!("{KNOWLEDGE}/check")).ok()["findings"], json!([]));
}
