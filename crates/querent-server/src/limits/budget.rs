//! A user's tokens and cost for one day, which ends at midnight in UTC.

use std::time::Duration;

use axum::http::StatusCode;
use jiff::Timestamp;
use querent_agent::spans::ModelCall;
use querent_store::Spending;
use serde::Serialize;
use utoipa::ToSchema;

use super::{LimitSettings, charge, in_units};
use crate::App;
use crate::error::ApiError;
use crate::identity::Identity;

pub const DAY_SECONDS: i64 = 24 * 60 * 60;
/// What a turn in flight is expected to use: a prompt with a large schema, and two replies.
const RESERVED_INPUT: u64 = 19_000;
const RESERVED_OUTPUT: u64 = 1000;

/// The budget in force. Null is no limit.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Allowance {
    /// Input and output together.
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
}

/// Days since 1970.
pub fn today() -> i64 {
    Timestamp::now().as_second().div_euclid(DAY_SECONDS)
}

impl Allowance {
    pub fn of(settings: &LimitSettings, who: &Identity) -> Self {
        Self {
            daily_tokens: who.budget.daily_tokens.or(settings.daily_tokens),
            daily_cost: who.budget.daily_cost.or(settings.daily_cost),
        }
    }

    /// A turn may start if something is left once the user's `others` have had their reserve.
    pub(super) async fn check(
        self,
        app: &App,
        who: &Identity,
        others: usize,
    ) -> Result<(), ApiError> {
        if self.daily_tokens.is_none() && self.daily_cost.is_none() {
            return Ok(());
        }
        if self.daily_cost.is_some() && app.limits.prices.is_none() {
            return Err(ApiError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "unpriced_model",
                "you have a cost budget, and this server does not know the model's prices. Ask an \
                 admin to give it --input-price and --output-price, or to remove that budget",
            ));
        }
        let day = today();
        let mut spent = app.observer.ledger.spending(&app.store, &who.caller.name, day).await?;
        if let Some(budget) = self.used_up_by(&spent) {
            let message = format!("your daily {budget} is used up. It starts anew at 00:00 UTC");
            let left = (day + 1) * DAY_SECONDS - Timestamp::now().as_second();
            return Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, "budget_exceeded", message)
                .retry_after(Duration::from_secs(left.max(0) as u64)));
        }
        let reserve = ModelCall {
            input_tokens: RESERVED_INPUT * others as u64,
            output_tokens: RESERVED_OUTPUT * others as u64,
            ..ModelCall::default()
        };
        spent += charge(app.limits.prices, &reserve);
        match self.used_up_by(&spent) {
            None => Ok(()),
            Some(budget) => Err(app.limits.desk.too_many_turns(format!(
                "your questions in flight may use up your daily {budget}. Let one end"
            ))),
        }
    }

    fn used_up_by(self, spent: &Spending) -> Option<String> {
        let tokens = self.daily_tokens.filter(|it| spent.input_tokens + spent.output_tokens >= *it);
        let cost = self.daily_cost.filter(|it| in_units(spent.cost) >= *it);
        let tokens = tokens.map(|it| format!("budget of {it} tokens"));
        tokens.or_else(|| cost.map(|it| format!("cost budget of {it}")))
    }
}
