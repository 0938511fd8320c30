//! Everything Querent knows about SQL, with no I/O: the catalog, the guard, the checker and access
//! policies, and the reading of questions and queries by rule.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod bind;
pub mod catalog;
pub mod check;
pub mod compose;
pub mod dates;
mod dialect;
pub mod guard;
pub mod matching;
mod mend;
pub mod parts;
pub mod plan;
pub mod policy;
pub mod profile;
pub mod question;
pub mod readback;
pub mod relationships;
mod reserved;
mod script;
mod span;
mod synonyms;
mod syntax;
mod value;
pub mod vocabulary;
pub mod words;

pub use dialect::Dialect;
pub use script::statements;
pub use span::Span;
pub use value::Value;
