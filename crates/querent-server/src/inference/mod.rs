//! The routes of SQL Query Engine, so that its clients need only a new address and a key.

mod connection;
mod ping;
mod reply;

use axum::extract::{FromRequestParts, Request, State};
use axum::response::Response;
use querent_agent::{Ask, Error};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{self, Path, Query};
use crate::identity::Identity;
use crate::openai::chat::Chat;
use crate::turns::Question;
use connection::Connection;
use reply::{Invalid, Reply};

const DEFAULT_EXECUTIONS: u32 = 5;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(ping::ping))
        .routes(routes!(engine))
        .routes(routes!(generation))
        .routes(routes!(evaluation))
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Engine,
    Generation,
    Evaluation,
}

/// `schemaExamples`, `feedbackExamples` and `schemaDescriptionKey` are taken, and change nothing.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct InferenceRequest {
    #[schema(value_type = String, required = true)]
    base_prompt: Option<String>,
    /// Required for an evaluation.
    base_query: Option<String>,
    /// Required for an evaluation.
    base_description: Option<String>,
    /// The most drafts to try, the first included. It cannot raise the server's `--repairs`.
    retry_count: Option<u32>,
    #[serde(rename = "schemaExamples")]
    _schema_examples: Option<i64>,
    #[serde(rename = "feedbackExamples")]
    _feedback_examples: Option<i64>,
    #[serde(rename = "schemaDescriptionKey")]
    _schema_description_key: Option<String>,
    /// Sent back as it came.
    #[schema(value_type = Option<Object>)]
    extra_payload: Option<serde_json::Map<String, Value>>,
}

/// Write a query for a question, and run it
#[utoipa::path(post, path = "/inference/sqlQueryEngine/{chatID}", tag = "inference",
    operation_id = "infer", request_body = InferenceRequest,
    params(("chatID" = String, Path), ("source" = Option<String>, Query)),
    responses((status = 200, description = "Its `code` is 200, or 500 for a failure", body = Reply),
        (status = 422, description = "A bad request", body = Invalid)))]
async fn engine(State(app): State<App>, who: Identity, request: Request) -> Response {
    serve(Route::Engine, app, who, request).await
}

/// Write a query for a question, and run nothing
#[utoipa::path(post, path = "/inference/sqlQueryGeneration/{chatID}", tag = "inference",
    operation_id = "generate_query", request_body = InferenceRequest,
    params(("chatID" = String, Path), ("source" = Option<String>, Query)),
    responses((status = 200, description = "Its `code` is 200, or 500 for a failure", body = Reply),
        (status = 422, description = "A bad request", body = Invalid)))]
async fn generation(State(app): State<App>, who: Identity, request: Request) -> Response {
    serve(Route::Generation, app, who, request).await
}

/// Check and run a query for a question, and repair it if need be
#[utoipa::path(post, path = "/inference/sqlQueryEvaluation/{chatID}", tag = "inference",
    operation_id = "evaluate_query", request_body = InferenceRequest,
    params(("chatID" = String, Path), ("source" = Option<String>, Query)),
    responses((status = 200, description = "Its `code` is 200, or 500 for a failure", body = Reply),
        (status = 422, description = "A bad request", body = Invalid)))]
async fn evaluation(State(app): State<App>, who: Identity, request: Request) -> Response {
    serve(Route::Evaluation, app, who, request).await
}

async fn serve(route: Route, app: App, who: Identity, request: Request) -> Response {
    infer(route, &app, &who, request).await.unwrap_or_else(|error| reply::of_error(route, error))
}

async fn infer(
    route: Route,
    app: &App,
    who: &Identity,
    request: Request,
) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    let path = Path::<String>::from_request_parts(&mut parts, app).await;
    let Path(chat_id) = path.map_err(|error| error.about("chatID"))?;
    let Query(connection) = Query::<Connection>::from_request_parts(&mut parts, app).await?;
    let body = extract::body(Request::from_parts(parts, body), app).await?;
    let request: InferenceRequest = extract::parsed(&body)?;
    let mut ask = request.ask(route, &chat_id)?;

    connection.check_model(&app.querent.settings().model)?;
    let chat = Chat::new(app, who, connection.source.as_deref()).await?;
    connection.check_database(chat.database.location())?;
    ask.conversation = Some(chat.conversation(&chat_id).await?);
    let question = Question { source: Some(chat.source), ask, ..Question::default() };
    let answer = app.start_turn(who, question).await?.outcome().await?;
    Ok(reply::of_answer(route, chat_id, &answer, request.extra_payload.into()))
}

impl InferenceRequest {
    fn ask(&self, route: Route, chat_id: &str) -> Result<Ask, ApiError> {
        let required = |field: &Option<String>, name: &str| {
            let error = ApiError::invalid(format!("{name} is required, as a string")).about(name);
            field.clone().ok_or(ApiError { code: "missing", ..error })
        };
        let executions = self.retry_count.unwrap_or(DEFAULT_EXECUTIONS) as usize;
        let mut ask = Ask {
            question: required(&self.base_prompt, "basePrompt")?,
            conversation: Some(chat_id.to_owned()),
            only_draft: route == Route::Generation,
            repairs: Some(executions.saturating_sub(1)),
            ..Ask::default()
        };
        if route == Route::Evaluation {
            let query = required(&self.base_query, "baseQuery")?;
            let description = required(&self.base_description, "baseDescription")?;
            if query.trim().is_empty() {
                return Err(ApiError::invalid("baseQuery is empty. Give one").about("baseQuery"));
            }
            ask.draft = Some(query);
            match ask.question.trim().is_empty() {
                true => ask.question = description,
                false => ask.hint = Some(description),
            }
        }
        ask.validate().map_err(|error| match error {
            Error::BadConversationId { .. } => ApiError::from(error).about("chatID"),
            _ => ApiError::from(error).about("basePrompt"),
        })?;
        Ok(ask)
    }
}
