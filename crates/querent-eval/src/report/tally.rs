//! Counts, and how far they can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Outcome;

/// Standard deviations on each side of a 95% interval.
const SPREAD: f64 = 1.96;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tally {
    pub total: usize,
    pub correct: usize,
    /// From 0 to 1.
    pub accuracy: f64,
    /// Wilson's 95% interval for the accuracy.
    pub interval: [f64; 2],
}

impl Tally {
    pub fn of(marks: impl IntoIterator<Item = bool>) -> Self {
        let count = |(total, correct), mark| (total + 1, correct + usize::from(mark));
        let (total, correct): (usize, usize) = marks.into_iter().fold((0, 0), count);
        if total == 0 {
            return Self { total, correct, accuracy: 0.0, interval: [0.0, 1.0] };
        }
        let size = total as f64;
        let (accuracy, weight) = (correct as f64 / size, SPREAD * SPREAD / size);
        let middle = accuracy + weight / 2.0;
        let reach = SPREAD * ((accuracy * (1.0 - accuracy) + weight / 4.0) / size).sqrt();
        let bound = |edge: f64| (edge / (1.0 + weight)).clamp(0.0, 1.0);
        Self { total, correct, accuracy, interval: [bound(middle - reach), bound(middle + reach)] }
    }

    pub(super) fn among(cases: &[Outcome], is_counted: impl Fn(&Outcome) -> bool) -> Self {
        Self::of(cases.iter().filter(|it| is_counted(it)).map(|it| it.correct))
    }

    /// A case without a group is left out.
    pub(super) fn grouped<Group: Ord>(
        cases: &[Outcome],
        group_of: impl Fn(&Outcome) -> Option<Group>,
    ) -> BTreeMap<Group, Self> {
        let mut marks: BTreeMap<Group, Vec<bool>> = BTreeMap::new();
        for (group, case) in cases.iter().filter_map(|it| Some((group_of(it)?, it))) {
            marks.entry(group).or_default().push(case.correct);
        }
        marks.into_iter().map(|(group, marks)| (group, Self::of(marks))).collect()
    }
}

/// The ids of the cases that a step put right, and of those that it spoiled.
#[derive(Debug, Default, Serialize)]
pub struct Swing {
    pub won: Vec<serde_json::Value>,
    pub lost: Vec<serde_json::Value>,
}

impl Swing {
    /// Takes each case with its marks before and after the step.
    pub(super) fn of<'a>(cases: impl Iterator<Item = (&'a Outcome, bool, bool)>) -> Self {
        let mut swing = Self::default();
        for (case, before, after) in cases {
            match (before, after) {
                (false, true) => swing.won.push(case.id.clone()),
                (true, false) => swing.lost.push(case.id.clone()),
                _ => {}
            }
        }
        swing
    }
}

/// The value that `share` of the values are below, or 0 if there are none.
pub(super) fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let place = (values.len() as f64 * share) as usize;
    values.get(place).or(values.last()).copied().unwrap_or_default()
}
