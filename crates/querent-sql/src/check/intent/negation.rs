//! "Has no X" written as "has something other than X", across a one-to-many join.

use sqlparser::ast::{BinaryOperator, Expr, UnaryOperator};

use crate::bind::{ColumnRef, Grain, Scope};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::mend::Mend;
use crate::mend::joins::Joins;
use crate::mend::paths::sole;
use crate::syntax::{self, address, unnested};
use crate::words;

const CODE: &str = "negation-across-join";

pub(super) fn check(cx: &Context<'_>) {
    let is_about_others = cx.asks(&["other than", "besides", "apart from", "any other"]);
    if !cx.question.is_some_and(|it| it.is_negative() || it.says(&["except"])) || is_about_others {
        return;
    }
    for scope in cx.understood_scopes().filter(|it| it.borrowed.is_empty()) {
        for filter in scope.filters() {
            check_filter(cx, scope, filter);
        }
    }
}

/// The comparison, and its opposite as SQL, in `x <> 1`, `NOT x = 1` or `x <> 1 OR x IS NULL`.
fn negated<'b, 'a>(cx: &'b Context<'a>, filter: &'a Expr) -> Option<(&'b Comparison<'a>, String)> {
    let arms = syntax::chain(filter, &BinaryOperator::Or).into_iter().map(unnested);
    let arm = sole(arms.filter(|it| !matches!(it, Expr::IsNull(_))))?;
    let (arm, is_wrapped) = match arm {
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => (unnested(expr), true),
        other => (other, false),
    };
    let comparison = cx.comparison(arm).filter(|it| it.negated != is_wrapped)?;
    let operands = syntax::joined(comparison.operands.iter().map(|it| it.0), ", ");
    let positive = match comparison.operator {
        Operator::Equals if comparison.operands.len() == 1 => {
            format!("{} = {operands}", comparison.subject)
        }
        Operator::Equals => format!("{} IN ({operands})", comparison.subject),
        Operator::Like => format!("{} {} {operands}", comparison.subject, comparison.like_word()),
        _ => return None,
    };
    Some((comparison, positive))
}

fn check_filter<'a>(cx: &Context<'a>, scope: &Scope<'a>, filter: &'a Expr) -> Option<()> {
    let (comparison, positive) = negated(cx, filter)?;
    let tested = sole(cx.relations_in(scope, comparison.subject))?;
    let shown: Vec<ColumnRef> = scope
        .outputs
        .iter()
        .flat_map(|it| {
            it.expr.map_or_else(|| it.column.into_iter().collect(), |it| cx.columns_in(it))
        })
        .collect();
    let owner = shown.first()?.relation;
    let culprits = Grain::of(cx, scope).given([], &[owner]).free_relations();
    if !culprits.contains(&tested) || shown.iter().any(|it| culprits.contains(&it.relation)) {
        return None;
    }
    // "Orders that were not refunded" negates within each order, as the query does.
    let question = cx.question?;
    let tested_at = scope.relations[tested]
        .table
        .and_then(|it| question.place_of_name(&cx.catalog.tables[it].name));
    if tested_at.zip(question.place_of_negation()).is_some_and(|(noun, negation)| noun < negation) {
        return None;
    }
    let field = *scope.relations[owner].shape.keys.iter().find(|it| it.len() == 1)?.first()?;
    let key = cx.spell(ColumnRef { scope: scope.id, relation: owner, field });
    let having_it = format!(
        "SELECT {key} {}",
        cx.source_rows_without(scope, &[filter], std::slice::from_ref(&positive))
    );
    let [wrong] = cx.numbers(
        CODE,
        scope,
        &format!(
            "SELECT COUNT(DISTINCT {key}) {}",
            cx.source_rows(scope, &[format!("{key} IN ({having_it})")])
        ),
    )?;
    let is_outer = scope.relations[tested].optional;
    let factor = scope.relations[owner].factor;
    let everyone = format!(
        "FROM {factor} WHERE {key} NOT IN (SELECT {key} FROM {})",
        syntax::joined(&scope.select.from, ", ")
    );
    let misses_some = !is_outer && cx.any_row(CODE, scope, &everyone)?;
    if wrong == 0.0 && !misses_some {
        return None;
    }

    let (one, many) = (cx.noun_of(&scope.relations[owner]), cx.noun_of(&scope.relations[tested]));
    let message = match wrong > 0.0 {
        true => format!(
            "{} keeps any {one} with one other {many}, so {} with {positive} get through",
            cx.quote(filter),
            words::counted(wrong as u64, &one)
        ),
        false => format!(
            "the join drops every {one} that has no {many} at all, though none of those has {positive}"
        ),
    };
    let finding =
        Finding::warning(CODE, message).hint(format!("use NOT EXISTS, with {positive} inside it"));
    cx.report(finding, filter, as_not_exists(cx, scope, filter, &positive, &culprits));
    Some(())
}

fn as_not_exists<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    filter: &'a Expr,
    positive: &str,
    culprits: &[usize],
) -> Option<Mend> {
    let reads_them =
        |expr: &Expr| cx.relations_in(scope, expr).iter().any(|it| culprits.contains(it));
    let is_read_elsewhere = scope.filters().into_iter().any(|it| {
        address(it) != address(filter) && reads_them(it) && cx.relations_in(scope, it).len() == 1
    }) || scope.sort_keys().iter().any(|it| reads_them(&it.expr));
    if is_read_elsewhere || scope.select.having.is_some() {
        return None;
    }
    let mut joins = Joins::ignoring_outer(cx, scope, culprits)?;
    joins.drop_condition(filter);
    let rows = joins.extract(culprits);
    joins
        .into_mend()?
        .add_filter(scope.select, &format!("NOT EXISTS (SELECT 1 {rows} AND {positive})"))
}
