//! What tokens cost. Costs are whole billionths of the prices' currency, so that sums are exact.

use querent_agent::Prices;
use querent_agent::spans::ModelCall;
use querent_store::Spending;

const BILLION: f64 = 1e9;

/// What one call adds to a day's spending.
pub fn charge(prices: Option<Prices>, call: &ModelCall) -> Spending {
    let cost = prices.map(|it| {
        let millionths =
            it.millionths(call.input_tokens, call.cached_input_tokens, call.output_tokens);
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
        let prices = Prices::of(Some(3.0), Some(0.3), Some(15.0)).unwrap();
        let mut sum = charge(prices, &call);
        assert_eq!(cost_of(&sum), Some(0.00099));
        sum += charge(None, &call);
        assert_eq!((cost_of(&sum), sum.input_tokens), (None, 2000));
    }
}
