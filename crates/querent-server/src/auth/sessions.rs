//! A browser's sign-in. The store holds its hash, so any replica knows it.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;

use super::cookies::SESSION;
use super::error::{unauthenticated, unauthorized};
use super::{browser, passwords, recent, secret};
use crate::App;
use crate::error::ApiError;
use crate::identity::{Credential, Identity};

/// At one name's password, in each window.
const ATTEMPTS: u64 = 10;
const ATTEMPT_WINDOW: Duration = Duration::from_secs(5 * 60);

pub struct SignedIn {
    pub who: Identity,
    /// For `Set-Cookie`.
    pub cookie: String,
}

pub(super) async fn identify(app: &App, request: &Parts) -> Result<Identity, ApiError> {
    let hash = presented_hash(app, request).ok_or_else(unauthenticated)?;
    browser::require_same_origin(request, &app.settings.auth)?;
    app.auth.identities.get(&format!("session {hash}"), || of_hash(app, &hash)).await
}

pub async fn sign_in(
    app: &App,
    request: &Parts,
    name: &str,
    password: &str,
) -> Result<SignedIn, ApiError> {
    let (id, checked) = check(app, name.trim(), password).await?.ok_or_else(wrong_password)?;
    start(app, request, &id, Some(&checked)).await
}

/// `checked` is the hash that their password matched, if they gave one.
pub(super) async fn start(
    app: &App,
    request: &Parts,
    id: &str,
    checked: Option<&str>,
) -> Result<SignedIn, ApiError> {
    let (token, settings) = (secret::random()?, &app.settings.auth);
    let hash = secret::hash(&token);
    let user = app.store.start_session(id, &hash, checked, settings.session).await?;
    Ok(SignedIn {
        who: Identity::of(app, user.ok_or_else(wrong_password)?, Credential::Session),
        cookie: SESSION.set(&token, settings.session, request, settings),
    })
}

/// Returns what clears the cookie.
pub async fn sign_out(app: &App, request: &Parts) -> Result<String, ApiError> {
    if let Some(hash) = presented_hash(app, request) {
        app.store.end_session(&hash).await?;
        recent::outlast().await;
    }
    Ok(SESSION.clear(request, &app.settings.auth))
}

/// Ends their other sessions.
pub async fn change_password(
    app: &App,
    request: &Parts,
    who: &Identity,
    current: &str,
    new: &str,
) -> Result<(), ApiError> {
    let id = &who.caller.name;
    if !app.store.user(id).await?.is_some_and(|it| it.has_password) {
        return Err(ApiError::forbidden("you have no password to change. Ask an admin for one"));
    }
    let hash = passwords::hash(new).await?;
    if check(app, who.caller.login(), current).await?.is_none_or(|it| it.0 != *id) {
        // A 401 would tell a web page that its session has ended.
        let message = "that is not your current password. Try again";
        let error = ApiError::new(StatusCode::FORBIDDEN, "wrong_password", message);
        return Err(error.about("current_password"));
    }
    let spared = presented_hash(app, request);
    app.store.set_password_hash(id, Some(&hash), spared.as_deref()).await?;
    recent::outlast().await;
    Ok(())
}

/// The user's id and hash, if the password is theirs. An attempt is counted before it is checked,
/// so that many at once gain nothing.
async fn check(
    app: &App,
    name: &str,
    password: &str,
) -> Result<Option<(String, String)>, ApiError> {
    let (attempts, ends_at) = app.store.count_attempt(name, ATTEMPT_WINDOW).await?;
    if attempts > ATTEMPTS {
        let wait = ends_at.duration_since(Timestamp::now()).try_into().unwrap_or_default();
        let message = "too many wrong passwords were tried for that name. Wait a few minutes";
        let error = ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", message);
        return Err(error.retry_after(wait));
    }
    let stored = app.store.password_hash(name).await?;
    let is_right = passwords::matches(password, stored.as_ref().map(|it| it.1.as_str())).await?;
    Ok(stored.filter(|_| is_right))
}

async fn of_hash(app: &App, hash: &str) -> Result<Identity, ApiError> {
    match app.store.session(hash).await? {
        Some((end, user)) if end > Timestamp::now() => {
            Ok(Identity::of(app, user, Credential::Session))
        }
        _ => Err(unauthorized("session_ended", "your session has ended. Sign in again")),
    }
}

fn presented_hash(app: &App, request: &Parts) -> Option<String> {
    SESSION.read(request, &app.settings.auth).map(secret::hash)
}

fn wrong_password() -> ApiError {
    unauthorized("wrong_password", "the name or the password is wrong. Try again")
}
