//! A loopback server that speaks OpenAI's protocol and gives its replies in turn.

use std::sync::{Arc, Mutex};

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

/// A reply that rejects the key, and repeats it as real servers do.
pub const WRONG_KEY: &str = "<401>";
/// Put after a reply to have it stop at the length limit.
pub const CUT_OFF: &str = "<length>";

pub struct ScriptedModel {
    url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _runtime: tokio::runtime::Runtime,
}

impl ScriptedModel {
    /// The last reply is repeated for ever.
    pub fn saying(replies: &[&str]) -> Self {
        let replies: Vec<String> = replies.iter().map(|it| it.to_string()).collect();
        let requests: Arc<Mutex<Vec<Value>>> = Arc::default();
        let seen = Arc::clone(&requests);
        let reply = move |headers: HeaderMap, Json(request): Json<Value>| async move {
            let mut seen = seen.lock().unwrap();
            let text = &replies[seen.len().min(replies.len() - 1)];
            seen.push(request);
            if text == WRONG_KEY {
                let message =
                    format!("Incorrect key: {}", headers["authorization"].to_str().unwrap());
                return (StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": message}})));
            }
            let finish = if text.ends_with(CUT_OFF) { "length" } else { "stop" };
            let choice =
                json!({"message": {"content": text.replace(CUT_OFF, "")}, "finish_reason": finish});
            (
                StatusCode::OK,
                Json(
                    json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}),
                ),
            )
        };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let routes = axum::Router::new().route("/v1/chat/completions", axum::routing::post(reply));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { url, requests, _runtime: runtime }
    }

    /// `arguments`, and those that name this model.
    pub fn with<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        [arguments, &["--model", "openai:scripted", "--base-url", &self.url]].concat()
    }

    /// The messages' texts, for each request so far.
    pub fn prompts(&self) -> Vec<Vec<String>> {
        let texts = |request: &Value| {
            request["messages"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["content"].as_str().unwrap().to_owned())
                .collect()
        };
        self.requests.lock().unwrap().iter().map(texts).collect()
    }
}
