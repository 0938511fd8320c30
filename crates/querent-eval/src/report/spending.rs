//! What the answers took: calls, tokens, money and time.

use querent_agent::{Prices, Usage};
use serde::Serialize;

use super::Outcome;
use super::tally::percentile;

/// Over all the cases, with the replies that were replayed.
#[derive(Debug, Serialize)]
pub struct Spending {
    #[serde(flatten)]
    pub usage: Usage,
    /// In the currency of the prices, and absent without them.
    pub cost: Option<f64>,
}

impl Spending {
    pub(super) fn of(cases: &[Outcome], prices: Option<Prices>) -> Self {
        let sum = |count: fn(&Usage) -> u64| cases.iter().map(|it| count(&it.usage)).sum();
        let usage = Usage {
            model_calls: sum(|it| it.model_calls),
            input_tokens: sum(|it| it.input_tokens),
            cached_input_tokens: sum(|it| it.cached_input_tokens),
            output_tokens: sum(|it| it.output_tokens),
        };
        let cost = prices.map(|it| {
            it.millionths(usage.input_tokens, usage.cached_input_tokens, usage.output_tokens) / 1e6
        });
        Self { usage, cost }
    }
}

/// Of whole answers. A replayed reply counts with the time that the model once took over it.
#[derive(Debug, Serialize)]
pub struct Latency {
    pub median: f64,
    pub p90: f64,
    pub longest: f64,
    pub total: f64,
    /// The part of the total that was replayed, and so not spent in this run.
    pub replayed: f64,
}

impl Latency {
    pub(super) fn of(cases: &[Outcome]) -> Self {
        let times = || cases.iter().map(Outcome::total_ms);
        Self {
            median: percentile(times(), 0.5),
            p90: percentile(times(), 0.9),
            longest: percentile(times(), 1.0),
            total: times().sum(),
            replayed: cases.iter().map(|it| it.replayed_ms.unwrap_or_default()).sum(),
        }
    }
}
