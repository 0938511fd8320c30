//! OpenAI's API, in which each source is a model.

pub mod chat;
pub mod markdown;
mod models;
mod open_webui;
pub mod reply;
mod request;
mod response;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use querent_agent::{Ask, Error, words};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::Json;
use crate::identity::Identity;
use crate::turns::Question;
use chat::Chat;
use request::{ChatRequest, CompletionRequest, Dialogue};
use response::{Api, Completion, Form};

/// As much of a hint as the model is shown.
const INSTRUCTION_CHARACTERS: usize = 2000;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(models::list))
        .routes(routes!(models::one))
        .routes(routes!(complete_chat))
        .routes(routes!(complete))
}

/// Answer the last user message from the source that `model` names
#[utoipa::path(post, path = "/v1/chat/completions", tag = "openai",
    operation_id = "create_chat_completion", request_body = ChatRequest,
    params(("X-OpenWebUI-Chat-Id" = Option<String>, Header, description = "Names the conversation")),
    responses((status = 200, description = "The reply, or its chunks under `stream`",
        content((Completion = "application/json"), (Completion = "text/event-stream")))))]
async fn complete_chat(
    State(app): State<App>,
    who: Identity,
    headers: HeaderMap,
    Json(request): Json<ChatRequest>,
) -> Result<Response, ApiError> {
    let form = Form::new(Api::Chat, request.stream, request.stream_options);
    let (model, dialogue) = (request.model.as_deref().unwrap_or_default(), request.dialogue()?);
    if let Some(reply) = open_webui::background_reply(&dialogue) {
        return form.fixed(words::shortened(model, 200), reply).await;
    }
    request.check()?;
    let header = headers.get(open_webui::CHAT_HEADER).and_then(|it| it.to_str().ok());
    answer(&app, &who, model, request.chat_id.as_deref(), header, dialogue, form).await
}

/// Answer a prompt from the source that `model` names
#[utoipa::path(post, path = "/v1/completions", tag = "openai", operation_id = "create_completion",
    request_body = CompletionRequest,
    responses((status = 200, description = "The reply, or its chunks under `stream`",
        content((Completion = "application/json"), (Completion = "text/event-stream")))))]
async fn complete(
    State(app): State<App>,
    who: Identity,
    Json(request): Json<CompletionRequest>,
) -> Result<Response, ApiError> {
    let form = Form::new(Api::Text, request.stream, request.stream_options);
    let (model, dialogue) = (request.model.as_deref().unwrap_or_default(), request.dialogue()?);
    answer(&app, &who, model, request.chat_id.as_deref(), None, dialogue, form).await
}

async fn answer(
    app: &App,
    who: &Identity,
    model: &str,
    chat_id: Option<&str>,
    header: Option<&str>,
    dialogue: Dialogue,
    form: Form,
) -> Result<Response, ApiError> {
    let Dialogue { instructions, earlier, question } = dialogue;
    let [chat_id, header] = [chat_id, header].map(|id| id.filter(|it| !it.is_empty()));
    let typed = open_webui::as_typed(&question);
    let mut notices = Vec::new();
    if typed.len() < question.len() {
        notices.push("Attachments are not read: only the database is.");
    }
    if instructions.chars().count() > INSTRUCTION_CHARACTERS {
        notices.push("The system message is long, so the model sees only its start.");
    }
    let mut ask = Ask {
        question: typed.to_owned(),
        hint: Some(words::shortened(&instructions, INSTRUCTION_CHARACTERS))
            .filter(|it| !it.is_empty()),
        conversation: chat_id.or(header).map(str::to_owned),
        ..Ask::default()
    };
    ask.validate().map_err(|error| match error {
        Error::BadConversationId { .. } => ApiError::from(error).about("chat_id"),
        _ => ApiError::from(error).about(form.api.input()),
    })?;

    let chat = Chat::with_model(app, who, model).await?;
    let (transcript, last_conversation) = chat.transcript(earlier).await?;
    ask.conversation = match &ask.conversation {
        Some(id) => Some(chat.conversation(id).await?),
        None => last_conversation,
    };
    // A program may send only its last message, and leave the rest to its `chat_id`.
    ask.transcript = Some(transcript).filter(|it| !it.is_empty() || chat_id.is_none());
    let question = Question { source: Some(chat.source), ask, ..Question::default() };
    let turn = app.start_turn(who, question).await?;
    form.of_turn(&turn, &notices).await
}
