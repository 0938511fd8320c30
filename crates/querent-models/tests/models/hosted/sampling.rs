use querent_models::Request;
use querent_models::hosted::Api;
use serde_json::{Value, json};

use super::server::*;

fn three() -> Request {
    Request { candidates: 3, ..request(chat()) }
}

fn piece(index: usize, text: &str, logprob: f32, finish: Option<&str>) -> Value {
    let logprobs = json!({ "content": [{ "token": text, "logprob": logprob }] });
    let delta = json!({ "content": text });
    json!({ "choices": [{ "index": index, "delta": delta, "logprobs": logprobs, "finish_reason": finish }] })
}

fn candidates(outcome: &Outcome) -> Vec<(&str, Option<f32>, bool)> {
    let candidates = outcome.reply().candidates.iter();
    candidates.map(|it| (it.text.as_str(), it.log_probability, it.cut_off)).collect()
}

#[tokio::test]
async fn interleaved_choices_are_ranked_and_only_the_first_is_streamed() {
    let stream = events(&[
        piece(1, "SELECT ", -0.25, None),
        piece(0, "SELECT ", -0.25, None),
        piece(0, "1", -2.0, Some("stop")),
        piece(2, "SEL", -4.0, Some("length")),
        piece(7, "never asked for", 0.0, Some("stop")),
        piece(1, "2", -0.5, Some("stop")),
    ]);
    let server = Server::start([stream, answer()]).await;
    let model = server.model(Api::OpenAi);
    let outcome = complete(&model, three()).await;
    assert_eq!(
        candidates(&outcome),
        [
            ("SELECT 2", Some(-0.75), false),
            ("SELECT 1", Some(-2.25), false),
            ("SEL", Some(-4.0), true)
        ]
    );
    assert_eq!(outcome.pieces, ["SELECT ", "1"]);

    ask(&model).await.reply();
    assert_eq!(server.sent("n"), json!([3, null]));
    assert_eq!(server.sent("logprobs"), json!([true, null]));
    assert_eq!(server.sent("temperature"), json!([0.7, 0]));
}

#[tokio::test]
async fn choices_that_are_no_answer_are_left_out() {
    let choice = |text, finish| json!({ "message": { "content": text }, "finish_reason": finish });
    let choices =
        [choice("SELECT 1", "stop"), choice("SEL", "content_filter"), choice("SELECT 3", "stop")];
    let unfinished = [piece(0, "SELECT 1", -1.0, Some("stop")), piece(1, "SELECT", -0.5, None)];
    let server =
        Server::start([document(200, json!({ "choices": choices })), events(&unfinished)]).await;
    let model = server.model(Api::OpenAi);
    let outcome = complete(&model, three()).await;
    assert_eq!(candidates(&outcome), [("SELECT 1", None, false), ("SELECT 3", None, false)]);
    assert_eq!(candidates(&complete(&model, three()).await), [("SELECT 1", Some(-1.0), false)]);
}

#[tokio::test]
async fn a_server_that_rejects_choices_and_logprobs_gives_one_sample() {
    let server = Server::start([
        error(403, "You are not allowed to request logprobs from this model"),
        error(400, "'n' : number must be at most 1"),
        answer(),
        answer(),
    ])
    .await;
    let model = server.model(Api::OpenAi);
    for _ in ["adapts", "remembers"] {
        assert_eq!(candidates(&complete(&model, three()).await), [("SELECT 1", None, false)]);
    }
    assert_eq!(server.sent("logprobs"), json!([true, null, null, null]));
    assert_eq!(server.sent("n"), json!([3, 3, null, null]));
    assert_eq!(server.sent("temperature"), json!([0.7, 0.7, 0.7, 0.7]));
}

#[tokio::test]
async fn anthropic_gives_one_sample() {
    let content = json!([{ "type": "text", "text": "SELECT 1" }]);
    let message = json!({ "type": "message", "content": content, "stop_reason": "end_turn" });
    let server = Server::start([document(200, message)]).await;
    let outcome = complete(&server.model(Api::Anthropic), three()).await;
    assert_eq!(candidates(&outcome), [("SELECT 1", None, false)]);
    let body = &server.received()[0].body;
    assert!(body["temperature"] == 0.7 && body["n"].is_null() && body["logprobs"].is_null());
}
