use serde_json::{Value, json};

use super::{Client, Server};
use crate::Home;
use crate::scripted_model::{HANG, ScriptedModel, calling};

const QUESTION: &str = "What are the names of the customers in France?";
const NAMES: &str = "SELECT name FROM customer WHERE country = 'France'";
const LOOK: &str = "SELECT DISTINCT country FROM customer";

/// These fields of each item.
fn fields(items: &Value, names: &[&str]) -> Vec<Value> {
    let pick = |item: &Value| Value::from_iter(names.iter().map(|it| item[*it].clone()));
    items.as_array().unwrap().iter().map(pick).collect()
}

fn looking() -> String {
    calling(&[("run_query", json!({"sql": LOOK}))])
}

#[test]
fn a_turn_leaves_a_trace_an_audit_trail_metrics_and_a_log_with_no_secret() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[&looking(), NAMES]));
    let keys = ["ann", "bob", "cy"].map(|it| home.user(it, &[]));
    let server = Server::start(&home, &model.with(&["--input-price=2", "--output-price=10"]));
    let [ann, bob, cy] = keys.each_ref().map(|it| server.with_key(it));
    let asked =
        bob.post("/api/v1/ask?x=hunter2", json!({"question": QUESTION, "conversation": "c"}));
    let path = format!("/api/v1/answers/{}/trace", asked.ok()["id"].as_str().unwrap());

    let trace = bob.get(&path).ok();
    assert_eq!(
        json!([trace["user"], trace["source"], trace["outcome"], trace["question"]]),
        json!(["bob", "shop", "answered", QUESTION])
    );
    assert_eq!(
        json!([trace["usage"]["input_tokens"], trace["usage"]["cost"]]),
        json!([200, 0.0006])
    );
    let spans = fields(&trace["spans"], &["name", "parent"]);
    let top = spans.iter().filter(|it| it[1] == 0).map(|it| it[0].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(top).join(" "),
        "open catalog begin retrieval draft run_query draft check query explain save"
    );
    cy.get(&path).fails(404, "unknown_answer");
    assert_eq!(cy.get("/api/v1/traces?user=bob").ok()["traces"], json!([]));
    assert_eq!(fields(&ann.get("/api/v1/traces").ok()["traces"], &["id"]), [json!([trace["id"]])]);
    for seen in [ann.get(&path).ok(), ann.get("/api/v1/traces").ok()] {
        assert!(["France", "Zoë"].iter().all(|it| !seen.to_string().contains(it)), "{seen}");
    }

    bob.post("/api/v1/sql", json!({"sql": "DELETE FROM customer"}));
    bob.delete("/api/v1/conversations/c").ok();
    assert_eq!(bob.get(&path).ok()["question"], Value::Null);
    bob.get("/metrics").fails(403, "forbidden");
    bob.get("/api/v1/audit").fails(403, "forbidden");
    let mut expected = vec![
        json!(["ask", "answered", null, NAMES]),
        json!(["tool", "ok", "run_query", null]),
        json!(["statement", "ok", "query", LOOK]),
        json!(["statement", "ok", "query", NAMES]),
        json!(["sql", "refused", null, "DELETE FROM customer"]),
        json!(["change", "ok", "DELETE /api/v1/conversations/c", null]),
        json!(["refusal", "forbidden", "GET /metrics", null]),
        json!(["refusal", "forbidden", "GET /api/v1/audit", null]),
    ];
    expected.reverse();
    assert_eq!(fields(&audit_of(&ann, "bob"), &["action", "outcome", "target", "sql"]), expected);

    ann.get("/api/hunter2").fails(404, "unknown_route");
    let metrics = ann.get("/metrics").text();
    for line in [
        r#"querent_http_requests_total{method="POST",route="/api/v1/ask",status="200"} 1"#,
        r#"querent_http_requests_total{method="GET",route="unknown",status="404"} 1"#,
        r#"querent_actions_total{action="ask",protocol="rest",outcome="answered"} 1"#,
        r#"querent_tokens_total{kind="input"} 200"#,
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line}\n{metrics}");
    }

    let (log, request_id) = (server.log(), asked.header("x-request-id").unwrap());
    let lines = Value::from_iter(log.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    let line = json!([request_id, "POST", "/api/v1/ask", 200, "bob"]);
    assert!(fields(&lines, &["request_id", "method", "route", "status", "user"]).contains(&line));
    assert!(["hunter2", "France", "Zoë", &keys[1]].iter().all(|it| !log.contains(it)), "{log}");

    home.run(&["user", "remove", "bob"]).fails(0, &[]);
    assert_eq!(ann.get("/api/v1/traces").ok()["traces"], json!([]));
    assert_eq!(audit_of(&ann, "bob")[7]["request_id"], request_id);
}

/// In pages of three.
fn audit_of(admin: &Client, actor: &str) -> Value {
    let (mut entries, mut before) = (Vec::new(), String::new());
    loop {
        let page = admin.get(&format!("/api/v1/audit?actor={actor}&limit=3{before}")).ok();
        entries.extend_from_slice(page["entries"].as_array().unwrap());
        match page["next"].as_str() {
            Some(next) => before = format!("&before={next}"),
            None => return entries.into(),
        }
    }
}

#[test]
fn a_reply_that_is_replayed_is_not_charged_again() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[&looking(), HANG, NAMES]));
    let server = Server::start(&home, &model.with(&[]));
    let (client, body) = (server.client(), json!({"question": QUESTION, "conversation": "c"}));
    let mut stream = client.stream("/api/v1/ask", Some(body.clone()));
    let id = stream.next().unwrap().data["id"].take();
    model.wait_for_requests(2);
    client.post(&format!("/api/v1/answers/{}/cancel", id.as_str().unwrap()), json!({})).ok();
    stream.for_each(drop);

    let id = client.post("/api/v1/ask", body).ok()["id"].take();
    let trace = client.get(&format!("/api/v1/answers/{}/trace", id.as_str().unwrap())).ok();
    assert_eq!(json!([trace["usage"]["input_tokens"], trace["usage"]["cost"]]), json!([100, null]));
    assert!(fields(&trace["spans"], &["name"]).contains(&json!(["replay"])), "{trace}");
    assert_eq!(client.get("/api/v1/usage").ok()["total"]["model_calls"], 3);
}

#[test]
fn records_wait_for_a_store_that_is_away() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let client = server.client();
    client.post("/api/v1/sql", json!({"sql": LOOK})).ok();
    let store = rusqlite::Connection::open(home.path(".local/share/querent/store.sqlite")).unwrap();
    // A store of a newer format takes no write.
    store.execute_batch("INSERT INTO store_migrations VALUES (999, 0)").unwrap();

    client.post("/api/v1/sql", json!({"sql": NAMES})).ok();
    client.get("/readyz").fails(503, "store_failed");
    assert_eq!(client.get("/healthz").status, 200);
    client.get("/api/v1/audit").fails(503, "store_failed");

    store.execute_batch("DELETE FROM store_migrations WHERE version = 999").unwrap();
    assert_eq!(client.get("/readyz").status, 200);
    let statements = client.get("/api/v1/audit?action=statement").ok();
    assert_eq!(fields(&statements["entries"], &["sql"]), [json!([NAMES]), json!([LOOK])]);
}
