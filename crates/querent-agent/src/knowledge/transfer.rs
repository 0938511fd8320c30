//! Knowledge files that travel in a request, and have no folder on this machine.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::exchange::{self, Exchange};
use super::files::Folder;
use super::{Entry, KnowledgeError};
use crate::{Caller, Database, Error, Events, Querent};

/// Where the store notes that such files came from, so that it can tell who changed an entry since.
const ORIGIN: &str = "/(uploaded)";
const MOST_FILES: usize = 1000;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KnowledgeFile {
    /// Within the folder, with `/` between the parts.
    pub path: String,
    pub text: String,
}

impl Querent {
    /// All that the caller may see, wherever it is kept.
    pub async fn knowledge_files(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Vec<KnowledgeFile>, Error> {
        let listing = self.list_knowledge(caller, database, None, events, cancel).await?;
        let entries: Vec<Entry> = listing.entries.into_iter().map(|it| it.entry).collect();
        let scratch = scratch()?;
        Folder::read(scratch.path()).await?.put(&entries)?;
        let written = Folder::read(scratch.path()).await?.entries.into_iter();
        let mut paths: Vec<String> = written.filter_map(|it| it.file).collect();
        paths.sort();
        paths.dedup();
        let read = |path: String| match std::fs::read_to_string(scratch.path().join(&path)) {
            Ok(text) => Ok(KnowledgeFile { path, text }),
            Err(error) => Err(KnowledgeError::unreadable(scratch.path(), &error).into()),
        };
        paths.into_iter().map(read).collect()
    }

    /// An entry is removed only if it came from one of these files before, and has gone from it.
    pub async fn import_knowledge_files(
        &self,
        caller: &Caller,
        database: &Database,
        files: &[KnowledgeFile],
        force: bool,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Exchange, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        view.require_manager()?;
        let scratch = saved(files)?;
        let mut folder = Folder::read(scratch.path()).await?;
        for file in folder.faults.iter_mut().filter_map(|it| it.file.as_mut()) {
            let within = Path::new(file).strip_prefix(scratch.path());
            *file = within.map(|it| it.display().to_string()).unwrap_or_default();
        }
        folder.base.clear();
        let origin = Path::new(ORIGIN);
        let is_given = |file: &Path| files.iter().any(|it| origin.join(&it.path) == file);
        let mut outcome =
            exchange::import(&view, &folder, (origin, origin), is_given, force).await?;
        for file in outcome.conflicts.iter_mut().filter_map(|it| it.file.as_mut()) {
            *file = file.trim_start_matches(ORIGIN).trim_start_matches('/').to_owned();
        }
        Ok(outcome)
    }
}

fn saved(files: &[KnowledgeFile]) -> Result<TempDir, KnowledgeError> {
    if !(1..=MOST_FILES).contains(&files.len()) {
        return Err(KnowledgeError::Invalid(format!("give 1 to {MOST_FILES} files")));
    }
    let scratch = scratch()?;
    for (number, KnowledgeFile { path, text }) in (1..).zip(files) {
        let invalid = |problem: &str| KnowledgeError::Invalid(format!("file {number}: {problem}"));
        let is_plain = |part: &str| {
            (1..=200).contains(&part.len())
                && !part.starts_with('.')
                && !part.contains(|it: char| it.is_control() || matches!(it, '\\' | ':'))
        };
        let name = path.to_lowercase();
        let is_known = [".yaml", ".yml", ".md"].iter().any(|it| name.ends_with(it));
        if !is_known || path.len() > 1000 || !path.split('/').all(is_plain) {
            return Err(invalid("give a path such as terms.yaml or notes/fiscal-year.md"));
        }
        let target = scratch.path().join(path);
        let folder = target.parent().unwrap_or(scratch.path());
        if target.exists() || std::fs::create_dir_all(folder).is_err() {
            return Err(invalid("an earlier file has that path. Give each its own"));
        }
        std::fs::write(&target, text).map_err(|it| KnowledgeError::unwritable(&target, &it))?;
    }
    Ok(scratch)
}

fn scratch() -> Result<TempDir, KnowledgeError> {
    TempDir::with_prefix("querent-")
        .map_err(|it| KnowledgeError::unwritable(&std::env::temp_dir(), &it))
}
