//! The layer that every request passes. All but sign-in, health and the web app need an identity.

use std::sync::atomic::Ordering;

use axum::extract::{Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{browser, credentials};
use crate::App;
use crate::error::ApiError;
use crate::identity::{Identity, Protocol};
use crate::router::GUARDED_ROOTS;

const SIGN_IN_PATHS: &[&str] = &[
    "/api/v1/auth/methods",
    "/api/v1/auth/login",
    "/api/v1/auth/logout",
    "/api/v1/auth/oidc/login",
    "/api/v1/auth/oidc/callback",
];

pub async fn gate(State(app): State<App>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let admission = match is_public(&head) {
        true => admit_anyone(&app, &head).await,
        false => identify(&app, &head).await.map(|who| {
            head.extensions.insert(who);
        }),
    };
    match admission {
        Ok(()) => next.run(Request::from_parts(head, body)).await,
        Err(error) => error.into_response(),
    }
}

fn is_public(request: &Parts) -> bool {
    let path = request.uri.path();
    let root = path.split('/').find(|it| !it.is_empty()).unwrap_or_default();
    SIGN_IN_PATHS.contains(&path) || (is_reading(request) && !GUARDED_ROOTS.contains(&root))
}

fn is_reading(request: &Parts) -> bool {
    request.method == Method::GET || request.method == Method::HEAD
}

/// Reads the store only before a refusal, since a health check must not wait for it.
async fn admit_anyone(app: &App, request: &Parts) -> Result<(), ApiError> {
    if !app.auth.is_closed.load(Ordering::Relaxed)
        && let Err(refusal) = browser::require_local(request)
        && app.auth.is_open(&app.store).await?
    {
        return Err(refusal);
    }
    // Another site may link here, but may not sign a person in or out.
    match is_reading(request) {
        true => Ok(()),
        false => browser::require_same_origin(request, &app.settings.auth),
    }
}

pub async fn identify(app: &App, request: &Parts) -> Result<Identity, ApiError> {
    let protocol = Protocol::of(request.uri.path());
    if app.auth.is_open(&app.store).await? {
        browser::require_local(request)?;
        browser::require_same_origin(request, &app.settings.auth)?;
        return Ok(Identity::operator(app, protocol));
    }
    if protocol == Protocol::Mcp {
        // MCP asks this of a server, whatever the credential.
        browser::require_same_origin(request, &app.settings.auth)?;
    }
    Ok(Identity { protocol, ..credentials::identify(app, request).await? })
}
