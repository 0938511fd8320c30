//! What an evaluation has done so far, kept on disk so that it can go on after a stop.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use querent_agent::text_file::cause;
use querent_agent::{Exchange, json_lines};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::report::Outcome;
use crate::{EvalError, Phase};

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub phase: Phase,
    /// The case's, among those that were chosen.
    pub place: usize,
    pub outcome: Outcome,
    /// What the next turn of its dialogue needs.
    pub exchange: Exchange,
}

pub(crate) struct Progress {
    folder: PathBuf,
    /// Locked while the evaluation runs.
    file: File,
    earlier: HashMap<(Phase, usize), Entry>,
    temporary: Option<TempDir>,
}

impl Progress {
    /// Works in a temporary folder if `folder` cannot be written, or another evaluation has it.
    pub fn open(folder: &Path, resumes: bool) -> Result<Self, EvalError> {
        let elsewhere = |_| {
            let temporary = tempfile::tempdir()?;
            let progress = Self::open_in(temporary.path(), false)?;
            Ok(Self { temporary: Some(temporary), ..progress })
        };
        Self::open_in(folder, resumes).or_else(elsewhere).map_err(failure)
    }

    fn open_in(folder: &Path, resumes: bool) -> io::Result<Self> {
        let path = folder.join("outcomes.jsonl");
        let content = fs::read(&path).unwrap_or_default();
        let file = json_lines::open_to_append(&path, &content)?;
        file.try_lock()?;
        let entries: Vec<Entry> =
            json_lines::parse(&content).ok().filter(|_| resumes).unwrap_or_default();
        let earlier = entries.into_iter().map(|it| ((it.phase, it.place), it)).collect();
        let progress = Self { folder: folder.to_owned(), file, earlier, temporary: None };
        if progress.earlier.is_empty() {
            progress.file.set_len(0)?;
            if progress.store_folder().exists() {
                fs::remove_dir_all(progress.store_folder())?;
            }
        }
        Ok(progress)
    }

    /// For what a playbook learns.
    pub fn store_folder(&self) -> PathBuf {
        self.folder.join("store")
    }

    pub fn can_resume(&self) -> bool {
        self.temporary.is_none()
    }

    pub fn earlier_count(&self) -> usize {
        self.earlier.len()
    }

    pub fn take_earlier(&mut self, phase: Phase, place: usize) -> Option<Entry> {
        self.earlier.remove(&(phase, place))
    }

    pub fn keep(&mut self, entry: &Entry) -> Result<(), EvalError> {
        json_lines::append(&mut self.file, entry).map_err(failure)
    }

    pub fn discard(self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

fn failure(error: io::Error) -> EvalError {
    EvalError::Progress(cause(&error))
}
