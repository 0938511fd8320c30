//! A person's preferences, facts and lessons.

use std::sync::Arc;

use axum::extract::State;
use querent_agent::{Database, Events, Lesson, Memory};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_memories, remember))
        .routes(routes!(forget_memory))
        .routes(routes!(approve_memory))
        .routes(routes!(forget_lesson))
}

#[derive(Deserialize, IntoParams)]
struct About {
    /// Every source, unless given.
    source: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Memories {
    memories: Vec<Memory>,
    lessons: Vec<Lesson>,
}

#[derive(Deserialize, ToSchema)]
struct NewMemory {
    text: String,
    /// The source that it is a fact about. Without one it is a preference.
    source: Option<String>,
}

/// List your preferences, facts and lessons
#[utoipa::path(get, path = "/memories", tag = "memory", params(About),
    responses((status = 200, description = "Proposals too", body = Memories)))]
async fn list_memories(
    State(app): State<App>,
    who: Identity,
    Query(about): Query<About>,
) -> Result<Json<Memories>, ApiError> {
    let database = opened(&app, &who, about.source).await?;
    Ok(Json(Memories {
        memories: app.querent.memories(&who.caller, database.as_deref()).await?,
        lessons: app.querent.lessons(&who.caller, database.as_deref()).await?,
    }))
}

/// Remember a preference or a fact, word for word
#[utoipa::path(post, path = "/memories", tag = "memory", request_body = NewMemory,
    responses((status = 200, description = "It is remembered", body = Memory)))]
async fn remember(
    State(app): State<App>,
    who: Identity,
    Json(new): Json<NewMemory>,
) -> Result<Json<Memory>, ApiError> {
    let database = opened(&app, &who, new.source).await?;
    Ok(Json(app.querent.remember(&who.caller, database.as_deref(), &new.text).await?))
}

/// Accept a fact that a model proposed
#[utoipa::path(post, path = "/memories/{id}/approve", tag = "memory",
    responses((status = 200, description = "It is in use", body = Memory)))]
async fn approve_memory(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<Memory>, ApiError> {
    Ok(Json(app.querent.approve_memory(&who.caller, &id).await?))
}

/// Forget a preference or a fact
#[utoipa::path(delete, path = "/memories/{id}", tag = "memory",
    responses((status = 200, description = "What was forgotten", body = Memory)))]
async fn forget_memory(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<Memory>, ApiError> {
    Ok(Json(app.querent.forget_memory(&who.caller, &id).await?))
}

/// Forget a lesson
#[utoipa::path(delete, path = "/lessons/{id}", tag = "memory",
    responses((status = 200, description = "What was forgotten", body = Lesson)))]
async fn forget_lesson(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<Lesson>, ApiError> {
    Ok(Json(app.querent.forget_lesson(&who.caller, &id).await?))
}

async fn opened(
    app: &App,
    who: &Identity,
    source: Option<String>,
) -> Result<Option<Arc<Database>>, ApiError> {
    let Some(name) = source else { return Ok(None) };
    let (sources, events) = (app.querent.sources(), Events::ignored());
    Ok(Some(sources.served(&who.caller, Some(&name), &events, &app.stopping).await?.1))
}
