//! What was learned from the `learn` split, and what that did for the holdout.

use querent_agent::Lesson;
use serde::Serialize;

use super::{Outcome, Swing, Tally};

#[derive(Debug, Serialize)]
pub struct Playbook {
    pub before_learning: Tally,
    /// The `learn` split, each question before its own verdict.
    pub learning: Tally,
    /// The holdout, from before learning to after.
    #[serde(flatten)]
    pub effect: Swing,
    pub lessons: Vec<Lesson>,
}

impl Playbook {
    /// `before` and `after` have the same cases in the same order.
    pub(crate) fn of(
        before: &[Outcome],
        learning: &[Outcome],
        after: &[Outcome],
        lessons: Vec<Lesson>,
    ) -> Self {
        let pairs = before.iter().zip(after);
        Self {
            before_learning: Tally::among(before, |_| true),
            learning: Tally::among(learning, |_| true),
            effect: Swing::of(pairs.map(|(before, after)| (after, before.correct, after.correct))),
            lessons,
        }
    }
}
