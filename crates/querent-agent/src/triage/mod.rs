//! What a program decides about a question before a model sees it.
//!
//! A small model whose decoding is constrained to SQL writes a query whatever it is asked: it can
//! neither decline nor ask back. The rules are English, and when in doubt they leave the question
//! to the model.

mod about_schema;
mod ambiguity;
mod columns;
mod lexicon;
mod rewordings;
mod schema_request;
mod spelling;
mod suggestions;
mod terms;
mod unanswerable;
mod vectors;

pub use about_schema::{SchemaAnswer, about_schema};
pub use ambiguity::{Clarification, ambiguity};
pub use rewordings::rewordings;
pub use unanswerable::{Unanswerable, unanswerable};
pub use vectors::WordVectors;
