use std::io::{Read, Write};
use std::net::TcpStream;

use querent_testing::{POSTGRES, eventually};
use serde_json::{Value, json};

use super::Server;
use super::http::Event;
use crate::scripted_model::{HANG, ScriptedModel, WRONG_KEY, calling};
use crate::{Home, signal};

const IN_BRAZIL: &str = "SELECT COUNT(*) AS customers FROM customer WHERE country = 'brazil'";
const QUESTION: &str = "How many customers are in Brazil?";
const ASK: &str = "/api/v1/ask";

fn question() -> Value {
    json!({"question": QUESTION})
}

fn explanation(events: &[Event]) -> String {
    let pieces = events.iter().filter(|it| it.name == "explanation");
    pieces.fold(String::new(), |so_far, it| {
        let kept = if it.data["replaces"] == true { "" } else { &so_far };
        format!("{kept}{}", it.data["text"].as_str().unwrap())
    })
}

#[test]
fn an_answer_is_the_object_that_the_command_prints() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[IN_BRAZIL]));
    let server = Server::start(&home, &model.with(&[]));
    let served = server.client().post(ASK, question()).ok();
    let printed = home.ask(&model, QUESTION, &[]);
    assert_eq!(served["rows"], json!([[2]]));
    for (name, value) in printed.as_object().unwrap() {
        let differs = ["id", "conversation", "timings_ms"].contains(&name.as_str());
        assert!(differs || served[name] == *value, "{name}: {served}");
    }
}

#[test]
fn a_stream_has_tools_then_sql_findings_rows_and_the_explanation_word_by_word() {
    let look = calling(&[("run_query", json!({"sql": "SELECT DISTINCT country FROM customer"}))]);
    let model = ScriptedModel::saying(&[&look, IN_BRAZIL, "Brazil has 2 customers."]);
    let home = Home::new();
    let server = Server::start(&home, &model.with(&["--model-summary", "on"]));
    let events: Vec<Event> = server.client().stream(ASK, Some(question())).collect();

    let mut names = Vec::from_iter(events.iter().map(|it| it.name.as_str()));
    names.retain(|it| !["step", "notice"].contains(it));
    names.dedup();
    let expected = "started tool_call tool_result attempt sql findings rows explanation answer";
    assert_eq!(names.join(" "), expected);
    assert!(events.iter().all(|it| it.data["type"] == it.name));
    let data = |name: &str| &events.iter().find(|it| it.name == name).unwrap().data;
    let answer = &data("answer")["answer"];
    assert_eq!((&data("started")["id"], &data("sql")["sql"]), (&answer["id"], &answer["sql"]));
    assert_eq!(data("findings")["findings"][0]["code"], "value-not-found");
    assert_eq!(data("rows")["rows"], json!([[2]]));
    assert!(data("tool_result")["output"].as_str().unwrap().contains("France"));
    assert_eq!(events.iter().filter(|it| it.name == "explanation").count(), 4);
    assert_eq!(explanation(&events), "Brazil has 2 customers.");
}

#[test]
fn a_sentence_is_streamed_once_it_is_checked_and_an_invented_figure_never() {
    let reply = format!("They are few. Brazil has 2{HANG}77 customers. That is all.");
    let (home, model) = (Home::new(), ScriptedModel::saying(&[IN_BRAZIL, &reply]));
    let server = Server::start(&home, &model.with(&["--model-summary", "on"]));
    let mut events = Vec::new();
    for event in server.client().stream(ASK, Some(question())) {
        events.push(event);
        if explanation(&events) == "They are few." {
            model.release();
        }
    }
    let texts = events.iter().filter_map(|it| it.data["text"].as_str());
    assert!(!texts.collect::<String>().contains("Brazil has 2"));
    assert_eq!(events.last().unwrap().data["answer"]["summary"], explanation(&events));
}

#[test]
fn a_client_that_lost_its_stream_goes_on_from_its_last_event() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[&format!("{IN_BRAZIL}{HANG}")]));
    let server = Server::start(&home, &model.with(&[]));
    let first: Vec<Event> = server.client().stream(ASK, Some(question())).take(2).collect();
    let path = format!("/api/v1/answers/{}/events", first[0].data["id"].as_str().unwrap());
    let again = server.client().header("last-event-id", first[1].id.as_ref().unwrap());
    let rest = again.stream(&path, None);
    model.release();
    let all: Vec<Event> = first.into_iter().chain(rest).collect();
    let numbers = all.iter().map(|it| it.id.as_ref().unwrap().parse::<usize>().unwrap());
    assert!(numbers.eq(1..=all.len()));
    assert_eq!(all.last().unwrap().data["answer"]["rows"], json!([[2]]));
    assert_eq!(server.client().stream(&path, None).count(), all.len());

    let conversation = all[0].data["conversation"].as_str().unwrap();
    server.client().delete(&format!("/api/v1/conversations/{conversation}")).ok();
    server.client().get(&path).fails(404, "unknown_answer");
}

#[test]
fn cancelling_stops_the_model_and_the_query() {
    let database = POSTGRES.database("CREATE TABLE customer AS SELECT 1 AS id");
    let endless = "SELECT COUNT(*) AS endless FROM customer, generate_series(1, 100000) a, \
        generate_series(1, 1000000) b WHERE a + b > id";
    let (home, model) = (Home::new(), ScriptedModel::saying(&[HANG, endless]));
    let url = database.url();
    let options = ["--db", &url, "--max-cost", "off", "--timeout", "600"];
    let server = Server::start(&home, &model.with(&options));
    let cancelled_when = |is_time: &dyn Fn() -> bool| {
        let body = json!({"question": "How many customers are there?"});
        let mut stream = server.client().stream(ASK, Some(body));
        let id = stream.next().unwrap().data["id"].as_str().unwrap().to_owned();
        eventually("the work begins", is_time);
        server.client().send("POST", &format!("/api/v1/answers/{id}/cancel"), "").ok();
        assert_eq!(stream.last().unwrap().data["error"]["code"], "cancelled");
    };
    cancelled_when(&|| model.waiting() == 1);
    eventually("the model's request is dropped", || model.waiting() == 0);
    cancelled_when(&|| !database.running("endless").is_empty());
    eventually("the query stops", || database.running("endless").is_empty());
}

#[test]
fn a_model_or_a_database_that_dies_gives_a_typed_error_and_no_internals() {
    let database = POSTGRES.database("CREATE TABLE customer AS SELECT 'Brazil' AS country");
    let (home, model) = (Home::new(), ScriptedModel::saying(&[WRONG_KEY, IN_BRAZIL]));
    let url = database.url();
    let mut command = home.command(&model.with(&["serve", "--db", &url, "--max-cost", "off"]));
    let server = Server::of(command.env("QUERENT_API_KEY", "sk-very-secret"));
    let last = server.client().stream(ASK, Some(question())).last().unwrap();
    assert_eq!(last.data["error"]["code"], "model_failed");
    let message = last.data["error"]["message"].as_str().unwrap();
    assert!(!message.contains("127.0.0.1") && !server.log().contains("very-secret"), "{message}");
    assert!(server.log().contains(message.rsplit(' ').next().unwrap()));

    let sql = "SELECT COUNT(*) AS doomed FROM generate_series(1, 100000) a, generate_series(1, 1000000) b";
    std::thread::scope(|scope| {
        let asking = scope.spawn(|| server.client().post("/api/v1/sql", json!({"sql": sql})));
        eventually("the query runs", || !database.running("doomed").is_empty());
        database
            .execute(&format!("SELECT pg_terminate_backend({})", database.running("doomed")[0]));
        assert!(!asking.join().unwrap().fails(502, "source_failed").contains("127.0.0.1"));
    });
    assert_eq!(server.client().post(ASK, question()).ok()["rows"], json!([[1]]));
}

#[test]
fn bad_requests_get_typed_errors() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let client = server.client();
    for body in [&b"{\"question\": "[..], b"", b"\xff\xfe", b"{\"question\": \"a\"} x"] {
        client.send("POST", ASK, body).fails(400, "malformed_json");
    }
    let deep = format!("{{\"question\": \"a\", \"b\": {}", "[".repeat(100_000));
    client.send("POST", ASK, deep).fails(400, "malformed_json");
    assert!(client.post(ASK, json!({})).fails(400, "invalid_request").contains("`question`"));
    client.post(ASK, json!({"question": " "})).fails(400, "invalid_request");
    let misplaced = client.post(ASK, json!({"question": "a", "no_run": "hunter2"}));
    assert!(
        misplaced.json()["error"]["param"] == "no_run" && !misplaced.text().contains("hunter2")
    );
    let path = home.path("shop.sqlite");
    for source in ["other", path.to_str().unwrap(), "postgres://a:hunter2@127.0.0.1:1/b", "\0"] {
        let reply = client.post("/api/v1/sql", json!({"source": source, "sql": "SELECT 1"}));
        assert!(!reply.fails(404, "unknown_source").contains("hunter2"));
    }
    client.get("/api/v1/answers/%00/events").fails(404, "unknown_answer");
    assert_eq!(client.get("/api/v1/conversations?limit=many").json()["error"]["param"], "limit");
    client.post(ASK, json!(["shop", "Why?", null])).fails(400, "invalid_request");
    client.get("/api/v1/nothing").fails(404, "unknown_route");
    client.get(ASK).fails(405, "wrong_method");

    let refused = client.post("/api/v1/sql", json!({"sql": "DELETE FROM customer"})).ok();
    assert_eq!(refused["status"], "refused");
    let nested = format!("SELECT {}1{}", "(".repeat(5000), ")".repeat(5000));
    assert_eq!(client.post("/api/v1/check", json!({"sql": nested})).ok()["allowed"], false);
    let saved_by_notepad = "\u{feff}{\"sql\": \"SELECT COUNT(*) FROM customer\"}\r\n";
    assert_eq!(client.send("POST", "/api/v1/sql", saved_by_notepad).ok()["rows"], json!([[3]]));
}

#[test]
fn a_slow_client_is_dropped_and_holds_up_nobody() {
    let home = Home::new();
    let server = Server::start(&home, &["--client-timeout", "1"]);
    let address = server.url.strip_prefix("http://").unwrap();
    let start = format!("POST /api/v1/sql HTTP/1.1\r\nHost: {address}\r\n");
    let slow = [start.clone(), format!("{start}Content-Length: 90\r\n\r\n{{")].map(|sent| {
        let mut connection = TcpStream::connect(address).unwrap();
        connection.write_all(sent.as_bytes()).unwrap();
        connection
    });
    server.client().post("/api/v1/sql", json!({"sql": "SELECT 1"})).ok();
    let [_, of_the_body] = slow.map(|mut connection| {
        let mut reply = String::new();
        connection.read_to_string(&mut reply).unwrap();
        reply
    });
    assert!(of_the_body.contains("408") && of_the_body.contains("slow_client"), "{of_the_body}");
}

#[test]
fn shutdown_drains_the_turns_in_flight_and_stops_those_that_outlast_it() {
    for (seconds, last) in [("200", "answer"), ("0", "error")] {
        let (home, model) = (Home::new(), ScriptedModel::saying(&[&format!("{IN_BRAZIL}{HANG}")]));
        let mut server = Server::start(&home, &model.with(&["--drain-seconds", seconds]));
        let stream = server.client().stream(ASK, Some(question()));
        model.wait_for_requests(1);
        signal(&server.child, "TERM");
        let address = server.url.strip_prefix("http://").unwrap();
        eventually("it stops listening", || TcpStream::connect(address).is_err());
        if last == "answer" {
            model.release();
        }
        let event = stream.last().unwrap();
        assert_eq!(event.name, last, "{event:?}");
        assert!(last == "answer" || event.data["error"]["code"] == "interrupted");
        assert!(server.child.wait().unwrap().success());
    }
}

#[test]
fn a_value_or_a_column_added_while_the_catalog_rests_is_not_mended_away() {
    let database = POSTGRES.database("CREATE TABLE customer AS SELECT 'Brazil' AS country");
    let home = Home::new();
    let server = Server::start(&home, &["--db", &database.url()]);
    let sql = json!({"sql": "SELECT COUNT(*) FROM customer WHERE country = 'brazil'"});
    let mended = || server.client().post("/api/v1/check", sql.clone()).ok()["fixed_sql"].clone();
    assert!(mended().as_str().unwrap().contains("'Brazil'"));
    database.execute("INSERT INTO customer VALUES ('brazil')");
    assert_eq!(mended(), Value::Null);

    database.execute("ALTER TABLE customer ADD countries text");
    let new = json!({"sql": "SELECT countries FROM customer"});
    assert_eq!(server.client().post("/api/v1/check", new).ok()["findings"], json!([]));
}

#[test]
fn the_prompt_shows_the_schema_as_it_is_at_each_question() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]));
    let server = Server::start(&home, &model.with(&[]));
    let system = || {
        server.client().post(ASK, json!({"question": "How many customers are there?"})).ok();
        model.prompts().pop().unwrap().remove(0)
    };
    let before = system();
    assert!(before == system() && !before.contains("nickname"), "{before}");
    let shop = rusqlite::Connection::open(home.path("shop.sqlite")).unwrap();
    shop.execute_batch("ALTER TABLE customer ADD nickname TEXT").unwrap();
    assert!(system().contains("nickname"));
}

#[test]
fn a_client_that_sends_all_before_it_reads_still_gets_its_413() {
    let home = Home::new();
    let server = Server::start(&home, &[]);
    let (address, body) = (server.url.strip_prefix("http://").unwrap(), vec![b' '; 20 << 20]);
    let mut connection = TcpStream::connect(address).unwrap();
    let head = format!("POST {ASK} HTTP/1.1\r\nHost: {address}\r\nContent-Length: {}", body.len());
    connection.write_all(&[head.as_bytes(), b"\r\n\r\n", &body].concat()).unwrap();
    let mut status = [0; 12];
    connection.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}
