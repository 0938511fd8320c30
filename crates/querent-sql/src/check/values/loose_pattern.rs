//! `LIKE '%Rock%'` where 'Rock' is one of a column's categories, and the pattern takes in others.

use super::{all_shown, shown};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::words;

const CODE: &str = "loose-pattern";
const MOST_CATEGORIES: usize = 60;
const ASKING_FOR_A_PATTERN: &[&str] = &[
    "contain", "contains", "containing", "include", "includes", "including", "like", "substring",
    "word", "letter", "letters", "start", "starts", "starting", "end", "ends", "ending", "mention",
    "mentions", "any kind", "any type", "kinds", "in its", "in their", "in the",
];

pub(super) fn check(cx: &Context<'_>) {
    if cx.question.is_some() && !cx.asks(ASKING_FOR_A_PATTERN) {
        for comparison in cx.comparisons.iter().filter(|it| it.operator == Operator::Like) {
            check_pattern(cx, comparison);
        }
    }
}

fn check_pattern<'a>(cx: &Context<'a>, comparison: &Comparison<'a>) -> Option<()> {
    let origin = cx.origin(comparison.subject)?;
    let profile = cx.catalog.profile(origin).filter(|it| it.values.len() <= MOST_CATEGORIES)?;
    let (operand, pattern) = &comparison.operands[0];
    let pattern = pattern.text();
    let core = pattern.strip_prefix('%')?.strip_suffix('%')?;
    let exact = sole(profile.spellings(&words::fold(core)))?;
    let others: Vec<_> = profile
        .values
        .iter()
        .filter(|it| *it != exact && it.text.to_lowercase().contains(&core.to_lowercase()))
        .collect();
    let scope = &cx.scopes[comparison.scope];
    let (subject, value) =
        (cx.standalone(comparison.subject), cx.dialect.text_literal(&exact.text));
    let extra = [
        format!("{subject} {} {operand}", comparison.like_word()),
        format!("{subject} <> {value}"),
    ];
    others.first()?;
    cx.any_row(CODE, scope, &cx.source_rows_without(scope, &[comparison.expr], &extra))
        .filter(|it| *it)?;
    let message = format!(
        "{} is one of the values of {}, but {operand} also matches {}",
        shown(&exact.text),
        cx.catalog.name_of(origin),
        all_shown(&others[..others.len().min(3)], "and")
    );
    let finding = Finding { is_for_the_asker: true, ..Finding::warning(CODE, message) };
    cx.report(
        finding.hint(format!("use = {value} if only that one is meant")),
        comparison.expr,
        None,
    );
    Some(())
}
