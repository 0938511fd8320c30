//! One request and its reply, with no retries.

use std::pin::pin;
use std::time::Duration;

use eventsource_stream::{EventStreamError, Eventsource};
use futures_util::{StreamExt, stream};
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderName, LOCATION};
use serde_json::Value;

use super::body::Body;
use super::endpoint::Endpoint;
use super::rejection::Rejection;
use super::transcript::{Flow, Reader, Transcript};
use super::{HostedError, retry};
use crate::{Progress, Reporter};

/// A server that trickles is never silent, so the whole reply has a limit too.
const TIMEOUTS_PER_REPLY: u32 = 20;

pub(super) enum Failure {
    Rejected(Rejection),
    Error(HostedError),
}

impl From<HostedError> for Failure {
    fn from(error: HostedError) -> Self {
        Self::Error(error)
    }
}

pub(super) struct Exchange<'a> {
    pub endpoint: &'a Endpoint,
    pub timeout: Duration,
}

/// Who reads a chat reply, and who hears of its text.
#[derive(Clone, Copy)]
pub(super) struct Listener<'a> {
    pub reader: Reader,
    /// How many were asked for. Only the first one's text is reported.
    pub choices: usize,
    pub report: &'a Reporter,
}

impl Exchange<'_> {
    pub async fn chat(
        &self,
        request: &Value,
        listener: Listener<'_>,
    ) -> Result<Transcript, Failure> {
        self.in_time(async { self.receive(self.send(request).await?, listener).await }).await
    }

    /// For a reply that is never streamed.
    pub async fn document(&self, request: &Value) -> Result<Value, Failure> {
        self.in_time(async {
            let mut body = self.successful_body(self.send(request).await?).await?.with_long_lines();
            let start = body.start().await?;
            let document = self.parse(&body.rest(start).await?)?;
            Rejection::in_reply(&document).map_or(Ok(document), |it| Err(Failure::Rejected(it)))
        })
        .await
    }

    async fn in_time<T>(
        &self,
        exchange: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let limit = self.timeout.saturating_mul(TIMEOUTS_PER_REPLY);
        tokio::time::timeout(limit, exchange)
            .await
            .map_err(|_| HostedError::TooSlow { url: self.endpoint.shown_url(), limit })?
    }

    async fn send(&self, request: &Value) -> Result<Response, HostedError> {
        let url = self.endpoint.shown_url();
        let sending = self.endpoint.post().json(request).send();
        let error = match tokio::time::timeout(self.timeout, sending).await {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(error)) => error,
            Err(_) => return Err(HostedError::Silent { url, timeout: self.timeout }),
        };
        let connected = !error.is_connect();
        let detail = self.endpoint.quote_error(error);
        // The errors of rustls and hyper lie too deep to be told apart by type.
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| detail.contains(phrase));
        Err(if says(&["certificate", "corrupt message", "fatal alert"]) {
            HostedError::Tls { url, detail }
        } else if says(&["invalid HTTP"]) {
            HostedError::NotAnApi { url, detail }
        } else if connected {
            HostedError::Interrupted { url, detail }
        } else {
            HostedError::Unreachable { api: self.endpoint.api, url, detail }
        })
    }

    async fn successful_body(&self, response: Response) -> Result<Body<'_>, Failure> {
        let status = response.status();
        if status.is_redirection() {
            let location = self.endpoint.shown_redirect(header(&response, LOCATION));
            return Err(HostedError::Redirected { url: self.endpoint.shown_url(), location }.into());
        }
        let retry_after = retry::requested_wait(response.headers());
        let body = Body::new(response, self.endpoint, self.timeout);
        if !status.is_success() {
            let text = body.error_text().await;
            return Err(Failure::Rejected(Rejection::from_response(status, &text, retry_after)));
        }
        Ok(body)
    }

    async fn receive(
        &self,
        response: Response,
        listener: Listener<'_>,
    ) -> Result<Transcript, Failure> {
        let promises_events =
            header(&response, CONTENT_TYPE).is_some_and(|kind| kind.contains("event-stream"));
        let mut body = self.successful_body(response).await?;

        // Servers ignore `stream` and mislabel what they send, so the first byte decides.
        let start = body.start().await?;
        let mut transcript = Transcript::expecting(listener.choices);
        match start.first() {
            Some(b'{' | b'[') => {
                let document = self.parse(&body.with_long_lines().rest(start).await?)?;
                self.read(&document, listener, &mut transcript)?;
            }
            Some(b'<') => return Err(self.not_an_api("it sent a web page")),
            _ => match self.read_events(start, body, listener, &mut transcript).await {
                Ok(Flow::Done) => {}
                // Only the token counts can be missing after the ending.
                Ok(Flow::More)
                | Err(Failure::Error(
                    HostedError::Interrupted { .. } | HostedError::Silent { .. },
                )) if transcript.ending.is_some() => {}
                Ok(Flow::More) if transcript.recognized || promises_events => {
                    return Err(self.interrupted("the stream ended early"));
                }
                Ok(Flow::More) => {}
                Err(failure) => return Err(failure),
            },
        }
        if !transcript.recognized {
            return Err(self.not_an_api("its reply holds no message"));
        }
        Ok(transcript)
    }

    fn parse(&self, bytes: &[u8]) -> Result<Value, Failure> {
        match serde_json::from_slice(bytes) {
            Ok(document) => Ok(document),
            Err(error) if error.is_eof() => Err(self.interrupted("its JSON is incomplete")),
            Err(_) => Err(self.not_an_api("its reply is not valid JSON")),
        }
    }

    async fn read_events(
        &self,
        start: Vec<u8>,
        body: Body<'_>,
        listener: Listener<'_>,
        transcript: &mut Transcript,
    ) -> Result<Flow, Failure> {
        let rest = stream::try_unfold(body, |mut body| async move {
            Ok::<_, HostedError>(body.chunk().await?.map(|chunk| (chunk, body)))
        });
        // The parser panics on a leading byte order mark, and drops a last event that no blank
        // line follows. Newlines at both ends prevent both.
        let chunks = stream::iter([Ok(b"\n".to_vec()), Ok(start)])
            .chain(rest)
            .chain(stream::iter([Ok(b"\n\n".to_vec())]));
        let mut events = pin!(chunks.eventsource());

        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                EventStreamError::Transport(error) => Failure::Error(error),
                _ if transcript.recognized => self.interrupted("the stream is garbled"),
                _ => self.not_an_api("its reply is not text"),
            })?;
            let data = event.data.trim();
            if data == "[DONE]" {
                return Ok(Flow::Done);
            }
            let parsed = serde_json::from_str::<Value>(data);
            if event.event == "error" {
                let payload = parsed.unwrap_or_else(|_| data.into());
                return Err(Failure::Rejected(Rejection::in_error_event(&payload)));
            }
            match parsed {
                Ok(json) if self.read(&json, listener, transcript)? == Flow::Done => {
                    return Ok(Flow::Done);
                }
                Ok(_) => {}
                Err(_) if data.is_empty() || event.event == "ping" => {}
                // Skipping it could lose a piece of the query unnoticed.
                Err(_) => return Err(self.interrupted("an event is not valid JSON")),
            }
        }
        Ok(Flow::More)
    }

    fn read(
        &self,
        event: &Value,
        listener: Listener<'_>,
        transcript: &mut Transcript,
    ) -> Result<Flow, Failure> {
        let reported = transcript.text.len();
        let flow = (listener.reader)(event, transcript).map_err(Failure::Rejected)?;
        if transcript.is_too_large() {
            return Err(HostedError::TooLarge { url: self.endpoint.shown_url() }.into());
        }
        if transcript.text.len() > reported {
            (listener.report)(Progress::Text(transcript.text[reported..].to_owned()));
        }
        Ok(flow)
    }

    fn not_an_api(&self, detail: &str) -> Failure {
        HostedError::NotAnApi { url: self.endpoint.shown_url(), detail: detail.to_owned() }.into()
    }

    fn interrupted(&self, detail: &str) -> Failure {
        HostedError::Interrupted { url: self.endpoint.shown_url(), detail: detail.to_owned() }
            .into()
    }
}

fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}
