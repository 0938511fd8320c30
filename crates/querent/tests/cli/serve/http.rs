//! A blocking HTTP client that follows no redirect and keeps no cookie.

use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());
static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
    let builder = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
    // The timeout is only so that a broken test ends.
    let builder = builder.timeout(std::time::Duration::from_secs(300));
    builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
});

#[derive(Clone)]
pub struct Client {
    url: String,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Server-sent events as they arrive. Dropping it closes the connection.
pub struct Stream {
    response: Response,
    unread: Vec<u8>,
}

#[derive(Debug)]
pub struct Event {
    pub id: Option<String>,
    pub name: String,
    /// A string, if it is not JSON.
    pub data: Value,
}

impl Client {
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), headers: Vec::new() }
    }

    pub fn header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((name.to_owned(), value.to_owned()));
        client
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.json("POST", path, body)
    }

    pub fn json(&self, method: &str, path: &str, body: Value) -> Reply {
        self.header("content-type", "application/json").send(method, path, body.to_string())
    }

    pub fn send(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Reply {
        RUNTIME.block_on(async {
            let response = self.request(method, path).body(body.into()).send().await.unwrap();
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Reply { status, headers, body: response.bytes().await.unwrap().into() }
        })
    }

    /// A GET when there is no body.
    #[track_caller]
    pub fn stream(&self, path: &str, body: Option<Value>) -> Stream {
        let request = match body {
            Some(body) => self.request("POST", path).json(&body),
            None => self.request("GET", path),
        };
        let request = request.header("accept", "text/event-stream");
        let response = RUNTIME.block_on(async { request.send().await }).unwrap();
        assert_eq!(response.status(), 200, "{:?}", RUNTIME.block_on(response.text()));
        Stream { response, unread: Vec::new() }
    }

    fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let request =
            HTTP.request(method.parse::<Method>().unwrap(), format!("{}{path}", self.url));
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|it| it.to_str().unwrap())
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{}", self.text()))
    }

    /// The JSON of a reply that succeeded, or null for an empty one.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text());
        if self.body.is_empty() { Value::Null } else { self.json() }
    }

    /// Returns the error's message.
    #[track_caller]
    pub fn fails(&self, status: u16, code: &str) -> String {
        let error = &self.json()["error"];
        assert!(self.status == status && error["code"] == code, "{}: {}", self.status, self.text());
        error["message"].as_str().unwrap().to_owned()
    }
}

impl Iterator for Stream {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        loop {
            let Some(end) = self.unread.windows(2).position(|it| it == b"\n\n") else {
                self.unread.extend(RUNTIME.block_on(self.response.chunk()).ok()??);
                continue;
            };
            let frame = String::from_utf8(self.unread.drain(..end + 2).collect()).unwrap();
            let field = |name: &str| {
                frame.lines().find_map(|it| Some(it.strip_prefix(name)?.trim_start().to_owned()))
            };
            if let Some(data) = field("data:") {
                let data = serde_json::from_str(&data).unwrap_or(Value::String(data));
                return Some(Event {
                    id: field("id:"),
                    name: field("event:").unwrap_or_default(),
                    data,
                });
            }
        }
    }
}
