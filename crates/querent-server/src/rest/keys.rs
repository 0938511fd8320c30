//! API keys: each person's own, and everyone's for an admin.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::auth::{Accounts, CreatedKey, KeySummary, NewKey};
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_keys, create_key)).routes(routes!(revoke_key))
}

#[derive(Serialize, ToSchema)]
struct Keys {
    keys: Vec<KeySummary>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Whose {
    /// Another user's, for an admin.
    user: Option<String>,
    /// Everyone's, for an admin.
    all: Option<bool>,
}

/// List your keys
#[utoipa::path(get, path = "/keys", tag = "accounts", params(Whose),
    responses((status = 200, description = "Oldest first", body = Keys)))]
async fn list_keys(
    State(app): State<App>,
    who: Identity,
    Query(whose): Query<Whose>,
) -> Result<Json<Keys>, ApiError> {
    let user = match (owner(&who, whose.user)?, whose.all) {
        (_, Some(true)) if who.caller.is_admin() => None,
        (_, Some(true)) => return Err(not_yours()),
        (user, _) => user,
    };
    Ok(Json(Keys { keys: Accounts::of(&app.querent).await?.keys(user.as_deref()).await? }))
}

/// Make a key, which is shown this once
#[utoipa::path(post, path = "/keys", tag = "accounts", request_body = NewKey,
    responses((status = 201, description = "The key", body = CreatedKey)))]
async fn create_key(
    State(app): State<App>,
    who: Identity,
    Json(mut new): Json<NewKey>,
) -> Result<(StatusCode, Json<CreatedKey>), ApiError> {
    new.user = owner(&who, new.user)?;
    if new.open_webui && !who.caller.is_admin() {
        return Err(ApiError::forbidden("only an admin may make a key for Open WebUI. Ask one"));
    }
    Ok((StatusCode::CREATED, Json(Accounts::of(&app.querent).await?.create_key(new).await?)))
}

/// Make a key stop working
#[utoipa::path(delete, path = "/keys/{id}", tag = "accounts",
    responses((status = 200, description = "What was revoked", body = KeySummary)))]
async fn revoke_key(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<KeySummary>, ApiError> {
    who.require_own_credential()?;
    let owner = (!who.caller.is_admin()).then_some(who.caller.name.as_str());
    Ok(Json(Accounts::of(&app.querent).await?.revoke_key(&id, owner).await?))
}

/// The user who is named, or else the caller. The operator is no user.
fn owner(who: &Identity, named: Option<String>) -> Result<Option<String>, ApiError> {
    who.require_own_credential()?;
    let caller = &who.caller;
    let is_another =
        |it: &String| *it != caller.name && it.to_lowercase() != caller.login().to_lowercase();
    match named.filter(is_another) {
        Some(_) if !caller.is_admin() => Err(not_yours()),
        Some(another) => Ok(Some(another)),
        None => Ok(caller.person.as_ref().map(|_| caller.name.clone())),
    }
}

fn not_yours() -> ApiError {
    ApiError::forbidden("only an admin may manage another user's keys")
}
