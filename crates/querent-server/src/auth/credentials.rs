//! From what a request presents to whose it is.

use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};

use super::browser::header;
use super::error::unauthorized;
use super::{open_webui, secret, sessions};
use crate::App;
use crate::error::ApiError;
use crate::identity::{Credential, Identity};

/// So that a busy key costs one write a minute.
const USE_NOTED_EVERY: SignedDuration = SignedDuration::from_secs(60);

pub async fn identify(app: &App, request: &Parts) -> Result<Identity, ApiError> {
    let Some(presented) = presented(request) else { return sessions::identify(app, request).await };
    let (hash, identities) = (secret::hash(presented), &app.auth.identities);
    // A key has no dot in it, and a provider's token has two.
    let who = match app.auth.oidc.as_ref().filter(|_| presented.contains('.')) {
        Some(oidc) => identities.get(&hash, || oidc.identify(app, presented)).await?,
        None => identities.get(&hash, || of_key(app, &hash)).await?,
    };
    match who.credential {
        Credential::OpenWebuiKey => Ok(open_webui::person(app, request).await?.unwrap_or(who)),
        _ => Ok(who),
    }
}

/// `X-API-Key` goes first, since a client that sends it may have to send a dummy token too.
fn presented(request: &Parts) -> Option<&str> {
    header(request, "x-api-key").filter(|it| !it.is_empty()).or_else(|| {
        let (scheme, token) = header(request, "authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
    })
}

async fn of_key(app: &App, hash: &str) -> Result<Identity, ApiError> {
    let (key, user) = app.store.api_key_by_hash(hash).await?.ok_or_else(|| {
        let message = "that key is unknown, or has been revoked. Check it, or make another";
        unauthorized("invalid_api_key", message)
    })?;
    let now = Timestamp::now();
    if let Some(end) = key.expires_at.filter(|it| *it <= now) {
        let message = format!("that key expired at {end:.0}. Make another");
        return Err(unauthorized("expired_token", message));
    }
    let credential = if key.is_open_webui { Credential::OpenWebuiKey } else { Credential::Key };
    if key.used_at.is_none_or(|it| now.duration_since(it) > USE_NOTED_EVERY) {
        let store = app.store.clone();
        app.in_flight.spawn(async move {
            if let Err(error) = store.note_api_key_use(&key.id).await {
                tracing::warn!(%error, "a key's use was not recorded");
            }
        });
    }
    Ok(Identity::of(app, user, credential))
}
