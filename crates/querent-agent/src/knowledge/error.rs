//! What can be wrong with knowledge.

use std::fmt;
use std::path::{Path, PathBuf};

use querent_sql::check::Finding;
use serde::Serialize;
use utoipa::ToSchema;

use crate::text_file::cause;

/// Why a call did nothing. Every message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum KnowledgeError {
    #[error("cannot read the knowledge at {path}: {cause}. Check the path")]
    Unreadable { path: PathBuf, cause: String },
    #[error("cannot write {path}: {cause}. Check the folder and its free space")]
    Unwritable { path: PathBuf, cause: String },
    #[error("{0} has no .yaml, .yml or .md file. Name a folder of them, or one such file")]
    NoFiles(PathBuf),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Misfit(String),
    #[error("the guard refused the SQL: {0}")]
    Refused(String),
    #[error("no entry is called {name}. {hint}")]
    Unknown { name: String, hint: String },
    #[error("several entries are called {name}. Give one of their ids: {ids}")]
    Ambiguous { name: String, ids: String },
    #[error("{0} is in the store, and --knowledge changes only files. Leave that option out")]
    InStore(String),
    #[error("{id} comes from dbt, whose files Querent only reads. Change it at {origin}")]
    InDbt { id: String, origin: String },
    #[error(
        "{0} was left as it is: it has a fault, or a form such as an alias that this change would \
         spoil. See `querent knowledge check`, or make the change in an editor"
    )]
    Uneditable(PathBuf),
    #[error(
        "{0} only continues text, and cannot describe tables. Choose a chat model with --model"
    )]
    NoChat(String),
}

impl KnowledgeError {
    pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::Unreadable { path: path.to_owned(), cause: cause(error) }
    }

    pub(super) fn unwritable(path: &Path, error: &std::io::Error) -> Self {
        Self::Unwritable { path: path.to_owned(), cause: cause(error) }
    }
}

/// Something wrong with one file or entry, which stops no other. Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Fault {
    pub code: &'static str,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// The entry, where there is one.
    pub id: Option<String>,
    pub message: String,
}

impl Fault {
    pub(super) fn in_file(path: &Path, line: Option<usize>, message: impl Into<String>) -> Self {
        let file = Some(path.display().to_string());
        Self { code: "faulty-file", file, line, id: None, message: message.into() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|it| format!(":{it}")).unwrap_or_default();
        let place = self.file.as_ref().map(|file| format!("{file}{line}"));
        for part in place.iter().chain(&self.id) {
            write!(formatter, "{part}: ")?;
        }
        formatter.write_str(&self.message)
    }
}

/// A finding and its hint, as one message.
pub(super) fn in_words(finding: &Finding) -> String {
    match &finding.hint {
        Some(hint) => format!("{}; {hint}", finding.message),
        None => finding.message.clone(),
    }
}
