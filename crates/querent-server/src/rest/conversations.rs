//! Past conversations and answers, and a person's verdict on one.

use axum::extract::State;
use axum::http::StatusCode;
use querent_agent::{ConversationSummary, Error, Feedback, PastTurn, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::paging::Latest;
use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;
use crate::work::Work;

const TITLE_CHARACTERS: usize = 200;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_conversations))
        .routes(routes!(show_conversation, rename_conversation, remove_conversation))
        .routes(routes!(show_answer))
        .routes(routes!(give_feedback))
}

#[derive(Deserialize, IntoParams)]
struct Sought {
    /// Words that the title or the questions must hold. The last 10,000 questions are searched.
    search: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct NewTitle {
    title: String,
}

#[derive(Serialize, ToSchema)]
struct Conversations {
    conversations: Vec<ConversationSummary>,
}

#[derive(Serialize, ToSchema)]
struct Conversation {
    id: String,
    source: String,
    title: String,
    /// Oldest first.
    turns: Vec<PastTurn>,
}

#[derive(Deserialize, ToSchema)]
struct FeedbackRequest {
    verdict: Judgement,
    /// With `wrong`: the right query.
    sql: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Judgement {
    Right,
    Wrong,
}

/// List your conversations, the latest first
#[utoipa::path(get, path = "/conversations", tag = "conversations", params(Latest, Sought),
    responses((status = 200, description = "Your own only", body = Conversations)))]
async fn list_conversations(
    State(app): State<App>,
    who: Identity,
    Query(latest): Query<Latest>,
    Query(sought): Query<Sought>,
) -> Result<Json<Conversations>, ApiError> {
    let (words, count) = (sought.search.unwrap_or_default(), latest.count()?);
    let conversations = app.querent.search_conversations(&who.caller, &words, count).await?;
    Ok(Json(Conversations { conversations }))
}

/// Read a conversation
#[utoipa::path(get, path = "/conversations/{id}", tag = "conversations", params(Latest),
    responses((status = 200, description = "Its last turns", body = Conversation)))]
async fn show_conversation(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
    Query(latest): Query<Latest>,
) -> Result<Json<Conversation>, ApiError> {
    let unknown = || Error::UnknownConversation(id.clone());
    let turns = app.querent.past_turns(&who.caller, &id, latest.count()?).await?;
    let summary = app.querent.conversation(&who.caller, &id).await?;
    let (ConversationSummary { id, source, title, .. }, turns) =
        summary.zip(turns).ok_or_else(unknown)?;
    Ok(Json(Conversation { id, source, title, turns }))
}

/// Give a conversation another title
#[utoipa::path(patch, path = "/conversations/{id}", tag = "conversations", request_body = NewTitle,
    responses((status = 204, description = "It is renamed")))]
async fn rename_conversation(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
    Json(NewTitle { title }): Json<NewTitle>,
) -> Result<StatusCode, ApiError> {
    let title = title.trim();
    if !(1..=TITLE_CHARACTERS).contains(&title.chars().count()) {
        let message = format!("give 1 to {TITLE_CHARACTERS} characters");
        return Err(ApiError::invalid(message).about("title"));
    }
    app.querent.retitle_conversation(&who.caller, &id, title).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a conversation, with its answers and their rows
#[utoipa::path(delete, path = "/conversations/{id}", tag = "conversations",
    responses((status = 204, description = "It is gone")))]
async fn remove_conversation(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<StatusCode, ApiError> {
    app.querent.remove_conversation(&who.caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Read a saved answer
#[utoipa::path(get, path = "/answers/{id}", tag = "answers",
    responses((status = 200, description = "The answer, with its question", body = PastTurn)))]
async fn show_answer(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<PastTurn>, ApiError> {
    let turn = app.querent.past_answer(&who.caller, &id).await?;
    Ok(Json(turn.ok_or(Error::UnknownAnswer(id))?))
}

/// Verify an answer, or correct it
#[utoipa::path(post, path = "/answers/{id}/feedback", tag = "answers", request_body = FeedbackRequest,
    responses((status = 200, description = "What was learned", body = Feedback)))]
async fn give_feedback(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
    Json(request): Json<FeedbackRequest>,
) -> Result<Json<Feedback>, ApiError> {
    let verdict = match (request.verdict, request.sql) {
        (Judgement::Right, None) => Verdict::Right,
        (Judgement::Right, Some(_)) => {
            return Err(ApiError::invalid("a right answer needs no other query").about("sql"));
        }
        (Judgement::Wrong, sql) => Verdict::Wrong { sql },
    };
    let work = Work::new(&app, &who, "feedback");
    let giving = app.querent.feedback(&who.caller, &id, verdict, None, &work.events, &work.cancel);
    work.run(giving).await.map(Json)
}
