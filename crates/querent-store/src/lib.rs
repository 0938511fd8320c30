//! Durable state, in SQLite or PostgreSQL.
//!
//! Each kind of record has a file, whose statements are written once for both engines. A new kind
//! is such a file and a migration.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod backend;
mod error;
mod home;
mod key;
mod keyring;
mod migrations;
mod schemas;
mod secrets;
mod sources;
mod store;

pub use error::StoreError;
pub use keyring::KeyPlace;
pub use migrations::FORMAT_VERSION;
pub use schemas::RecordedSchema;
pub use secrets::Rotation;
pub use sources::{SourceChange, SourceDetails, SourceRecord};
pub use store::{Store, StoreSettings};
