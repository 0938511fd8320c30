//! Why an account was not changed, or a credential not accepted.

use axum::http::StatusCode;
use querent_agent::Error;
use querent_store::StoreError;

use crate::error::ApiError;

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("{message}")]
    Invalid { field: &'static str, message: String },
    #[error("there is no user `{0}`. `querent user list` shows those there are")]
    UnknownUser(String),
    /// What was given is not repeated, since it may be the key itself.
    #[error("there is no key with that id. `querent key list` shows those there are")]
    UnknownKey,
    #[error("cannot make a secret: {0}. Try again, and report it if it repeats")]
    Failed(String),
    #[error(transparent)]
    Agent(#[from] Error),
}

impl AccountError {
    pub(super) fn invalid(field: &'static str, message: impl Into<String>) -> Self {
        Self::Invalid { field, message: message.into() }
    }
}

impl From<StoreError> for AccountError {
    fn from(error: StoreError) -> Self {
        Self::Agent(error.into())
    }
}

impl From<AccountError> for ApiError {
    fn from(error: AccountError) -> Self {
        match error {
            AccountError::Invalid { field, message } => Self::invalid(message).about(field),
            AccountError::UnknownUser(name) => Self::not_found(
                "unknown_user",
                format!("there is no user `{name}`. Check the list of them"),
            ),
            AccountError::UnknownKey => Self::not_found(
                "unknown_key",
                "there is no key with that id. Check the list of them",
            ),
            AccountError::Failed(cause) => Self::internal(cause),
            AccountError::Agent(error) => error.into(),
        }
    }
}

pub fn unauthorized(code: &'static str, message: impl ToString) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, code, message)
}

pub fn unauthenticated() -> ApiError {
    unauthorized("unauthenticated", "sign in, or send a key as `Authorization: Bearer KEY`")
}
