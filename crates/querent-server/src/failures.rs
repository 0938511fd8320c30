//! What a client is told when the facade fails.
//!
//! The facade's messages are for the operator, and may name paths, hosts and commands. So only
//! those listed here are passed on, and an error that is not listed is an internal one.

use std::time::Duration;

use axum::http::StatusCode;
use querent_agent::knowledge::KnowledgeError;
use querent_agent::{Error, SourceError, words};
use querent_store::StoreError;

use crate::error::ApiError;

const SOON: Duration = Duration::from_secs(5);

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let unknown = |code, kind: &str, name: &str| {
            let message = format!("you have no {kind} `{}`. Check the list of them", shown(name));
            Self::not_found(code, message)
        };
        match error {
            Error::Cancelled => Self::new(StatusCode::CONFLICT, "cancelled", "it was cancelled"),
            Error::EmptyQuestion | Error::LongQuestion { .. } | Error::BadMemory { .. } => {
                Self::invalid(error)
            }
            Error::BadConversationId { limit } => {
                Self::invalid(format!("a conversation's id is 1 to {limit} characters on one line"))
                    .about("conversation")
            }
            Error::BadSourceName => Self::invalid(
                "a source's name is up to 64 letters, digits, - and _, starts with a letter or a \
                 digit, and is not `demo`",
            )
            .about("name"),
            Error::BadSource(message) => Self::invalid(message),
            Error::Unusable(message) => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, "source_unusable", message)
            }
            Error::UploadQuota { .. } => {
                Self::new(StatusCode::PAYLOAD_TOO_LARGE, "quota_exceeded", error)
            }
            Error::WhichSource(0) => Self::not_found(
                "unknown_source",
                "you have no source yet. Add one, or ask an owner to share theirs",
            ),
            Error::WhichSource(_) => Self::invalid(error).about("source"),
            Error::NothingToVerify => {
                Self::invalid("no query gave that answer. Give the right one")
            }
            Error::BadCorrection(cause) => {
                Self::invalid(format!("that query does not run: {cause}")).about("sql")
            }
            Error::Forbidden(message) => Self::forbidden(message),
            Error::BadAccess(message) => Self::invalid(message),
            Error::UnknownShare(_) => Self::not_found("unknown_share", error),
            Error::UnknownPolicy(_) => Self::not_found("unknown_policy", error),
            Error::NoTables => {
                Self::forbidden("no table of this source is open to you. Ask its owner")
            }
            Error::UnknownSource(name) => unknown("unknown_source", "source", &name),
            Error::UnknownConversation(id) => unknown("unknown_conversation", "conversation", &id),
            Error::UnknownAnswer(id) => unknown("unknown_answer", "answer", &id),
            Error::UnknownMemory(id) => unknown("unknown_memory", "memory or lesson", &id),
            Error::UnknownJob(id) => unknown("unknown_job", "job", &id),
            Error::JobRunning(_) => conflict("that job is running now. Let it end, or discard it"),
            Error::TurnTokens { .. } | Error::ConversationTokens { .. } => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, "token_ceiling", error)
            }
            Error::PromptTooLong { .. } => Self::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "context_length_exceeded",
                "the prompt is larger than the model's context. Ask a shorter question",
            ),
            Error::Model(_) | Error::SlowEmbedder => {
                Self::logged(StatusCode::BAD_GATEWAY, "model_failed", "the model failed", error)
            }
            Error::Unopened(_) => source_failed(error),
            Error::Knowledge(error) => error.into(),
            Error::Source(error) => error.into(),
            Error::Store(error) => error.into(),
            other => Self::internal(other),
        }
    }
}

impl From<KnowledgeError> for ApiError {
    fn from(error: KnowledgeError) -> Self {
        use KnowledgeError::*;
        match error {
            Invalid(_) | Misfit(_) | Ambiguous { .. } | NoChat(_) => Self::invalid(error),
            Refused(_) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, "refused", error),
            Unknown { .. } => Self::not_found("unknown_entry", error),
            NoFiles(_) => Self::invalid("give at least one .yaml, .yml or .md file"),
            InStore(_) | InDbt { .. } | Uneditable(_) => {
                conflict("that entry is kept in a file, and must be changed there")
            }
            other => Self::internal(other),
        }
    }
}

impl From<SourceError> for ApiError {
    fn from(error: SourceError) -> Self {
        match error {
            SourceError::Cancelled => Error::Cancelled.into(),
            SourceError::Forbidden(message) => Self::forbidden(message),
            _ if error.is_about_the_query() => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, "query_failed", error)
            }
            _ => source_failed(error),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        use StoreError::*;
        match error {
            NameTaken(_) | ConversationRemoved(_) | UploadGone => conflict(error),
            ConversationElsewhere { .. } => {
                conflict("that conversation is about another source. Start a new one")
            }
            Removed(_) => Self::not_found("unknown_source", "that source has been removed"),
            NulInText => Self::invalid(error),
            UserNameTaken(_) | TooManyKeys(_) => conflict(error),
            LastAdmin(_) => Self::new(StatusCode::CONFLICT, "last_admin", error),
            UserRemoved => Self::not_found("unknown_user", error),
            Busy(_)
            | Server(_)
            | Failed { .. }
            | DiskFull(_)
            | Newer { .. }
            | MissingKey { .. }
            | OtherKeyInUse(_) => {
                let message = "the server cannot use its store just now";
                Self::logged(StatusCode::SERVICE_UNAVAILABLE, "store_failed", message, error)
                    .retry_after(SOON)
            }
            other => Self::internal(other),
        }
    }
}

/// The error that ended a turn, from the code that its trace keeps. Any code above that can end one
/// has a row here.
pub fn recalled(code: &str) -> ApiError {
    const UNUSABLE: StatusCode = StatusCode::UNPROCESSABLE_ENTITY;
    let known = [
        (StatusCode::BAD_GATEWAY, "model_failed", "the model failed"),
        (StatusCode::BAD_GATEWAY, "source_failed", "the source's database failed"),
        (StatusCode::SERVICE_UNAVAILABLE, "store_failed", "the server could not use its store"),
        (StatusCode::BAD_REQUEST, "invalid_request", "the request was not valid"),
        (StatusCode::FORBIDDEN, "forbidden", "the source was not open to you"),
        (StatusCode::NOT_FOUND, "unknown_source", "the source was not found"),
        (StatusCode::NOT_FOUND, "unknown_conversation", "the conversation was not found"),
        (StatusCode::NOT_FOUND, "unknown_user", "the user was not found"),
        (StatusCode::CONFLICT, "conflict", "the conversation is gone, or is about another source"),
        (UNUSABLE, "source_unusable", "the source could not be used"),
        (UNUSABLE, "query_failed", "a query failed"),
        (UNUSABLE, "token_ceiling", "a ceiling on tokens was reached"),
        (UNUSABLE, "context_length_exceeded", "the prompt was larger than the model's context"),
    ];
    let other = (StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the server failed");
    let (status, code, cause) = known.into_iter().find(|it| it.1 == code).unwrap_or(other);
    ApiError::new(status, code, format!("{cause}. The details were not kept, so ask again"))
}

fn source_failed(cause: impl std::fmt::Display) -> ApiError {
    let message = "the source's database cannot be used";
    ApiError::logged(StatusCode::BAD_GATEWAY, "source_failed", message, cause)
}

fn conflict(message: impl ToString) -> ApiError {
    ApiError::new(StatusCode::CONFLICT, "conflict", message)
}

/// A name that a client gave, fit to repeat. It may be a URL with a password.
pub fn shown(name: &str) -> String {
    words::shortened(&querent_agent::without_password(name), 130)
}
