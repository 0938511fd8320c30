//! What changed between two reports.

use std::collections::{HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::EvalError;
use crate::report::Tally;

/// As much of a report as a comparison needs, so that one from any version serves.
#[derive(Debug, Deserialize)]
pub struct SavedReport {
    #[serde(default)]
    setup: serde_json::Map<String, serde_json::Value>,
    summary: SavedSummary,
    cases: Vec<SavedCase>,
}

#[derive(Debug, Deserialize)]
struct SavedSummary {
    median_ms: f64,
}

#[derive(Debug, Deserialize)]
struct SavedCase {
    id: serde_json::Value,
    db_id: String,
    question: String,
    sql: Option<String>,
    correct: bool,
}

/// Each pair is of the first report and the second. Public JSON: add, never rename.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// The settings that differ, each with its two values.
    pub setup: Vec<(String, [serde_json::Value; 2])>,
    /// On the questions that both have.
    pub scores: [Tally; 2],
    pub median_ms: [f64; 2],
    /// How many questions each has alone.
    pub unmatched: [usize; 2],
    pub won: Vec<Change>,
    pub lost: Vec<Change>,
    /// Another query, with the same mark.
    pub rewritten: Vec<Change>,
    /// The chance of so uneven a split of won and lost, were the two equally good.
    pub p_value: f64,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub id: serde_json::Value,
    pub db_id: String,
    pub question: String,
    pub sql: [Option<String>; 2],
}

impl SavedReport {
    pub fn parse(json: &str) -> Result<Self, EvalError> {
        serde_json::from_str(json).map_err(|error| EvalError::BadReport(error.to_string()))
    }
}

impl Comparison {
    /// Cases are matched by their database and their words, since an id may be only a place.
    pub fn of(first: &SavedReport, second: &SavedReport) -> Self {
        let mut waiting: HashMap<_, VecDeque<&SavedCase>> = HashMap::new();
        for case in &first.cases {
            waiting.entry((&case.db_id, &case.question)).or_default().push_back(case);
        }
        let pairs = Vec::from_iter(second.cases.iter().filter_map(|case| {
            Some((waiting.get_mut(&(&case.db_id, &case.question))?.pop_front()?, case))
        }));
        let changes = |has_changed: fn(&SavedCase, &SavedCase) -> bool| {
            let changed = pairs.iter().filter(|(before, after)| has_changed(before, after));
            Vec::from_iter(changed.map(|(before, after)| Change {
                id: after.id.clone(),
                db_id: after.db_id.clone(),
                question: after.question.clone(),
                sql: [before.sql.clone(), after.sql.clone()],
            }))
        };
        let won = changes(|before, after| !before.correct && after.correct);
        let lost = changes(|before, after| before.correct && !after.correct);
        let differing = first.setup.iter().filter_map(|(name, before)| {
            let after = second.setup.get(name).filter(|it| *it != before)?;
            Some((name.clone(), [before.clone(), after.clone()]))
        });
        Self {
            setup: differing.collect(),
            scores: [
                Tally::of(pairs.iter().map(|it| it.0.correct)),
                Tally::of(pairs.iter().map(|it| it.1.correct)),
            ],
            median_ms: [first, second].map(|it| it.summary.median_ms),
            unmatched: [first, second].map(|it| it.cases.len() - pairs.len()),
            rewritten: changes(|before, after| {
                before.correct == after.correct && before.sql != after.sql
            }),
            p_value: sign_test(won.len(), lost.len()),
            won,
            lost,
        }
    }
}

/// Exact and two-sided. It works in logarithms, since 2 to the power of a thousand overflows.
fn sign_test(won: usize, lost: usize) -> f64 {
    let changed = (won + lost) as f64;
    let (mut log_chance, mut tail) = (-changed * std::f64::consts::LN_2, 0.0);
    for count in (0..=won.min(lost)).map(|it| it as f64) {
        tail += log_chance.exp();
        log_chance += ((changed - count) / (count + 1.0)).ln();
    }
    f64::min(2.0 * tail, 1.0)
}
