//! Tokens and cost, by user and day.

use axum::extract::State;
use jiff::Timestamp;
use querent_store::{Spending, UsageRecord};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::App;
use crate::error::ApiError;
use crate::extract::{Json, Query};
use crate::identity::Identity;
use crate::limits::{Allowance, DAY_SECONDS, today};
use crate::observe::Tokens;

const DAYS: i64 = 30;
const MOST_DAYS: i64 = 366;
const MOST_RECORDS: usize = 10_000;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(usage))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct UsageQuery {
    /// How many days, today included: 30 unless given, and at most 366.
    days: Option<i64>,
    /// Only this login's.
    user: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UsageReport {
    /// The latest first. A user has none for a day on which they asked nothing.
    days: Vec<UsageDay>,
    /// Of `days`.
    total: UsageSum,
    /// There were more than 10,000 of them. Ask for fewer days, or for one user.
    truncated: bool,
    /// The caller's own.
    budget: Allowance,
}

#[derive(Serialize, ToSchema)]
struct UsageDay {
    /// In UTC.
    #[schema(format = Date)]
    day: String,
    user: String,
    #[serde(flatten)]
    sum: UsageSum,
}

#[derive(Serialize, ToSchema)]
struct UsageSum {
    turns: u64,
    #[serde(flatten)]
    tokens: Tokens,
}

impl From<Spending> for UsageSum {
    fn from(spending: Spending) -> Self {
        Self { turns: spending.turns, tokens: spending.into() }
    }
}

/// Give your tokens and cost by day, or everyone's for an admin
#[utoipa::path(get, path = "/usage", tag = "usage", operation_id = "get_usage", params(UsageQuery),
    responses((status = 200, description = "An unknown cost is null", body = UsageReport)))]
async fn usage(
    State(app): State<App>,
    who: Identity,
    Query(query): Query<UsageQuery>,
) -> Result<Json<UsageReport>, ApiError> {
    let days = query.days.unwrap_or(DAYS);
    if !(1..=MOST_DAYS).contains(&days) {
        return Err(ApiError::invalid(format!("give 1 to {MOST_DAYS}")).about("days"));
    }
    app.observer.ledger.flush(&app.store).await?;
    let owner = (!who.caller.is_admin()).then_some(&*who.caller.name);
    let (login, first) = (query.user.as_deref(), today() + 1 - days);
    let mut records = app.store.usage(owner, login, first, MOST_RECORDS + 1).await?;
    let truncated = records.len() > MOST_RECORDS;
    records.truncate(MOST_RECORDS);
    let mut total = Spending::default();
    records.iter().for_each(|it| total += it.spending);
    let day = |UsageRecord { login, day, spending, .. }| {
        let midnight = Timestamp::from_second(day.saturating_mul(DAY_SECONDS)).unwrap_or_default();
        UsageDay { day: midnight.strftime("%F").to_string(), user: login, sum: spending.into() }
    };
    Ok(Json(UsageReport {
        days: records.into_iter().map(day).collect(),
        total: total.into(),
        truncated,
        budget: Allowance::of(&app.settings.limits, &who),
    }))
}
