//! Facts and lessons that are offered to a source's managers, or published by them.

use axum::extract::State;
use querent_agent::Publication;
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
    OpenApiRouter::new().routes(routes!(list_publications)).routes(routes!(publish, unpublish))
}

#[derive(Serialize, ToSchema)]
struct Publications {
    /// Oldest first.
    publications: Vec<Publication>,
}

/// List a source's published facts and lessons, with your offers, or all if you manage it
#[utoipa::path(get, path = "/sources/{source}/publications", tag = "memory",
    responses((status = 200, description = "What you may see of them", body = Publications)))]
async fn list_publications(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
) -> Result<Json<Publications>, ApiError> {
    let work = Work::new(&app, &who, "list_publications");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    let listing = app.querent.publications(&who.caller, &database, events, cancel);
    Ok(Json(Publications { publications: work.run(listing).await? }))
}

/// Offer your fact or lesson; or, if you manage the source, publish yours or one that was offered
#[utoipa::path(put, path = "/sources/{source}/publications/{id}", tag = "memory",
    responses((status = 200, description = "It is offered or published", body = Publication)))]
async fn publish(
    State(app): State<App>,
    who: Identity,
    Path((source, id)): Path<(String, String)>,
) -> Result<Json<Publication>, ApiError> {
    let work = Work::new(&app, &who, "publish");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    work.run(app.querent.publish(&who.caller, &database, &id, events, cancel)).await.map(Json)
}

/// Withdraw your offer; or, if you manage the source, remove any offer or publication
#[utoipa::path(delete, path = "/sources/{source}/publications/{id}", tag = "memory",
    responses((status = 200, description = "What was removed", body = Publication)))]
async fn unpublish(
    State(app): State<App>,
    who: Identity,
    Path((source, id)): Path<(String, String)>,
) -> Result<Json<Publication>, ApiError> {
    let work = Work::new(&app, &who, "unpublish");
    let (Work { events, cancel, .. }, database) = (&work, work.open(Some(&source)).await?);
    work.run(app.querent.unpublish(&who.caller, &database, &id, events, cancel)).await.map(Json)
}
