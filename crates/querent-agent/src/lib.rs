//! The facade: a question in, typed events and a checked answer out.
//!
//! This crate is internal to Querent, and its API may change in any release.

mod answer;
mod assessment;
mod attempt;
mod caller;
mod catalogs;
mod checking;
pub mod conversation;
mod cost;
mod database;
mod embeddings;
mod error;
mod event;
pub mod explain;
mod facade;
mod feedback;
mod file_stamps;
pub mod jobs;
pub mod json_lines;
pub mod knowledge;
mod language;
pub mod memory;
mod models;
pub mod names;
mod note;
pub mod objection;
mod playbook;
mod prompt;
mod publishing;
mod readiness;
mod recall;
mod replies;
pub mod reply;
mod retrieval;
mod reviews;
mod settings;
mod sources;
pub mod spans;
mod stages;
mod summary;
pub mod text_file;
mod threads;
pub mod triage;
mod turn;
mod view;

pub use answer::{
    Answer, Attempt, CheckReport, Confidence, QueryResult, Status, Timings, ToolUse, Usage,
};
pub use caller::{Caller, Person, TablePatterns};
pub use conversation::{ConversationSummary, Exchange, PastTurn, new_conversation_id};
pub use cost::{Approval, Cost};
pub use database::Database;
pub use embeddings::{EmbeddingChoice, EmbeddingSettings, Embeddings};
pub use error::Error;
pub use event::{Event, Events};
pub use facade::{Ask, Querent, guard_only};
pub use feedback::{Feedback, Verdict};
pub use language::Language;
pub use memory::{Memory, MemoryKind, short_id};
pub use models::{ModelChoice, Models};
pub use note::{Note, NoteKind};
pub use playbook::Lesson;
pub use publishing::Publication;
pub use querent_models::embedded::{capabilities, require as require_embedded};
pub use querent_models::hub::{HubConfig, format_size};
pub use querent_models::library::Installed;
pub use querent_models::{ModelError, Prices, Progress};
pub use querent_sources::export::{Written, csv_text};
pub use querent_sources::files::{DateOrder, ImportOptions};
pub use querent_sources::is_url;
pub use querent_sources::server::without_password;
pub use querent_sources::sqlite::library_version as sqlite_version;
pub use querent_sources::{ResultColumn, Rows, SourceError};
pub use querent_sql::catalog::Kind;
pub use querent_sql::check::{Finding, Severity};
pub use querent_sql::policy::Policy;
pub use querent_sql::{Dialect, Span, Value, statements, words};
pub use querent_store::{Copied, Rotation};
pub use readiness::{ModelState, Readiness};
pub use replies::{Replayed, Replies, RepliesError};
pub use retrieval::{
    FoundNote, FoundTable, FoundValue, Mode, Search, SearchReport, SearchTimings, Survey,
};
pub use reviews::Review;
pub use settings::{Effort, ModelSettings, Settings, ToolLimits};
pub use sources::policies::{GroupPolicy, parse_policy};
pub use sources::shares::Share;
pub use sources::{
    Available, ColumnDetail, ColumnOutline, Delivery, Indexing, IndexingState, NewSource,
    Registration, SourceDescription, SourceEdit, SourceSummary, SourceTrial, Sources, Staging,
    TableDetail, TableOutline, TablePage, TableReference, UploadedFile, host_rule,
};
pub use stages::Stage;
pub use tokio_util::sync::CancellationToken;
