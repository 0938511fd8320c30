//! The databases that questions are asked of: opening, describing, profiling and querying them.
//!
//! This crate is internal to Querent, and its API may change in any release.

pub mod demo;
mod error;
pub mod profile;
mod source;
pub mod sqlite;

use std::path::Path;
use std::sync::Arc;

pub use error::SourceError;
pub use source::{Limits, ResultColumn, Rows, Source};

/// Opens what `--db` names. `cache` holds what can be rebuilt, such as the demo database.
pub async fn open(name: &str, cache: &Path) -> Result<Arc<dyn Source>, SourceError> {
    if let Some((scheme, _)) = name.split_once("://") {
        return Err(SourceError::UnsupportedScheme(scheme.to_owned()));
    }
    let path = match name {
        demo::NAME => demo::ensure(cache).await?,
        _ => name.into(),
    };
    Ok(Arc::new(sqlite::SqliteSource::open(&path).await?))
}
