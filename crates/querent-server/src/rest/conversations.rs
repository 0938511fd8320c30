//! Past conversations and answers, and a person's verdict on one.

use axum::extract::State;
use axum::http::StatusCode;
use querent_agent::{ConversationSummary, Error, Feedback, PastTurn, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;
use crate::work::Work;

const LISTED: usize = 50;
const MOST_LISTED: usize = 500;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_conversations))
        .routes(routes!(show_conversation, remove_conversation))
        .routes(routes!(show_answer))
        .routes(routes!(give_feedback))
}

#[derive(Deserialize, IntoParams)]
pub(super) struct Latest {
    /// How many of the latest: 50 unless given, and at most 500.
    limit: Option<usize>,
}

impl Latest {
    pub(super) fn count(&self) -> Result<usize, ApiError> {
        Some(self.limit.unwrap_or(LISTED))
            .filter(|it| (1..=MOST_LISTED).contains(it))
            .ok_or_else(|| ApiError::invalid(format!("give 1 to {MOST_LISTED}")).about("limit"))
    }
}

#[derive(Serialize, ToSchema)]
struct Conversations {
    conversations: Vec<ConversationSummary>,
}

#[derive(Serialize, ToSchema)]
struct Conversation {
    id: String,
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
#[utoipa::path(get, path = "/conversations", tag = "conversations", params(Latest),
    responses((status = 200, description = "Your own only", body = Conversations)))]
async fn list_conversations(
    State(app): State<App>,
    who: Identity,
    Query(latest): Query<Latest>,
) -> Result<Json<Conversations>, ApiError> {
    let conversations = app.querent.conversations(&who.caller, latest.count()?).await?;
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
    match app.querent.past_turns(&who.caller, &id, latest.count()?).await? {
        Some(turns) => Ok(Json(Conversation { id, turns })),
        None => Err(Error::UnknownConversation(id).into()),
    }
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
