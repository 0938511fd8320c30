//! A condition that narrows the rows, though nothing in the question calls for it.
//!
//! It may be a sound assumption, so it is pointed out and never dropped.

use crate::bind::Literal;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::check::values::shown;
use crate::check::{Finding, Severity};
use crate::question::Question;
use crate::{synonyms, words};

const CODE: &str = "filter-not-asked";

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|it| it.is_english() && cx.is_understood()) else {
        return;
    };
    for comparison in
        cx.comparisons.iter().filter(|it| it.operator == Operator::Equals && !it.negated)
    {
        check_filter(cx, question, comparison);
    }
}

fn check_filter<'a>(
    cx: &Context<'a>,
    question: &Question,
    comparison: &Comparison<'a>,
) -> Option<()> {
    let scope = &cx.scopes[comparison.scope];
    let origin = cx.origin(comparison.subject)?;
    let [(_, Literal::Text(text))] = &comparison.operands[..] else { return None };
    let is_filter = scope.has_filter(comparison.expr);
    let is_asked = question.is_given(text)
        || question.is_given(&cx.catalog.column(origin).name)
        || question.spells(text) && (text.len() > 2 || question.has_stem(&text.to_lowercase()))
        || question
            .mentions
            .iter()
            .flat_map(|it| &it.places)
            .any(|it| it.1 == *text || it.0 == origin)
        || words::stems(text).iter().any(|it| it.len() > 2 && question.hints_at(it))
        || synonyms::of(&words::fold(text)).iter().any(|it| it.len() > 2 && question.spells(it))
        || words::stems(&cx.catalog.column(origin).name)
            .iter()
            .any(|it| it.len() > 2 && question.hints_at(it));
    if !is_filter || is_asked || !cx.catalog.profile(origin)?.holds(text) {
        return None;
    }
    let others =
        format!("{} <> {}", cx.standalone(comparison.subject), cx.dialect.text_literal(text));
    cx.any_row(CODE, scope, &cx.source_rows_without(scope, &[comparison.expr], &[others]))
        .filter(|it| *it)?;
    let message = format!(
        "the query keeps only rows where {} is {}, which the question does not mention",
        cx.catalog.name_of(origin),
        shown(text)
    );
    // A query's only condition is likelier to be the question's own, in other words.
    let severity = if cx.comparisons.len() > 1 { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(severity, CODE, message);
    cx.report(
        finding.hint("keep the condition only if the question implies it"),
        comparison.expr,
        None,
    );
    Some(())
}
