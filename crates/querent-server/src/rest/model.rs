//! The model that answers, and its download.

use axum::extract::State;
use axum::http::StatusCode;
use querent_agent::{Events, ModelState, Readiness};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::extract::Json;
use crate::identity::Identity;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show_model)).routes(routes!(prepare_model))
}

/// Say whether this replica's model can answer yet
#[utoipa::path(get, path = "/model", tag = "model",
    responses((status = 200, description = "Its state", body = Readiness)))]
async fn show_model(State(app): State<App>, who: Identity) -> Json<Readiness> {
    let mut readiness = app.querent.readiness();
    // The cause may name the server's files.
    if !who.caller.is_admin() && readiness.message.is_some() {
        readiness.message = Some("the model could not be loaded. An admin can see why".to_owned());
    }
    Json(readiness)
}

/// Download and load the model now, as the first question would
#[utoipa::path(post, path = "/model/prepare", tag = "model",
    responses((status = 202, description = "It has begun, or was under way")))]
async fn prepare_model(State(app): State<App>, _: Identity) -> StatusCode {
    if !matches!(app.querent.readiness().state, ModelState::Downloading | ModelState::Preparing) {
        app.clone().chores.spawn(async move {
            if let Err(error) = app.querent.prepare(&Events::ignored(), &app.stopping).await {
                tracing::error!(%error, "the model was not prepared");
            }
        });
    }
    StatusCode::ACCEPTED
}
