//! The databases that questions are asked of: opening, describing, profiling and querying them.
//!
//! This crate is internal to Querent, and its API may change in any release.

pub mod demo;
mod error;
pub mod export;
mod feed;
pub mod files;
mod listing;
pub mod mssql;
mod open;
pub mod oracle;
pub mod profile;
pub mod server;
mod source;
pub mod sqlite;
mod worker;

pub use error::SourceError;
pub use feed::{Feed, Limits, ResultColumn, Rows};
pub use open::{Opened, Options, open};
pub use source::Source;
