use querent_models::hosted::{Api, HostedConfig, connect};
use serde_json::json;
use tokio::net::TcpSocket;

use super::server::*;

#[tokio::test]
async fn names_the_cause_and_the_fix_without_retrying() {
    let quota = json!({ "error": { "message": "Check your plan", "code": "insufficient_quota" } });
    let gemini = json!([{ "error": { "code": 400, "message": "API key not valid." } }]);
    let ollama = json!({ "error": "model 'tiny' not found" });
    let cases = [
        (Api::OpenAi, error(401, "no"), ["rejected the API key", "OPENAI_API_KEY"]),
        (Api::Anthropic, error(401, "no"), ["rejected the API key", "ANTHROPIC_API_KEY"]),
        (Api::OpenAi, document(400, gemini), ["rejected the API key", "QUERENT_API_KEY"]),
        (Api::OpenAi, error(403, "not in your region"), ["denied access", "your region"]),
        (Api::OpenAi, document(429, quota), ["out of credit", "Add credit"]),
        (Api::Anthropic, error(400, "Your credit balance is too low"), ["out of credit", "Add"]),
        (Api::Anthropic, error(404, "model: tiny"), ["no model named tiny", "--model"]),
        (Api::OpenAi, error(400, "Model Not Exist"), ["no model named tiny", "--model"]),
        (Api::Ollama, document(404, ollama), ["no model named tiny", "ollama pull tiny"]),
        (Api::OpenAi, response(404, "text/plain", "404 page not found"), ["API", "--base-url"]),
        (Api::OpenAi, response(200, "text/html", "<html>"), ["web page", "--base-url"]),
        (Api::OpenAi, response(200, "text/plain", "It works"), ["no message", "--base-url"]),
        (Api::OpenAi, response(200, "image/png", vec![0x89, 0xff, 0]), ["API", "--base-url"]),
        (Api::OpenAi, document(200, json!({ "ok": true })), ["no message", "--base-url"]),
        (Api::Anthropic, document(200, json!([1])), ["no message", "--base-url"]),
    ];
    for (api, response, phrases) in cases {
        let (outcome, server) = play(api, [response]).await;
        outcome.fails_with(&phrases);
        assert_eq!(server.received().len(), 1);
    }
}

#[tokio::test]
async fn asks_for_a_key_when_none_was_sent() {
    let server = Server::start([error(401, "no")]).await;
    let model = connect(HostedConfig { api_key: None, ..config(Api::OpenAi, &server.url) });
    ask(&model.unwrap()).await.fails_with(&["needs an API key", "QUERENT_API_KEY"]);
    assert!(!server.received()[0].headers.contains_key("authorization"));
}

#[tokio::test]
async fn says_at_once_that_the_server_is_down() {
    // Bound but not listening, so that no other test can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://ann:hunter2@{}/?token=t0ken", socket.local_addr().unwrap());
    let outcome = ask(&connect(config(Api::Ollama, &url)).unwrap()).await;
    let message = outcome.fails_with(&["cannot reach", "ollama serve"]);
    assert!(!message.contains("hunter2") && !message.contains("t0ken"), "{message}");
    assert!(outcome.notices.is_empty());
}

#[tokio::test]
async fn explains_https_to_a_plain_server() {
    let server = Server::start([]).await;
    let model = connect(config(Api::OpenAi, &server.url.replace("http:", "https:"))).unwrap();
    ask(&model).await.fails_with(&["secure connection", "http or https"]);
}

#[tokio::test]
async fn does_not_follow_a_redirect() {
    let elsewhere = Server::start([answer()]).await;
    let location = format!("{}/v2?session=abc", elsewhere.url);
    let redirect = with_header(response(307, "text/plain", ""), "location", &location);
    let (outcome, _) = play(Api::Anthropic, [redirect]).await;
    outcome.fails_with(&[&format!("redirects to {}/v2,", elsewhere.url), "--base-url"]);
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn hides_every_secret_that_the_server_echoes() {
    let (head, tail) = KEY.split_at(9);
    let echo = format!(
        "key={KEY} cut {}... split {head}\u{7}{tail} masked sk-te*****6053 \
         password p@ss or p%40ss, Basic YW5uOnBAc3M= at /v1?token=t0ken end",
        &KEY[..16]
    );
    let server = Server::start([error(401, &echo)]).await;
    let url = format!("{}?token=t0ken", server.url.replace("//", "//ann:p%40ss@"));
    let outcome = ask(&connect(config(Api::Anthropic, &url)).unwrap()).await;
    let shown = outcome.fails_with(&["[redacted] end"]) + &format!("{:?}", outcome.result);
    for secret in ["sk-te", tail, "p@ss", "p%40ss", "YW5uOnBAc3M", "t0ken", "ann:"] {
        assert!(!shown.contains(secret), "{secret} is in {shown}");
    }
}

#[tokio::test]
async fn a_stand_in_key_leaves_other_words_alone() {
    let server = Server::start([error(401, "key 'x' has expired")]).await;
    let config = HostedConfig { api_key: Some("x".into()), ..config(Api::OpenAi, &server.url) };
    ask(&connect(config).unwrap()).await.fails_with(&["key [redacted] has expired"]);
}

#[tokio::test]
async fn quotes_one_short_line() {
    let noise = format!("\u{1b}[2Jone\r\ntwo\u{202e} {}", "é".repeat(10_000));
    let message = play(Api::OpenAi, [error(400, &noise)]).await.0.fails_with(&["one two é", "…"]);
    assert!(!message.contains(char::is_control));
    assert!(message.chars().count() < 500);
}
