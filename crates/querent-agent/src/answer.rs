//! What the facade returns. These types are the JSON of the public interface: add, never rename.

use std::time::{Duration, Instant};

use querent_sources::Rows;
use querent_sources::export::Written;
use querent_sql::check::Finding;
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use crate::conversation::Awaited;
use crate::{Exchange, Memory, Note};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Answer {
    pub id: String,
    /// What continues it. Absent when the answer was not saved.
    pub conversation: Option<String>,
    pub status: Status,
    /// Present unless the status is `answered`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Replies that the next message may give, by their text or their number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    pub model: Option<String>,
    /// A person verified this query for this question, and no model was asked.
    pub verified: bool,
    /// The model was shown the conversation's earlier questions.
    pub follow_up: bool,
    /// The query that produced the rows, or the best attempt at one.
    pub sql: Option<String>,
    #[serde(flatten)]
    pub result: Rows,
    /// The server no longer keeps its rows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
    /// The file that got the whole result.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore, value_type = Object)]
    pub output: Option<Written>,
    /// False when the query was only drafted, or failed.
    pub ran: bool,
    pub summary: String,
    /// The query's conditions, in plain words.
    pub filters: Vec<String>,
    pub assumptions: Vec<String>,
    /// Their spans point into `sql`. A finding that is fixed has none.
    pub findings: Vec<Finding>,
    pub confidence: Confidence,
    pub citations: Vec<Note>,
    /// What the message stated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remembered: Vec<Memory>,
    /// The model's facts, which wait for a person's yes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<Memory>,
    pub attempts: Vec<Attempt>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_uses: Vec<ToolUse>,
    pub usage: Usage,
    pub timings_ms: Timings,
    /// For a caller that keeps the history itself.
    #[serde(skip)]
    pub exchange: Exchange,
    /// The tables that the model was shown, where that was not all of them.
    #[serde(skip)]
    pub excerpt: Option<Vec<String>>,
}

impl Answer {
    pub fn failed(message: impl ToString) -> Self {
        Self {
            id: uuid::Uuid::now_v7().to_string(),
            status: Status::Failed,
            message: Some(message.to_string()),
            conversation: None,
            choices: Vec::new(),
            model: None,
            verified: false,
            follow_up: false,
            sql: None,
            result: Rows::default(),
            expired: false,
            output: None,
            ran: false,
            summary: String::new(),
            filters: Vec::new(),
            assumptions: Vec::new(),
            findings: Vec::new(),
            confidence: Confidence::Low,
            citations: Vec::new(),
            remembered: Vec::new(),
            proposals: Vec::new(),
            attempts: Vec::new(),
            tool_uses: Vec::new(),
            usage: Usage::default(),
            timings_ms: Timings::default(),
            exchange: Exchange::default(),
            excerpt: None,
        }
    }

    pub(crate) fn ask_back(&mut self, message: String, choices: Vec<String>, awaited: Awaited) {
        (self.status, self.message) = (Status::NeedsClarification, Some(message));
        (self.choices, self.exchange.awaited) = (choices, awaited);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Answered,
    NeedsClarification,
    Unanswerable,
    Refused,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// One draft, as it was written.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Attempt {
    /// Absent when the reply held none.
    pub sql: Option<String>,
    /// What the checker made of it, if it changed anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mended_sql: Option<String>,
    /// Rules composed it from the question, and no model wrote it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub composed: bool,
    /// Why it did not run.
    pub error: Option<String>,
    /// The codes of what the checker found in it.
    pub findings: Vec<&'static str>,
}

/// One call that a model made before it answered.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ToolUse {
    pub tool: String,
    pub input: String,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    pub model_calls: u64,
    pub input_tokens: u64,
    /// The part of the input that came from a cache.
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
}

/// Stages that did not happen are left out.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Timings {
    #[serde(serialize_with = "milliseconds")]
    #[schema(value_type = f64)]
    pub total: Duration,
    /// Reading the schema and profiling.
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub catalog: Duration,
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub retrieval: Duration,
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub model: Duration,
    /// Guarding, binding, checking and mending, without the probes.
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub check: Duration,
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub probes: Duration,
    #[serde(serialize_with = "milliseconds", skip_serializing_if = "Duration::is_zero")]
    #[schema(value_type = f64)]
    pub query: Duration,
}

pub(crate) fn milliseconds<S: Serializer>(
    time: &Duration,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_micros() as f64 / 1e3)
}

/// Adds the time that `work` takes to `total`.
pub(crate) async fn timed<T>(total: &mut Duration, work: impl Future<Output = T>) -> T {
    let started = Instant::now();
    let outcome = work.await;
    *total += started.elapsed();
    outcome
}

/// A query that ran as written, or why it did not.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QueryResult {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub sql: String,
    #[serde(flatten)]
    pub result: Rows,
    /// The file that got the whole result.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore, value_type = Object)]
    pub output: Option<Written>,
    /// What a reader must know, such as how a file's ambiguous dates were read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// The refusal, when there is one.
    pub findings: Vec<Finding>,
    pub timings_ms: Timings,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CheckReport {
    /// Whether the guard admits it.
    pub allowed: bool,
    /// Their spans point into the query as it was given. `fixed` means fixed in `fixed_sql`.
    pub findings: Vec<Finding>,
    pub fixed_sql: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings_ms: Option<Timings>,
}

impl CheckReport {
    pub fn clean() -> Self {
        Self { allowed: true, findings: Vec::new(), fixed_sql: None, timings_ms: None }
    }
}
