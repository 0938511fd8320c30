//! Why a call gave no result. Every message names the cause and the fix.

use std::path::PathBuf;

use querent_models::ModelError;
use querent_models::hub::format_size;
use querent_sources::SourceError;
use querent_sources::export::ExportError;
use querent_store::StoreError;

use crate::knowledge::KnowledgeError;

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
        "the prompt is larger than the model's context, even with few tables ({detail}). Use a \
         --model or --context-tokens that takes more"
    )]
    PromptTooLong { detail: String },
    #[error(
        "the next model call would pass this turn's ceiling of {limit} tokens. Raise --turn-tokens"
    )]
    TurnTokens { limit: u64 },
    #[error(
        "the next model call would pass this conversation's ceiling of {limit} tokens. Start \
         another conversation, or raise --conversation-tokens"
    )]
    ConversationTokens { limit: u64 },
    #[error(
        "a conversation's id is 1 to {limit} characters on one line. Choose another --conversation"
    )]
    BadConversationId { limit: usize },
    #[error("there is no conversation {0}. `querent conversation list` shows those that there are")]
    UnknownConversation(String),
    #[error("there is no answer {0}. `querent conversation show` gives each answer's id")]
    UnknownAnswer(String),
    #[error(
        "no query gave that answer, so there is none to verify. For a question that got none, give --wrong --sql \"SQL\""
    )]
    NothingToVerify,
    #[error("that query does not run: {0}. Try it with `querent sql` first")]
    BadCorrection(String),
    #[error("its server did not reply in time")]
    SlowEmbedder,
    #[error("a memory is 1 to {limit} characters. Put anything longer in a knowledge file")]
    BadMemory { limit: usize },
    #[error("nothing is remembered under the id `{0}`. `querent memory list` shows the ids")]
    UnknownMemory(String),
    #[error(
        "{0} runs on a server, so there is nothing to download. Name `local`, or `hf:OWNER/REPO`"
    )]
    NotDownloadable(String),
    #[error("{0} is part of the source, and would be overwritten. Choose another --output")]
    OutputIsSource(PathBuf),
    #[error(transparent)]
    Output(ExportError),
    #[error(
        "a source's name is up to 64 letters, digits, - and _, starts with a letter or a digit, \
         and is not `demo`. The name comes first: `querent source add NAME LOCATION`"
    )]
    BadSourceName,
    /// What was given for a source, an upload or a host makes no sense.
    #[error("{0}")]
    BadSource(String),
    /// A location or a file does not open. It names no path on this machine.
    #[error("{0}")]
    Unusable(String),
    #[error(
        "the upload takes {}, and the owner's others take {} of the {} allowed. Remove an uploaded \
         source, or send less",
        format_size(*bytes), format_size(*used), format_size(*limit)
    )]
    UploadQuota { bytes: u64, used: u64, limit: u64 },
    #[error("there are {0} sources. Name one as `source`")]
    WhichSource(usize),
    #[error("{0}")]
    Forbidden(String),
    /// A share, a policy or an offer that cannot be saved.
    #[error("{0}")]
    BadAccess(String),
    #[error("the source is not shared with {0}. Check the list of its shares")]
    UnknownShare(String),
    #[error("the source has no policy for {0}. Check the list of its policies")]
    UnknownPolicy(String),
    /// What another call was told, which this one had waited for.
    #[error("{0}")]
    Unopened(String),
    #[error("no source is named {0}. `querent source list` shows those that there are")]
    UnknownSource(String),
    #[error(
        "there is no database at {0}, and no source of that name. Check the path, see `querent source list`, or try `--db demo`"
    )]
    NeitherSourceNorPath(String),
    #[error(
        "{place} lacks the key to {secrets} of the store's secrets. Copy it there from the machine that wrote them"
    )]
    LockedSecrets { secrets: usize, place: String },
    #[error(
        "{0} is not a registered source, so its password and parameters were not kept. Give its \
         whole URL as --db, or register it with `querent source add`"
    )]
    UnnamedLogin(String),
    #[error("there is no job {0}. `querent job list` shows those that there are")]
    UnknownJob(String),
    #[error("the job {0} is running now. Let it end, or stop it with `querent job discard {0}`")]
    JobRunning(String),
    #[error(transparent)]
    Knowledge(#[from] KnowledgeError),
    #[error(transparent)]
    Replies(#[from] crate::RepliesError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Source(SourceError),
    #[error(transparent)]
    Model(ModelError),
}

impl Error {
    /// Whether all that failed was getting a reply, so that what is in hand may still serve.
    pub(crate) fn is_about_the_model(&self) -> bool {
        matches!(
            self,
            Self::Model(_)
                | Self::PromptTooLong { .. }
                | Self::TurnTokens { .. }
                | Self::ConversationTokens { .. }
        )
    }

    /// Whether the caller asked for something that makes no sense, rather than something that failed.
    pub fn is_misuse(&self) -> bool {
        matches!(
            self,
            Self::EmptyQuestion
                | Self::LongQuestion { .. }
                | Self::Store(StoreError::UserNameTaken(_) | StoreError::LastAdmin(_))
                | Self::NoTables
                | Self::Knowledge(KnowledgeError::Invalid(_))
                | Self::BadConversationId { .. }
                | Self::BadMemory { .. }
                | Self::BadAccess(_)
                | Self::OutputIsSource(_)
                | Self::Output(_)
                | Self::BadSourceName
                | Self::BadSource(_)
                | Self::NotDownloadable(_)
        )
    }
}

impl From<SourceError> for Error {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Cancelled | SourceError::Export(ExportError::Cancelled) => Self::Cancelled,
            SourceError::NotAllowed(message) => Self::Forbidden(message),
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
