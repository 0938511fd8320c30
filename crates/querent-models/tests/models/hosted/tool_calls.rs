use axum::response::Response;
use futures_util::stream;
use querent_models::hosted::Api;
use querent_models::{Reply, Request, ToolCall};
use serde_json::{Value, json};

use super::server::*;

fn streaming(pieces: &[Value]) -> Response {
    let pieces = pieces.iter().cloned().map(call_delta);
    events(&pieces.chain([finish("tool_calls")]).collect::<Vec<_>>())
}

fn whole(message: Value) -> Response {
    document(200, json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] }))
}

fn piece(index: impl Into<Value>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    let function = json!({ "name": name, "arguments": arguments.into() });
    json!({ "index": index.into(), "id": id, "function": function })
}

/// The calls in a response, and the request that answers them after a trip through the store.
async fn round_trip(api: Api, response: Response) -> (Vec<ToolCall>, Value) {
    let server = Server::start([response, error(401, "that will do")]).await;
    let model = server.model(api);
    let outcome = complete(&model, with_tools("", &[])).await;
    let stored: Reply = serde_json::from_value(json!(outcome.reply())).unwrap();
    assert_eq!(&stored, outcome.reply());
    let candidate = &stored.candidates[0];
    let request = with_tools(&candidate.text, &candidate.tool_calls);
    complete(&model, Request { may_call_tools: false, ..request }).await;
    assert_eq!(server.sent("tool_choice")[0], Value::Null);
    (candidate.tool_calls.clone(), server.received()[1].body.clone())
}

#[tokio::test]
async fn joins_interleaved_calls_and_sends_them_back_with_their_results() {
    let response = streaming(&[
        piece(0, "a", "search", ""),
        piece(1, "b", "search", "{\"q\":"),
        json!({ "index": 0, "function": { "arguments": "{\"q\": \"São\"}" } }),
        json!({ "index": 1, "id": null, "function": { "name": null, "arguments": " oops" } }),
    ]);
    let (calls, sent) = round_trip(Api::OpenAi, response).await;
    let expected =
        [tool_call("a", "search", r#"{"q": "São"}"#), tool_call("b", "search", r#"{"q": oops"#)];
    assert_eq!(calls, expected);

    assert_eq!(
        sent["tools"],
        json!([{ "type": "function", "function": {
            "name": "search", "description": "Finds tables.", "parameters": { "type": "object" },
        }}])
    );
    assert_eq!(sent["tool_choice"], "none");
    let call = |id, arguments| {
        json!({ "id": id, "type": "function",
                "function": { "name": "search", "arguments": arguments } })
    };
    assert_eq!(
        sent["messages"].as_array().unwrap()[2..],
        [
            json!({ "role": "assistant", "content": null,
                    "tool_calls": [call("a", r#"{"q": "São"}"#), call("b", "{}")] }),
            json!({ "role": "tool", "content": "found", "tool_call_id": "a" }),
            json!({ "role": "tool", "content": "found", "tool_call_id": "b" }),
        ]
    );
}

#[tokio::test]
async fn tells_calls_apart_however_a_server_marks_them() {
    let (one, two) = (r#"{"q":1}"#, r#"{"q":2}"#);
    let none = || Value::Null;
    let parsed = [piece(none(), "a", "f", json!({ "q": 1 })), piece(none(), "a", "f", two)];
    let repeating = [
        piece(0, "a", "f", "{\"q\""),
        piece(0, "a", "f", ":1}"),
        piece(0, "a", "f", ""),
        piece(1, "b", "f", "{\"q\""),
        piece(1, "c", "", ":2}"),
    ];
    for (response, ids) in [
        (streaming(&[piece(0, "a", "f", one), piece(0, "b", "f", two)]), ["a", "b"]),
        (streaming(&repeating), ["a", "b"]),
        (
            streaming(&[piece(none(), "", "f", one), piece(none(), "", "f", two)]),
            ["call00000", "call00001"],
        ),
        (whole(json!({ "content": null, "tool_calls": parsed })), ["a", "call00001"]),
    ] {
        let (calls, _) = round_trip(Api::OpenAi, response).await;
        assert_eq!(calls, [tool_call(ids[0], "f", one), tool_call(ids[1], "f", two)]);
    }
}

#[tokio::test]
async fn arguments_survive_being_split_anywhere() {
    let arguments = r#"{"sql": "SELECT '{}', \"é\"", "limit": 10}"#;
    for (at, _) in arguments.char_indices() {
        let (head, tail) = arguments.split_at(at);
        let server =
            Server::start([streaming(&[piece(0, "", "f", head), piece(0, "", "f", tail)])]).await;
        let earlier = [tool_call("call00000", "f", "{}")];
        let outcome = complete(&server.model(Api::OpenAi), with_tools("", &earlier)).await;
        assert_eq!(outcome.calls(), [tool_call("call00001", "f", arguments)]);
    }
}

#[tokio::test]
async fn a_call_that_was_cut_off_is_not_taken_for_reasoning() {
    let response = events(&[call_delta(piece(0, "a", "f", "{\"q")), finish("length")]);
    let server = Server::start([response]).await;
    let outcome = complete(&server.model(Api::OpenAi), with_tools("", &[])).await;
    assert!(outcome.reply().candidates[0].cut_off);
    assert_eq!(outcome.calls(), [tool_call("a", "f", "{\"q")]);
}

#[tokio::test]
async fn stops_reading_endless_calls() {
    for piece in [piece(0, "", "", "x".repeat(200_000)), piece(0, "", "f", "{}")] {
        let endless = streamed(stream::repeat(event_text(&[call_delta(piece)]).into()));
        let server = Server::start([endless]).await;
        complete(&server.model(Api::OpenAi), with_tools("", &[])).await.fails_with(&["far longer"]);
    }
}

#[tokio::test]
async fn sends_back_reasoning_and_signatures() {
    let reasoning = |text: &str, detail: Value| json!({ "choices": [{ "delta": { "reasoning_content": text, "reasoning_details": [detail] } }] });
    let encrypted = json!({ "type": "reasoning.encrypted", "data": "AA", "index": 0 });
    let signature = json!({ "google": { "thought_signature": "c2ln" } });
    let mut signed = piece(0, "a", "f", "");
    signed["extra_content"] = signature.clone();
    let response = events(&[
        reasoning("h", json!({ "type": "reasoning.text", "text": "h", "index": 0 })),
        reasoning("m", json!({ "type": "reasoning.text", "text": "m", "index": 0 })),
        reasoning(
            "",
            json!({ "type": "reasoning.text", "text": null, "signature": "s", "index": 0 }),
        ),
        reasoning("", encrypted.clone()),
        call_delta(signed),
        call_delta(piece(1, "b", "f", "")),
        finish("tool_calls"),
    ]);
    let (calls, sent) = round_trip(Api::OpenAi, response).await;
    assert_eq!(calls[1], tool_call("b", "f", "{}"));
    let turn = &sent["messages"][2];
    assert_eq!(turn["reasoning_content"], "hm");
    assert_eq!(
        turn["reasoning_details"],
        json!([{ "type": "reasoning.text", "text": "hm", "index": 0, "signature": "s" }, encrypted])
    );
    assert_eq!(turn["tool_calls"][0]["extra_content"], signature);
}

fn tool_use(id: &str, input: Value) -> Value {
    json!({ "type": "tool_use", "id": id, "name": "search", "input": input })
}

#[tokio::test]
async fn anthropic_gets_its_calls_back_with_their_results_in_one_turn() {
    let text = json!({ "type": "text", "text": "Looking." });
    let content = json!([text, tool_use("a", json!({ "q": 1 })), tool_use("b", json!({}))]);
    let message = json!({ "type": "message", "content": content, "stop_reason": "tool_use" });
    let (calls, sent) = round_trip(Api::Anthropic, document(200, message)).await;
    assert_eq!(calls, [tool_call("a", "search", r#"{"q":1}"#), tool_call("b", "search", "{}")]);

    assert_eq!(
        sent["tools"],
        json!([{ "name": "search", "description": "Finds tables.",
                 "input_schema": { "type": "object" } }])
    );
    assert_eq!(sent["tool_choice"], json!({ "type": "none" }));
    let result = |id| json!({ "type": "tool_result", "tool_use_id": id, "content": "found" });
    assert_eq!(
        sent["messages"].as_array().unwrap()[1..],
        [
            json!({ "role": "assistant", "content": content }),
            json!({ "role": "user", "content": [result("a"), result("b")] }),
        ]
    );
}

#[tokio::test]
async fn anthropic_gets_its_streamed_thinking_back_in_place() {
    let start = |block: &Value| json!({ "type": "content_block_start", "content_block": block });
    let delta = |kind: &str, field: &str, text: &str| json!({ "type": "content_block_delta", "delta": { "type": kind, field: text } });
    let redacted = json!({ "type": "redacted_thinking", "data": "AA" });
    let response = events(&[
        json!({ "type": "message_start", "message": { "content": [] } }),
        start(&json!({ "type": "thinking", "thinking": "" })),
        delta("thinking_delta", "thinking", "h"),
        delta("thinking_delta", "thinking", "m"),
        delta("signature_delta", "signature", "s"),
        start(&json!({ "type": "text", "text": "" })),
        delta("text_delta", "text", "Looking."),
        start(&tool_use("a", json!({}))),
        delta("input_json_delta", "partial_json", "{\"q\""),
        delta("input_json_delta", "partial_json", ": 1}"),
        start(&redacted),
        start(&tool_use("b", json!({}))),
        delta("input_json_delta", "partial_json", "{\"q"),
        json!({ "type": "message_stop" }),
    ]);
    let (calls, sent) = round_trip(Api::Anthropic, response).await;
    assert_eq!([&calls[0].arguments, &calls[1].arguments], [r#"{"q": 1}"#, r#"{"q"#]);
    assert_eq!(
        sent["messages"][1]["content"],
        json!([
            { "type": "thinking", "thinking": "hm", "signature": "s" },
            { "type": "text", "text": "Looking." },
            tool_use("a", json!({ "q": 1 })),
            redacted,
            tool_use("b", json!({})),
        ])
    );
}

#[test]
fn a_stored_reply_may_lack_fields() {
    let reply: Reply = serde_json::from_value(json!({ "candidates": [{ "text": "1" }] })).unwrap();
    assert_eq!(reply.candidates[0].text, "1");
    assert!(reply.candidates[0].tool_calls.is_empty());
}
