use axum::response::Response;
use querent_models::hosted::Api;
use querent_models::{Message, Prompt};
use serde_json::{Value, json};

use super::server::*;

fn named_events(events: &[Value]) -> Response {
    let text: String = events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect();
    response(200, "text/event-stream", text)
}

fn start() -> Value {
    json!({ "type": "message_start", "message": { "content": [], "stop_reason": null, "usage": {
        "input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100,
        "output_tokens": 1,
    }}})
}

fn text(text: &str) -> Value {
    json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": text } })
}

fn reply(stop_reason: &str) -> Response {
    named_events(&[
        start(),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_delta",
                "delta": { "type": "thinking_delta", "thinking": "hm" } }),
        json!({ "type": "content_block_start", "content_block": { "type": "text", "text": "" } }),
        text("SELECT"),
        text(" 1"),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason },
                "usage": { "output_tokens": 12 } }),
        json!({ "type": "message_stop" }),
    ])
}

#[tokio::test]
async fn streams_a_reply() {
    let (outcome, server) = play(Api::Anthropic, [reply("end_turn")]).await;
    assert_eq!(outcome.pieces, ["SELECT", " 1"]);
    assert_eq!(outcome.tokens(), (125, 100, 12));

    let request = &server.received()[0];
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    assert!(!request.headers.contains_key("authorization"));
    assert_eq!(
        request.body,
        json!({
            "model": "tiny",
            "max_tokens": MAX_TOKENS + 8192,
            "system": [
                { "type": "text", "text": "schema", "cache_control": { "type": "ephemeral" } },
            ],
            "messages": [{ "role": "user", "content": [{ "type": "text", "text": "question" }] }],
            "temperature": 0,
            "stream": true,
        })
    );
}

#[tokio::test]
async fn caches_up_to_the_last_stable_block() {
    let server = Server::start([reply("end_turn")]).await;
    let prompt = Prompt::Chat {
        stable: vec![Message::system("a"), Message::user("b"), Message::assistant("c")],
        rest: vec![Message::user("d"), Message::assistant(" "), Message::system("e")],
    };
    ask_with(&server.model(Api::Anthropic), prompt).await.reply();
    assert_eq!(server.sent("system")[0], json!([{ "type": "text", "text": "a" }]));
    assert_eq!(
        server.sent("messages")[0],
        json!([
            { "role": "user", "content": [{ "type": "text", "text": "b" }] },
            { "role": "assistant", "content": [
                { "type": "text", "text": "c", "cache_control": { "type": "ephemeral" } },
            ] },
            { "role": "user", "content": [
                { "type": "text", "text": "d" },
                { "type": "text", "text": "e" },
            ] },
        ])
    );
}

#[tokio::test]
async fn reads_a_server_that_does_not_stream() {
    let message = json!({
        "type": "message",
        "content": [{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "SELECT 1" }],
        "stop_reason": "end_turn",
        "usage": { "input_tokens": 5, "output_tokens": 2 },
    });
    let (outcome, _) = play(Api::Anthropic, [document(200, message)]).await;
    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(outcome.tokens(), (5, 0, 2));
}

#[tokio::test]
async fn reads_stop_reasons() {
    for reason in ["max_tokens", "model_context_window_exceeded"] {
        assert!(play(Api::Anthropic, [reply(reason)]).await.0.reply().candidates[0].cut_off);
    }
    play(Api::Anthropic, [reply("refusal")]).await.0.fails_with(&["declined"]);
}

#[tokio::test]
async fn retries_when_overloaded_in_mid_stream() {
    let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
    let script = [named_events(&[start(), text("DROP"), overloaded]), reply("end_turn")];
    assert_eq!(play(Api::Anthropic, script).await.0.text(), "SELECT 1");
}

#[tokio::test]
async fn drops_what_a_gateway_rejects() {
    let script = [
        error(400, "`temperature` is deprecated for this model."),
        error(400, "system.0.cache_control: Extra inputs are not permitted"),
        reply("end_turn"),
    ];
    let (outcome, server) = play(Api::Anthropic, script).await;
    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(server.sent("temperature"), json!([0, null, null]));
    assert_eq!(server.sent("system")[2], json!([{ "type": "text", "text": "schema" }]));
}
