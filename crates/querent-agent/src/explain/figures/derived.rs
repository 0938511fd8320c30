//! The figures that one sentence can have worked out from the rows that it is about.

use std::ops::RangeInclusive;

use super::facts::{Facts, Measure};
use super::notation::{Figure, Unit};

const MOST_MEASURES: usize = 6;
/// "The top ten" is a choice of words. "The top 37" is a figure.
const LONGEST_RANKING: f64 = 10.0;
/// Two columns whose ratio is in this range may measure the same thing.
const ALIKE: RangeInclusive<f64> = 0.05..=20.0;

#[derive(Default)]
pub(super) struct Derived {
    counts: Vec<usize>,
    /// Sums, and differences. Those are below zero, as they may be written with either sign.
    amounts: Vec<f64>,
    /// Shares and changes, as fractions.
    fractions: Vec<f64>,
    ratios: Vec<f64>,
    /// Sums and differences of columns that are percentages themselves.
    points: Vec<f64>,
}

impl Derived {
    pub fn of(facts: &Facts<'_>, meant: &[Vec<usize>], figures: &[&Figure]) -> Self {
        let mut derived = Self::default();
        let count = facts.rows.rows.len();
        let mut together: Vec<usize> = meant.concat();
        together.sort_unstable();
        together.dedup();
        let ranks = figures
            .iter()
            .filter(|it| it.is_a_rank && it.unit == Unit::None)
            .flat_map(|it| &it.amounts);
        let ranks: Vec<usize> = ranks
            .filter(|it| {
                it.value.fract() == 0.0
                    && (1.0..=LONGEST_RANKING.min(count as f64)).contains(&it.value)
            })
            .map(|it| it.value as usize)
            .collect();
        for size in meant
            .iter()
            .map(Vec::len)
            .chain([together.len()])
            .chain(ranks.iter().copied())
            .filter(|it| *it > 0)
        {
            derived
                .counts
                .extend([size].into_iter().chain((!facts.rows.truncated).then_some(count - size)));
        }
        if !facts.rows.truncated {
            derived.fractions.extend(
                meant.iter().filter(|it| it.len() > 1).map(|it| it.len() as f64 / count as f64),
            );
        }

        let measures = &facts.measures[..facts.measures.len().min(MOST_MEASURES)];
        let sum_over = |measure: &Measure, rows: &[usize]| {
            let numbers =
                rows.iter().filter_map(|it| facts.rows.rows[*it][measure.numbers.column].number());
            numbers.reduce(|sum, it| sum + it)
        };
        for measure in measures {
            let ranked: Vec<usize> = measure.numbers.ranked.iter().map(|it| it.1).collect();
            let ends = ranks
                .iter()
                .filter(|it| **it <= ranked.len())
                .flat_map(|it| [&ranked[..*it], &ranked[ranked.len() - it..]]);
            let parts = meant.iter().map(Vec::as_slice).chain([&together[..]]).chain(ends);
            let mut parts: Vec<f64> = parts.filter_map(|it| sum_over(measure, it)).collect();
            parts.iter().for_each(|it| derived.add_amount(measure, *it));
            if !facts.rows.truncated {
                parts.push(measure.numbers.highest().0);
                derived.fractions.extend(parts.iter().map(|it| it / measure.numbers.sum()));
                derived.fractions.extend(
                    sum_over(measure, &together).map(|it| 1.0 - it / measure.numbers.sum()),
                );
            }
            for (one, other) in pairs(meant, &ranked, count) {
                if let Some((one, other)) = sum_over(measure, &one).zip(sum_over(measure, &other)) {
                    derived.compare(measure, one, other);
                }
            }
        }

        // Across a row: this year's column against last year's.
        let all: Vec<usize> = (0..count)
            .filter(|_| !facts.rows.truncated && (count == 1 || meant.is_empty()))
            .collect();
        for rows in meant.iter().chain([&all]) {
            for (at, measure) in measures.iter().enumerate() {
                for earlier in &measures[..at] {
                    let Some((one, other)) = sum_over(measure, rows).zip(sum_over(earlier, rows))
                    else {
                        continue;
                    };
                    // Revenue may be divided by orders, but orders are not taken from it.
                    if !ALIKE.contains(&(one / other).abs()) {
                        derived.ratios.extend([one / other, other / one]);
                        continue;
                    }
                    derived.compare(measure, one, other);
                    if count == 1 {
                        derived.add_amount(measure, one + other);
                        derived.fractions.extend([one / (one + other), other / (one + other)]);
                    }
                    derived.fractions.push(one.abs().min(other.abs()) / one.abs().max(other.abs()));
                }
            }
        }
        derived
    }

    fn add_amount(&mut self, measure: &Measure, amount: f64) {
        self.amounts.push(amount);
        self.points.extend(measure.forms(amount, Unit::Percent));
    }

    fn compare(&mut self, measure: &Measure, one: f64, other: f64) {
        self.add_amount(measure, -(one - other).abs());
        self.ratios.extend([one / other, other / one]);
        self.fractions.extend([(one - other) / other, (one - other) / one]);
    }

    pub fn support(&self, figure: &Figure) -> bool {
        figure.amounts.iter().any(|amount| {
            let is_in =
                |numbers: &[f64], factor: f64| numbers.iter().any(|it| amount.rounds(it * factor));
            let is_plain = || {
                self.counts.iter().any(|it| amount.equals(*it as f64))
                    || self
                        .amounts
                        .iter()
                        .any(|it| amount.rounds(*it) && (!figure.is_negative || *it <= 0.0))
            };
            match figure.unit {
                Unit::Ordinal => false,
                Unit::Percent => {
                    is_in(&self.fractions, 100.0)
                        || is_in(&self.ratios, 100.0)
                        || is_in(&self.points, 1.0)
                }
                Unit::Times => is_in(&self.ratios, 1.0) || is_in(&self.amounts, 1.0),
                // A small whole number is a count, and no ratio.
                Unit::None => {
                    is_plain()
                        || ((amount.step < 1.0 || amount.is_precise()) && is_in(&self.ratios, 1.0))
                        || (amount.value < 1.0 && is_in(&self.fractions, 1.0))
                }
            }
        })
    }
}

/// The rows that a sentence can be comparing. Where it names fewer than two, the other is one that
/// needs no naming: the runner-up, the highest, the lowest, the one before, the first or the last.
fn pairs(meant: &[Vec<usize>], ranked: &[usize], count: usize) -> Vec<(Vec<usize>, Vec<usize>)> {
    let (highest, lowest) = (ranked[0], ranked[ranked.len() - 1]);
    let second = ranked.get(1).copied().unwrap_or(highest);
    let single: Vec<(usize, usize)> = match meant {
        [] => vec![(highest, lowest), (highest, second), (0, count - 1)],
        [only] => match only[..] {
            [row] if row == highest => {
                vec![(row, second), (row, lowest), (row, row.saturating_sub(1))]
            }
            [row] => vec![(row, highest), (row, row.saturating_sub(1))],
            _ => vec![(only[0], only[only.len() - 1])],
        },
        _ => {
            let each = meant.iter().enumerate();
            return each
                .flat_map(|(at, one)| meant[..at].iter().map(|other| (one.clone(), other.clone())))
                .collect();
        }
    };
    single
        .into_iter()
        .filter(|it| it.0 != it.1)
        .map(|(one, other)| (vec![one], vec![other]))
        .collect()
}
