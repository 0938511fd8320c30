//! Asking, and following or cancelling an answer on its way.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::Event;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use querent_agent::{Answer, Ask};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::ApiError;
use crate::extract::{Json, Path};
use crate::identity::Identity;
use crate::turns::{Question, Sent, TurnEvent};
use crate::{App, sse};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(ask)).routes(routes!(events)).routes(routes!(cancel))
}

#[derive(Deserialize, ToSchema)]
struct AskRequest {
    /// May be left out where there is one.
    source: Option<String>,
    question: String,
    /// The conversation to continue, or a name for a new one.
    conversation: Option<String>,
    /// Draft and check the SQL, and run nothing.
    #[serde(default)]
    no_run: bool,
    /// Run the query even if its plan predicts more work than `--max-cost`.
    #[serde(default)]
    allow_costly: bool,
}

/// Answer a question, as one object or as a stream of events
#[utoipa::path(post, path = "/ask", tag = "answers", request_body = AskRequest, responses(
    (status = 200, description = "The answer, or events under `Accept: text/event-stream`",
        content((Answer = "application/json"), (TurnEvent = "text/event-stream")))))]
async fn ask(
    State(app): State<App>,
    who: Identity,
    headers: HeaderMap,
    Json(request): Json<AskRequest>,
) -> Result<Response, ApiError> {
    let AskRequest { source, question, conversation, no_run, allow_costly } = request;
    let ask = Ask { question, conversation, only_draft: no_run, ..Ask::default() };
    let turn = app.start_turn(&who, Question { source, ask, allow_costly }).await?;
    let mut accepted = headers.get_all(header::ACCEPT).iter().filter_map(|it| it.to_str().ok());
    Ok(match accepted.any(|it| it.to_ascii_lowercase().contains("text/event-stream")) {
        true => streamed(turn.sent(0)),
        false => Json(turn.outcome().await?).into_response(),
    })
}

/// Go on with a stream that was lost
#[utoipa::path(get, path = "/answers/{id}/events", tag = "answers", operation_id = "follow_answer",
    params(("Last-Event-ID" = Option<usize>, Header, description = "The last event that arrived")),
    responses((status = 200, description = "The later events", body = TurnEvent,
        content_type = "text/event-stream")))]
async fn events(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let seen = headers.get("last-event-id").and_then(|it| it.to_str().ok()?.parse().ok());
    Ok(streamed(app.rejoin_turn(&who, &id, seen.unwrap_or(0)).await?))
}

/// Stop the model and the query of an answer on its way
#[utoipa::path(post, path = "/answers/{id}/cancel", tag = "answers", operation_id = "cancel_answer",
    responses((status = 204, description = "It is stopping, or had ended")))]
async fn cancel(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    app.cancel_turn(&who, &id).await.map(|()| StatusCode::NO_CONTENT)
}

fn streamed(events: BoxStream<'static, Sent>) -> Response {
    sse::response(events.map(|(number, name, json)| {
        let event = Event::default().event(name).data(json);
        match number {
            Some(number) => event.id(number.to_string()),
            None => event,
        }
    }))
}
