//! Mutants of each API's event stream, in chunks of any size.

use axum::body::Bytes;
use futures_util::stream;
use querent_models::hosted::{Api, HostedConfig, connect};
use querent_testing::fuzz;
use serde_json::json;

use super::server::*;

fn never_panics_or_shows_the_key(api: Api, corpus: &[String]) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let server = runtime.block_on(Server::start([]));
    let model = connect(HostedConfig { max_retries: 0, ..config(api, &server.url) }).unwrap();
    let (mut rng, mut replies) = (fuzz::rng(), 0);
    fuzz::bytes(corpus, 500, |body| {
        let chunks = Vec::from_iter(body.chunks(rng.usize(1..200)).map(Bytes::copy_from_slice));
        server.play_next(streamed(stream::iter(chunks)));
        match runtime.block_on(complete(&model, with_tools("", &[]))).result {
            Ok(reply) => replies += usize::from(!reply.candidates[0].text.is_empty()),
            Err(error) => assert!(!error.to_string().contains(KEY), "{error}"),
        }
    });
    assert!(replies > 25, "only {replies} streams were read");
}

#[test]
fn openais_stream() {
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 90, "completion_tokens": 7,
        "prompt_tokens_details": {"cached_tokens": 64}}});
    let call = json!({"index": 0, "id": "c1", "function": {"name": "search", "arguments": "{\"a"}});
    let rest = json!({"index": 0, "function": {"arguments": "\": 1}"}});
    let sampled = json!({"choices": [{"index": 1, "delta": {"content": "São"},
        "logprobs": {"content": [{"logprob": -0.5}]}}]});
    let corpus = [
        event_text(&[delta("SELECT"), sampled, finish("stop"), usage]) + "data: [DONE]\n\n",
        event_text(&[delta("Hm"), call_delta(call), call_delta(rest), finish("tool_calls")]),
        event_text(&[
            delta("a"),
            json!({"error": {"code": 500, "message": format!("Bad: {KEY}")}}),
        ]),
    ];
    never_panics_or_shows_the_key(Api::OpenAi, &corpus);
}

#[test]
fn anthropics_stream() {
    let start = json!({"type": "message_start", "message": {"usage": {"input_tokens": 5,
        "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 1}}});
    let piece =
        |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let events = [
        start.clone(),
        piece(0, json!({"type": "text_delta", "text": "SELECT 'São'"})),
        json!({"type": "content_block_start", "index": 1,
            "content_block": {"type": "tool_use", "id": "c1", "name": "search", "input": {}}}),
        piece(1, json!({"type": "input_json_delta", "partial_json": "{\"a\": 1}"})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 12}}),
        json!({"type": "message_stop"}),
    ];
    let error =
        json!({"type": "error", "error": {"type": "api_error", "message": format!("Bad: {KEY}")}});
    never_panics_or_shows_the_key(
        Api::Anthropic,
        &[event_text(&events), event_text(&[start, error])],
    );
}
