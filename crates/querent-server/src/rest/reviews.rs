//! The answers that people have marked wrong on a source, for those who manage it.

use axum::extract::State;
use querent_agent::Review;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::paging::Latest;
use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;
use crate::work::Work;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_reviews))
        .routes(routes!(dismiss_review))
        .routes(routes!(accept_review))
}

#[derive(Serialize, ToSchema)]
struct Reviews {
    reviews: Vec<Review>,
}

#[derive(Deserialize, ToSchema)]
struct AcceptRequest {
    /// The correction as you read it, or a query of your own.
    sql: String,
}

/// List the answers that were marked wrong and are not settled, the latest first
#[utoipa::path(get, path = "/sources/{source}/reviews", tag = "reviews", params(Latest),
    responses((status = 200, description = "They hold no rows", body = Reviews)))]
async fn list_reviews(
    State(app): State<App>,
    who: Identity,
    Path(source): Path<String>,
    Query(latest): Query<Latest>,
) -> Result<Json<Reviews>, ApiError> {
    Ok(Json(Reviews { reviews: app.querent.reviews(&who.caller, &source, latest.count()?).await? }))
}

/// Take an answer off the list
#[utoipa::path(delete, path = "/sources/{source}/reviews/{answer_id}", tag = "reviews",
    responses((status = 200, description = "What was dismissed", body = Review)))]
async fn dismiss_review(
    State(app): State<App>,
    who: Identity,
    Path((source, id)): Path<(String, String)>,
) -> Result<Json<Review>, ApiError> {
    let work = Work::about(&app, &who, "dismiss_review", &source);
    work.run(app.querent.dismiss_review(&who.caller, &source, &id)).await.map(Json)
}

/// Save a correction as the question's verified query, and take the answer off the list
#[utoipa::path(post, path = "/sources/{source}/reviews/{answer_id}/accept", tag = "reviews",
    request_body = AcceptRequest,
    responses((status = 200, description = "Its `correction` is what was saved", body = Review)))]
async fn accept_review(
    State(app): State<App>,
    who: Identity,
    Path((source, id)): Path<(String, String)>,
    Json(AcceptRequest { sql }): Json<AcceptRequest>,
) -> Result<Json<Review>, ApiError> {
    let work = Work::about(&app, &who, "accept_review", &source);
    work.activity().sql = Some(sql.clone());
    let Work { events, cancel, .. } = &work;
    let saving = app.querent.accept_review(&who.caller, &source, &id, &sql, events, cancel);
    work.run(saving).await.map(Json)
}
