//! The databases that questions are asked of: opening, describing, profiling and querying them.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod cell;
pub mod demo;
mod duckdb;
mod error;
pub mod export;
mod feed;
pub mod files;
mod listing;
mod mssql;
mod mysql;
mod open;
mod oracle;
mod panics;
pub mod postgres;
pub mod profile;
mod restricted;
mod schemas;
pub mod server;
mod source;
pub mod sqlite;
#[cfg(test)]
mod unguarded_tests;
mod worker;

pub use error::SourceError;
pub use feed::{Feed, Limits, ResultColumn, Rows};
pub use open::{Opened, Options, engine_of, is_url, open, paths_in};
pub use restricted::restricted;
pub use source::Source;
