//! Traces, the audit log, metrics, logs and health.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::get;
use querent_agent::{Answer, Ask, Event};
use utoipa_axum::router::OpenApiRouter;

use crate::identity::Identity;
use crate::{App, ServerSettings, StartError};

#[derive(Clone, Default)]
pub struct ObserveSettings {}

pub(crate) struct Observer {}

/// What one piece of work did.
pub(crate) struct Activity {
    pub action: &'static str,
    pub source: Option<String>,
    pub sql: Option<String>,
    pub outcome: &'static str,
}

impl Activity {
    pub fn new(action: &'static str) -> Self {
        Self { action, source: None, sql: None, outcome: "cancelled" }
    }

    pub fn hear(&mut self, _: &Event) {}

    pub fn begin_turn(&mut self, _id: &str, _: &Ask) {}

    pub fn end_turn(&mut self, answer: &Answer) {
        self.sql.clone_from(&answer.sql);
    }
}

impl Observer {
    pub fn new(_: &ServerSettings) -> Result<Self, StartError> {
        Ok(Self {})
    }

    pub fn record(&self, _: &App, _: &Identity, _: Activity) {}

    pub async fn flush(&self, _: &App) {}
}

/// To standard error.
pub fn start_logging(_: &ObserveSettings) {
    let _ = tracing_subscriber::fmt().with_writer(std::io::stderr).try_init();
}

pub(crate) async fn run(_: App) {}

pub(crate) async fn requests(State(_): State<App>, request: Request, next: Next) -> Response {
    next.run(request).await
}

pub(crate) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().route("/healthz", get(async || "ok\n"))
}
