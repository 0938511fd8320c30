//! How the answers came about: their tables, tools, words and memory, and the checks of drafts.

use std::collections::BTreeMap;

use querent_agent::NoteKind;
use serde::Serialize;

use super::tally::percentile;
use super::{Draft, Outcome, Tables, Tally};

/// Counts of the tables that the right queries read, in the cases that got a query.
#[derive(Debug, Serialize)]
pub struct TableRecall {
    pub needed: usize,
    pub shown: usize,
    pub used: usize,
}

impl TableRecall {
    pub(super) fn of(cases: &[Outcome]) -> Self {
        let sum = |count: fn(&Tables) -> usize| -> usize {
            cases.iter().filter_map(|it| it.tables.as_ref()).map(count).sum()
        };
        Self {
            needed: sum(|it| it.needed.len()),
            shown: sum(|it| it.needed.len() - it.not_shown.len()),
            used: sum(|it| it.needed.len() - it.not_used.len()),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct ToolSummary {
    pub calls: usize,
    pub failed_calls: usize,
    /// The cases in which the model called a tool more often than it may.
    pub past_a_limit: usize,
    /// By the tools in the order of their calls, as in `search > run_query`.
    pub by_order: BTreeMap<String, Tally>,
}

impl ToolSummary {
    pub(super) fn of(cases: &[Outcome]) -> Self {
        let uses = || cases.iter().flat_map(|it| &it.tool_uses);
        let order = |case: &Outcome| {
            let names = Vec::from_iter(case.tool_uses.iter().map(|it| it.tool.as_str()));
            (!names.is_empty()).then(|| names.join(" > "))
        };
        Self {
            calls: uses().count(),
            failed_calls: uses().filter(|it| it.error.is_some()).count(),
            past_a_limit: cases.iter().filter(|it| it.passed_a_tool_limit).count(),
            by_order: Tally::grouped(cases, order),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Faithfulness {
    /// The summaries in which the rows support every figure.
    pub by_program: Tally,
    /// The model's summaries that failed that check, and were never shown.
    pub replaced: usize,
    /// Of those on which the judge gave a verdict.
    pub by_judge: Option<Tally>,
}

impl Faithfulness {
    pub(super) fn of(cases: &[Outcome]) -> Self {
        let explanations = || cases.iter().filter_map(|it| it.explanation.as_ref());
        let by_judge = Tally::of(explanations().filter_map(|it| it.judged_faithful));
        Self {
            by_program: Tally::of(explanations().map(|it| it.unsupported_figures.is_empty())),
            replaced: explanations().filter(|it| it.replaced).count(),
            by_judge: Some(by_judge).filter(|it| it.total > 0),
        }
    }
}

/// Whether what was remembered led to right answers.
#[derive(Debug, Serialize)]
pub struct MemoryUse {
    /// The answers that ran a verified query, with no model.
    pub verified: Tally,
    /// The answers that cite each kind of note.
    pub citing: BTreeMap<NoteKind, Tally>,
    pub citing_nothing: Tally,
}

impl MemoryUse {
    pub(super) fn of(cases: &[Outcome]) -> Self {
        let citing = |kind: &NoteKind| (*kind, Tally::among(cases, |it| it.cited.contains(kind)));
        let mut kinds = Vec::from_iter(cases.iter().flat_map(|it| &it.cited));
        kinds.sort();
        kinds.dedup();
        Self {
            verified: Tally::among(cases, |it| it.verified),
            citing: kinds.into_iter().map(citing).collect(),
            citing_nothing: Tally::among(cases, |it| it.cited.is_empty()),
        }
    }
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

impl DraftSummary {
    pub(super) fn of(cases: &[Outcome]) -> Option<Self> {
        let drafts: Vec<(&Draft, bool)> =
            cases.iter().filter_map(|it| Some((it.draft.as_ref()?, it.correct))).collect();
        let count = |is_counted: fn(&Draft, bool) -> bool| {
            drafts.iter().filter(|(draft, correct)| is_counted(draft, *correct)).count()
        };
        (!drafts.is_empty()).then(|| Self {
            right: count(|draft, _| draft.correct),
            right_flagged: count(|draft, _| draft.correct && is_flagged(draft)),
            silent_misses: count(|draft, _| draft.ran && !draft.correct),
            silent_misses_flagged: count(|draft, _| {
                draft.ran && !draft.correct && is_flagged(draft)
            }),
            failing: count(|draft, _| !draft.ran),
            won: count(|draft, correct| correct && !draft.correct),
            spoiled: count(|draft, correct| draft.correct && !correct),
            median_check_ms: percentile(drafts.iter().map(|(draft, _)| draft.check_ms), 0.5),
        })
    }
}

fn is_flagged(draft: &Draft) -> bool {
    draft.findings.iter().any(|it| it["severity"] != "note")
}
