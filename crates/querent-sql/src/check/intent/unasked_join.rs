//! A child table that gives nothing to the query, but drops or repeats its parent's rows.

use crate::bind::{Clause, Grain, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::joins::Joins;
use crate::mend::paths::sole;
use crate::question::Question;
use crate::words;

const CODE: &str = "join-not-asked";

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|it| it.is_english()) else { return };
    if let Some(scope) = cx.result_scope().filter(|it| it.joins_are_inner() && !it.selects_all()) {
        for relation in 0..scope.relations.len() {
            check_join(cx, question, scope, relation);
        }
    }
}

fn check_join<'a>(
    cx: &Context<'a>,
    question: &Question,
    scope: &Scope<'a>,
    at: usize,
) -> Option<()> {
    let relation = &scope.relations[at];
    let table = &cx.catalog.tables[relation.table?];
    let link = sole(scope.links.iter().filter(|it| it.touches(at)))?;
    let (own, other) = link.seen_from(at);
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
        || question.says(&[&table.noun(), &words::plural(&table.noun())])
        || question.is_given(&table.name);
    let counts_its_rows =
        scope.aggregates().any(|(_, call)| call.name == "count" && !call.distinct);
    let is_child =
        cx.catalog.parents_of(cx.field(own).origin?).any(|it| Some(it) == cx.field(other).origin);
    if is_read || is_named || counts_its_rows || !is_child || scope.relations.len() < 2 {
        return None;
    }
    let mut joins = Joins::of(cx, scope)?;
    joins.extract(&[at]);
    let count = |rows: String| cx.numbers(CODE, scope, &format!("SELECT COUNT(*) {rows}"));
    let (with, without) = (count(cx.source_rows(scope, &[])), count(joins.remaining_rows()));
    let ([with], [without]) = (with?, without?);
    let only_repeats = with > without
        && (scope.is_distinct() || Grain::of(cx, scope).given([], &[other.relation]).rows[at]);
    if with == without || only_repeats {
        return None;
    }
    let message = format!(
        "nothing reads {}, yet joining it turns {} into {}",
        table.full_name(),
        words::counted(without as u64, "row"),
        words::grouped(with as u64)
    );
    cx.report(
        Finding::warning(CODE, message)
            .hint("leave the join out, unless the question is only about rows that have one"),
        relation.factor,
        None,
    );
    Some(())
}
