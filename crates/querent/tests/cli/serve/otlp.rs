use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{Server, python};
use crate::scripted_model::{ScriptedModel, WRONG_KEY, calling};
use crate::{Home, signal};

const QUESTION: &str = "What are the names of the customers in France?";
const NAMES: &str = "SELECT name FROM customer WHERE country = 'France'";

struct Receiver {
    url: String,
    lines: Lines<BufReader<ChildStdout>>,
    child: Child,
}

impl Receiver {
    fn start(refusals: &str) -> Self {
        let mut command = python("otlp_receiver.py");
        let mut child =
            command.arg(refusals).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { url: format!("http://127.0.0.1:{}", lines.next().unwrap().unwrap()), lines, child }
    }

    fn request(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
fn span<'a>(request: &'a Value, name: &str) -> &'a Value {
    let mut spans = request["spans"].as_array().unwrap().iter();
    spans.find(|it| it["name"] == name).unwrap_or_else(|| panic!("{name}: {request}"))
}

fn investigating() -> ScriptedModel {
    ScriptedModel::saying(&[&calling(&[("run_query", json!({"sql": NAMES}))]), NAMES, WRONG_KEY])
}

#[test]
fn a_trace_reaches_a_receiver_that_was_away_and_holds_no_content() {
    let (home, model, mut receiver) = (Home::new(), investigating(), Receiver::start("1"));
    let mut command = home.command(&model.with(&["serve", "--otlp-endpoint", &receiver.url]));
    command.env("OTEL_EXPORTER_OTLP_HEADERS", "x-team=data%20people").env("QUERENT_API_KEY", "key");
    let server = Server::of(&mut command);
    let (trace, parent) = ("0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331");
    let client = server.client().header("traceparent", &format!("00-{trace}-{parent}-01"));
    let answer = client.post("/api/v1/ask", json!({"question": QUESTION})).ok();

    let request = receiver.request();
    assert_eq!(request["path"], "/v1/traces");
    assert_eq!(request["headers"]["x-team"], "data people");
    assert_eq!(request["resource"]["service.name"], "querent");
    let root = span(&request, "invoke_agent querent");
    assert_eq!(json!([root["parent"], root["is_error"]]), json!([parent, false]));
    assert_eq!(root["attributes"]["querent.answer.id"], answer["id"]);
    let spans = request["spans"].as_array().unwrap();
    for span in spans.iter().filter(|it| *it != root) {
        let holder = spans.iter().find(|it| it["id"] == span["parent"]).unwrap();
        let times = [&holder["start"], &span["start"], &span["end"], &holder["end"]];
        assert!(times.map(Value::as_u64).is_sorted() && span["trace"] == trace, "{span}");
    }
    assert_eq!(span(&request, "query")["parent"], span(&request, "execute_tool run_query")["id"]);
    for (name, value) in [
        ("gen_ai.operation.name", json!("chat")),
        ("gen_ai.provider.name", json!("openai")),
        ("gen_ai.request.model", json!("scripted")),
        ("gen_ai.usage.input_tokens", json!(100)),
        ("gen_ai.usage.output_tokens", json!(10)),
        ("gen_ai.conversation.id", answer["conversation"].clone()),
    ] {
        assert_eq!(span(&request, "chat scripted")["attributes"][name], value, "{name}");
    }
    let all = request.to_string();
    assert!(["France", "Zoë", "SELECT", "cost"].iter().all(|it| !all.contains(it)), "{all}");

    server.client().post("/api/v1/ask", json!({"question": QUESTION})).fails(502, "model_failed");
    let request = receiver.request();
    let root = span(&request, "invoke_agent querent");
    assert_eq!(
        json!([root["parent"], root["attributes"]["error.type"]]),
        json!(["", "model_failed"])
    );
    assert_eq!(span(&request, "chat scripted")["is_error"], true);
}

#[test]
fn langfuse_gets_its_keys_the_cost_and_on_request_the_content_even_at_shutdown() {
    let (home, model, mut receiver) = (Home::new(), investigating(), Receiver::start("0"));
    let key = home.user("ann", &[]);
    let options = ["serve", "--otlp-content=on", "--input-price=2", "--output-price=10"];
    let mut command = home.command(&model.with(&options));
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("{}/api/public/otel", receiver.url));
    let mut server =
        Server::of(command.env("LANGFUSE_PUBLIC_KEY", "pk").env("LANGFUSE_SECRET_KEY", "sk"));
    server.with_key(&key).post("/api/v1/ask", json!({"question": QUESTION})).ok();
    signal(&server.child, "TERM");
    server.child.wait().unwrap();

    let request = receiver.request();
    assert_eq!(request["path"], "/api/public/otel/v1/traces");
    assert_eq!(request["headers"]["authorization"], "Basic cGs6c2s=");
    let attribute = |of: &str, name: &str| span(&request, of)["attributes"][name].as_str().unwrap();
    let parsed = |of, name| serde_json::from_str::<Value>(attribute(of, name)).unwrap();
    let (root, call) = ("invoke_agent querent", "chat scripted");
    assert_eq!(attribute(root, "langfuse.observation.input"), QUESTION);
    assert_eq!(parsed(root, "langfuse.observation.output")["rows"], json!([["Zoë"]]));
    assert_eq!(attribute(call, "user.id"), "ann");
    assert_eq!(parsed(call, "langfuse.observation.cost_details"), json!({"total": 0.0003}));
    assert_eq!(parsed(call, "gen_ai.input.messages")[0]["role"], "system");
    assert_eq!(parsed(call, "gen_ai.output.messages")[0]["parts"][0]["name"], "run_query");
    assert!(attribute("execute_tool run_query", "gen_ai.tool.call.result").contains("Zoë"));
    assert_eq!(attribute("query", "db.query.text"), NAMES);

    let restarted = Server::start(&home, &[]);
    assert_eq!(restarted.with_key(&key).get("/api/v1/usage").ok()["total"]["cost"], 0.0006);
}
