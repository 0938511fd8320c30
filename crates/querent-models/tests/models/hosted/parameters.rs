use querent_models::ModelError;
use querent_models::hosted::Api;
use serde_json::json;

use super::server::*;

#[tokio::test]
async fn adapts_to_rejected_parameters_and_remembers() {
    let server = Server::start([
        error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        error(400, "Unsupported value: 'temperature' does not support 0 with this model."),
        document(422, json!({ "detail": [{ "loc": ["body", "stream_options"], "msg": "extra" }] })),
        error(400, "Unsupported value: 'messages[0].role' does not support 'system'."),
        error(400, "Your organization must be verified to stream this model."),
        answer(),
        answer(),
    ])
    .await;
    let model = server.model(Api::OpenAi);
    assert!(ask(&model).await.notices.is_empty());
    assert_eq!(ask(&model).await.text(), "SELECT 1");

    let received = server.received();
    assert_eq!(received.len(), 7);
    assert_eq!(received[5].body, received[6].body);
    assert_eq!(
        received[6].body,
        json!({
            "model": "tiny",
            "messages": [{ "role": "user", "content": "schema\n\nquestion" }],
            "max_completion_tokens": MAX_TOKENS + 8192,
        })
    );
}

#[tokio::test]
async fn forgets_a_change_that_did_not_help() {
    let complaint = || error(400, "bad input near temperature");
    let server = Server::start([complaint(), complaint(), answer()]).await;
    let model = server.model(Api::OpenAi);
    ask(&model).await.fails_with(&["rejected the request", "bad input"]);
    ask(&model).await.reply();
    assert_eq!(server.sent("temperature"), json!([0, null, 0]));
}

#[tokio::test]
async fn remembers_a_cap_on_the_reply() {
    let capped = error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]");
    let server = Server::start([capped, answer(), answer()]).await;
    let model = server.model(Api::OpenAi);
    ask(&model).await.reply();
    ask(&model).await.reply();
    assert_eq!(server.sent("max_tokens"), json!([8692, 2548, 2548]));
}

#[tokio::test]
async fn stops_adapting_to_a_server_that_rejects_everything() {
    let complaint = || error(400, "max_tokens temperature stream_options system 'stream'");
    let (outcome, server) = play(Api::OpenAi, (0..20).map(|_| complaint())).await;
    outcome.fails_with(&["rejected the request", "max_tokens"]);
    assert_eq!(server.received().len(), 9);
}

#[tokio::test]
async fn gives_up_reasoning_room_before_blaming_the_prompt() {
    for (status, message) in [
        (400, "This model's maximum context length is 4096 tokens. However, you requested 9000"),
        (400, "input length and `max_tokens` exceed context limit: 199000 + 8692 > 200000"),
        (413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 9000"),
        (429, "Request too large on tokens per min (TPM): Limit 30000, Requested 31000"),
    ] {
        let (outcome, server) = play(Api::OpenAi, (0..3).map(|_| error(status, message))).await;
        assert!(matches!(outcome.result, Err(ModelError::PromptTooLong { .. })), "{message}");
        assert_eq!(server.sent("max_tokens"), json!([8692, 2548, 500]));
    }
}

#[tokio::test]
async fn room_lost_to_one_long_prompt_comes_back() {
    let full = error(400, "maximum context length is 16384 tokens. However, you requested 17000");
    let server = Server::start([full, answer(), answer()]).await;
    let model = server.model(Api::OpenAi);
    ask(&model).await.reply();
    ask(&model).await.reply();
    assert_eq!(server.sent("max_tokens"), json!([8692, 2548, 8692]));
}

#[tokio::test]
async fn recognizes_a_prompt_that_is_too_long() {
    let gemini = "The input token count (2000000) exceeds the maximum number of tokens allowed";
    for response in [
        document(400, json!({ "error": { "message": "no", "code": "context_length_exceeded" } })),
        error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
        document(400, json!([{ "error": { "code": 400, "message": gemini } }])),
        error(500, "the request exceeds the available context size"),
        response(413, "text/html", "<html>too large</html>"),
        events(&[json!({ "object": "error", "message": "over the maximum model length" })]),
    ] {
        let (outcome, server) = play(Api::OpenAi, [response]).await;
        outcome.fails_with(&["longer than the model's context"]);
        assert_eq!(server.received().len(), 1);
    }
}
