//! What tokens cost. Costs are whole billionths of the prices' currency, so that sums are exact.

use querent_agent::spans::ModelCall;
use querent_store::Spending;

use super::LimitSettings;
use crate::StartError;

const BILLION: f64 = 1e9;

/// For a million tokens.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    input: f64,
    cached_input: f64,
    output: f64,
}

impl Prices {
    pub(super) fn of(settings: &LimitSettings) -> Result<Option<Self>, StartError> {
        match (settings.input_price, settings.cached_input_price, settings.output_price) {
            (None, None, None) => Ok(None),
            (Some(input), cached, Some(output)) => {
                Ok(Some(Self { input, cached_input: cached.unwrap_or(input), output }))
            }
            _ => Err(StartError::Settings(
                "a cost needs both --input-price and --output-price. Give the two, or no price"
                    .to_owned(),
            )),
        }
    }

    /// What one call adds to a day's spending.
    pub fn charge(prices: Option<Self>, call: &ModelCall) -> Spending {
        let cost = prices.map(|it| {
            let fresh = call.input_tokens.saturating_sub(call.cached_input_tokens);
            let millionths = fresh as f64 * it.input
                + call.cached_input_tokens as f64 * it.cached_input
                + call.output_tokens as f64 * it.output;
            (millionths * 1e3).round() as u64
        });
        Spending {
            turns: 0,
            model_calls: 1,
            input_tokens: call.input_tokens,
            cached_input_tokens: call.cached_input_tokens,
            output_tokens: call.output_tokens,
            estimated_calls: call.is_estimated.into(),
            unpriced_calls: cost.is_none().into(),
            cost: cost.unwrap_or(0),
        }
    }
}

/// Unknown if any part of it is.
pub fn cost_of(spending: &Spending) -> Option<f64> {
    (spending.unpriced_calls == 0).then(|| in_units(spending.cost))
}

pub fn in_units(billionths: u64) -> f64 {
    billionths as f64 / BILLION
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_input_has_its_own_price_and_one_unpriced_call_makes_a_sum_unknown() {
        let call = ModelCall {
            input_tokens: 1000,
            cached_input_tokens: 800,
            output_tokens: 10,
            ..ModelCall::default()
        };
        let prices = Prices { input: 3.0, cached_input: 0.3, output: 15.0 };
        let mut sum = Prices::charge(Some(prices), &call);
        assert_eq!(cost_of(&sum), Some(0.00099));
        sum += Prices::charge(None, &call);
        assert_eq!((cost_of(&sum), sum.input_tokens), (None, 2000));
    }
}
