use querent_models::hosted::Api;
use querent_models::{Message, Prompt, Request};
use serde_json::json;

use super::server::*;

fn after_a_call() -> Request {
    with_tools("Looking.", &[tool_call("a", "search", r#"{"q":1}"#)])
}

fn forbidding() -> Request {
    Request { may_call_tools: false, ..after_a_call() }
}

fn had_tools(server: &Server) -> Vec<bool> {
    server.received().iter().map(|request| request.body.get("tools").is_some()).collect()
}

#[tokio::test]
async fn does_without_rejected_tools_and_remembers() {
    for (status, message) in [
        (400, "gemma:2b does not support tools"),
        (400, "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser"),
        (500, "tools param requires --jinja flag"),
        (500, "Unsupported param: tools"),
        (404, "No endpoints found that support tool use."),
        (422, "Extra inputs are not permitted"),
    ] {
        let server = Server::start([error(status, message), answer(), answer()]).await;
        let model = server.model(Api::OpenAi);
        let first = complete(&model, with_tools("", &[])).await;
        assert_eq!(first.notices, ["This model takes no tools, so it answers without them."]);
        let second = complete(&model, with_tools("", &[])).await;
        assert!(second.text() == "SELECT 1" && second.notices.is_empty());
        assert_eq!(had_tools(&server), [true, false, false], "{message}");
    }
}

#[tokio::test]
async fn without_tools_earlier_calls_are_text_in_alternating_turns() {
    let call = tool_call("a", "search", "{}");
    let rest = vec![
        Message::user("question"),
        Message::calling("Looking.", vec![call.clone(), call.clone()]),
        Message::tool_result(&call, "one"),
        Message::tool_result(&call, "two"),
        Message::user("Answer now."),
    ];
    for api in [Api::OpenAi, Api::Anthropic] {
        let server = Server::start([error(401, "that will do")]).await;
        ask_with(&server.model(api), Prompt::Chat { stable: Vec::new(), rest: rest.clone() }).await;
        let messages = server.sent("messages")[0].as_array().unwrap().clone();
        let roles: Vec<_> = messages.iter().map(|message| &message["role"]).collect();
        assert_eq!(roles, ["user", "assistant", "user"]);
        let sent = json!(messages).to_string();
        assert!(sent.contains(r"Looking.\nI called the tool search with {}"), "{sent}");
        assert!(sent.contains(r"one\n\nThe tool search") && sent.contains(r"two\n\nAnswer now."));
        assert!(!sent.contains("tool_"), "{sent}");
    }
}

#[tokio::test]
async fn keeps_tools_that_were_not_at_fault() {
    let garbled = json!({ "error": { "message": "Failed to call", "code": "tool_use_failed" } });
    let server = Server::start([
        error(400, "no"),
        error(400, "still no"),
        error(404, "model 'llama3-tool-use' not found"),
        document(400, garbled),
        answer(),
        answer(),
        error(400, "tool call a has no result"),
        answer(),
        answer(),
    ])
    .await;
    let model = server.model(Api::OpenAi);
    complete(&model, after_a_call()).await.fails_with(&["still no"]);
    complete(&model, after_a_call()).await.fails_with(&["no model named"]);
    for notices in [1, 0, 1, 0] {
        let outcome = complete(&model, after_a_call()).await;
        assert_eq!((outcome.text(), outcome.notices.len()), ("SELECT 1", notices));
    }
    assert_eq!(had_tools(&server), [true, false, true, true, false, true, true, false, true]);
}

#[tokio::test]
async fn keeps_tools_when_another_parameter_is_rejected() {
    let script = [error(400, "bad temperature"), error(400, "no system role here"), answer()];
    let server = Server::start(script).await;
    let calls = [tool_call("a", "search", "{}"), tool_call("b", "search", "{}")];
    complete(&server.model(Api::OpenAi), with_tools("", &calls)).await.reply();
    assert_eq!(had_tools(&server), [true; 3]);
    let messages = &server.sent("messages")[2];
    assert_eq!([&messages[2]["tool_call_id"], &messages[3]["tool_call_id"]], ["a", "b"]);
}

#[tokio::test]
async fn a_rejected_signature_turns_that_requests_calls_into_text() {
    let stale = error(400, "Invalid `signature` in `thinking` block. The system prompt changed.");
    let server = Server::start([stale, answer(), answer()]).await;
    let model = server.model(Api::OpenAi);
    complete(&model, after_a_call()).await.reply();
    complete(&model, after_a_call()).await.reply();
    assert_eq!(had_tools(&server), [true; 3]);
    let messages = server.sent("messages");
    assert_eq!([&messages[1][0]["role"], &messages[1][3]["role"]], ["system", "user"]);
    assert_eq!(messages[2], messages[0]);
}

#[tokio::test]
async fn turns_reasoning_off_only_where_tools_require_it() {
    let complaint =
        || error(400, "Function tools with reasoning_effort are not supported. Set it to 'none'.");
    let server = Server::start([complaint(), answer(), answer()]).await;
    let model = server.model(Api::OpenAi);
    assert!(complete(&model, after_a_call()).await.notices[0].contains("reasoning turned off"));
    ask(&model).await.reply();
    assert_eq!(server.sent("reasoning_effort"), json!([null, "none", null]));

    let server = Server::start([complaint(), complaint(), answer()]).await;
    complete(&server.model(Api::OpenAi), after_a_call()).await.reply();
    assert_eq!(server.sent("reasoning_effort"), json!([null, "none", null]));
    assert_eq!(had_tools(&server), [true, true, false]);
}

fn calling() -> axum::response::Response {
    let piece = json!({ "id": "b", "function": { "name": "search", "arguments": "{}" } });
    let usage = json!({ "usage": { "prompt_tokens": 10, "completion_tokens": 1 } });
    events(&[call_delta(piece), finish("tool_calls"), usage])
}

#[tokio::test]
async fn leaves_tools_out_where_tool_choice_cannot_forbid_calls() {
    for response in [calling(), error(400, "Unsupported tool_choice")] {
        let server = Server::start([response, answer(), answer(), calling()]).await;
        let model = server.model(Api::OpenAi);
        for _ in 0..2 {
            assert_eq!(complete(&model, forbidding()).await.text(), "SELECT 1");
        }
        assert_eq!(complete(&model, after_a_call()).await.calls().len(), 1);
        assert_eq!(had_tools(&server), [true, false, false, true]);
    }

    let server = Server::start([answer()]).await;
    complete(&server.model(Api::Ollama), forbidding()).await.reply();
    assert_eq!(had_tools(&server), [false]);
}

#[tokio::test]
async fn never_returns_a_forbidden_call() {
    let server = Server::start([calling(), calling(), calling()]).await;
    let model = server.model(Api::OpenAi);
    let outcome = complete(&model, forbidding()).await;
    assert_eq!((outcome.calls(), outcome.tokens()), (&[][..], (20, 0, 2)));
    assert_eq!(ask(&model).await.calls(), []);
}
