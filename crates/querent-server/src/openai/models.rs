//! The caller's sources, listed as models.

use axum::extract::State;
use querent_agent::Available;
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Identity;
use crate::{App, failures};

#[derive(Serialize, ToSchema)]
#[schema(as = OpenAiModel)]
pub(super) struct Model {
    /// The source's name.
    id: String,
    object: &'static str,
    created: i64,
    owned_by: &'static str,
    description: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = OpenAiModels)]
pub(super) struct Models {
    object: &'static str,
    data: Vec<Model>,
}

/// List your sources as models
#[utoipa::path(get, path = "/v1/models", tag = "openai", operation_id = "list_models",
    responses((status = 200, description = "One model for each source", body = Models)))]
pub(super) async fn list(State(app): State<App>, who: Identity) -> Result<Json<Models>, ApiError> {
    let sources = app.querent.sources().available(&who.caller).await?;
    Ok(Json(Models { object: "list", data: sources.into_iter().map(Model::from).collect() }))
}

/// Show one of your sources as a model
#[utoipa::path(get, path = "/v1/models/{model}", tag = "openai", operation_id = "get_model",
    responses((status = 200, description = "The model", body = Model)))]
pub(super) async fn one(
    State(app): State<App>,
    who: Identity,
    Path(model): Path<String>,
) -> Result<Json<Model>, ApiError> {
    let sources = app.querent.sources().available(&who.caller).await?;
    let source = sources.into_iter().find(|it| it.name == model);
    source.map(|it| Json(it.into())).ok_or_else(|| not_found(&model))
}

pub(super) fn not_found(model: &str) -> ApiError {
    let shown = failures::shown(model);
    let message = format!("you have no model `{shown}`. Each source is one: see /v1/models");
    ApiError::not_found("model_not_found", message).about("model")
}

impl From<Available> for Model {
    fn from(source: Available) -> Self {
        Self {
            id: source.name,
            object: "model",
            created: source.created_at.as_second(),
            owned_by: "querent",
            description: source.description,
        }
    }
}
