//! SQL Query Engine's contract. Its `/v1` routes are in openai.rs.

use querent_testing::POSTGRES;
use serde_json::{Value, json};

use super::Server;
use super::openai::{BRAZILIANS, COUNTED, QUESTION, was_shown};
use crate::Home;
use crate::scripted_model::{ScriptedModel, WRONG_KEY};

const ENGINE: &str = "/inference/sqlQueryEngine/chat-1";
const GENERATION: &str = "/inference/sqlQueryGeneration/chat-1";
const EVALUATION: &str = "/inference/sqlQueryEvaluation/chat-1";

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

fn evaluating(sql: &str) -> Value {
    json!({"basePrompt": "List the customers", "baseQuery": sql, "baseDescription": "A list"})
}

#[track_caller]
fn error_of(reply: &Value) -> &str {
    assert!(keys(reply) == ["code", "status", "error"] && reply["code"] == 500, "{reply}");
    reply["error"].as_str().unwrap()
}

#[test]
fn each_route_has_its_shape() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS, COUNTED, BRAZILIANS]));
    let server = Server::start(&home, &model.with(&[]));
    let client = server.client();

    let ping = client.get("/ping").ok();
    let expected = json!({"code": 200, "status": ping["status"].as_str().unwrap(),
        "agent": "sqlQueryEngine", "scheme": "http", "host": "127.0.0.1",
        "port": server.url.rsplit(':').next(), "clientHost": "127.0.0.1",
        "clientPort": ping["clientPort"].as_u64().unwrap()});
    assert_eq!(ping, expected);

    let payload = json!({"request": [1, {"deep": null}]});
    let body = json!({"basePrompt": QUESTION, "retryCount": 5, "schemaExamples": 5,
        "feedbackExamples": 3, "schemaDescriptionKey": "key", "extraPayload": payload});
    let reply = client.post(ENGINE, body).ok();
    let text = |pointer| reply["agentResponse"].pointer(pointer).unwrap().as_str().unwrap();
    let expected = json!({"code": 200, "chatID": "chat-1", "extraPayload": payload,
        "status": "[ chat-1 | SQL Query Engine ]: Inference executed successfully.",
        "agentResponse": {
            "generation": {"queryDescription": text("/generation/queryDescription"), "sqlQuery": BRAZILIANS},
            "evaluation": {"currentObservation": text("/evaluation/currentObservation"),
                "currentQuery": BRAZILIANS, "results": [{"name": "Ana"}, {"name": "Rui"}]}}});
    assert_eq!(reply, expected);

    let body = json!({"basePrompt": "How many of those?", "retryCount": null});
    let reply = client.post(GENERATION, body).ok();
    assert_eq!(keys(&reply), ["code", "status", "chatID", "agentResponse", "extraPayload"]);
    assert_eq!(keys(&reply["agentResponse"]), ["generation"]);
    assert_eq!(reply["agentResponse"]["generation"]["sqlQuery"], COUNTED);
    assert!(was_shown(&model, BRAZILIANS) && reply["extraPayload"].is_null());
    let saved = client.get("/api/v1/conversations/chat-1").ok();
    assert_eq!(saved["turns"][1]["answer"]["ran"], false);

    let reply = client.post(EVALUATION, evaluating("SELECT name FROM customer")).ok();
    assert_eq!(keys(&reply["agentResponse"]), ["evaluation"]);
    assert_eq!(reply["agentResponse"]["evaluation"]["results"][2], json!({"name": "Zoë"}));
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn retries_count_executions_and_a_failure_is_a_200_with_code_500() {
    let failing = Vec::from_iter((0..5).map(|at| format!("SELECT margin{at} FROM invoice")));
    let mut replies = Vec::from_iter(failing.iter().map(String::as_str));
    replies.extend(["SELECT name FROM customer", WRONG_KEY]);
    let (home, model) = (Home::new(), ScriptedModel::saying(&replies));
    let mut command = home.command(&model.with(&["serve", "--repairs", "2"]));
    let server = Server::of(command.env("QUERENT_API_KEY", "sk-model"));
    let client = server.client();
    for (count, calls) in [(2, 2), (99, 5)] {
        let reply = client.post(ENGINE, json!({"basePrompt": QUESTION, "retryCount": count})).ok();
        assert!(error_of(&reply).contains("margin"));
        assert_eq!(model.requests().len(), calls);
    }

    let mut body = evaluating("DELETE FROM customer");
    body["retryCount"] = json!(1);
    assert!(error_of(&client.post(EVALUATION, body).ok()).contains("not run"));
    let repaired = client.post(EVALUATION, evaluating(&failing[0])).ok();
    assert_eq!(repaired["agentResponse"]["evaluation"]["results"].as_array().unwrap().len(), 3);
    assert_eq!(model.requests().len(), 6);
    for route in [ENGINE, GENERATION] {
        let reply = client.post(route, json!({"basePrompt": QUESTION})).ok();
        assert!(error_of(&reply).starts_with("the model failed"));
    }
}

#[test]
fn a_bad_request_is_a_422_that_names_its_field() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS]));
    let server = Server::start(&home, &model.with(&[]));
    let long = format!("{ENGINE}{}", "1".repeat(200));
    for (route, body, place) in [
        (ENGINE, "{", json!(["body"])),
        (ENGINE, "{}", json!(["body", "basePrompt"])),
        (GENERATION, r#"{"basePrompt": " "}"#, json!(["body", "basePrompt"])),
        (ENGINE, r#"{"basePrompt": "a", "retryCount": "many"}"#, json!(["body", "retryCount"])),
        (ENGINE, r#"{"basePrompt": "a", "extraPayload": 1}"#, json!(["body", "extraPayload"])),
        (EVALUATION, r#"{"basePrompt": "a"}"#, json!(["body", "baseQuery"])),
        (
            EVALUATION,
            r#"{"basePrompt": "a", "baseQuery": "b"}"#,
            json!(["body", "baseDescription"]),
        ),
        (&long, r#"{"basePrompt": "a"}"#, json!(["path", "chatID"])),
    ] {
        let reply = server.client().send("POST", route, body);
        assert_eq!((reply.status, &reply.json()["detail"][0]["loc"]), (422, &place), "{body}");
    }
    let declared = server.client().header("content-length", "99999999");
    declared.send("POST", ENGINE, "").fails(413, "too_large");
    assert!(model.requests().is_empty());
}

#[test]
fn rows_are_at_most_fifty_objects_from_the_servers_own_database() {
    let database = POSTGRES.database(
        "CREATE TABLE customer AS SELECT id, 1.50::numeric AS total FROM generate_series(1, 60) id",
    );
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS]));
    let url = database.url();
    let server = Server::start(&home, &model.with(&["--db", &url, "--repairs", "0"]));
    let body = evaluating("SELECT id, id + 1 AS id, total AS id_2 FROM customer ORDER BY 1");
    let with = |query: &str| server.client().post(&format!("{EVALUATION}?{query}"), body.clone());

    let url = reqwest::Url::parse(&url).unwrap();
    let (host, port, name) = (url.host_str().unwrap(), url.port().unwrap(), &url.path()[1..]);
    let own = format!(
        "postgreHost={host}&postgrePort={port}&postgreDBName={name}&postgreUser={}\
         &postgrePassword=hunter2&llmModel=scripted&llmTemperature=0.1&redisDB=0",
        url.username()
    );
    let evaluation = with(&own).ok()["agentResponse"]["evaluation"].take();
    assert_eq!(evaluation["results"].as_array().unwrap().len(), 50);
    assert_eq!(evaluation["results"][0], json!({"id": 1, "id_3": 2, "id_2": 1.5}));
    assert!(evaluation["currentObservation"].as_str().unwrap().ends_with("first 50 of 60 rows."));
    assert!(!server.log().contains("hunter2"));

    // Each names a server of this test's, which must hear nothing.
    let other = ScriptedModel::saying(&[BRAZILIANS]);
    let other_url = *other.with(&[]).last().unwrap();
    for (name, value) in [
        ("llmBaseURL", other_url),
        ("llmModel", "another"),
        ("postgreHost", "localhost."),
        ("postgrePort", other_url.rsplit(':').next().unwrap().trim_end_matches("/v1")),
        ("postgreDBName", "another"),
        ("postgreUser", "another"),
    ] {
        let reply = with(&format!("{name}={value}"));
        assert_eq!(reply.status, 422);
        assert_eq!(reply.json()["detail"][0]["loc"], json!(["query", name]));
    }
    assert!(other.requests().is_empty());
}
