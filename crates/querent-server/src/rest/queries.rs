//! Running, checking and searching.

use axum::extract::State;
use querent_agent::{CheckReport, QueryResult, SearchReport};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::Json;
use crate::identity::Identity;
use crate::queries::{CheckRequest, SearchRequest, SqlRequest};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(run_sql)).routes(routes!(check_sql)).routes(routes!(search))
}

/// Guard a query and run it as written
#[utoipa::path(post, path = "/sql", tag = "queries", request_body = SqlRequest, responses(
    (status = 200, description = "Its rows, or a `status` that says why not", body = QueryResult)))]
async fn run_sql(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<SqlRequest>,
) -> Result<Json<QueryResult>, ApiError> {
    app.run_sql(&who, &request).await.map(Json)
}

/// Find what is wrong with a query, and propose a mended one
#[utoipa::path(post, path = "/check", tag = "queries", request_body = CheckRequest,
    responses((status = 200, description = "The findings", body = CheckReport)))]
async fn check_sql(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<CheckRequest>,
) -> Result<Json<CheckReport>, ApiError> {
    app.check_sql(&who, &request).await.map(Json)
}

/// Find the tables, stored values and knowledge that some words lead to
#[utoipa::path(post, path = "/search", tag = "queries", request_body = SearchRequest,
    responses((status = 200, description = "Best first", body = SearchReport)))]
async fn search(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<SearchRequest>,
) -> Result<Json<SearchReport>, ApiError> {
    app.search(&who, &request).await.map(Json)
}
