//! Which attempt wins, and how far it can be trusted.
//!
//! Neither asks the model what it thinks of its answer. The weights are set by judgement, and not
//! fitted to a benchmark. `querent eval --replies` scores a change to them in seconds.

use querent_sources::Rows;
use querent_sql::check::{Finding, Severity};

use crate::attempt::{Origin, Tried};
use crate::{Confidence, checking};

/// Each is on the scale of a reply's log-probability.
const DOUBT: f32 = 4.0;
const GAP: f32 = 2.0;
const STRAIN: f32 = 1.5;
const COMPOSERS_HEAD_START: f32 = 2.5;
/// For a result that the composer and the model both reach.
const SECOND_OPINION: f32 = 3.0;

/// Among equals the earliest, since a model's first thought is its likeliest.
pub(super) fn best(tried: &[Tried]) -> Option<usize> {
    let stage = tried.iter().map(|it| it.penalty().0).min()?;
    let rivals = (0..tried.len()).filter(|it| tried[*it].penalty().0 == stage);
    if !tried.iter().any(|it| it.is_composed() || it.is_sampled()) || stage > 0 {
        return rivals.min_by_key(|it| tried[*it].penalty());
    }
    rivals.min_by(|a, b| cost(&tried[*a], tried).total_cmp(&cost(&tried[*b], tried)))
}

fn cost(one: &Tried, all: &[Tried]) -> f32 {
    let (_, doubts, is_costly) = one.penalty();
    let gaps = one.account.as_ref().map_or(0, |it| it.gaps());
    let unlikelihood = match &one.origin {
        Origin::Composer { strain, .. } => STRAIN * strain - COMPOSERS_HEAD_START,
        Origin::Model { .. } => {
            let likeliest = all.iter().map(Tried::weight).fold(f32::MIN_POSITIVE, f32::max);
            let alike = all.iter().filter(|it| std::ptr::eq(*it, one) || agree(it, one));
            let votes: f32 = alike.map(Tried::weight).sum();
            // Of those that agree, the likeliest is shown.
            -(votes / likeliest).ln() - 0.01 * one.weight() / likeliest
        }
    };
    let support = if has_second_opinion(one, all) { SECOND_OPINION } else { 0.0 };
    DOUBT * doubts as f32 + GAP * gaps as f32 + unlikelihood - support + f32::from(is_costly)
}

pub(super) fn has_second_opinion(one: &Tried, all: &[Tried]) -> bool {
    all.iter().any(|it| it.is_composed() != one.is_composed() && agree(it, one))
}

/// Many wrong queries give nothing, so two empty results agree only if their queries are the same.
fn agree(one: &Tried, other: &Tried) -> bool {
    match (one.rows(), other.rows()) {
        (Some(these), Some(those)) if !checking::is_blank(these) => {
            these.truncated == those.truncated && contents(these) == contents(those)
        }
        _ => one.meaning.is_some() && one.meaning == other.meaning,
    }
}

/// Whatever the order of its rows and columns, and to six significant digits.
fn contents(result: &Rows) -> Vec<Vec<String>> {
    let row = |cells: &Vec<querent_sql::Value>| {
        let cell = |it: &querent_sql::Value| {
            it.number().map_or_else(|| it.to_string(), |it| format!("{it:.5e}"))
        };
        let mut cells = Vec::from_iter(cells.iter().map(cell));
        cells.sort_unstable();
        cells
    };
    let mut rows = Vec::from_iter(result.rows.iter().map(row));
    rows.sort_unstable();
    rows
}

/// What the other attempts, and the question's words, say of the winner.
#[derive(Clone, Copy)]
pub(super) enum Standing {
    /// It accounts for the whole question, and comes from a source that is seldom wrong then.
    Confirmed,
    Unconfirmed,
    /// It leaves out a part of the question.
    Incomplete,
}

impl Standing {
    /// A small model misreads questions in ways that no check sees, so it needs a second opinion.
    pub fn of(one: &Tried, all: &[Tried], is_embedded: bool) -> Self {
        let is_whole = one.account.as_ref().is_none_or(|it| it.unmet.is_empty());
        let is_read = one.account.as_ref().is_some_and(|it| it.unread.is_empty());
        let dissents = |it: &Tried| it.is_sound() && !std::ptr::eq(it, one) && !agree(it, one);
        if !is_embedded {
            let weight =
                |all: &mut dyn Iterator<Item = &Tried>| all.map(Tried::weight).sum::<f32>();
            let against = weight(&mut all.iter().filter(|it| it.is_sampled() && dissents(it)));
            let is_disputed = 2.0 * against >= weight(&mut all.iter().filter(|it| it.is_sound()));
            return match is_whole && !(against > 0.0 && is_disputed) {
                true => Self::Confirmed,
                false => Self::Unconfirmed,
            };
        }
        let is_alone = all.iter().all(Tried::is_composed);
        // Among several candidates, one agrees with the composer by chance too often.
        let is_first_thought = |it: &Tried| !it.is_composed() && !it.is_sampled();
        let is_shared = |by: &dyn Fn(&Tried) -> bool| {
            all.iter().any(|it| by(it) && (std::ptr::eq(it, one) || agree(it, one)))
        };
        match one.origin {
            _ if is_read && is_shared(&Tried::is_composed) && is_shared(&is_first_thought) => {
                Self::Confirmed
            }
            Origin::Composer { is_plain: true, .. } if is_alone || !all.iter().any(dissents) => {
                Self::Confirmed
            }
            Origin::Composer { is_sure: true, .. } => Self::Unconfirmed,
            _ if is_whole && (is_read || !one.is_composed()) => Self::Unconfirmed,
            _ => Self::Incomplete,
        }
    }
}

pub(super) fn confidence(
    findings: &[Finding],
    standing: Standing,
    is_embedded: bool,
) -> Confidence {
    let of_finding = |finding: &Finding| match finding.severity {
        Severity::Error if !finding.fixed => Confidence::Low,
        Severity::Warning if !finding.fixed && (is_embedded || !finding.is_for_the_asker) => {
            Confidence::Low
        }
        // The second opinion was on the query as it is now.
        _ if finding.fixed && is_embedded => Confidence::High,
        Severity::Note if finding.fixed || finding.code == "empty-result" => Confidence::High,
        _ => Confidence::Medium,
    };
    let ceiling = match standing {
        Standing::Confirmed => Confidence::High,
        Standing::Unconfirmed => Confidence::Medium,
        Standing::Incomplete => Confidence::Low,
    };
    findings.iter().map(of_finding).fold(ceiling, Confidence::min)
}
