//! A loopback server that speaks OpenAI's protocol and gives its replies in turn.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::watch;

/// A reply that rejects the key, and repeats it as real servers do.
pub const WRONG_KEY: &str = "<401>";
/// Put after a reply to have it stop at the length limit.
pub const CUT_OFF: &str = "<length>";
/// Put after a reply to have it report 40 of its prompt's tokens as cached.
pub const CACHED: &str = "<cached>";
/// Alone, a reply that never comes. After some text, a stream that waits there for `release`.
pub const HANG: &str = "<hang>";
const CALLS: &str = "<calls>";

const DIMENSIONS: usize = 256;
/// Only so that a broken test ends.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// A reply that calls these tools, and may follow some text. Arguments that are a JSON string are
/// sent as its content, so they can be malformed.
pub fn calling(calls: &[(&str, Value)]) -> String {
    format!("{CALLS}{}", json!(calls))
}

pub struct ScriptedModel {
    url: String,
    script: Arc<Script>,
    _runtime: tokio::runtime::Runtime,
}

#[derive(Default)]
struct Script {
    replies: Vec<String>,
    requests: Mutex<Vec<Value>>,
    arrival: Condvar,
    is_released: watch::Sender<bool>,
    embedding_requests: Mutex<Vec<Value>>,
    embedding_key: Mutex<Option<String>>,
}

impl ScriptedModel {
    /// The last reply is repeated for ever.
    pub fn saying(replies: &[&str]) -> Self {
        let replies = replies.iter().map(|it| it.to_string()).collect();
        let script = Arc::new(Script { replies, ..Script::default() });
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/v1/chat/completions", post(chat))
            .route("/v1/embeddings", post(embed))
            .with_state(Arc::clone(&script));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self { url, script, _runtime: runtime }
    }

    /// `arguments`, and those that name this model.
    pub fn with<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        [arguments, &["--model", "openai:scripted", "--base-url", &self.url]].concat()
    }

    /// `arguments`, and those that name this server's embedding model.
    pub fn with_embedder<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        [arguments, &["--embedding-model", "openai:words", "--embedding-url", &self.url]].concat()
    }

    /// The body of each chat request so far.
    pub fn requests(&self) -> Vec<Value> {
        self.script.requests.lock().unwrap().clone()
    }

    /// Returns once that many chat requests have arrived, answered or not.
    #[track_caller]
    pub fn wait_for_requests(&self, count: usize) {
        let Script { requests, arrival, .. } = &*self.script;
        let too_few = |requests: &mut Vec<Value>| requests.len() < count;
        let waited = arrival.wait_timeout_while(requests.lock().unwrap(), LONGEST_WAIT, too_few);
        let arrived = waited.unwrap().0.len();
        assert!(arrived >= count, "{arrived} of {count} requests arrived");
    }

    pub fn release(&self) {
        self.script.is_released.send_replace(true);
    }

    /// The requests that hang, and whose client is still there.
    pub fn waiting(&self) -> usize {
        self.script.is_released.receiver_count()
    }

    /// The messages' texts, for each chat request so far.
    pub fn prompts(&self) -> Vec<Vec<String>> {
        let text = |message: &Value| message["content"].as_str().unwrap_or_default().to_owned();
        let texts =
            |request: &Value| request["messages"].as_array().unwrap().iter().map(text).collect();
        self.requests().iter().map(texts).collect()
    }

    /// The `Authorization` header of the last embedding request.
    pub fn embedding_key(&self) -> Option<String> {
        self.script.embedding_key.lock().unwrap().clone()
    }

    /// Every text that has been embedded so far.
    pub fn embedded_texts(&self) -> Vec<String> {
        self.script.embedding_requests.lock().unwrap().iter().flat_map(inputs).collect()
    }
}

async fn chat(
    State(script): State<Arc<Script>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let turn = {
        let mut requests = script.requests.lock().unwrap();
        requests.push(request);
        requests.len() - 1
    };
    script.arrival.notify_all();
    match script.replies[turn.min(script.replies.len() - 1)].as_str() {
        HANG => {
            let _counted = script.is_released.subscribe();
            std::future::pending().await
        }
        reply if reply.contains(HANG) => held(reply, script.is_released.subscribe()),
        WRONG_KEY => {
            let message = format!("Incorrect key: {}", headers["authorization"].to_str().unwrap());
            (StatusCode::UNAUTHORIZED, Json(json!({"error": {"message": message}}))).into_response()
        }
        reply => {
            let mut usage = json!({"prompt_tokens": 100, "completion_tokens": 10});
            if reply.contains(CACHED) {
                usage["prompt_tokens_details"] = json!({"cached_tokens": 40});
            }
            Json(json!({"choices": [choice(reply, turn)], "usage": usage})).into_response()
        }
    }
}

fn held(reply: &str, mut is_released: watch::Receiver<bool>) -> Response {
    let chunk = |text: &str, finish: Option<&str>| {
        Event::default()
            .json_data(json!({"choices": [{"delta": {"content": text}, "finish_reason": finish}]}))
    };
    let (start, rest) = reply.split_once(HANG).unwrap();
    let (start, rest) = (chunk(start, None), chunk(rest, Some("stop")));
    let rest = stream::once(async move {
        is_released.wait_for(|it| *it).await.unwrap();
        rest
    });
    let end = stream::iter([Ok(Event::default().data("[DONE]"))]);
    Sse::new(stream::iter([start]).chain(rest).chain(end)).into_response()
}

fn choice(reply: &str, turn: usize) -> Value {
    let finish = |reason| if reply.ends_with(CUT_OFF) { "length" } else { reason };
    let reply = reply.replace(CUT_OFF, "").replace(CACHED, "");
    let Some((text, calls)) = reply.split_once(CALLS) else {
        return json!({"message": {"content": reply}, "finish_reason": finish("stop")});
    };
    let call = |(position, (name, arguments)): (usize, (String, Value))| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        let function = json!({"name": name, "arguments": arguments});
        json!({"id": format!("call_{turn}_{position}"), "type": "function", "function": function})
    };
    let calls: Vec<(String, Value)> = serde_json::from_str(calls).unwrap();
    let calls: Value = calls.into_iter().enumerate().map(call).collect();
    let content = Some(text).filter(|text| !text.is_empty());
    let message = json!({"content": content, "tool_calls": calls});
    json!({"message": message, "finish_reason": finish("tool_calls")})
}

async fn embed(
    State(script): State<Arc<Script>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Json<Value> {
    let key = headers.get("authorization").map(|key| key.to_str().unwrap().to_owned());
    *script.embedding_key.lock().unwrap() = key;
    let item =
        |(index, text): (usize, &String)| json!({"index": index, "embedding": bag_of_words(text)});
    let data: Value = inputs(&request).iter().enumerate().map(item).collect();
    script.embedding_requests.lock().unwrap().push(request);
    Json(json!({"data": data}))
}

fn inputs(request: &Value) -> Vec<String> {
    serde_json::from_value(request["input"].clone()).unwrap()
}

/// Texts are close when they share words. One with no word is close only to its like.
fn bag_of_words(text: &str) -> Vec<u32> {
    let mut counts = vec![0; DIMENSIONS];
    for word in text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let mut hasher = DefaultHasher::new();
        word.to_lowercase().hash(&mut hasher);
        counts[1 + hasher.finish() as usize % (DIMENSIONS - 1)] += 1;
    }
    counts[0] = u32::from(counts.iter().all(|&count| count == 0));
    counts
}
