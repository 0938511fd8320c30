//! Why a call gave no result. Every message names the cause and the fix.

use querent_models::ModelError;
use querent_sources::SourceError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error(
        "the question is empty. Say what you want to know, such as \"How many orders are there?\""
    )]
    EmptyQuestion,
    #[error("the question has {length} characters, and the limit is {limit}. Ask a shorter one")]
    LongQuestion { length: usize, limit: usize },
    #[error("no table matches --include-tables and --exclude-tables. Widen the patterns")]
    NoTables,
    #[error(
        "the schema of {tables} tables is larger than the model's context ({detail}). Choose \
         tables with --include-tables, or use a --model or --context-tokens that takes more"
    )]
    SchemaTooLarge { tables: usize, detail: String },
    #[error(
        "{0} runs on a server, so there is nothing to download. Name `local`, or `hf:OWNER/REPO`"
    )]
    NotDownloadable(String),
    #[error(transparent)]
    Source(SourceError),
    #[error(transparent)]
    Model(ModelError),
}

impl Error {
    /// Whether the caller asked for something that makes no sense, rather than something that failed.
    pub fn is_misuse(&self) -> bool {
        matches!(
            self,
            Self::EmptyQuestion
                | Self::LongQuestion { .. }
                | Self::NoTables
                | Self::NotDownloadable(_)
        )
    }
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Cancelled => Self::Cancelled,
            other => Self::Source(other),
        }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Cancelled => Self::Cancelled,
            other => Self::Model(other),
        }
    }
}
