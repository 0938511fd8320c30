//! Scores a file of questions by running Querent's answers and the right queries side by side.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod cases;
mod report;
mod run;
pub mod scoring;

pub use cases::{Case, parse_cases};
pub use report::{DraftSummary, Outcome, Report, Summary};
pub use run::{COMPARED_ROWS, Evaluation};

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("{0}. A question file is a JSON list of objects with id, db_id, question and query")]
    BadFile(String),
    #[error(transparent)]
    Agent(#[from] querent_agent::Error),
}
