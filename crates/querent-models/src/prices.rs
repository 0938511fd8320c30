//! What a model's tokens cost.

/// For a million tokens.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    input: f64,
    cached_input: f64,
    output: f64,
}

impl Prices {
    /// None if no price is given.
    pub fn of(
        input: Option<f64>,
        cached_input: Option<f64>,
        output: Option<f64>,
    ) -> Result<Option<Self>, &'static str> {
        match (input, cached_input, output) {
            (None, None, None) => Ok(None),
            (Some(input), cached, Some(output)) => {
                Ok(Some(Self { input, cached_input: cached.unwrap_or(input), output }))
            }
            _ => {
                Err("a cost needs both --input-price and --output-price. Give the two, or no price")
            }
        }
    }

    /// The cost of these tokens, in millionths of the currency. `cached_input` is a part of `input`.
    pub fn millionths(self, input: u64, cached_input: u64, output: u64) -> f64 {
        input.saturating_sub(cached_input) as f64 * self.input
            + cached_input as f64 * self.cached_input
            + output as f64 * self.output
    }
}
