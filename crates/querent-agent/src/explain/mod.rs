//! The words of an answer: its filters, its summary, and the check of a summary that a model wrote.
//!
//! Nothing here does I/O. A small model's summary is written by program. A hosted model is sent a
//! [`digest`], and its reply is shown only if [`accept`] finds every figure in it supported.

mod acceptance;
mod analysis;
mod cells;
mod digest;
mod figures;
mod prompt;
mod statistics;
mod summary;
mod wording;

use querent_sources::Rows;
use querent_sources::export::Written;
use querent_sql::catalog::Catalog;
use querent_sql::check::Finding;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::question::Question;

pub use acceptance::{Explanation, Rejected, accept, whole_sentences};
pub use digest::digest;
pub use figures::unsupported_figures;
pub use prompt::{ASSUMPTIONS_MARKER, REQUEST, prompt};
pub use summary::summary;
pub use wording::filters;

use crate::Language;

/// A question, the query that answers it, and what came of that.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub question: &'a Question,
    pub language: Language,
    pub query: &'a ReadOnlyQuery,
    pub catalog: &'a Catalog,
    /// Absent when the query was not run.
    pub rows: Option<&'a Rows>,
    pub output: Option<&'a Written>,
    pub findings: &'a [Finding],
}
