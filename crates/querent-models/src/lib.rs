//! Language models: the embedded runtime, hosted APIs, downloads and conversion.
//!
//! This crate is internal to Querent, and its API may change in any release.

pub mod convert;
pub mod embedded;
mod embedder;
mod error;
pub mod hosted;
mod http;
pub mod hub;
pub mod library;
mod model;
mod prices;
mod purpose;
mod tools;

pub use embedder::{Embedder, TextKind};
pub use error::ModelError;
pub use model::{
    Candidate, Constraint, Guesser, Message, Model, ModelInfo, Progress, Prompt, Reply, Reporter,
    Request, Role, Usage, Verdict,
};
pub use prices::Prices;
pub use purpose::Purpose;
pub use tools::{Echo, Tool, ToolCall};
