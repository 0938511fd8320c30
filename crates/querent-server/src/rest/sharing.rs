//! A source's shares and policies, for those who manage it.

use axum::extract::State;
use axum::http::StatusCode;
use querent_agent::{GroupPolicy, Policy, Share};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Identity;
use crate::work::Work;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_shares))
        .routes(routes!(share_source, unshare_source))
        .routes(routes!(list_policies))
        .routes(routes!(set_policy, remove_policy))
}

#[derive(Serialize, ToSchema)]
struct Shares {
    /// Oldest first.
    shares: Vec<Share>,
}

#[derive(Serialize, ToSchema)]
struct Policies {
    policies: Vec<GroupPolicy>,
}

/// List whom a source is shared with
#[utoipa::path(get, path = "/sources/{source}/shares", tag = "sharing",
    responses((status = 200, description = "Its shares", body = Shares)))]
async fn list_shares(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<Shares>, ApiError> {
    Ok(Json(Shares { shares: app.querent.sources().shares(&who.caller, &source).await? }))
}

/// Share a source with `everyone`, `group:NAME` or `user:NAME`
#[utoipa::path(put, path = "/sources/{source}/shares/{with}", tag = "sharing",
    responses((status = 200, description = "Its shares now", body = Shares)))]
async fn share_source(
    State(app): State<App>,
    who: Identity,
    Path((source, with)): Path<(String, String)>,
) -> Result<Json<Shares>, ApiError> {
    let work = Work::about(&app, &who, "share", &source);
    let shares = work.run(app.querent.sources().share(&who.caller, &source, &with)).await?;
    Ok(Json(Shares { shares }))
}

/// Take a share back
#[utoipa::path(delete, path = "/sources/{source}/shares/{with}", tag = "sharing",
    responses((status = 200, description = "Its shares now", body = Shares)))]
async fn unshare_source(
    State(app): State<App>,
    who: Identity,
    Path((source, with)): Path<(String, String)>,
) -> Result<Json<Shares>, ApiError> {
    let work = Work::about(&app, &who, "unshare", &source);
    let shares = work.run(app.querent.sources().unshare(&who.caller, &source, &with)).await?;
    Ok(Json(Shares { shares }))
}

/// List a source's policies
#[utoipa::path(get, path = "/sources/{source}/policies", tag = "sharing",
    responses((status = 200, description = "By group", body = Policies)))]
async fn list_policies(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<Policies>, ApiError> {
    Ok(Json(Policies { policies: app.querent.sources().policies(&who.caller, &source).await? }))
}

/// Set the policy of a group, or of `everyone`
#[utoipa::path(put, path = "/sources/{source}/policies/{group}", tag = "sharing",
    request_body = Policy,
    responses((status = 200, description = "It fits, and is in force", body = GroupPolicy)))]
async fn set_policy(
    State(app): State<App>,
    who: Identity,
    Path((source, group)): Path<(String, String)>,
    Json(policy): Json<Policy>,
) -> Result<Json<GroupPolicy>, ApiError> {
    let (work, sources) = (Work::about(&app, &who, "set_policy", &source), app.querent.sources());
    let Work { events, cancel, .. } = &work;
    let saving = sources.set_policy(&who.caller, &source, &group, &policy, events, cancel);
    work.run(saving).await.map(Json)
}

/// Remove a group's policy
#[utoipa::path(delete, path = "/sources/{source}/policies/{group}", tag = "sharing",
    responses((status = 204, description = "It is gone")))]
async fn remove_policy(
    State(app): State<App>,
    who: Identity,
    Path((source, group)): Path<(String, String)>,
) -> Result<StatusCode, ApiError> {
    let work = Work::about(&app, &who, "remove_policy", &source);
    work.run(app.querent.sources().remove_policy(&who.caller, &source, &group)).await?;
    Ok(StatusCode::NO_CONTENT)
}
