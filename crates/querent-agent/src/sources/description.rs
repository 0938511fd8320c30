//! What is said of a source to those who manage it.

use querent_sources::files::ImportOptions;
use querent_sql::catalog::Catalog;
use querent_store::{SourceRecord, Store};
use serde::Serialize;
use utoipa::ToSchema;

use super::opening::Origin;
use super::{Available, Registration, Sources, StoredOptions, TableOutline, UploadedFile};
use crate::retrieval::job;
use crate::{Caller, Database, Error};

/// Public JSON, as is all in this file: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SourceSummary {
    pub id: String,
    pub name: String,
    pub dialect: String,
    /// Without its password.
    pub location: String,
    pub description: String,
    pub import: ImportOptions,
    /// Empty unless it was uploaded.
    pub files: Vec<UploadedFile>,
    pub created_at: jiff::Timestamp,
    pub updated_at: jiff::Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SourceDescription {
    #[serde(flatten)]
    pub summary: SourceSummary,
    /// As they were last seen.
    pub tables: Vec<TableOutline>,
    /// How they differ from those seen before this call.
    pub changes: Vec<String>,
    /// What importing its files read, decided or dropped, if this call opened them.
    pub notes: Vec<String>,
    /// Readings of those files that could be wrong.
    pub doubts: Vec<String>,
    pub indexing: Indexing,
}

/// The vectors for searching by meaning. Questions are answered meanwhile, by words alone.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Indexing {
    pub state: IndexingState,
    pub done: u64,
    /// Those that searches have asked for. A small schema with no knowledge needs none.
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IndexingState {
    Ready,
    Indexing,
    /// Its job failed too often, and waits to be retried.
    Failed,
}

impl Sources {
    /// The caller's own.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<SourceSummary>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(Vec::new()) };
        Ok(store.sources(&caller.name).await?.iter().map(summary).collect())
    }

    /// Does not connect.
    pub async fn show(&self, caller: &Caller, name: &str) -> Result<SourceDescription, Error> {
        described(&self.managed(caller, name).await?, None).await
    }

    /// None under a policy, since the counts would tell of hidden tables.
    pub async fn indexing(&self, source: &Available) -> Result<Option<Indexing>, Error> {
        match source.is_restricted {
            true => Ok(None),
            false => indexing(self.store().await?, &source.id).await.map(Some),
        }
    }
}

pub(super) fn summary(record: &SourceRecord) -> SourceSummary {
    let StoredOptions { import, origin, .. } = StoredOptions::of(record);
    SourceSummary {
        id: record.id.clone(),
        name: record.name.clone(),
        dialect: record.engine.clone(),
        location: record.shown_location.clone(),
        description: record.description.clone(),
        import,
        files: if let Origin::Upload(upload) = origin { upload.files } else { Vec::new() },
        created_at: record.created_at,
        updated_at: record.updated_at,
    }
}

/// `seen` is the database and its schema, if that was just read.
pub(super) async fn described(
    registration: &Registration,
    seen: Option<(&Database, &Catalog)>,
) -> Result<SourceDescription, Error> {
    let changes = match seen {
        Some((_, catalog)) => registration.notice_changes(catalog).await?,
        None => Vec::new(),
    };
    let report = seen.and_then(|it| it.0.report.clone()).unwrap_or_default();
    Ok(SourceDescription {
        summary: summary(&registration.record),
        tables: registration.outline().await?.unwrap_or_default(),
        changes,
        notes: report.lines,
        doubts: report.doubts,
        indexing: indexing(&registration.store, &registration.record.id).await?,
    })
}

async fn indexing(store: &Store, source_id: &str) -> Result<Indexing, Error> {
    let (done, total) = store.vector_counts(source_id).await?;
    let state = if done == total {
        IndexingState::Ready
    } else if store.has_dead_job(source_id, job::KIND).await? {
        IndexingState::Failed
    } else {
        IndexingState::Indexing
    };
    Ok(Indexing { state, done, total })
}
