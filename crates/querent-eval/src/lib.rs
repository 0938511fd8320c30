//! Scores a file of questions by running Querent's answers and the right queries side by side.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod cases;
mod comparison;
mod examiner;
mod learning;
mod mode;
mod progress;
pub mod report;
mod run;
pub mod scoring;
mod selection;

pub use cases::{Case, DEMO_QUESTIONS, Split, parse_cases};
pub use comparison::{Change, Comparison, SavedReport};
pub use mode::Mode;
pub use run::{Evaluation, Phase, Step};
pub use selection::Selection;

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("{0}. A question file is a JSON list of objects with id, db_id, question and query")]
    BadFile(String),
    #[error("{0}. Name a JSON report that `querent eval` wrote")]
    BadReport(String),
    #[error("no question has the difficulty `{name}`. {}", match known.is_empty() {
        true => "The file gives none, so leave out --difficulty".to_owned(),
        false => format!("The file has {}", known.join(", ")),
    })]
    UnknownDifficulty { name: String, known: Vec<String> },
    #[error("no chosen question is in the `{0}` split. Give some \"split\": \"{0}\" in the file")]
    EmptySplit(Split),
    #[error(
        "cannot keep the evaluation's progress: {0}. Free some space, or choose another --cache"
    )]
    Progress(String),
    #[error(transparent)]
    Agent(#[from] querent_agent::Error),
}
