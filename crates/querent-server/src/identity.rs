//! Who a request is from. The gate decides that, and a handler that asks for it gets it or a 401.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use querent_agent::{Caller, Person};
use querent_store::UserRecord;

use crate::App;
use crate::error::ApiError;

#[derive(Clone, Debug)]
pub struct Identity {
    pub caller: Caller,
    pub protocol: Protocol,
    pub budget: Budget,
    pub credential: Credential,
}

/// An admin, or the operator of a server without users.
pub struct Admin(pub Identity);

/// A user's own. What is absent is the server's default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
}

/// What showed who they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// The operator needs none.
    None,
    Key,
    OpenWebuiKey,
    Session,
    /// An identity provider's.
    Token,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Rest,
    OpenAi,
    /// SQL Query Engine's routes.
    Inference,
    Mcp,
}

impl Identity {
    pub fn operator(app: &App, protocol: Protocol) -> Self {
        let caller = Caller::operator(app.tables.clone());
        Self { caller, protocol, budget: Budget::default(), credential: Credential::None }
    }

    pub fn of(app: &App, user: UserRecord, credential: Credential) -> Self {
        let UserRecord { id, name, is_admin, groups, attributes, daily_tokens, daily_cost, .. } =
            user;
        let is_admin = is_admin && credential != Credential::OpenWebuiKey;
        let person = Some(Arc::new(Person { login: name, is_admin, groups, attributes }));
        Self {
            caller: Caller { name: id, tables: app.tables.clone(), person },
            protocol: Protocol::Rest,
            budget: Budget { daily_tokens, daily_cost },
            credential,
        }
    }

    /// Refuses one who is only named by Open WebUI, and so may not manage keys or passwords.
    pub fn require_own_credential(&self) -> Result<(), ApiError> {
        match self.credential {
            Credential::OpenWebuiKey => Err(ApiError::forbidden(
                "Open WebUI's key cannot manage keys or passwords. Sign in, or use another key",
            )),
            _ => Ok(()),
        }
    }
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
        parts.extensions.get().cloned().ok_or_else(crate::auth::unauthenticated)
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
