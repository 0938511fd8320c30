//! A condition or a join that narrows the rows, though nothing in the question calls for it.
//!
//! It may be a sound assumption, so it is pointed out and never dropped.

use crate::bind::{Clause, Grain, Literal, Scope};
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::check::values::shown;
use crate::check::{Finding, Severity};
use crate::mend::paths::sole;
use crate::question::Question;
use crate::syntax::address;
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
    if let Some(scope) = cx.result_scope().filter(|it| it.joins_are_inner() && !it.selects_all()) {
        for relation in 0..scope.relations.len() {
            check_join(cx, question, scope, relation);
        }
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
    let is_filter = scope.filters().iter().any(|it| address(*it) == address(comparison.expr));
    let is_asked = question.spells(text)
        && (text.len() > 2 || question.has_stem(&text.to_lowercase()))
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

/// A child table that gives nothing to the query, but drops or repeats its parent's rows.
fn check_join<'a>(
    cx: &Context<'a>,
    question: &Question,
    scope: &Scope<'a>,
    at: usize,
) -> Option<()> {
    let relation = &scope.relations[at];
    let table = &cx.catalog.tables[relation.table?];
    let link =
        sole(scope.links.iter().filter(|it| it.left.relation == at || it.right.relation == at))?;
    let (own, other) =
        if link.left.relation == at { (link.left, link.right) } else { (link.right, link.left) };
    let is_read = scope.expressions.iter().any(|(clause, expr)| {
        cx.column(expr).is_some_and(|it| {
            it.scope == scope.id
                && it.relation == at
                && (it != own || !matches!(clause, Clause::On | Clause::Where))
        })
    }) || cx
        .scopes
        .iter()
        .any(|it| it.borrowed.iter().any(|it| it.scope == scope.id && it.relation == at));
    let other_names: Vec<String> = scope
        .relations
        .iter()
        .filter_map(|it| it.table)
        .filter(|it| Some(*it) != relation.table)
        .flat_map(|it| words::stems(&cx.catalog.tables[it].name))
        .collect();
    let column_words: Vec<String> = scope
        .expressions
        .iter()
        .filter_map(|it| cx.column(it.1))
        .flat_map(|it| words::stems(&cx.field(it).name))
        .collect();
    let is_named = words::stems(&table.name)
        .iter()
        .any(|it| !other_names.contains(it) && !column_words.contains(it) && question.hints_at(it))
        || question.says(&[&table.noun(), &words::plural(&table.noun())]);
    let counts_its_rows =
        scope.aggregates().any(|(_, call)| call.name == "count" && !call.distinct);
    let is_child =
        cx.catalog.parents_of(cx.field(own).origin?).any(|it| Some(it) == cx.field(other).origin);
    if is_read || is_named || counts_its_rows || !is_child || scope.relations.len() < 2 {
        return None;
    }
    let mut joins = crate::mend::joins::Joins::of(cx, scope)?;
    joins.extract(&[at]);
    let count =
        |rows: String| cx.numbers("join-not-asked", scope, &format!("SELECT COUNT(*) {rows}"));
    let (with, without) = (count(cx.source_rows(scope, &[])), count(joins.remaining_rows()));
    let ([with], [without]) = (with?, without?);
    let only_repeats = with > without
        && (scope.is_distinct() || Grain::of(cx, scope).given([], &[other.relation]).rows[at]);
    if with == without || only_repeats {
        return None;
    }
    let message = format!(
        "nothing reads {}, yet joining it turns {} into {with}",
        table.full_name(),
        words::counted(without as u64, "row")
    );
    cx.report(
        Finding::warning("join-not-asked", message)
            .hint("leave the join out, unless the question is only about rows that have one"),
        relation.factor,
        None,
    );
    Some(())
}
