//! A loopback server that plays a script, and a client for it.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use querent_models::hosted::{Api, HostedConfig, connect};
use querent_models::{
    Message, Model, ModelError, Progress, Prompt, Reply, Request, Tool, ToolCall,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub const KEY: &str = "sk-test-4f9a1c7e2b8d6053";
pub const MAX_TOKENS: usize = 500;

#[derive(Clone)]
pub struct Received {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    script: Arc<Mutex<VecDeque<Response>>>,
}

impl Server {
    pub async fn start(script: impl IntoIterator<Item = Response>) -> Self {
        let script = Arc::new(Mutex::new(VecDeque::from_iter(script)));
        let received = Arc::new(Mutex::new(Vec::new()));
        let (log, rest) = (received.clone(), script.clone());
        let handler = move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| async move {
            log.lock().unwrap().push(Received { uri: uri.to_string(), headers, body });
            rest.lock().unwrap().pop_front().unwrap_or_else(|| error(418, "the script is over"))
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, Router::new().fallback(handler)).await });
        Self { url, received, script }
    }

    pub fn play_next(&self, response: Response) {
        self.script.lock().unwrap().push_back(response);
    }

    pub fn model(&self, api: Api) -> Arc<dyn Model> {
        connect(config(api, &self.url)).unwrap()
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// One field of each request's body.
    pub fn sent(&self, field: &str) -> Value {
        self.received().iter().map(|request| request.body[field].clone()).collect()
    }
}

pub fn config(api: Api, url: &str) -> HostedConfig {
    HostedConfig {
        api,
        model: "tiny".to_owned(),
        name: "hosted:tiny".to_owned(),
        base_url: Some(url.to_owned()),
        api_key: Some(KEY.into()),
        timeout: Duration::from_secs(60),
        max_retries: 2,
    }
}

pub fn chat() -> Prompt {
    Prompt::Chat { stable: vec![Message::system("schema")], rest: vec![Message::user("question")] }
}

pub fn request(prompt: Prompt) -> Request {
    let reply_start = "ignored".to_owned();
    Request { reply_start, ..Request::new(prompt, MAX_TOKENS) }
}

pub fn tool_call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
        ..ToolCall::default()
    }
}

/// A request with one tool, after a turn with these calls, if there are any.
pub fn with_tools(text: &str, calls: &[ToolCall]) -> Request {
    let mut rest = vec![Message::user("question")];
    if !calls.is_empty() {
        rest.push(Message::calling(text, calls.to_vec()));
        rest.extend(calls.iter().map(|call| Message::tool_result(call, "found")));
    }
    let parameters = json!({ "type": "object" });
    Request {
        tools: vec![Tool { name: "search", description: "Finds tables.", parameters }],
        ..request(Prompt::Chat { stable: vec![Message::system("schema")], rest })
    }
}

pub struct Outcome {
    pub result: Result<Reply, ModelError>,
    pub pieces: Vec<String>,
    pub notices: Vec<String>,
}

impl Outcome {
    #[track_caller]
    pub fn reply(&self) -> &Reply {
        self.result.as_ref().unwrap()
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        &self.reply().candidates[0].text
    }

    #[track_caller]
    pub fn calls(&self) -> &[ToolCall] {
        &self.reply().candidates[0].tool_calls
    }

    /// Input, cached input and output tokens.
    #[track_caller]
    pub fn tokens(&self) -> (u64, u64, u64) {
        let usage = self.reply().usage;
        (usage.input_tokens, usage.cached_input_tokens, usage.output_tokens)
    }

    #[track_caller]
    pub fn fails_with(&self, phrases: &[&str]) -> String {
        let message = self.result.as_ref().unwrap_err().to_string();
        for phrase in phrases {
            assert!(message.contains(phrase), "{phrase:?} is not in {message:?}");
        }
        message
    }
}

pub async fn ask(model: &Arc<dyn Model>) -> Outcome {
    ask_with(model, chat()).await
}

pub async fn ask_with(model: &Arc<dyn Model>, prompt: Prompt) -> Outcome {
    complete(model, request(prompt)).await
}

pub async fn complete(model: &Arc<dyn Model>, request: Request) -> Outcome {
    let (sender, receiver) = std::sync::mpsc::channel();
    let report = Arc::new(move |progress| sender.send(progress).unwrap());
    let result = model.complete(request, report, &CancellationToken::new()).await;
    let mut outcome = Outcome { result, pieces: Vec::new(), notices: Vec::new() };
    for progress in receiver.try_iter() {
        match progress {
            Progress::Text(piece) => outcome.pieces.push(piece),
            Progress::Notice(notice) => outcome.notices.push(notice),
            other => panic!("unexpected {other:?}"),
        }
    }
    outcome
}

/// Asks one question of a server that plays this script.
pub async fn play(api: Api, script: impl IntoIterator<Item = Response>) -> (Outcome, Server) {
    let server = Server::start(script).await;
    (ask(&server.model(api)).await, server)
}

pub fn response(status: u16, content_type: &str, body: impl Into<Body>) -> Response {
    let builder = Response::builder().status(status).header("content-type", content_type);
    builder.body(body.into()).unwrap()
}

pub fn document(status: u16, body: Value) -> Response {
    response(status, "application/json", body.to_string())
}

pub fn error(status: u16, message: &str) -> Response {
    document(status, json!({ "error": { "message": message } }))
}

pub fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

pub fn event_text(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn events(events: &[Value]) -> Response {
    response(200, "text/event-stream", event_text(events))
}

pub fn streamed(chunks: impl stream::Stream<Item = Bytes> + Send + 'static) -> Response {
    response(200, "text/event-stream", Body::from_stream(chunks.map(Ok::<_, Infallible>)))
}

/// Sends these events and then nothing, without hanging up.
pub fn stalled(events: &[Value]) -> Response {
    streamed(stream::iter([event_text(events).into()]).chain(stream::pending()))
}

pub fn delta(content: &str) -> Value {
    json!({ "choices": [{ "delta": { "content": content }, "finish_reason": null }] })
}

pub fn call_delta(piece: Value) -> Value {
    json!({ "choices": [{ "delta": { "content": null, "tool_calls": [piece] } }] })
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

pub fn answer() -> Response {
    events(&[delta("SELECT 1"), finish("stop")])
}
