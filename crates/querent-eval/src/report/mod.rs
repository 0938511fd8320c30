//! What an evaluation found. These types are the JSON of its report: add, never rename.

mod behaviour;
mod outcome;
mod playbook;
mod spending;
mod summary;
mod tally;

pub use behaviour::{DraftSummary, Faithfulness, MemoryUse, TableRecall, ToolSummary};
use jiff::Timestamp;
pub use outcome::{Draft, Explanation, Outcome, ScoredAttempt, Tables};
pub use playbook::Playbook;
use serde::Serialize;
pub use spending::{Latency, Spending};
pub use summary::Summary;
pub use tally::{Swing, Tally};

#[derive(Debug, Serialize)]
pub struct Report {
    pub created_at: Timestamp,
    pub setup: Setup,
    pub summary: Summary,
    pub cases: Vec<Outcome>,
    /// A playbook's holdout, with nothing learned yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before_learning: Vec<Outcome>,
    /// A playbook's `learn` split.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub learning: Vec<Outcome>,
}

/// What was measured. It holds no password.
#[derive(Debug, Serialize)]
pub struct Setup {
    pub version: &'static str,
    pub mode: String,
    pub model: String,
    pub effort: String,
    pub repairs: usize,
    pub without: Vec<String>,
    pub source: String,
    pub loaded_into: Option<String>,
    pub knowledge: Option<String>,
    pub allows_extra_columns: bool,
    pub judge: Option<String>,
}
