use std::sync::Arc;

use axum::response::Response;
use querent_models::hosted::{Api, HostedConfig, connect_embedder};
use querent_models::{Embedder, ModelError, TextKind};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::server::*;

fn embedder(server: &Server) -> Arc<dyn Embedder> {
    connect_embedder(config(Api::OpenAi, &server.url)).unwrap()
}

async fn embed(embedder: &Arc<dyn Embedder>, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
    let texts: Vec<String> = texts.iter().map(|text| text.to_string()).collect();
    embedder.embed(&texts, TextKind::Document, &CancellationToken::new()).await
}

fn data(data: Value) -> Response {
    document(200, json!({ "data": data }))
}

fn copies(count: usize, vector: &[f64]) -> Response {
    data((0..count).map(|index| json!({ "index": index, "embedding": vector })).collect())
}

fn batch_sizes(server: &Server) -> Vec<usize> {
    server.received().iter().map(|it| it.body["input"].as_array().unwrap().len()).collect()
}

#[track_caller]
fn assert_names_its_own_options(error: ModelError, phrases: &[&str]) {
    let message = error.to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?}: {message}");
    for other in ["--model", "--base-url", "QUERENT_API_KEY", KEY] {
        assert!(!message.contains(other), "{message}");
    }
}

#[tokio::test]
async fn gives_unit_vectors_in_the_order_of_the_texts() {
    let server = Server::start([
        data(json!([{ "index": 1, "embedding": [0, -2] }, { "index": 0, "embedding": [3.0, 4] }])),
        data(json!([{ "embedding": [1, 0] }, { "index": 1, "embedding": [0, 1] }])),
    ])
    .await;
    let embedder = embedder(&server);
    assert_eq!(embed(&embedder, &["one", " "]).await.unwrap(), [[0.6, 0.8], [0.0, -1.0]]);
    assert_eq!(embed(&embedder, &["a", "b"]).await.unwrap(), [[1.0, 0.0], [0.0, 1.0]]);
    assert!(embed(&embedder, &[]).await.unwrap().is_empty());

    let request = &server.received()[0];
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.body, json!({ "model": "tiny", "input": ["one", "(blank)"] }));
}

#[tokio::test]
async fn completes_the_base_url() {
    for (api, base, path) in [
        (Api::Ollama, "", "/v1/embeddings"),
        (Api::OpenAi, "/api/v1/", "/api/v1/embeddings"),
        (Api::OpenAi, "/v1/embeddings", "/v1/embeddings"),
        (Api::OpenAi, "/v1/chat/completions", "/v1/embeddings"),
    ] {
        let server = Server::start([copies(1, &[1.0])]).await;
        let embedder = connect_embedder(config(api, &format!("{}{base}", server.url))).unwrap();
        embed(&embedder, &["a"]).await.unwrap();
        assert_eq!(server.received()[0].uri, path);
    }
}

#[test]
fn the_identity_is_the_model_and_its_server_without_secrets() {
    let url = "http://ann:hunter2@127.0.0.1:8000/v1/?token=t0ken";
    let embedder = connect_embedder(config(Api::OpenAi, url)).unwrap();
    assert_eq!(embedder.identity(), "tiny at http://127.0.0.1:8000/v1/embeddings");
}

#[tokio::test]
async fn tells_voyage_the_kind_of_text_until_that_is_rejected() {
    let one = || copies(1, &[1.0]);
    let server = Server::start([one(), error(400, "Unknown field input_type"), one(), one()]).await;
    let model = "voyage-3.5".to_owned();
    let voyage =
        connect_embedder(HostedConfig { model, ..config(Api::OpenAi, &server.url) }).unwrap();
    for kind in [TextKind::Query, TextKind::Document, TextKind::Query] {
        voyage.embed(&["a".to_owned()], kind, &CancellationToken::new()).await.unwrap();
    }
    assert_eq!(server.sent("input_type"), json!(["query", "document", null, null]));
}

#[tokio::test]
async fn keeps_batches_and_texts_within_the_limits() {
    // The first reply is one line of over 3 MB.
    let wide = [-0.012345678901234567; 3072];
    let server = Server::start([64, 1, 12, 1].map(|count| copies(count, &wide))).await;
    let embedder = embedder(&server);
    assert_eq!(embed(&embedder, &["a"; 65]).await.unwrap().len(), 65);
    assert_eq!(embed(&embedder, &["€".repeat(5_000).as_str(); 13]).await.unwrap().len(), 13);
    assert_eq!(batch_sizes(&server), [64, 1, 12, 1]);
    assert_eq!(server.sent("input")[3], json!(["€".repeat(2_666)]));
}

#[tokio::test]
async fn halves_a_batch_and_then_a_text_for_a_smaller_server() {
    let server = Server::start([
        document(400, json!({ "detail": "The max allowed tokens per submitted batch is 100." })),
        error(500, "input is too large to process"),
        error(400, "the input length exceeds the context length"),
        copies(1, &[1.0]),
        copies(2, &[-1.0]),
    ])
    .await;
    let vectors = embed(&embedder(&server), &[&"x".repeat(800), "b", "c"]).await.unwrap();
    assert_eq!(vectors, [[1.0], [-1.0], [-1.0]]);
    assert_eq!(batch_sizes(&server), [3, 1, 1, 1, 2]);
    assert_eq!(server.sent("input")[3], json!(["x".repeat(200)]));

    let server = Server::start((0..20).map(|_| error(413, "too large"))).await;
    let error = embed(&embedder(&server), &["x".repeat(500).as_str(); 4]).await.unwrap_err();
    assert_names_its_own_options(error, &["too large", "--embedding-model"]);
    assert_eq!(batch_sizes(&server), [4, 2, 1, 1, 1]);
}

#[tokio::test]
async fn refuses_vectors_that_cannot_be_used() {
    let second = |index: i32, vector: Value| {
        data(json!([{ "index": 0, "embedding": [1, 0] }, { "index": index, "embedding": vector }]))
    };
    for (response, phrase) in [
        (document(200, json!({ "ok": true })), "no list"),
        (copies(1, &[1.0]), "1 came for 2"),
        (copies(3, &[1.0]), "3 came for 2"),
        (second(0, json!([1, 0])), "repeated"),
        (second(2, json!([1, 0])), "out of range"),
        (second(-1, json!([1, 0])), "out of range"),
        (second(1, json!([1, 0, 0])), "2 dimensions and another 3"),
        (second(1, json!([1, null])), "finite numbers"),
        (second(1, json!("AACAPw==")), "finite numbers"),
        (second(1, json!([1e300, 0])), "too large"),
        (second(1, json!([0, 0])), "all zeros"),
        (second(1, json!([])), "empty"),
        (response(200, "application/json", r#"{"data":[{"embedding":[NaN]}]}"#), "not valid JSON"),
    ] {
        let server = Server::start([response]).await;
        let error = embed(&embedder(&server), &["a", "b"]).await.unwrap_err();
        assert_names_its_own_options(error, &[phrase, "--embedding-url"]);
    }

    let server = Server::start([copies(1, &[1.0]), copies(1, &[1.0, 0.0])]).await;
    let embedder = embedder(&server);
    embed(&embedder, &["a"]).await.unwrap();
    assert_names_its_own_options(embed(&embedder, &["a"]).await.unwrap_err(), &["dimensions"]);
}

#[tokio::test]
async fn errors_name_the_embedding_options() {
    let upstream = json!({ "error": { "code": 402, "message": "Insufficient credits" } });
    for (response, phrases) in [
        (error(401, &format!("bad key {KEY}")), ["[redacted]", "QUERENT_EMBEDDING_API_KEY"]),
        (error(404, "model not found"), ["no model named tiny", "--embedding-model"]),
        (error(501, "this model does not support embeddings"), ["support", "--embedding-model"]),
        (response(404, "text/plain", "404 page not found"), ["model API", "--embedding-url"]),
        (document(200, upstream), ["out of credit", "--embedding-model"]),
    ] {
        let server = Server::start([response]).await;
        assert_names_its_own_options(
            embed(&embedder(&server), &["a"]).await.unwrap_err(),
            &phrases,
        );
        assert_eq!(server.received().len(), 1);
    }

    let keyless = HostedConfig { base_url: None, api_key: None, ..config(Api::OpenAi, "") };
    for (config, phrase) in [
        (keyless, "QUERENT_EMBEDDING_API_KEY"),
        (config(Api::OpenAi, "nowhere"), "--embedding-url"),
        (config(Api::Anthropic, "http://127.0.0.1:8000"), "no embeddings"),
    ] {
        assert_names_its_own_options(connect_embedder(config).err().unwrap(), &[phrase]);
    }
}

#[tokio::test]
async fn retries_trouble_that_may_pass_and_then_gives_up() {
    let busy = |status| with_header(error(status, "Too many requests"), "retry-after", "0");
    let script = [busy(429), busy(503), copies(2, &[1.0]), busy(429), busy(429), busy(429)];
    let server = Server::start(script).await;
    let embedder = embedder(&server);
    embed(&embedder, &["a", "b"]).await.unwrap();
    assert_names_its_own_options(embed(&embedder, &["a"]).await.unwrap_err(), &["rate limit"]);
    assert_eq!(batch_sizes(&server), [2, 2, 2, 1, 1, 1]);
}

#[tokio::test]
async fn stops_when_cancelled() {
    let server = Server::start([stalled(&[])]).await;
    let (embedder, cancel, texts) = (embedder(&server), CancellationToken::new(), ["a".to_owned()]);
    let (result, ()) = tokio::join!(embedder.embed(&texts, TextKind::Query, &cancel), async {
        while server.received().is_empty() {
            tokio::task::yield_now().await;
        }
        cancel.cancel();
    });
    assert!(matches!(result, Err(ModelError::Cancelled)));
}
