//! The log, on standard error.

use std::io::{IsTerminal, stderr};

use querent_agent::{Event, Events};
pub use tracing::level_filters::LevelFilter as LogLevel;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::ObserveSettings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    Json,
    Text,
}

/// Only Querent's own lines, since a library's may quote a request.
pub fn start_logging(settings: &ObserveSettings) {
    let own = Targets::new().with_target("querent", settings.log_level);
    let log = tracing_subscriber::registry().with(own);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(stderr)
        .with_target(false)
        .log_internal_errors(false);
    let usual = if stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json };
    // A second call leaves the first one's log as it is.
    let _ = match settings.log_format.unwrap_or(usual) {
        LogFormat::Json => log.with(lines.json().flatten_event(true)).try_init(),
        LogFormat::Text => log.with(lines).try_init(),
    };
}

/// For work that no client listens to.
pub(crate) fn logged_notices() -> Events {
    Events::to(|event| {
        if let Event::Notice(line) = event {
            tracing::info!("{line}");
        }
    })
}
