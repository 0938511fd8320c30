//! `querent mcp --server`: stdio in front of a running server.
//!
//! It answers all but a tool's call itself, so it starts while the server is down.

use std::sync::Arc;
use std::time::Duration;

use eventsource_stream::Eventsource;
use futures_util::{StreamExt, TryStreamExt};
use querent_agent::{CancellationToken, words};
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode};
use rmcp::model::{CallToolResult, JsonObject, Tool};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::handler::{Handler, Progress, failure};
use crate::StartError;
use crate::auth::is_loopback;

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// A server at work says so several times within this.
const SILENCE: Duration = Duration::from_secs(60);
const REPLY_BYTES: usize = 16 << 20;
const MESSAGE_CHARACTERS: usize = 500;

pub struct Front {
    url: Url,
    has_key: bool,
    client: Client,
}

impl Front {
    /// Sends nothing. `server` may end in `/mcp` or not.
    pub fn new(server: &str, key: Option<SecretString>) -> Result<Self, StartError> {
        let url = endpoint(server).ok_or_else(|| {
            let message = "--server takes a URL such as http://127.0.0.1:8484, with no password \
                or parameters. The key goes in QUERENT_SERVER_KEY";
            StartError::Settings(message.to_owned())
        })?;
        let mut headers = HeaderMap::new();
        if let Some(key) = &key {
            let value = HeaderValue::from_str(&format!("Bearer {}", key.expose_secret().trim()));
            let mut value = value.map_err(|_| {
                let message = "QUERENT_SERVER_KEY holds more than a key. Copy it again";
                StartError::Settings(message.to_owned())
            })?;
            value.set_sensitive(true);
            headers.insert(header::AUTHORIZATION, value);
        }
        let mut builder = Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .read_timeout(SILENCE)
            // The server closes idle connections, and a call on a closing one would fail.
            .pool_max_idle_per_host(0);
        let is_plain = url.scheme() == "http";
        if is_loopback(&url) {
            builder = builder.no_proxy();
        } else if is_plain && key.is_some() {
            tracing::warn!("the key travels in the clear. Give --server an https URL");
        }
        if is_plain {
            // A system may have no CA certificates.
            builder = builder.tls_certs_only([]);
        }
        let client = builder.build().map_err(|error| {
            StartError::Settings(format!("cannot reach --server: {}", root_cause(&error)))
        })?;
        Ok(Self { url, has_key: key.is_some(), client })
    }

    pub async fn serve(self, stop: &CancellationToken) -> Result<(), StartError> {
        Handler::Front(Arc::new(self)).serve_stdio(stop).await
    }

    /// Dropping this hangs up, which stops the call at the server.
    pub(super) async fn call(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        progress: Progress,
    ) -> CallToolResult {
        self.forward(tool, arguments, &progress).await.unwrap_or_else(failure)
    }

    async fn forward(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        progress: &Progress,
    ) -> Result<CallToolResult, String> {
        // No other client of this person has the id, so none can cancel the call by chance.
        let id = uuid::Uuid::now_v7().to_string();
        let params =
            json!({"name": tool.name, "arguments": arguments, "_meta": {"progressToken": id}});
        let request = self.client.post(self.url.clone());
        let request = request
            .header(header::ACCEPT, "application/json, text/event-stream")
            .header("mcp-protocol-version", "2025-11-25")
            .json(&json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
        let response = request.send().await.map_err(|error| {
            format!(
                "unreachable: {} does not answer ({}). Start the server, or correct --server.",
                self.url,
                root_cause(&error)
            )
        })?;
        let (status, wait) = (response.status(), text_of(&response, header::RETRY_AFTER));
        if status.is_redirection() {
            return Err(format!(
                "redirected: {} sends on to `{}`, and the key is not taken there. If that is the \
                 server, give it as --server.",
                self.url,
                text_of(&response, header::LOCATION)
            ));
        }
        let reply = self.last_message(response, progress).await?;
        match CallToolResult::deserialize(&reply["result"]) {
            Ok(result) if status.is_success() => Ok(result),
            _ => Err(self.refusal(status, &reply["error"], &wait)),
        }
    }

    /// Null if the body is not JSON.
    async fn last_message(&self, response: Response, progress: &Progress) -> Result<Value, String> {
        let broken = |cause: &dyn std::fmt::Display| {
            format!("interrupted: the reply from {} broke off ({cause}). Call again.", self.url)
        };
        let is_stream = text_of(&response, header::CONTENT_TYPE).starts_with("text/event-stream");
        let mut received = 0;
        let chunks = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| root_cause(&error))?;
            received += chunk.len();
            (received <= REPLY_BYTES).then_some(chunk).ok_or_else(|| "it is too long".to_owned())
        });
        if !is_stream {
            let chunks: Vec<_> = chunks.try_collect().await.map_err(|it| broken(&it))?;
            return Ok(serde_json::from_slice(&chunks.concat()).unwrap_or_default());
        }
        let mut events = std::pin::pin!(chunks.eventsource());
        while let Some(event) = events.try_next().await.map_err(|it| broken(&it))? {
            let message: Value = serde_json::from_str(&event.data).unwrap_or_default();
            if message["method"] == "notifications/progress" {
                progress.tell(shown(message["params"]["message"].as_str().unwrap_or_default()));
            } else if message.get("id").is_some() {
                return Ok(message);
            }
        }
        Err(broken(&"the server stopped"))
    }

    fn refusal(&self, status: StatusCode, error: &Value, wait: &str) -> String {
        let (url, code) = (&self.url, error["code"].as_str().unwrap_or("refused"));
        match error["message"].as_str().map(shown) {
            _ if status == StatusCode::UNAUTHORIZED && !self.has_key => format!(
                "unauthenticated: {url} needs a key. Start `querent mcp` with one in \
                 QUERENT_SERVER_KEY."
            ),
            _ if status == StatusCode::UNAUTHORIZED => format!(
                "unauthenticated: {url} refuses the key in QUERENT_SERVER_KEY. It may be mistyped, \
                 expired or revoked: start `querent mcp` with another."
            ),
            Some(message) if !wait.is_empty() => {
                format!("{}: {message}. Try again in {wait} seconds.", shown(code))
            }
            Some(message) if status != StatusCode::NOT_FOUND => {
                format!("{}: {message}.", shown(code))
            }
            _ if status.is_server_error() => {
                format!("unreachable: {url} replied {status}. Try again once the server is up.")
            }
            _ => format!(
                "wrong_address: {url} replied {status}, and not as Querent would. Correct --server."
            ),
        }
    }
}

fn endpoint(server: &str) -> Option<Url> {
    let mut url = Url::parse(server.trim()).ok()?;
    let is_bare = url.username().is_empty() && url.password().is_none() && url.query().is_none();
    let path = url.path().trim_end_matches('/');
    let path = format!("{}/mcp", path.strip_suffix("/mcp").unwrap_or(path));
    url.set_path(&path);
    (is_bare && matches!(url.scheme(), "http" | "https")).then_some(url)
}

fn text_of(response: &Response, name: header::HeaderName) -> String {
    shown(response.headers().get(name).and_then(|it| it.to_str().ok()).unwrap_or_default())
}

fn shown(text: &str) -> String {
    words::one_line(&words::shortened(text, MESSAGE_CHARACTERS))
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
