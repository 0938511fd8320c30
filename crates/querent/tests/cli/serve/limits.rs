use serde_json::{Value, json};

use super::{Client, Reply, Server};
use crate::Home;
use crate::scripted_model::{HANG, ScriptedModel};

const COUNT: &str = "SELECT COUNT(*) AS customers FROM customer";
const QUESTION: &str = "How many customers are there?";

fn ask(client: &Client) -> Reply {
    client.post("/api/v1/ask", json!({"question": QUESTION}))
}

#[track_caller]
fn wait_after(reply: &Reply, status: u16, code: &str) -> u64 {
    reply.fails(status, code);
    reply.header("retry-after").unwrap().parse().unwrap()
}

fn total(client: &Client) -> Value {
    client.get("/api/v1/usage").ok()["total"].take()
}

#[test]
fn each_user_and_each_address_has_a_rate_and_health_checks_have_none() {
    let home = Home::new();
    let keys = [home.user("ann", &[]), home.user("bob", &[])];
    let options = ["--rate-limit=2", "--anonymous-rate-limit=1", "--max-body=1kB"];
    let server = Server::start(&home, &options);
    let [ann, bob] = keys.map(|it| server.with_key(&it));
    let refused = |client: &Client| {
        (0..100).map(|_| client.get("/api/v1/usage")).find(|it| it.status == 429).unwrap()
    };

    bob.post("/api/v1/sql", json!({"sql": " ".repeat(1024)})).fails(413, "too_large");
    assert!((1..=30).contains(&wait_after(&refused(&bob), 429, "rate_limited")));
    server.with_key("wrong").get("/api/v1/usage").fails(401, "invalid_api_key");
    assert!((1..=60).contains(&wait_after(&refused(&server.client()), 429, "rate_limited")));
    for path in ["/healthz", "/readyz"] {
        assert_eq!([bob.get(path).status, server.client().get(path).status], [200, 200]);
    }
    let refusals = ann.get("/api/v1/audit?action=refusal&actor=bob").ok();
    let statuses = refusals["entries"].as_array().unwrap().iter().map(|it| it["status"].clone());
    assert_eq!(Value::from_iter(statuses), json!([429, 413]));
}

#[test]
fn a_budget_holds_at_once_and_on_every_replica() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[COUNT]));
    let ann = home.user("ann", &["--daily-tokens", "1000000"]);
    let bob = home.user("bob", &[]);
    let cy = home.user("cy", &["--daily-cost", "0.0003"]);
    let priced = ["--daily-tokens=200", "--input-price=2", "--output-price=10"];
    let first = Server::start(&home, &model.with(&priced));
    let [ann_here, bob_here, cy_here] = [&ann, &bob, &cy].map(|it| first.with_key(it));

    for client in [&ann_here, &ann_here, &ann_here, &bob_here, &bob_here, &cy_here] {
        ask(client).ok();
    }
    assert!(wait_after(&ask(&bob_here), 429, "budget_exceeded") <= 24 * 60 * 60);
    assert!(ask(&cy_here).fails(429, "budget_exceeded").contains("cost budget of 0.0003"));
    bob_here.post("/api/v1/sql", json!({"sql": COUNT})).ok();
    let usage = bob_here.get("/api/v1/usage").ok();
    let sum = json!({"turns": 2, "model_calls": 2, "input_tokens": 200, "cached_input_tokens": 0,
        "output_tokens": 20, "estimated_calls": 0, "cost": 0.0006});
    assert_eq!(json!([usage["total"], usage["budget"]["daily_tokens"]]), json!([sum, 200]));
    assert_eq!(bob_here.get("/api/v1/usage?user=ann").ok()["days"], json!([]));
    assert_eq!(total(&ann_here)["cost"], 0.0018);

    let unpriced = Server::start(&home, &model.with(&priced[..1]));
    ask(&unpriced.with_key(&bob)).fails(429, "budget_exceeded");
    ask(&unpriced.with_key(&cy)).fails(503, "unpriced_model");
    ask(&unpriced.with_key(&ann)).ok();
    let sum = total(&unpriced.with_key(&ann));
    assert_eq!(json!([sum["turns"], sum["cost"]]), json!([7, null]));
    assert!(!unpriced.with_key(&ann).get("/metrics").text().contains("querent_cost"));
    assert!(ann_here.get("/metrics").text().contains("querent_cost_total 0.001"));
    assert_eq!(model.requests().len(), 7);
}

#[test]
fn turns_in_flight_are_bounded_and_a_cancelled_call_is_charged() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[HANG]));
    let keys = [home.user("ann", &[]), home.user("bob", &["--daily-tokens", "10000"])];
    let cy = home.user("cy", &[]);
    let server = Server::start(&home, &model.with(&["--max-turns=3", "--max-turns-per-user=2"]));
    let [ann, bob] = keys.map(|it| server.with_key(&it));
    let start = |client: &Client, conversation: &str| {
        let body = json!({"question": QUESTION, "conversation": conversation});
        let mut stream = client.stream("/api/v1/ask", Some(body));
        (stream.next().unwrap().data["id"].as_str().unwrap().to_owned(), stream)
    };

    let (id, stream) = start(&bob, "a");
    assert!(ask(&bob).fails(429, "too_many_turns").contains("budget of 10000 tokens"));
    let _held = [start(&ann, "a"), start(&ann, "b")];
    assert!(wait_after(&ask(&ann), 429, "too_many_turns") >= 1);
    assert!(wait_after(&ask(&server.with_key(&cy)), 503, "overloaded") >= 1);
    assert!(ann.get("/metrics").text().contains("querent_turns_in_flight 3\n"));

    model.wait_for_requests(3);
    bob.post(&format!("/api/v1/answers/{id}/cancel"), json!({})).ok();
    assert_eq!(stream.last().unwrap().data["error"]["code"], "cancelled");
    let sum = total(&bob);
    assert!(sum["estimated_calls"] == 1 && sum["input_tokens"].as_u64() > Some(100), "{sum}");
    assert_eq!(bob.get(&format!("/api/v1/answers/{id}/trace")).ok()["outcome"], "cancelled");
    start(&server.with_key(&cy), "a");
}

#[test]
#[cfg(target_os = "linux")]
fn connections_take_half_of_the_open_files_and_the_rest_wait_their_turn() {
    use std::io::{Read, Write};
    use std::net::TcpStream;
    use std::process::{Command, Stdio};

    let home = Home::new();
    let script = r#"ulimit -n 128 && exec "$0" serve --client-timeout 600"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_querent")]).stdout(Stdio::piped());
    let server =
        Server::of(command.env_clear().env("HOME", home.0.path()).env("HF_HUB_OFFLINE", "1"));
    let address = server.url.strip_prefix("http://").unwrap();
    let open = Vec::from_iter((0..130).map(|_| TcpStream::connect(address).unwrap()));
    querent_testing::eventually("the bound is reached", || {
        server.log().contains("64 connections are open")
    });

    for mut connection in open {
        write!(connection, "GET /healthz HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n\r\n")
            .unwrap();
        let mut reply = String::new();
        connection.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    }
    assert!(!server.log().contains("not accepted"), "{}", server.log());
}

#[test]
fn limits_that_make_no_sense_stop_the_start() {
    let home = Home::new();
    for (option, words) in [
        ("--daily-cost=5", "--input-price"),
        ("--input-price=1", "--output-price"),
        ("--output-price=-1", "such as 2.50"),
        ("--max-body=lots", "512kB"),
        ("--keep-rows-days=0", "forever"),
        ("--otlp-endpoint=collector", "not a URL"),
    ] {
        home.run(&["serve", "--listen=127.0.0.1:0", option]).fails(2, &[words]);
    }
}

#[test]
fn old_rows_and_traces_expire_and_the_answer_stays() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[COUNT]));
    let id = |answer: Value| answer["id"].as_str().unwrap().to_owned();
    let (old, new) = {
        let server = Server::start(&home, &model.with(&[]));
        let ids = (id(ask(&server.client()).ok()), id(ask(&server.client()).ok()));
        total(&server.client());
        ids
    };
    let store = rusqlite::Connection::open(home.path(".local/share/querent/store.sqlite")).unwrap();
    for table in ["turns", "traces", "audit_log"] {
        let age = format!("UPDATE {table} SET created_at = 1 WHERE answer_id = ?1");
        assert!(store.execute(&age, [&old]).unwrap() > 0);
    }

    let server = Server::start(&home, &["--keep-audit-days=forever"]);
    let get = |path: String| server.client().get(&format!("/api/v1/{path}"));
    querent_testing::eventually("the trace expires", || {
        get(format!("answers/{old}/trace")).status == 404
    });
    let kept = |id: &str| {
        let turn = get(format!("answers/{id}")).ok();
        let answer = turn.get("answer").unwrap_or(&turn);
        json!([answer["sql"], answer["rows"], answer["expired"]])
    };
    assert_eq!([kept(&old), kept(&new)], [json!([COUNT, [], true]), json!([COUNT, [[3]], null])]);
    get(format!("answers/{new}/trace")).ok();
    assert_eq!(get("audit?until=2000-01-01T00:00:00Z".into()).ok()["entries"][0]["answer_id"], old);
}
