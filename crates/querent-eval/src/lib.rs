//! Scores a file of questions by running Querent's answers and the right queries side by side.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod cases;
mod report;
mod run;
pub mod scoring;
mod selection;

pub use cases::{Case, parse_cases};
pub use report::{DraftSummary, Outcome, Report, Summary};
pub use run::{COMPARED_ROWS, Evaluation};
pub use selection::Selection;

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("{0}. A question file is a JSON list of objects with id, db_id, question and query")]
    BadFile(String),
    #[error("no question has the difficulty `{name}`. {}", match known.is_empty() {
        true => "The file gives none, so leave out --difficulty".to_owned(),
        false => format!("The file has {}", known.join(", ")),
    })]
    UnknownDifficulty { name: String, known: Vec<String> },
    #[error(transparent)]
    Agent(#[from] querent_agent::Error),
}
