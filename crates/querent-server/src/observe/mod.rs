//! Traces, the audit log, metrics, logs and health.
//!
//! A request never waits for any of them: records go into bounded queues, which chores empty.

mod activity;
mod audit;
mod expiry;
mod health;
mod ledger;
mod logging;
mod metrics;
mod otlp;
mod requests;
mod trace;

use std::time::Duration;

use querent_agent::spans::Tracing;
use querent_store::UsageRecord;

pub(crate) use activity::Activity;
pub(crate) use health::{is_health_check, routes};
use ledger::Ledger;
pub(crate) use logging::logged_notices;
pub use logging::{LogFormat, LogLevel, start_logging};
use metrics::Metrics;
use otlp::Exporter;
pub(crate) use requests::{identified, requests};
pub(crate) use trace::{Tokens, Trace};

use crate::identity::Identity;
use crate::limits::{Rates, today};
use crate::{App, ServerSettings, StartError};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
pub struct ObserveSettings {
    /// When absent, text on a terminal and JSON elsewhere.
    pub log_format: Option<LogFormat>,
    pub log_level: LogLevel,
    /// When absent, OpenTelemetry's own variables may name one.
    pub otlp_endpoint: Option<String>,
    /// Whether questions, prompts, SQL and rows are exported.
    pub otlp_content: bool,
    /// Each is `Duration::MAX` to keep them for ever.
    pub keep_rows: Duration,
    pub keep_traces: Duration,
    pub keep_audit: Duration,
}

impl Default for ObserveSettings {
    fn default() -> Self {
        Self {
            log_format: None,
            log_level: LogLevel::INFO,
            otlp_endpoint: None,
            otlp_content: false,
            keep_rows: DAY * 30,
            keep_traces: DAY * 30,
            keep_audit: DAY * 365,
        }
    }
}

pub(crate) struct Observer {
    pub ledger: Ledger,
    /// What work should report.
    pub tracing: Tracing,
    metrics: Metrics,
    exporter: Option<Exporter>,
    /// Keeps a flood of refusals from filling the audit log.
    refusals: Rates,
}

impl Observer {
    pub fn new(settings: &ServerSettings) -> Result<Self, StartError> {
        let metrics = Metrics::new(settings.limits.input_price.is_some());
        let exporter = Exporter::new(&settings.observe, metrics.dropped("export"))?;
        let has_content = exporter.is_some() && settings.observe.otlp_content;
        Ok(Self {
            ledger: Ledger::new(metrics.dropped("store")),
            tracing: if has_content { Tracing::Content } else { Tracing::Spans },
            metrics,
            exporter,
            refusals: Rates::default(),
        })
    }

    pub fn record(&self, app: &App, who: &Identity, mut activity: Activity) {
        activity.end();
        let (prices, caller) = (app.limits.prices, &who.caller);
        let spending = activity.spending(prices);
        self.metrics.count_work(who, &activity, &spending);
        let usage = (spending.turns + spending.model_calls > 0).then(|| UsageRecord {
            owner: caller.name.clone(),
            login: caller.login().to_owned(),
            day: today(),
            spending,
        });
        let trace = trace::to_store(who, &activity, prices);
        self.ledger.add(audit::of_work(who, &activity), trace, usage);
        if let Some(exporter) = self.exporter.as_ref().filter(|_| activity.turn().is_some()) {
            exporter.add(who, activity);
        }
    }

    /// One last try, at shutdown.
    pub async fn flush(&self, app: &App) {
        let saving = async {
            if let Err(error) = self.ledger.flush(&app.store).await {
                tracing::error!(%error, "the last traces, audit entries and usage are lost");
            }
        };
        tokio::join!(saving, async { self.exporter.as_ref()?.flush(app).await.ok() });
    }
}

pub(crate) async fn run(app: App) {
    let exporting = async {
        if let Some(exporter) = &app.observer.exporter {
            exporter.run(&app).await;
        }
    };
    let all = async {
        tokio::join!(app.observer.ledger.run(&app.store), exporting, expiry::run(&app));
    };
    app.stopping.run_until_cancelled(all).await;
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
