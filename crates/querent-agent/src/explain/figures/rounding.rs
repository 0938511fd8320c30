//! Whether a written number can stand for a computed one.

/// "2,300" may be 2,328.60, but "500" is not 523.40 unless the writer hedges.
const PLAIN_SLACK: f64 = 0.025;
const HEDGED_SLACK: f64 = 0.15;
/// "2 million" may be 2.4 million, but "1" is not 0.6.
const ROUNDING_SLACK: f64 = 0.25;

/// One way to read a figure, without its sign.
#[derive(Clone, Copy, Debug)]
pub(super) struct Amount {
    pub value: f64,
    /// What its last digit is worth, and its last digit that is not a zero of an integer.
    pub step: f64,
    pub coarse_step: f64,
    pub hedge: Hedge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hedge {
    None,
    /// "About 500" is the nearest hundred.
    Roughly,
    /// "Over 500" and "nearly 600" may each be 560.
    Beyond,
}

impl Amount {
    pub fn new(whole: &str, fraction: &str) -> Option<Self> {
        let value: f64 = format!("{whole}.{fraction}0").parse().ok()?;
        let step = 0.1_f64.powi(i32::try_from(fraction.len()).ok()?);
        let zeros =
            if fraction.is_empty() { whole.len() - whole.trim_end_matches('0').len() } else { 0 };
        Some(Self {
            value,
            step,
            coarse_step: step * 10_f64.powi(i32::try_from(zeros).ok()?),
            hedge: Hedge::None,
        })
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            step: self.step * factor,
            coarse_step: self.coarse_step * factor,
            ..self
        }
    }

    pub fn equals(self, number: f64) -> bool {
        self.is_within(0.0, number)
    }

    pub fn rounds(self, number: f64) -> bool {
        let loose = match self.hedge {
            Hedge::Beyond => self.coarse_step.min(HEDGED_SLACK * self.value),
            Hedge::Roughly => (self.coarse_step / 2.0).min(HEDGED_SLACK * self.value),
            // "60 customers" is not 59.
            Hedge::None if number.fract() == 0.0 => 0.0,
            Hedge::None => (self.coarse_step / 2.0).min(PLAIN_SLACK * self.value),
        };
        let slack = loose.max((self.step / 2.0).min(ROUNDING_SLACK * self.value));
        self.is_within(slack, number)
    }

    /// An infinite figure would otherwise be near every number.
    fn is_within(self, slack: f64, number: f64) -> bool {
        self.value.is_finite() && (self.value - number.abs()).abs() <= slack + 1e-12 * self.value
    }

    /// With three digits that count, it is unlikely to be near a cell by chance.
    pub fn is_precise(self) -> bool {
        self.value / self.coarse_step > 99.5
    }
}
