//! An evaluation's results, for people.

mod document;

pub use document::markdown;
use querent_eval::report::{Summary, Tally};
use querent_eval::{Change, Comparison};
use serde_json::Value;

use super::one_line;
use super::rows::markdown_text;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn out_of(tally: &Tally) -> String {
    format!("{} of {}", tally.correct, tally.total)
}

fn interval(tally: &Tally) -> String {
    tally.interval.map(percent).join(" to ")
}

/// A text without its quotes.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn lower(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

pub fn in_words(summary: &Summary) -> String {
    lines(summary).iter().map(|it| one_line(it) + "\n").collect()
}

/// Not yet escaped.
fn lines(summary: &Summary) -> Vec<String> {
    let Summary { score, answered, median_ms, mends, repair, .. } = summary;
    let mut lines = vec![
        format!(
            "{} right ({}), {answered} answered, with {}. Median time {median_ms:.0} ms.",
            out_of(score),
            percent(score.accuracy),
            summary.model.as_deref().unwrap_or("no model")
        ),
        format!(
            "95% interval: {}. Strictly: {}. With extra columns: {}. By the best attempt: {}.",
            interval(score),
            summary.strictly.correct,
            summary.with_extra_columns.correct,
            summary.best_candidate.correct
        ),
        format!(
            "Mends won {} and lost {}. Further drafts won {} and lost {}.",
            mends.won.len(),
            mends.lost.len(),
            repair.won.len(),
            repair.lost.len()
        ),
    ];
    let difficulties = summary.by_difficulty.iter().map(|(name, it)| (name.clone(), it));
    let levels = summary.by_confidence.iter().rev().map(|(level, it)| (lower(level), it));
    let groups: [(&str, Vec<_>); 2] =
        [("difficulty", difficulties.collect()), ("confidence", levels.collect())];
    for (kind, groups) in groups.into_iter().filter(|it| !it.1.is_empty()) {
        let groups =
            Vec::from_iter(groups.iter().map(|(name, it)| format!("{name} {}", out_of(it))));
        lines.push(format!("Right by {kind}: {}.", groups.join(", ")));
    }
    if summary.latency_ms.replayed > 0.0 {
        lines.push("The times include what the model once took over replayed replies.".to_owned());
    }
    lines.extend(summary.usage.cost.map(|it| format!("Cost: {it:.4}.")));
    lines.extend(summary.follow_ups.map(|it| format!("Follow-up turns: {} right.", out_of(&it))));
    if summary.declined > 0 {
        lines.push(format!("{} were declined as unanswerable.", summary.declined));
    }
    if summary.gold_errors > 0 {
        lines.push(format!(
            "{} could not be scored and count as wrong: see gold_error in the report.",
            summary.gold_errors
        ));
    }
    if let Some(it) = &summary.drafts {
        lines.push(format!(
            "Drafts as written: {} right, {} run and are wrong, {} fail.",
            it.right, it.silent_misses, it.failing
        ));
        lines.push(format!(
            "Flagged: {} of the wrong that run, {} of the right.",
            it.silent_misses_flagged, it.right_flagged
        ));
        lines.push(format!(
            "Won {}, spoiled {}. Median check {:.2} ms, probes aside.",
            it.won, it.spoiled, it.median_check_ms
        ));
    }
    if let Some(it) = &summary.playbook {
        lines.push(format!(
            "The holdout before learning: {} right. Learning from {} questions won {} and lost {}. Lessons: {}.",
            out_of(&it.before_learning),
            it.learning.total,
            it.effect.won.len(),
            it.effect.lost.len(),
            it.lessons.len()
        ));
    }
    lines
}

pub fn changes(comparison: &Comparison, is_markdown: bool) -> String {
    let Comparison { scores: [before, after], won, lost, rewritten, .. } = comparison;
    let escaped = if is_markdown { markdown_text } else { one_line };
    let mut text = format!(
        "Right: {} before, {} after. Won {}, lost {} (p = {:.3}). Median time: {:.0} ms, then {:.0} ms.\n",
        out_of(before),
        out_of(after),
        won.len(),
        lost.len(),
        comparison.p_value,
        comparison.median_ms[0],
        comparison.median_ms[1]
    );
    if comparison.unmatched != [0, 0] {
        let [first, second] = comparison.unmatched;
        text +=
            &format!("Left out: {first} only in the first report, {second} only in the second.\n");
    }
    if !comparison.setup.is_empty() {
        text += "\nSettings:\n";
    }
    for (name, [before, after]) in &comparison.setup {
        text += &format!(
            "- {}\n",
            escaped(&format!("{name}: {}, then {}", plain(before), plain(after)))
        );
    }
    let listed = |change: &Change| {
        let [before, after] = change.sql.each_ref().map(|it| sql_line(it.as_deref()));
        let question = escaped(&format!("#{} {}", plain(&change.id), change.question));
        format!("- {question}\n  - before: {}\n  - after: {}\n", escaped(&before), escaped(&after))
    };
    for (title, changes) in
        [("Lost", lost), ("Won", won), ("Another query, the same mark", rewritten)]
    {
        if !changes.is_empty() {
            text += &format!("\n{title}:\n");
            text.extend(changes.iter().map(&listed));
        }
    }
    text
}

fn sql_line(sql: Option<&str>) -> String {
    sql.map_or_else(|| "no query".to_owned(), querent_agent::words::one_line)
}
