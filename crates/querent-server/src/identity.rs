//! Who a request is from. The gate decides that, and a handler that asks for it gets it or a 401.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use querent_agent::Caller;

use crate::App;
use crate::error::ApiError;

#[derive(Clone, Debug)]
pub struct Identity {
    pub caller: Caller,
    pub protocol: Protocol,
}

/// An admin, or the operator of a server without users.
pub struct Admin(pub Identity);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Rest,
    OpenAi,
    /// SQL Query Engine's routes.
    Inference,
    Mcp,
}

impl Protocol {
    pub fn of(path: &str) -> Self {
        match path.split('/').nth(1) {
            Some("v1") => Self::OpenAi,
            Some("inference") => Self::Inference,
            Some("mcp") => Self::Mcp,
            _ => Self::Rest,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rest => "rest",
            Self::OpenAi => "openai",
            Self::Inference => "inference",
            Self::Mcp => "mcp",
        }
    }
}

impl FromRequestParts<App> for Identity {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, ApiError> {
        parts.extensions.get().cloned().ok_or_else(|| {
            let message = "sign in, or send a key as `Authorization: Bearer KEY`";
            ApiError::new(StatusCode::UNAUTHORIZED, "unauthenticated", message)
        })
    }
}

impl FromRequestParts<App> for Admin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        let who = Identity::from_request_parts(parts, app).await?;
        let is_admin = who.caller.is_admin();
        is_admin
            .then_some(Self(who))
            .ok_or_else(|| ApiError::forbidden("only an admin may do this"))
    }
}
