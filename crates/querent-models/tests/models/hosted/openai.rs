use axum::body::Bytes;
use futures_util::stream;
use querent_models::Prompt;
use querent_models::hosted::Api;
use serde_json::json;

use super::server::*;

#[tokio::test]
async fn streams_a_reply() {
    let usage = json!({ "choices": [], "usage": {
        "prompt_tokens": 90, "completion_tokens": 7,
        "prompt_tokens_details": { "cached_tokens": 64 },
    }});
    let text = event_text(&[delta("SELECT"), delta(" 1"), finish("stop"), usage]);
    let script = [response(200, "text/event-stream", text + "data: [DONE]\n\n")];
    let (outcome, server) = play(Api::OpenAi, script).await;

    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(outcome.pieces, ["SELECT", " 1"]);
    assert_eq!(outcome.tokens(), (90, 64, 7));
    assert!(!outcome.reply().candidates[0].cut_off);
    let request = &server.received()[0];
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(
        request.body,
        json!({
            "model": "tiny",
            "messages": [
                { "role": "system", "content": "schema" },
                { "role": "user", "content": "question" },
            ],
            "max_tokens": MAX_TOKENS + 8192,
            "temperature": 0,
            "stream": true,
            "stream_options": { "include_usage": true },
        })
    );
}

#[tokio::test]
async fn a_completion_is_one_user_message() {
    let server = Server::start([answer()]).await;
    let prompt = Prompt::Completion { stable: "schema ".into(), rest: "question".into() };
    ask_with(&server.model(Api::Ollama), prompt).await.reply();
    assert_eq!(
        server.sent("messages")[0],
        json!([{ "role": "user", "content": "schema question" }])
    );
}

#[tokio::test]
async fn reads_an_untidy_stream_byte_by_byte() {
    let text = format!("\u{feff}: waiting\r\n\r\ndata:{}\r\n\r\ndata: [DONE]", delta("'São'"));
    let bytes = text.into_bytes().into_iter().map(|byte| Bytes::from(vec![byte]));
    let (outcome, _) = play(Api::OpenAi, [streamed(stream::iter(bytes))]).await;
    assert_eq!(outcome.text(), "'São'");
}

#[tokio::test]
async fn reads_a_server_that_does_not_stream() {
    let reply = json!({
        "choices": [{ "message": { "content": "SELECT 1", "reasoning": "hm" } }],
        "usage": { "prompt_tokens": 9, "completion_tokens": 3, "prompt_tokens_details": null },
    });
    let script = [response(200, "text/event-stream", format!("\n\n{reply}"))];
    let (outcome, _) = play(Api::OpenAi, script).await;
    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(outcome.pieces, ["SELECT 1"]);
    assert_eq!(outcome.tokens(), (9, 0, 3));
}

#[tokio::test]
async fn a_reply_that_is_not_streamed_may_be_one_long_line() {
    let message = json!({ "content": "SELECT 1", "reasoning": "hm ".repeat(1 << 20) });
    let script = [document(200, json!({ "choices": [{ "message": message }] }))];
    assert_eq!(play(Api::OpenAi, script).await.0.text(), "SELECT 1");
}

#[tokio::test]
async fn reads_each_providers_usage() {
    let deepseek = json!({ "usage": {
        "prompt_tokens": 9, "completion_tokens": 3, "prompt_cache_hit_tokens": 8,
    }});
    let groq = json!({ "x_groq": { "usage": { "prompt_tokens": 9, "completion_tokens": 3 } } });
    let gemini =
        json!({ "usage": { "prompt_tokens": 9, "completion_tokens": 3, "total_tokens": 50 } });
    let absurd = json!({ "usage": { "prompt_tokens": u64::MAX, "completion_tokens": -1 } });
    for (usage, tokens) in
        [(deepseek, (9, 8, 3)), (groq, (9, 0, 3)), (gemini, (9, 0, 41)), (absurd, (0, 0, 0))]
    {
        let (outcome, _) = play(Api::OpenAi, [events(&[delta("1"), finish("stop"), usage])]).await;
        assert_eq!(outcome.tokens(), tokens);
    }
}

#[tokio::test]
async fn drops_reasoning() {
    let script = [events(&[
        json!({ "choices": [{ "delta": { "reasoning_content": "hm", "content": null } }] }),
        json!({ "choices": [{ "delta": { "reasoning": "hm", "content": "" } }] }),
        json!({ "choices": [{ "delta": { "content": [
            { "type": "thinking", "thinking": "hm" },
            { "type": "text", "text": "SELECT 1" },
        ] } }] }),
        finish("stop"),
    ])];
    assert_eq!(play(Api::OpenAi, script).await.0.pieces, ["SELECT 1"]);
}

#[tokio::test]
async fn marks_a_reply_that_was_cut_off() {
    let (outcome, _) = play(Api::OpenAi, [events(&[delta("SELECT"), finish("length")])]).await;
    assert!(outcome.reply().candidates[0].cut_off);
}

#[tokio::test]
async fn gives_long_reasoning_more_room_once() {
    let usage = json!({ "usage": { "prompt_tokens": 10, "completion_tokens": 100 } });
    let spent = |text| events(&[delta(text), finish("length"), usage.clone()]);
    let done = events(&[delta("SELECT 1"), finish("stop"), usage.clone()]);
    let (outcome, server) = play(Api::OpenAi, [spent(""), done]).await;
    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(outcome.tokens(), (20, 0, 200));
    assert_eq!(server.sent("max_tokens"), json!([MAX_TOKENS + 8192, MAX_TOKENS + 32768]));

    let (outcome, server) = play(Api::OpenAi, [spent("<think>hm"), spent("\n")]).await;
    outcome.fails_with(&["while reasoning", "--model"]);
    assert_eq!(server.received().len(), 2);
}

#[tokio::test]
async fn reports_refusals() {
    let refusal = json!({ "choices": [{ "delta": { "refusal": "I cannot help." } }] });
    let (outcome, _) = play(Api::OpenAi, [events(&[refusal, finish("stop")])]).await;
    outcome.fails_with(&["declined", "I cannot help"]);

    let (outcome, _) = play(Api::OpenAi, [events(&[delta("SE"), finish("content_filter")])]).await;
    outcome.fails_with(&["declined", "content filter"]);
}
