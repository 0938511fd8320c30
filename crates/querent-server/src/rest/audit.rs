//! The audit log, for admins.

use axum::extract::State;
use jiff::Timestamp;
use querent_store::{AuditEntry, AuditFilter};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::paging::PageSize;
use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Query};
use crate::identity::Admin;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct AuditQuery {
    /// A login.
    actor: Option<String>,
    /// `rest`, `openai`, `inference` or `mcp`.
    protocol: Option<String>,
    /// Such as `ask`, `sql`, `statement`, `tool`, `change`, `sign_in` or `refusal`.
    action: Option<String>,
    outcome: Option<String>,
    source: Option<String>,
    /// From this moment on.
    since: Option<Timestamp>,
    /// Before this moment.
    until: Option<Timestamp>,
    /// The `next` of the page before.
    before: Option<String>,
    /// 100 unless given, and at most 1000.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct AuditPage {
    /// The latest first.
    entries: Vec<AuditEntry>,
    /// Null on the last page.
    next: Option<String>,
}

/// List who ran which SQL and tool, signed in, was refused or changed something
#[utoipa::path(get, path = "/audit", tag = "usage", operation_id = "list_audit_entries",
    params(AuditQuery), responses((status = 200, description = "A page", body = AuditPage)))]
async fn list(
    State(app): State<App>,
    _: Admin,
    Query(query): Query<AuditQuery>,
) -> Result<Json<AuditPage>, ApiError> {
    let AuditQuery { actor, protocol, action, outcome, source, since, until, before, limit } =
        query;
    let filter = AuditFilter { actor, protocol, action, outcome, source, since, until, before };
    let size = PageSize::of(limit)?;
    app.observer.ledger.flush(&app.store).await?;
    let mut entries = app.store.audit(&filter, size.to_read()).await?;
    let next = size.cut(&mut entries, |it| &it.id);
    Ok(Json(AuditPage { entries, next }))
}
