use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

use super::{Client, Server};
use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

const IN_BRAZIL: &str = "SELECT COUNT(*) AS customers FROM customer WHERE country = 'brazil'";
const QUESTION: &str = "How many customers are in Brazil?";
const QUERENT: &str = env!("CARGO_BIN_EXE_querent");

/// `querent mcp`, spoken to in plain JSON-RPC. Every line that it prints must be JSON.
struct Session {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Session {
    fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut session = Self { output: BufReader::new(child.stdout.take().unwrap()), child };
        assert_eq!(
            session.request(&hello("2024-11-05"))["result"]["protocolVersion"],
            "2024-11-05"
        );
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        let tools = session.request(&request("tools/list", json!({})));
        assert_eq!(tools["result"]["tools"].as_array().unwrap().len(), 5);
        session
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn request(&mut self, request: &Value) -> Value {
        self.send(request);
        serde_json::from_str(&(&mut self.output).lines().next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.request(&call(tool, arguments));
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        reply["result"]["structuredContent"].clone()
    }

    #[track_caller]
    fn fails(&mut self, tool: &str, arguments: Value, words: &[&str]) {
        let reply = self.request(&call(tool, arguments));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_default();
        let is_right = words.iter().all(|it| text.contains(it));
        assert!(reply["result"]["isError"] == true && is_right, "{reply}");
    }

    /// Closes its input, and returns its standard error.
    #[track_caller]
    fn end(mut self) -> String {
        drop(self.child.stdin.take());
        let ran = Ran::from(self.child.wait_with_output().unwrap());
        ran.fails(0, &[]);
        ran.stderr
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn hello(version: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    request(
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client}),
    )
}

pub fn call(tool: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": tool, "arguments": arguments}))
}

fn over_http(server: &Server) -> Client {
    server.client().header("accept", "application/json, text/event-stream")
}

/// A port that takes connections and says nothing, and its address.
fn silent() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

fn was_never_called(listener: &TcpListener) -> bool {
    listener.set_nonblocking(true).unwrap();
    listener.accept().is_err()
}

fn wait_for_hang_up(mut connection: TcpStream) {
    // A broken test ends here, before --model-timeout would hang up.
    connection.set_read_timeout(Some(std::time::Duration::from_secs(100))).unwrap();
    connection.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn the_official_client_uses_every_tool_on_every_transport() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[IN_BRAZIL]));
    let server = Server::start(&home, &model.with(&[]));
    let folder = home.0.path().to_str().unwrap();
    server.python("mcp_client.py", &model.with(&["tools", QUERENT, folder]));
    assert!(!server.log().contains("rmcp"), "{}", server.log());
}

#[test]
fn older_revisions_are_served_over_http_with_no_session() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let (client, query) = (over_http(&server), json!({"sql": IN_BRAZIL}));
    let mut rest = client.post("/api/v1/sql", json!({"sql": IN_BRAZIL, "check": true})).ok();
    rest["timings_ms"].take();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let greeted = client.post("/mcp", hello(version));
        assert_eq!(greeted.ok()["result"]["protocolVersion"], version);
        assert_eq!(greeted.header("mcp-session-id"), None);
        let client = client.header("mcp-protocol-version", version);
        let mut reply = client.post("/mcp", call("run_sql", query.clone())).ok();
        reply["result"]["structuredContent"]["timings_ms"].take();
        assert_eq!(reply["result"]["structuredContent"], rest);
    }

    let json = client.header("content-type", "application/json");
    for (body, code) in [("{\"jsonrpc\"", -32700), ("[1]", -32600), ("{\"id\": 1}", -32600)] {
        let reply = json.send("POST", "/mcp", body);
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (400, &json!(code)), "{body}");
    }
    json.send("POST", "/mcp", " ".repeat((1 << 20) + 1)).fails(413, "too_large");
    client.get("/mcp").fails(405, "wrong_method");
}

#[test]
fn bad_calls_are_explained_and_large_results_are_cut() {
    let home = Home::new();
    let columns = Vec::from_iter((0..150).map(|it| format!("field_{it} INTEGER"))).join(", ");
    let wide = format!("CREATE TABLE \"wide one\" ({columns}, altitude REAL)");
    rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(&wide).unwrap();
    home.write("notes/rules.yaml", "rules:\n  - The year starts on 1 April.\n");
    let mut session = Session::start(&mut home.command(&["mcp", "--knowledge", "notes"]));

    session.send("not JSON");
    assert_eq!(session.request(&json!({"id": 1}))["error"]["code"], -32600);
    let unknown = session.request(&call("drop_all", json!({})));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("run_sql"), "{unknown}");
    session.fails("run_sql", json!({}), &["missing field `sql`"]);
    session.fails("run_sql", json!({"sql": 1}), &["sql: expected a string"]);
    session.fails("run_sql", json!({"sql": "SELECT 1", "sorce": "x"}), &["unknown field `sorce`"]);
    session.fails("ask", json!({"question": " "}), &["the question is empty"]);
    session.fails("history", json!({"limit": 0}), &["1 to 100"]);

    let many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) \
        SELECT i, hex(zeroblob(600)) FROM n";
    let cut = session.call("run_sql", json!({"sql": many, "source": ""}));
    let rows = cut["rows"].as_array().unwrap();
    assert!(cut.to_string().len() < 36_000 && cut["truncated"] == true && rows[0][0] == 1, "{cut}");
    let omitted = cut["omitted"].to_string();
    let lost = format!("{} of the 900 in `rows`", 900 - rows.len());
    assert!(omitted.contains("900 cells") && omitted.contains(&lost), "{omitted}");
    let cut = session.call("run_sql", json!({"sql": "SELECT * FROM \"wide one\""}));
    assert!(cut["omitted"].to_string().contains("last 51 columns"), "{cut}");

    let found = session.call("search_schema", json!({"query": "altitude"}));
    let table = &found["tables"][0];
    assert!(table["name"] == "\"wide one\"" && table["more_columns"] == 51, "{found}");
    assert_eq!(table["columns"][0]["name"], "altitude");
    assert_eq!(found["knowledge"][0]["text"], "The year starts on 1 April.");
    session.end();
}

#[test]
fn an_overlong_line_is_refused_and_the_next_is_read() {
    let home = Home::new();
    let mut session = Session::start(&mut home.command(&["mcp"]));
    let refusal = session.request(&call("run_sql", json!({"sql": " ".repeat(16 << 20)})));
    assert_eq!(json!([refusal["id"], refusal["error"]["code"]]), json!([1, -32600]));
    session.send("x".repeat(17 << 20));
    assert_eq!(session.call("run_sql", json!({"sql": "SELECT 7"}))["rows"], json!([[7]]));
    session.end();
}

#[test]
fn an_agent_finds_the_registered_sources_unless_it_is_given_one() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[IN_BRAZIL]));
    let mut all = Session::start(home.command(&model.with(&["mcp"])).env_remove("QUERENT_DB"));
    all.fails("search_schema", json!({}), &["no source yet", "--db"]);
    std::fs::copy(home.path("shop.sqlite"), home.path("other.sqlite")).unwrap();
    home.run(&["source", "add", "north", "shop.sqlite"]).fails(0, &[]);
    home.run(&["source", "add", "south", "other.sqlite"]).fails(0, &[]);
    let overview = all.call("search_schema", json!({}));
    assert!(overview["source"].is_null() && overview["sources"][1]["name"] == "south");
    all.fails("run_sql", json!({"sql": "SELECT 1"}), &["`north` or `south`"]);
    all.call("ask", json!({"question": QUESTION, "source": "south", "conversation": "theirs"}));
    all.end();

    let mut one = Session::start(&mut home.command(&model.with(&["mcp", "--db", "north"])));
    one.fails("run_sql", json!({"sql": "SELECT 1", "source": "south"}), &["may be `north`."]);
    one.fails("history", json!({"conversation": "theirs"}), &["unknown_conversation"]);
    one.call("ask", json!({"question": "Remember that customers in France do not count."}));
    assert_eq!(one.call("history", json!({}))["conversations"].as_array().unwrap().len(), 1);
    one.end();
    assert!(!home.run(&["memory", "list"]).stdout.contains("France"));
}

#[test]
fn the_start_waits_for_nothing_and_what_failed_is_tried_again() {
    let (home, (_database, address)) = (Home::new(), silent());
    let slow =
        Session::start(&mut home.command(&["mcp", "--db", &format!("postgres://a@{address}/b")]));
    crate::signal(&slow.child, "TERM");
    let Session { mut child, .. } = slow;
    let _input = child.stdin.take();
    assert!(child.wait().unwrap().success());

    let (hub, address) = silent();
    let mut command = home.command(&["mcp", "--db", "late.sqlite"]);
    command.env_remove("HF_HUB_OFFLINE").env("HF_ENDPOINT", format!("http://{address}"));
    let mut late = Session::start(&mut command);
    late.fails("search_schema", json!({}), &["late.sqlite"]);
    std::fs::copy(home.path("shop.sqlite"), home.path("late.sqlite")).unwrap();
    assert_eq!(late.call("search_schema", json!({"words": "invoices"}))["source"], "late");
    late.call("check_sql", json!({"sql": IN_BRAZIL, "question": QUESTION}));
    late.end();
    assert!(was_never_called(&hub) && !home.run(&["job", "list"]).stdout.contains("index"));

    let model = ScriptedModel::saying(&[IN_BRAZIL]);
    let unwritable = model.with(&["mcp", "--home", "shop.sqlite/home"]);
    let mut homeless = Session::start(home.command(&unwritable).env("TMPDIR", home.0.path()));
    let before = home.files();
    assert_eq!(homeless.call("ask", json!({"question": QUESTION}))["rows"], json!([[2]]));
    assert!(homeless.end().contains("only until this process ends"));
    assert!(home.files().iter().all(|it| before.contains(it) && !it.starts_with(".tmp")));
}

#[test]
fn a_cancelled_call_hangs_up_on_the_model() {
    let (home, (model, address)) = (Home::new(), silent());
    let url = format!("http://{address}/v1");
    let options = ["--model", "openai:silent", "--base-url", &url];
    let server = Server::start(&home, &options);
    let ask = call("ask", json!({"question": QUESTION}));
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});

    for arguments in [&options[..], &["--server", &server.url]] {
        let mut session = Session::start(&mut home.command(&[&["mcp"], arguments].concat()));
        session.send(&ask);
        let asked = model.accept().unwrap().0;
        session.send(&cancel);
        wait_for_hang_up(asked);
        let mut next = call("run_sql", json!({"sql": "SELECT 7"}));
        next["id"] = json!(2);
        assert_eq!(session.request(&next)["result"]["structuredContent"]["rows"], json!([[7]]));
        session.end();
    }

    let client = over_http(&server);
    std::thread::scope(|scope| {
        let asking = scope.spawn(|| client.post("/mcp", ask).ok());
        let asked = model.accept().unwrap().0;
        assert_eq!(client.post("/mcp", cancel).status, 202);
        wait_for_hang_up(asked);
        assert_eq!(asking.join().unwrap()["result"]["isError"], true);
    });
}

#[test]
fn the_front_explains_a_wrong_address_and_follows_no_redirect() {
    let (home, (listener, address), (elsewhere, other)) = (Home::new(), silent(), silent());
    for url in ["example", "ftp://host", "http://me:secret@host"] {
        let ran = home.run(&["mcp", "--server", url]);
        ran.fails(2, &["--server takes a URL"]);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains("secret"));
    }

    let mut command = home.command(&["mcp", "--server", &format!("http://{address}/team/mcp/")]);
    let mut session = Session::start(command.env("QUERENT_SERVER_KEY", "secret"));
    let moved = format!("307 Moved\r\nlocation: http://{other}/mcp\r\n\r\n");
    for (reply, words) in [
        (&*moved, "the key is not taken there"),
        ("200 OK\r\n\r\n<html>", "Correct --server"),
        ("200 OK\r\ncontent-type: text/event-stream\r\n\r\n: ping\n\n", "broke off"),
        ("429 No\r\nretry-after: 9\r\n\r\n{\"error\": {\"message\": \"wait\"}}", "in 9 seconds"),
    ] {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut connection = listener.accept().unwrap().0;
                let mut line = String::new();
                BufReader::new(&connection).read_line(&mut line).unwrap();
                assert_eq!(line, "POST /team/mcp HTTP/1.1\r\n");
                write!(connection, "HTTP/1.1 {reply}").unwrap();
                connection.shutdown(std::net::Shutdown::Write).unwrap();
                let _ = connection.read_to_end(&mut Vec::new());
            });
            session.fails("history", json!({}), &[words]);
        });
    }
    assert!(was_never_called(&elsewhere));
    drop(listener);
    session.fails("history", json!({}), &[&address, "Start the server"]);
    assert!(!session.end().contains("secret"));
}
