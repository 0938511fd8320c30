use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use futures_util::stream;
use querent_models::ModelError;
use querent_models::hosted::{Api, HostedConfig, connect};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::server::*;

async fn ask_impatiently(url: &str, timeout: Duration) -> Outcome {
    ask(&connect(HostedConfig { timeout, ..config(Api::OpenAi, url) }).unwrap()).await
}

#[tokio::test]
async fn waits_as_long_as_the_server_asks() {
    let busy = |name, value| with_header(error(429, "slow down"), name, value);
    let dated = busy("retry-after", "Wed, 21 Oct 2015 07:28:01 GMT");
    for (response, milliseconds) in [
        (busy("retry-after", "0.2"), 200),
        (with_header(busy("retry-after-ms", "300"), "retry-after", "100"), 300),
        (with_header(dated, "date", "Wed, 21 Oct 2015 07:28:00 GMT"), 1000),
    ] {
        let wait = Duration::from_millis(milliseconds);
        let started = Instant::now();
        let (outcome, _) = play(Api::OpenAi, [response, answer()]).await;
        assert!(started.elapsed() >= wait);
        assert_eq!(outcome.text(), "SELECT 1");
        let seconds = wait.as_secs_f64();
        assert_eq!(
            outcome.notices,
            [format!("The rate limit was reached. Trying again in {seconds:.1} s (retry 1 of 2).")]
        );
    }
}

#[tokio::test]
async fn backs_off_when_the_wait_makes_no_sense() {
    let started = Instant::now();
    let script = [with_header(error(503, "busy"), "retry-after", "-1"), answer()];
    assert_eq!(play(Api::OpenAi, script).await.0.text(), "SELECT 1");
    assert!(started.elapsed() >= Duration::from_millis(500));
}

#[tokio::test]
async fn will_not_wait_beyond_a_minute() {
    let script = [with_header(error(429, "daily limit"), "retry-after", "3600")];
    let (outcome, _) = play(Api::OpenAi, script).await;
    outcome.fails_with(&["3600 seconds", "more than a minute", "daily limit"]);
}

#[tokio::test]
async fn retries_are_bounded() {
    for (status, phrase) in [(429, "rate limit"), (529, "failed")] {
        let script = (0..5).map(|_| with_header(error(status, "busy"), "retry-after", "0"));
        let (outcome, server) = play(Api::OpenAi, script).await;
        outcome.fails_with(&[phrase, "Try again later"]);
        assert_eq!(server.received().len(), 3);
    }
}

#[tokio::test]
async fn a_broken_stream_is_never_taken_for_a_reply() {
    let half = event_text(&[delta("SELECT")]);
    let upstream = json!({ "error": { "code": 502, "message": "provider left" } });
    for (text, phrase) in [
        (String::new(), "ended early"),
        (half.clone(), "ended early"),
        (format!("{half}data: {{\"choi"), "not valid JSON"),
        (format!("{half}event: error\ndata: out of memory\n\n"), "out of memory"),
        (event_text(&[delta("SELECT"), upstream]), "provider left"),
        (event_text(&[delta("SELECT"), finish("error")]), "failed"),
        ("{\"choices\": [".to_owned(), "incomplete"),
    ] {
        let server = Server::start([response(200, "text/event-stream", text)]).await;
        let config = HostedConfig { max_retries: 0, ..config(Api::OpenAi, &server.url) };
        ask(&connect(config).unwrap()).await.fails_with(&[phrase]);
    }
}

#[tokio::test]
async fn starts_afresh_after_a_broken_stream() {
    let (outcome, _) = play(Api::OpenAi, [events(&[delta("SELECT 2")]), answer()]).await;
    assert_eq!(outcome.text(), "SELECT 1");
    assert_eq!(outcome.notices.len(), 1);
}

#[tokio::test]
async fn times_out_on_silence() {
    let timeout = Duration::from_millis(300);
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let stalling = Server::start([stalled(&[delta("SELECT")])]).await;
    for url in [format!("http://{}", mute.local_addr().unwrap()), stalling.url] {
        ask_impatiently(&url, timeout).await.fails_with(&["nothing for 300ms", "--model-timeout"]);
    }
}

#[tokio::test]
async fn times_out_on_a_trickle() {
    let comments = stream::unfold((), |()| async {
        tokio::time::sleep(Duration::from_millis(5)).await;
        Some((Bytes::from(": waiting\n\n"), ()))
    });
    let server = Server::start([streamed(comments)]).await;
    // On a busy machine the limit on silence may strike first. Either way it must end.
    ask_impatiently(&server.url, Duration::from_millis(50)).await.fails_with(&["--model-timeout"]);
}

#[tokio::test]
async fn stops_reading_an_endless_reply() {
    let filler = "x".repeat(200_000);
    for chunk in [event_text(&[delta(&filler)]), filler] {
        let (outcome, _) = play(Api::OpenAi, [streamed(stream::repeat(chunk.into()))]).await;
        outcome.fails_with(&["far longer"]);
    }
}

#[tokio::test]
async fn cancels_while_streaming_or_waiting() {
    let busy = with_header(error(429, "slow down"), "retry-after", "59");
    for response in [stalled(&[delta("SELECT")]), busy] {
        let server = Server::start([response]).await;
        let cancel = CancellationToken::new();
        let trigger = cancel.clone();
        let report = Arc::new(move |_| trigger.cancel());
        let result = server.model(Api::OpenAi).complete(request(chat()), report, &cancel).await;
        assert!(matches!(result, Err(ModelError::Cancelled)));
    }
}

#[tokio::test]
async fn sends_nothing_once_cancelled() {
    let server = Server::start([answer()]).await;
    let cancel = CancellationToken::new();
    cancel.cancel();
    let model = server.model(Api::OpenAi);
    let result = model.complete(request(chat()), Arc::new(|_| {}), &cancel).await;
    assert!(matches!(result, Err(ModelError::Cancelled)));
    assert!(server.received().is_empty());
}
