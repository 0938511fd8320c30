//! The events of a streamed answer. Public JSON: add, never rename.

use std::sync::Arc;

use querent_agent::{Answer, Attempt, Event, Finding, Progress, Rows};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::ApiError;

/// A stream starts with `started` and ends with `answer` or `error`. Ignore a type that is new.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnEvent {
    /// `id` will be the answer's, and serves to reconnect or to cancel.
    Started {
        id: String,
        conversation: String,
        source: String,
    },
    /// `done` and `total` measure a long step. For `queued`, `total` is the turns ahead.
    Step {
        step: Step,
        message: &'static str,
        done: Option<u64>,
        total: Option<u64>,
    },
    /// For admins only, since it may name the server's files.
    Notice {
        message: String,
    },
    ToolCall {
        tool: &'static str,
        input: String,
    },
    ToolResult {
        tool: &'static str,
        output: String,
        failed: bool,
    },
    /// A checked draft, which may yet lose to another.
    Attempt(Attempt),
    /// The query that gives the answer.
    Sql {
        sql: String,
    },
    Findings {
        findings: Vec<Finding>,
    },
    Rows(Arc<Rows>),
    /// The next word of the summary. A sentence is sent only once its figures are checked.
    Explanation {
        text: String,
        /// A later sentence failed the check, and another summary starts here.
        replaces: bool,
    },
    /// It is saved by now.
    Answer {
        answer: Arc<Answer>,
    },
    Error {
        error: ApiError,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Queued,
    Opening,
    Profiling,
    Indexing,
    Downloading,
    Preparing,
    Reading,
    Drafting,
    Checking,
    Running,
    Explaining,
}

impl Step {
    pub fn event(self, done: Option<u64>, total: Option<u64>) -> TurnEvent {
        let message = match self {
            Self::Queued => "Waiting for the model",
            Self::Opening => "Opening the database",
            Self::Profiling => "Profiling the database",
            Self::Indexing => "Indexing the schema",
            Self::Downloading => "Downloading the model",
            Self::Preparing => "Preparing the model",
            Self::Reading => "The model reads the schema",
            Self::Drafting => "Writing the query",
            Self::Checking => "Checking the query",
            Self::Running => "Running the query",
            Self::Explaining => "Explaining the result",
        };
        TurnEvent::Step { step: self, message, done, total }
    }
}

impl TurnEvent {
    /// What a client is told of one of the facade's events.
    pub(super) fn of(event: Event, is_admin: bool) -> Vec<Self> {
        let step = |step: Step| step.event(None, None);
        let measured = |step: Step, done, total| step.event(Some(done), Some(total));
        vec![match event {
            Event::Notice(message) if is_admin => Self::Notice { message },
            Event::Opening => step(Step::Opening),
            Event::Profiling { .. } => step(Step::Profiling),
            Event::Indexing { done, total } => {
                Step::Indexing.event(Some(done as u64), total.map(|it| it as u64))
            }
            Event::Model(Progress::Downloading { done_bytes, total_bytes, .. }) => {
                measured(Step::Downloading, done_bytes, total_bytes)
            }
            Event::Model(Progress::Converting { done_bytes, total_bytes }) => {
                measured(Step::Preparing, done_bytes, total_bytes)
            }
            Event::Model(Progress::Quantizing | Progress::Loading) => step(Step::Preparing),
            Event::Model(Progress::ReadingPrompt { done_tokens, total_tokens }) => {
                measured(Step::Reading, done_tokens as u64, total_tokens as u64)
            }
            Event::Drafting { .. } => step(Step::Drafting),
            Event::Checking => step(Step::Checking),
            Event::Running => step(Step::Running),
            Event::Explaining => step(Step::Explaining),
            Event::UsingTool { tool, input } => Self::ToolCall { tool, input },
            Event::ToolResult { tool, outcome } => {
                let failed = outcome.is_err();
                Self::ToolResult { tool, output: outcome.unwrap_or_else(|it| it), failed }
            }
            Event::Explained(text) => return Self::words(&text, false),
            Event::Attempted(attempt) => Self::Attempt(attempt),
            Event::Chosen { sql, findings, rows } => {
                let query = [Self::Sql { sql }, Self::Findings { findings }];
                return query.into_iter().chain(rows.map(Self::Rows)).collect();
            }
            _ => return Vec::new(),
        }]
    }

    pub(super) fn words(text: &str, replaces: bool) -> Vec<Self> {
        let word = |(at, word): (usize, &str)| Self::Explanation {
            text: word.to_owned(),
            replaces: replaces && at == 0,
        };
        text.split_inclusive(' ').enumerate().map(word).collect()
    }

    /// Its `type`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Started { .. } => "started",
            Self::Step { .. } => "step",
            Self::Notice { .. } => "notice",
            Self::ToolCall { .. } => "tool_call",
            Self::ToolResult { .. } => "tool_result",
            Self::Attempt(_) => "attempt",
            Self::Sql { .. } => "sql",
            Self::Findings { .. } => "findings",
            Self::Rows(_) => "rows",
            Self::Explanation { .. } => "explanation",
            Self::Answer { .. } => "answer",
            Self::Error { .. } => "error",
        }
    }

    pub fn is_last(&self) -> bool {
        matches!(self, Self::Answer { .. } | Self::Error { .. })
    }

    /// Whether it tells nothing after `last`: the same step, and under a hundredth further on.
    pub(super) fn repeats(&self, last: &Self) -> bool {
        let place = |event: &Self| match *event {
            Self::Step { step, done, total, .. } => {
                Some((step, total, done.map(|it| it * 100 / total.unwrap_or(10_000).max(1))))
            }
            _ => None,
        };
        place(self).is_some() && place(self) == place(last)
    }
}
