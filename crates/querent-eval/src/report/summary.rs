//! The figures of a whole evaluation.

use std::collections::BTreeMap;

use querent_agent::{Confidence, Prices, Status};
use serde::Serialize;

use super::tally::percentile;
use super::{
    DraftSummary, Faithfulness, Latency, MemoryUse, Outcome, Playbook, Spending, Swing,
    TableRecall, Tally, ToolSummary,
};

#[derive(Debug, Serialize)]
pub struct Summary {
    pub model: Option<String>,
    #[serde(flatten)]
    pub score: Tally,
    pub answered: usize,
    /// As unanswerable, rightly or not.
    pub declined: usize,
    pub gold_errors: usize,
    pub median_ms: f64,
    pub strictly: Tally,
    pub with_extra_columns: Tally,
    /// The score if a right attempt, where there is one, were always the one chosen.
    pub best_candidate: Tally,
    pub by_difficulty: BTreeMap<String, Tally>,
    /// Of the cases that were answered.
    pub by_confidence: BTreeMap<Confidence, Tally>,
    /// From the first draft as it was written to that draft as it ran.
    pub mends: Swing,
    /// From the first draft as it ran to the answer.
    pub repair: Swing,
    pub tables: TableRecall,
    pub tools: ToolSummary,
    pub explanations: Faithfulness,
    pub memory: MemoryUse,
    pub usage: Spending,
    pub latency_ms: Latency,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drafts: Option<DraftSummary>,
    /// The turns of dialogues, after the first of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_ups: Option<Tally>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playbook: Option<Playbook>,
}

impl Summary {
    pub(crate) fn of(cases: &[Outcome], prices: Option<Prices>) -> Self {
        let count =
            |is_counted: fn(&Outcome) -> bool| cases.iter().filter(|it| is_counted(it)).count();
        let tally = |mark: fn(&Outcome) -> bool| Tally::of(cases.iter().map(mark));
        let firsts = || cases.iter().filter_map(|it| Some((it, it.first_draft()?.correct)));
        Self {
            model: cases.iter().find_map(|it| it.model.clone()),
            score: tally(|it| it.correct),
            answered: count(|it| it.status == Status::Answered),
            declined: count(|it| it.status == Status::Unanswerable),
            gold_errors: count(|it| it.gold_error.is_some()),
            median_ms: percentile(cases.iter().map(Outcome::total_ms), 0.5),
            strictly: tally(|it| it.correct_strictly),
            with_extra_columns: tally(|it| it.correct_with_extra_columns),
            best_candidate: tally(|it| it.correct || it.attempts.iter().any(|it| it.correct)),
            by_difficulty: Tally::grouped(cases, |it| Some(it.difficulty.as_ref()?.to_lowercase())),
            by_confidence: Tally::grouped(cases, |it| {
                (it.status == Status::Answered).then_some(it.confidence)
            }),
            mends: Swing::of(
                firsts().map(|(it, ran)| (it, it.first_draft_correct == Some(true), ran)),
            ),
            repair: Swing::of(firsts().map(|(it, ran)| (it, ran, it.correct))),
            tables: TableRecall::of(cases),
            tools: ToolSummary::of(cases),
            explanations: Faithfulness::of(cases),
            memory: MemoryUse::of(cases),
            usage: Spending::of(cases, prices),
            latency_ms: Latency::of(cases),
            drafts: DraftSummary::of(cases),
            follow_ups: Some(Tally::among(cases, |it| it.turn > Some(1))).filter(|it| it.total > 0),
            playbook: None,
        }
    }
}
