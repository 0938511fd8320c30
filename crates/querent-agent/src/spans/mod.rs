//! What the facade did and how long it took, for a listener that keeps traces or counts tokens.
//!
//! A span is reported when it ends, so one that holds others comes after them. One whose work is
//! dropped is reported as cancelled.

mod model_call;

use std::time::{Duration, Instant};

use querent_models::ModelError;
use querent_sources::SourceError;
use querent_sql::guard::ReadOnlyQuery;

pub use model_call::ModelCall;
pub(crate) use model_call::complete;

use crate::view::View;
use crate::{Dialect, Error, Event, Events};

/// How much a listener wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracing {
    Off,
    Spans,
    /// With prompts, replies, and what tools were given and gave.
    Content,
}

#[derive(Clone, Debug)]
pub struct FinishedSpan {
    /// A stage's or a tool's name, or the purpose of a model call or a statement.
    pub name: &'static str,
    pub started: Instant,
    pub duration: Duration,
    /// `ok`, `failed`, `timeout` or `cancelled`. Never a message, which may hold a stored value.
    pub outcome: &'static str,
    pub detail: Detail,
    /// Only under `Tracing::Content`. A model call's are messages in OpenTelemetry's JSON.
    pub input: Option<String>,
    pub output: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Detail {
    Stage,
    Model(ModelCall),
    Tool,
    /// The SQL as it was before any policy's rewriting.
    Statement {
        sql: String,
        dialect: Dialect,
        rows: Option<u64>,
    },
}

/// The name of a statement that the checker ran, and that nobody asked for.
pub const PROBE: &str = "probe";

impl FinishedSpan {
    /// A stage that ends now.
    pub fn stage(name: &'static str, started: Instant, outcome: &'static str) -> Self {
        let (duration, detail) = (started.elapsed(), Detail::Stage);
        Self { name, started, duration, outcome, detail, input: None, output: None }
    }
}

/// An error, as a span's outcome.
pub(crate) trait Failure {
    fn outcome(&self) -> &'static str;
}

impl Failure for Error {
    fn outcome(&self) -> &'static str {
        if matches!(self, Self::Cancelled) { "cancelled" } else { "failed" }
    }
}

impl Failure for ModelError {
    fn outcome(&self) -> &'static str {
        if matches!(self, Self::Cancelled) { "cancelled" } else { "failed" }
    }
}

impl Failure for SourceError {
    fn outcome(&self) -> &'static str {
        match self {
            Self::Cancelled => "cancelled",
            Self::Timeout(_) => "timeout",
            _ => "failed",
        }
    }
}

/// Work under way. It holds nothing when nobody listens.
#[must_use]
pub(crate) struct OpenSpan<'a> {
    events: &'a Events,
    span: Option<Box<FinishedSpan>>,
}

impl View<'_> {
    /// Begins now, so `view.stage("…").end(work.await)` spans the work.
    pub fn stage(&self, name: &'static str) -> OpenSpan<'_> {
        self.span(name, || Detail::Stage)
    }

    pub fn statement(&self, purpose: &'static str, query: &ReadOnlyQuery) -> OpenSpan<'_> {
        let dialect = self.database.dialect();
        let sql = query.statement();
        self.span(purpose, || Detail::Statement { sql: sql.to_owned(), dialect, rows: None })
    }

    pub fn tool(&self, name: &'static str, input: &str) -> OpenSpan<'_> {
        let mut open = self.span(name, || Detail::Tool);
        if let Some(span) = open.with_content() {
            span.input = Some(input.to_owned());
        }
        open
    }

    fn span(&self, name: &'static str, detail: impl FnOnce() -> Detail) -> OpenSpan<'_> {
        let span = (self.events.tracing() != Tracing::Off).then(|| {
            let stage = FinishedSpan::stage(name, Instant::now(), "cancelled");
            Box::new(FinishedSpan { detail: detail(), ..stage })
        });
        OpenSpan { events: self.events, span }
    }
}

impl OpenSpan<'_> {
    pub fn end<T, E: Failure>(mut self, result: Result<T, E>) -> Result<T, E> {
        self.note(&result);
        result
    }

    pub fn end_statement<T>(
        mut self,
        result: Result<T, SourceError>,
        count: impl FnOnce(&T) -> u64,
    ) -> Result<T, SourceError> {
        if let Some(Detail::Statement { rows, .. }) = self.span.as_mut().map(|it| &mut it.detail) {
            *rows = result.as_ref().ok().map(count);
        }
        self.end(result)
    }

    /// The inner result is what the model is told.
    pub fn end_tool(
        mut self,
        result: Result<Result<String, String>, Error>,
    ) -> Result<Result<String, String>, Error> {
        self.note(&result);
        if let (Some(span), Ok(Err(_))) = (&mut self.span, &result) {
            span.outcome = "failed";
        }
        if let (Some(span), Ok(Ok(text) | Err(text))) = (self.with_content(), &result) {
            span.output = Some(text.clone());
        }
        result
    }

    fn note<T, E: Failure>(&mut self, result: &Result<T, E>) {
        if let Some(span) = &mut self.span {
            span.outcome = result.as_ref().map_or_else(Failure::outcome, |_| "ok");
        }
    }

    fn with_content(&mut self) -> Option<&mut FinishedSpan> {
        self.span.as_deref_mut().filter(|_| self.events.tracing() == Tracing::Content)
    }
}

impl Drop for OpenSpan<'_> {
    fn drop(&mut self) {
        if let Some(mut span) = self.span.take() {
            span.duration = span.started.elapsed();
            self.events.send(Event::Span(span));
        }
    }
}
