//! What every request leaves: an id, a line in the log, a count, and perhaps an audit entry.
//!
//! None of them holds a query string, a header or a body.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::Response;
use jiff::Timestamp;
use querent_agent::words;
use querent_store::AuditEntry;

use super::otlp::RemoteParent;
use super::{audit, is_health_check, milliseconds};
use crate::App;
use crate::error::ApiError;
use crate::identity::{Identity, Protocol};
use crate::limits::{address_of, network_of};

/// nginx's status for a client that left before its reply.
const CLIENT_LEFT: u16 = 499;
const UNKNOWN_ROUTE: &str = "unknown";
const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
/// They change nothing that their work does not record itself.
const READING_POSTS: [&str; 4] = ["/api/v1/ask", "/api/v1/sql", "/api/v1/check", "/api/v1/search"];
const SIGN_INS: [(&str, &str); 2] =
    [("POST", "/api/v1/auth/login"), ("GET", "/api/v1/auth/oidc/callback")];
/// Audited in a minute, for one user or address.
const REFUSALS: u32 = 60;
const PATH_CHARACTERS: usize = 300;

tokio::task_local! {
    static ORIGIN: Arc<Origin>;
}

/// The request that a piece of work serves.
pub(super) struct Origin {
    pub id: String,
    pub address: Option<IpAddr>,
    pub parent: Option<RemoteParent>,
    who: OnceLock<Identity>,
}

impl Origin {
    /// Absent in a task that a handler has spawned.
    pub fn current() -> Option<Arc<Self>> {
        ORIGIN.try_with(Arc::clone).ok()
    }
}

/// Says whom the current request is from, once that is known.
pub(crate) fn identified(who: &Identity) {
    let _ = ORIGIN.try_with(|origin| origin.who.set(who.clone()).is_ok());
}

/// It is recorded when it is dropped, so also when the client leaves.
struct Visit {
    app: App,
    origin: Arc<Origin>,
    method: &'static str,
    route: Option<MatchedPath>,
    uri: Uri,
    at: Timestamp,
    started: Instant,
    status: u16,
    code: Option<&'static str>,
}

pub(crate) async fn requests(State(app): State<App>, request: Request, next: Next) -> Response {
    let origin = Arc::new(Origin {
        id: uuid::Uuid::now_v7().to_string(),
        address: address_of(&request),
        parent: request.headers().get("traceparent").and_then(RemoteParent::of),
        who: OnceLock::new(),
    });
    let is_named = |it: &&str| request.method().as_str() == *it;
    let mut visit = Visit {
        app,
        origin: Arc::clone(&origin),
        method: METHODS.into_iter().find(is_named).unwrap_or("OTHER"),
        route: request.extensions().get().cloned(),
        uri: request.uri().clone(),
        at: Timestamp::now(),
        started: Instant::now(),
        status: CLIENT_LEFT,
        code: Some("cancelled"),
    };
    let mut response = ORIGIN.scope(origin, next.run(request)).await;
    visit.status = response.status().as_u16();
    visit.code = response.extensions().get::<ApiError>().map(|it| it.code);
    if let Some(who) = response.extensions_mut().remove::<Identity>() {
        let _ = visit.origin.who.set(who);
    }
    if let Ok(id) = HeaderValue::from_str(&visit.origin.id) {
        response.headers_mut().insert("x-request-id", id);
    }
    response
}

impl Visit {
    fn route(&self) -> &str {
        self.route.as_ref().map_or(UNKNOWN_ROUTE, MatchedPath::as_str)
    }

    /// What the audit log calls it, if it belongs there.
    fn action(&self) -> Option<&'static str> {
        let is_reading = matches!(self.method, "GET" | "HEAD" | "OPTIONS")
            || READING_POSTS.contains(&self.route())
            || Protocol::of(self.uri.path()) != Protocol::Rest;
        match self.status {
            429 => Some("refusal"),
            _ if SIGN_INS.contains(&(self.method, self.route())) => Some("sign_in"),
            401 | 403 | 413 => Some("refusal"),
            405 => None,
            _ => (self.route.is_some() && !is_reading).then_some("change"),
        }
    }

    fn audit(&self, action: &str, latency_ms: f64) {
        let (observer, origin, who) = (&self.app.observer, &*self.origin, self.origin.who.get());
        let is_success = self.status < 400;
        if !is_success {
            let key = who.map(|it| it.caller.name.clone()).or(origin.address.map(network_of));
            if observer.refusals.take(&key.unwrap_or_default(), REFUSALS).is_err() {
                observer.metrics.dropped("refusals").inc();
                return;
            }
        }
        // A path that led nowhere may hold anything, such as a password in the wrong place.
        let path = if is_success { self.uri.path() } else { self.route() };
        let entry = AuditEntry {
            at: self.at,
            action: action.to_owned(),
            outcome: self.code.unwrap_or(if is_success { "ok" } else { "failed" }).to_owned(),
            latency_ms,
            target: Some(format!("{} {}", self.method, words::shortened(path, PATH_CHARACTERS))),
            status: Some(self.status),
            ..audit::entry(who, Protocol::of(self.uri.path()), Some(origin))
        };
        observer.ledger.add(vec![entry], None, None);
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let (time, route) = (self.started.elapsed(), self.route());
        let (method, status, code, latency_ms) =
            (self.method, self.status, self.code, milliseconds(time));
        self.app.observer.metrics.count_request(method, route, status, time);
        let (request_id, user) =
            (&*self.origin.id, self.origin.who.get().map(|it| it.caller.login()));
        if is_health_check(route) && status == 200 {
            tracing::debug!(request_id, method, route, status, latency_ms, "request");
        } else {
            tracing::info!(request_id, method, route, status, latency_ms, user, code, "request");
        }
        if let Some(action) = self.action() {
            self.audit(action, latency_ms);
        }
    }
}
