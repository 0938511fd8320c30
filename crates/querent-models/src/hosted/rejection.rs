//! A server's complaint, and what it means.
//!
//! Servers agree on neither the shape of an error nor its status, so the words decide too.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use super::HostedError;
use super::endpoint::Endpoint;

const CONTEXT_EXCEEDED: &[&str] = &[
    "context length",
    "context_length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input token count",
    "maximum prompt length",
    "maximum model length",
    "max_seq_len",
    "string_above_max_length",
    "reduce the length of the messages",
    // Over a whole minute's allowance of tokens, so waiting cannot help.
    "request too large",
];
const OUT_OF_CREDIT: &[&str] =
    &["insufficient_quota", "credit balance", "insufficient balance", "billing_error"];
const BAD_KEY: &[&str] =
    &["api key not valid", "valid api key", "invalid_api_key", "incorrect api key", "key expired"];
const NO_SUCH_MODEL: &[&str] = &[
    "model_not_found", "model not found", "model not exist", "model_decommissioned",
    "not a valid model", "invalid model", "unknown model",
];
const FILTERED: &[&str] = &["content_filter", "content_policy", "invalid_prompt", "was flagged"];

pub(super) struct Rejection {
    /// For an error inside a 200 reply, the status that it stands for.
    status: u16,
    /// As the server wrote it, secrets and all.
    message: String,
    /// The message, its codes and the parameter at fault, in lower case.
    words: String,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Key,
    Forbidden,
    Credit,
    RateLimit,
    Model,
    Route,
    Context,
    Filter,
    Server,
    Request,
}

impl Rejection {
    pub fn from_response(status: StatusCode, body: &[u8], retry_after: Option<Duration>) -> Self {
        let mut rejection = match serde_json::from_slice(body) {
            Ok(json) => Self::from_json(status.as_u16(), &json),
            // A proxy's web page says no more than its status.
            Err(_) if body.trim_ascii_start().starts_with(b"<") => Self::new(status.as_u16(), ""),
            Err(_) => Self::new(status.as_u16(), String::from_utf8_lossy(body).trim()),
        };
        if rejection.message.is_empty() {
            rejection.message = status.canonical_reason().unwrap_or("no reason given").to_owned();
        }
        rejection.message = format!("HTTP {}: {}", status.as_u16(), rejection.message);
        Self { retry_after, ..rejection }
    }

    /// Finds an error that was sent after the status line had promised success.
    pub fn in_reply(event: &Value) -> Option<Self> {
        let event = event.get(0).unwrap_or(event);
        let is_error = event["error"].is_object()
            || event["error"].as_str().is_some_and(|message| !message.is_empty())
            || event["object"] == "error"
            || event["type"] == "error";
        is_error.then(|| {
            let mut rejection = Self::from_json(implied_status(error_object(event)), event);
            if rejection.message.is_empty() {
                rejection.message = "no reason given".to_owned();
            }
            rejection
        })
    }

    /// For an event named `error`, whose data may be a bare message.
    pub fn in_error_event(data: &Value) -> Self {
        Self::in_reply(data).unwrap_or_else(|| Self::from_json(implied_status(data), data))
    }

    pub fn aborted(finish_reason: &str) -> Self {
        Self::new(500, &format!("it stopped with the reason {finish_reason}"))
    }

    fn new(status: u16, message: &str) -> Self {
        let words = message.to_lowercase();
        Self { status, message: message.to_owned(), words, retry_after: None }
    }

    fn from_json(status: u16, body: &Value) -> Self {
        // Gemini wraps its error in a list.
        let body = body.get(0).unwrap_or(body);
        let error = error_object(body);
        let places = [&error["message"], &error["detail"], &body["error"], &error["type"]];
        let mut message = match places.into_iter().find(|place| !place.is_null()) {
            Some(Value::String(message)) => message.clone(),
            Some(other) => other.to_string(),
            None => body.as_str().unwrap_or_default().to_owned(),
        };
        // OpenRouter passes on what the provider behind it said.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            message = format!("{message}: {upstream}");
        }

        let mut rejection = Self::new(status, &message);
        for code in ["code", "type", "param"].into_iter().filter_map(|name| error[name].as_str()) {
            rejection.words.push(' ');
            rejection.words.push_str(&code.to_lowercase());
        }
        rejection
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    pub fn has_word(&self, word: &str) -> bool {
        let is_in_word = |it: char| it.is_alphanumeric() || matches!(it, '_' | '\\' | '/');
        self.words.split(|it| !is_in_word(it)).any(|it| it == word)
    }

    pub fn cause(&self) -> Cause {
        match self.status {
            401 => Cause::Key,
            402 => Cause::Credit,
            413 => Cause::Context,
            _ if self.mentions(OUT_OF_CREDIT) => Cause::Credit,
            _ if self.mentions(CONTEXT_EXCEEDED) => Cause::Context,
            429 => Cause::RateLimit,
            _ if self.mentions(NO_SUCH_MODEL) => Cause::Model,
            400 | 403 if self.mentions(BAD_KEY) => Cause::Key,
            400 | 403 if self.mentions(FILTERED) => Cause::Filter,
            403 => Cause::Forbidden,
            404 if self.mentions(&["model", "deployment", "no endpoints found"]) => Cause::Model,
            // Ollama, asked for embeddings from a chat model.
            501 if self.mentions(&["model"]) => Cause::Request,
            404 | 405 | 501 => Cause::Route,
            408 | 409 | 498 | 500.. => Cause::Server,
            _ => Cause::Request,
        }
    }

    pub fn detail(&self, endpoint: &Endpoint) -> String {
        endpoint.quote(&self.message)
    }

    pub fn to_error(&self, endpoint: &Endpoint) -> HostedError {
        let (api, url, detail) = (endpoint.api, endpoint.shown_url(), self.detail(endpoint));
        match self.cause() {
            Cause::Key if endpoint.has_key => HostedError::WrongKey { api, url, detail },
            Cause::Key => HostedError::MissingKey { api, url },
            Cause::Forbidden => HostedError::Forbidden { api, url, detail },
            Cause::Credit => HostedError::OutOfCredit { url, detail },
            Cause::RateLimit => HostedError::RateLimited { url, detail },
            Cause::Model => {
                HostedError::UnknownModel { api, url, model: endpoint.model.clone(), detail }
            }
            Cause::Route => HostedError::NotAnApi { url, detail },
            Cause::Filter => HostedError::Refused { detail },
            Cause::Server => HostedError::ServerFailed { url, detail },
            Cause::Context | Cause::Request => HostedError::Rejected { url, detail },
        }
    }
}

fn error_object(body: &Value) -> &Value {
    if body["error"].is_object() { &body["error"] } else { body }
}

fn implied_status(error: &Value) -> u16 {
    let code = error["code"].as_u64().or_else(|| error["status_code"].as_u64());
    if let Some(status @ 400..600) = code.and_then(|code| u16::try_from(code).ok()) {
        return status;
    }
    if error["code"] == "rate_limit_exceeded" {
        return 429;
    }
    match error["type"].as_str().unwrap_or_default() {
        "invalid_request_error" => 400,
        "authentication_error" => 401,
        "permission_error" => 403,
        "not_found_error" => 404,
        "request_too_large" => 413,
        "rate_limit_error" => 429,
        _ => 500,
    }
}
