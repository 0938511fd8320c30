//! The traces of turns.

use axum::extract::State;
use querent_agent::Error;
use querent_store::{TraceFilter, TraceRecord};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::paging::PageSize;
use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Path, Query};
use crate::identity::Identity;
use crate::observe::Trace;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list)).routes(routes!(show))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct TraceQuery {
    /// Only this login's.
    user: Option<String>,
    /// Such as `answered` or `model_failed`.
    outcome: Option<String>,
    /// The `next` of the page before.
    before: Option<String>,
    /// 100 unless given, and at most 1000.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct TracePage {
    /// The latest first, without their spans.
    traces: Vec<Trace>,
    /// Null on the last page.
    next: Option<String>,
}

/// List your turns' traces, or everyone's for an admin
#[utoipa::path(get, path = "/traces", tag = "usage", operation_id = "list_traces",
    params(TraceQuery), responses((status = 200, description = "A page", body = TracePage)))]
async fn list(
    State(app): State<App>,
    who: Identity,
    Query(query): Query<TraceQuery>,
) -> Result<Json<TracePage>, ApiError> {
    let TraceQuery { user, outcome, before, limit } = query;
    let size = PageSize::of(limit)?;
    let filter = TraceFilter { login: user, outcome, before, ..TraceFilter::default() };
    let mut traces = visible(&app, &who, filter, size.to_read()).await?;
    traces.iter_mut().for_each(|it| it.spans = None);
    let next = size.cut(&mut traces, |it| &it.id);
    Ok(Json(TracePage { traces, next }))
}

/// Give the stages, tokens and cost of the turn behind an answer
#[utoipa::path(get, path = "/answers/{id}/trace", tag = "usage", operation_id = "get_trace",
    responses((status = 200, description = "It exists once the turn has ended", body = Trace)))]
async fn show(
    State(app): State<App>,
    who: Identity,
    Path(id): Path<String>,
) -> Result<Json<Trace>, ApiError> {
    let filter = TraceFilter { answer_id: Some(id.clone()), ..TraceFilter::default() };
    let trace = visible(&app, &who, filter, 1).await?.pop();
    trace.map(Json).ok_or_else(|| Error::UnknownAnswer(id).into())
}

/// Conversations are private, from admins too.
async fn visible(
    app: &App,
    who: &Identity,
    mut filter: TraceFilter,
    limit: usize,
) -> Result<Vec<Trace>, ApiError> {
    filter.owner = (!who.caller.is_admin()).then(|| who.caller.name.clone());
    app.observer.ledger.flush(&app.store).await?;
    let trace = |record: TraceRecord<Trace>| match record.owner == who.caller.name {
        true => {
            Trace { question: record.question, conversation: record.conversation, ..record.body }
        }
        false => record.body,
    };
    Ok(app.store.traces(&filter, limit).await?.into_iter().map(trace).collect())
}
