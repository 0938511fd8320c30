//! Sends turns' traces to an OpenTelemetry receiver, as protobuf over HTTP.

mod endpoint;
mod spans;

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{StatusCode, header};
use prometheus_client::metrics::counter::Counter;
use prost::Message;
use querent_agent::spans::Detail;
use tokio::sync::Notify;

use endpoint::Endpoint;
pub(super) use spans::RemoteParent;

use super::{Activity, ObserveSettings};
use crate::identity::Identity;
use crate::{App, StartError};

const GATHERING: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(10);
/// The wait between tries doubles from a second, so a batch is given up after about a minute.
const TRIES: u32 = 7;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_BYTES: usize = 16 << 20;
/// Well under what receivers take in one request.
const BATCH_BYTES: usize = 1 << 20;
const SPAN_BYTES: usize = 400;

pub(super) struct Exporter {
    endpoint: Endpoint,
    client: reqwest::Client,
    waiting: Mutex<Waiting>,
    added: Notify,
    dropped: Counter,
}

#[derive(Default)]
struct Waiting {
    /// Oldest first, each with its weight.
    turns: VecDeque<(Identity, Activity, usize)>,
    bytes: usize,
    /// A request, and the number of its turns, until it is taken or given up.
    sending: Option<(Bytes, u64)>,
    has_overflowed: bool,
}

pub(super) struct Unsent {
    cause: String,
    /// The least wait before another try, if one could help.
    retry_after: Option<Duration>,
}

impl Exporter {
    /// Absent unless an endpoint is named.
    pub fn new(settings: &ObserveSettings, dropped: Counter) -> Result<Option<Self>, StartError> {
        let variable = |name: &str| std::env::var(name).ok().filter(|it| !it.trim().is_empty());
        let endpoint = Endpoint::of(settings.otlp_endpoint.as_deref(), variable);
        let Some(endpoint) = endpoint.map_err(StartError::Settings)? else { return Ok(None) };
        // A redirect would take the headers' secrets elsewhere.
        let client = reqwest::Client::builder()
            .user_agent(concat!("querent/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .timeout(TIMEOUT)
            .build()
            .map_err(|error| StartError::Settings(format!("cannot export traces: {error}")))?;
        let receiver = endpoint.url.origin().ascii_serialization();
        tracing::info!(receiver, content = settings.otlp_content, "exporting traces");
        Ok(Some(Self {
            endpoint,
            client,
            waiting: Mutex::default(),
            added: Notify::new(),
            dropped,
        }))
    }

    pub fn add(&self, who: &Identity, activity: Activity) {
        let (weight, mut waiting) = (weight(&activity), self.lock());
        if waiting.bytes < MOST_BYTES {
            waiting.bytes += weight;
            waiting.turns.push_back((who.clone(), activity, weight));
            self.added.notify_one();
        } else {
            self.dropped.inc();
            if !std::mem::replace(&mut waiting.has_overflowed, true) {
                tracing::warn!("the receiver of traces is not keeping up, and some are dropped");
            }
        }
    }

    pub async fn run(&self, app: &App) {
        loop {
            self.added.notified().await;
            tokio::time::sleep(GATHERING).await;
            while let Some((body, turns)) = self.batch(app) {
                if let Err(Unsent { cause, .. }) = self.send_patiently(&body).await {
                    tracing::warn!(turns, cause, "traces were not exported");
                    self.dropped.inc_by(turns);
                }
                self.lock().sending = None;
            }
        }
    }

    /// Tries each batch once, and stops at a failure. `run` must have ended.
    pub async fn flush(&self, app: &App) -> Result<(), Unsent> {
        while let Some((body, _)) = self.batch(app) {
            let sent = self.send(&body).await;
            sent.inspect_err(|it| tracing::warn!(cause = it.cause, "the last traces are lost"))?;
            self.lock().sending = None;
        }
        Ok(())
    }

    fn batch(&self, app: &App) -> Option<(Bytes, u64)> {
        let mut waiting = self.lock();
        if waiting.sending.is_some() {
            return waiting.sending.clone();
        }
        let (mut turns, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some((who, activity, weight)) = waiting.turns.pop_front()
        {
            bytes += weight;
            turns.push((who, activity));
        }
        waiting.bytes -= bytes;
        waiting.has_overflowed &= !turns.is_empty();
        // Turns that end meanwhile must not wait for the encoding.
        drop(waiting);
        let request = (!turns.is_empty()).then(|| spans::request(app, &self.endpoint, &turns))?;
        let batch = (Bytes::from(request.encode_to_vec()), turns.len() as u64);
        Some(self.lock().sending.insert(batch).clone())
    }

    async fn send_patiently(&self, body: &Bytes) -> Result<(), Unsent> {
        for tried in 0..TRIES - 1 {
            match self.send(body).await {
                Err(Unsent { retry_after: Some(least), .. }) => {
                    let wait = least.max(Duration::from_secs(1 << tried));
                    tokio::time::sleep(wait.min(LONGEST_WAIT)).await;
                }
                outcome => return outcome,
            }
        }
        self.send(body).await
    }

    async fn send(&self, body: &Bytes) -> Result<(), Unsent> {
        let request = self.client.post(self.endpoint.url.clone());
        let request = request.headers(self.endpoint.headers.clone()).body(body.clone());
        let response = request.send().await.map_err(|error| Unsent {
            cause: format!("{}. The receiver must take OTLP over HTTP", error.without_url()),
            retry_after: Some(Duration::ZERO),
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let asked = response.headers().get(header::RETRY_AFTER);
        let asked = asked.and_then(|it| it.to_str().ok()?.parse().ok()).unwrap_or(0);
        let may_pass =
            status == StatusCode::TOO_MANY_REQUESTS || matches!(status.as_u16(), 502..=504);
        Err(Unsent {
            cause: format!("the receiver answered {status}"),
            retry_after: may_pass.then(|| Duration::from_secs(asked)),
        })
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Roughly the memory that it holds.
fn weight(activity: &Activity) -> usize {
    let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
    let spans = activity.spans.iter().map(|span| {
        let sql = if let Detail::Statement { sql, .. } = &span.detail { sql.len() } else { 0 };
        SPAN_BYTES + sql + length(&span.input) + length(&span.output)
    });
    let words = activity.turn().map_or(0, |it| length(&it.question) + length(&it.answer));
    SPAN_BYTES + length(&activity.sql) + words + spans.sum::<usize>()
}
