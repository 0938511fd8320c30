//! Durable state, in SQLite or PostgreSQL.
//!
//! Each kind of record has a file, whose statements are written once for both engines. A new kind
//! is such a file and a migration.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod api_keys;
mod audit;
mod backend;
mod backups;
mod checkpoints;
mod conversations;
mod disputes;
mod error;
mod expiry;
mod filter;
mod home;
mod hosts;
mod jobs;
mod key;
mod keyring;
mod knowledge;
mod leases;
mod lessons;
mod live_turns;
mod memories;
mod migrations;
mod observations;
mod publications;
mod removed_users;
mod schemas;
mod secrets;
mod sharing;
mod sign_ins;
mod sources;
mod store;
mod text;
mod time;
mod traces;
mod turns;
mod unnamed;
mod uploads;
mod usage;
mod users;
mod vectors;

pub use api_keys::ApiKeyRecord;
pub use audit::{AuditEntry, AuditFilter};
pub use backups::{BackupError, Copied};
pub use checkpoints::BegunTurn;
pub use conversations::ConversationRecord;
pub use disputes::DisputeRecord;
pub use error::StoreError;
pub use expiry::Expiring;
pub use jobs::{JobRecord, JobState, NewJob};
pub use keyring::KeyPlace;
pub use knowledge::KnowledgeRecord;
pub use lessons::{Effect, LessonRecord};
pub use live_turns::LiveTurn;
pub use memories::MemoryRecord;
pub use migrations::FORMAT_VERSION;
pub use observations::Observations;
pub use publications::PublicationRecord;
pub use schemas::RecordedSchema;
pub use secrets::Rotation;
pub use sharing::{Grantee, PolicyRecord, Reach, Reached, ShareRecord};
pub use sources::{SourceChange, SourceDetails, SourceRecord};
pub use store::{Store, StoreSettings};
pub use traces::{NewTrace, TraceFilter, TraceRecord};
pub use turns::{AnswerTrail, TurnRecord};
pub use uploads::NewUpload;
pub use usage::{Spending, UsageRecord};
pub use users::{UserOrigin, UserRecord};
