//! What an evaluation found. These types are the JSON of its report: add, never rename.

use std::time::Duration;

use querent_agent::{Attempt, Confidence, Finding, Severity, Status, Timings, Usage};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Report {
    pub summary: Summary,
    pub cases: Vec<Outcome>,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub id: serde_json::Value,
    pub db_id: String,
    pub question: String,
    /// Its place in its dialogue, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<usize>,
    pub status: Status,
    pub message: Option<String>,
    pub model: Option<String>,
    pub sql: Option<String>,
    pub correct: bool,
    /// Why the right query gave nothing to compare with. The case then counts as wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gold_error: Option<String>,
    pub confidence: Confidence,
    pub findings: Vec<Finding>,
    pub attempts: Vec<Attempt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<Draft>,
    pub usage: Usage,
    pub timings_ms: Timings,
    /// What the model once took over the replies that were replayed. It is not in `timings_ms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed_ms: Option<f64>,
}

/// How a case's own draft fares as it was written.
#[derive(Debug, Serialize)]
pub struct Draft {
    pub ran: bool,
    pub correct: bool,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub check_time: Duration,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub model: Option<String>,
    pub total: usize,
    pub answered: usize,
    /// As unanswerable, rightly or not.
    pub declined: usize,
    pub correct: usize,
    /// From 0 to 1.
    pub accuracy: f64,
    pub gold_errors: usize,
    pub median_ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drafts: Option<DraftSummary>,
    /// The turns of dialogues, after the first of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_ups: Option<Tally>,
}

#[derive(Debug, Serialize)]
pub struct Tally {
    pub total: usize,
    pub correct: usize,
}

/// "Flagged" is with an error or a warning. A "silent miss" runs and is wrong.
#[derive(Debug, Serialize)]
pub struct DraftSummary {
    pub right: usize,
    pub right_flagged: usize,
    pub silent_misses: usize,
    pub silent_misses_flagged: usize,
    pub failing: usize,
    /// Wrong or failing as written, and right in the end.
    pub won: usize,
    pub spoiled: usize,
    /// To guard, bind, check and mend one draft, probes aside.
    pub median_check_ms: f64,
}

impl Report {
    pub(crate) fn of(cases: Vec<Outcome>) -> Self {
        let count =
            |is_counted: fn(&Outcome) -> bool| cases.iter().filter(|it| is_counted(it)).count();
        let correct = count(|it| it.correct);
        let follow_ups = Tally {
            total: count(|it| it.turn > Some(1)),
            correct: count(|it| it.turn > Some(1) && it.correct),
        };
        let summary = Summary {
            follow_ups: Some(follow_ups).filter(|it| it.total > 0),
            declined: count(|it| it.status == Status::Unanswerable),
            model: cases.iter().find_map(|it| it.model.clone()),
            total: cases.len(),
            answered: count(|it| it.status == Status::Answered),
            correct,
            accuracy: correct as f64 / cases.len().max(1) as f64,
            gold_errors: count(|it| it.gold_error.is_some()),
            median_ms: median_ms(cases.iter().map(|it| it.timings_ms.total).collect()),
            drafts: DraftSummary::of(&cases),
        };
        Self { summary, cases }
    }
}

impl DraftSummary {
    fn of(cases: &[Outcome]) -> Option<Self> {
        let drafts: Vec<(&Draft, bool)> =
            cases.iter().filter_map(|it| Some((it.draft.as_ref()?, it.correct))).collect();
        let count = |is_counted: fn(&Draft, bool) -> bool| {
            drafts.iter().filter(|(draft, correct)| is_counted(draft, *correct)).count()
        };
        (!drafts.is_empty()).then(|| Self {
            right: count(|draft, _| draft.correct),
            right_flagged: count(|draft, _| draft.correct && draft.is_flagged()),
            silent_misses: count(|draft, _| draft.ran && !draft.correct),
            silent_misses_flagged: count(|draft, _| {
                draft.ran && !draft.correct && draft.is_flagged()
            }),
            failing: count(|draft, _| !draft.ran),
            won: count(|draft, correct| correct && !draft.correct),
            spoiled: count(|draft, correct| draft.correct && !correct),
            median_check_ms: median_ms(drafts.iter().map(|(draft, _)| draft.check_time).collect()),
        })
    }
}

impl Draft {
    fn is_flagged(&self) -> bool {
        self.findings.iter().any(|it| it.severity > Severity::Note)
    }
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times.get(times.len() / 2).map_or(0.0, |it| it.as_micros() as f64 / 1e3)
}
