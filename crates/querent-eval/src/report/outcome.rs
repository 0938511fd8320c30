//! How one case fared. What the agent's types wrote is kept as JSON, which a resumed run reads back.

use querent_agent::{Confidence, NoteKind, Status, ToolUse, Usage};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub id: Value,
    pub db_id: String,
    pub question: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<String>,
    /// Its place in its dialogue, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
    pub status: Status,
    pub message: Option<String>,
    pub model: Option<String>,
    pub sql: Option<String>,
    pub gold_sql: Option<String>,
    /// By the scoring that was chosen, as are the marks of attempts and drafts.
    pub correct: bool,
    pub correct_strictly: bool,
    pub correct_with_extra_columns: bool,
    /// Why the right query gave nothing to compare with. The case then counts as wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold_error: Option<String>,
    pub confidence: Confidence,
    pub findings: Vec<Value>,
    pub attempts: Vec<ScoredAttempt>,
    /// Whether the model's first draft was right as it was written, before any mend.
    pub first_draft_correct: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    /// Absent unless there is both a right query and a given one.
    pub tables: Option<Tables>,
    /// Absent unless a query ran.
    pub explanation: Option<Explanation>,
    pub verified: bool,
    /// The kind of each citation.
    pub cited: Vec<NoteKind>,
    pub tool_uses: Vec<ToolUse>,
    /// The model called a tool more often than it may, and was refused.
    pub passed_a_tool_limit: bool,
    pub usage: Usage,
    pub timings_ms: Value,
    /// The part of `timings_ms` that the model once took over replies that were now replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed_ms: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ScoredAttempt {
    #[serde(flatten)]
    pub attempt: Value,
    /// As it ran, after its mends.
    pub correct: bool,
}

/// How a case's own draft fares as it was written.
#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    pub ran: bool,
    pub correct: bool,
    pub findings: Vec<Value>,
    pub check_ms: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tables {
    /// Those that the right query reads.
    pub needed: Vec<String>,
    /// Those of them that the prompt left out.
    pub not_shown: Vec<String>,
    /// Those of them that the answer's query does not read.
    pub not_used: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Explanation {
    pub text: String,
    pub unsupported_figures: Vec<String>,
    /// The model's own summary had such a figure, so the program's took its place.
    pub replaced: bool,
    /// Absent without a judge, or when it gave no verdict.
    pub judged_faithful: Option<bool>,
}

impl Outcome {
    pub(crate) fn first_draft(&self) -> Option<&ScoredAttempt> {
        self.attempts.iter().find(|it| it.attempt["composed"] != true)
    }

    pub fn total_ms(&self) -> f64 {
        self.timings_ms["total"].as_f64().unwrap_or_default()
    }
}
