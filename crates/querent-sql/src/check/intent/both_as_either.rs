//! The question asks for things with both A and B, and the query finds those with either.

use sqlparser::ast::{BinaryOperator, Expr};

use crate::bind::{ColumnRef, Grain, Role, Scope};
use crate::check::Finding;
use crate::check::comparison::Operator;
use crate::check::context::Context;
use crate::mend::Mend;
use crate::mend::paths::sole;
use crate::syntax;
use crate::words;

const CODE: &str = "both-as-either";
pub(in crate::check) const HINT: &str =
    "find the rows for each on its own, and keep what they have in common";

pub(super) fn check(cx: &Context<'_>) {
    if !cx.asks(&["both", "shared by", "in common"])
        || cx.asks(&["or", "either"])
        || cx.writes(&["intersect"])
    {
        return;
    }
    for scope in cx
        .scopes
        .iter()
        .filter(|it| cx.is_understood() && it.borrowed.is_empty() && it.select.having.is_none())
    {
        for filter in scope.filters() {
            check_filter(cx, scope, filter);
        }
    }
}

fn check_filter<'a>(cx: &Context<'a>, scope: &Scope<'a>, filter: &'a Expr) -> Option<()> {
    let compared = |expr: &Expr| cx.comparison(expr).filter(|it| !it.negated);
    let arms: Vec<_> = syntax::chain(filter, &BinaryOperator::Or)
        .into_iter()
        .map(compared)
        .collect::<Option<_>>()?;
    let subject = arms[0].subject;
    let choices: Vec<String> = match arms[..] {
        [list] if list.operator == Operator::Equals => {
            list.operands.iter().map(|it| format!("{subject} = {}", it.0)).collect()
        }
        _ => arms.iter().map(|it| it.expr.to_string()).collect(),
    };
    let shows_subject =
        scope.outputs.iter().any(|it| it.column.is_some() && it.column == cx.column(subject));
    // "Sales in both years" adds them up or sets them side by side.
    let adds_up = scope.aggregates().any(|(_, call)| call.name != "count")
        || (scope.is_grouped() && shows_subject);
    if choices.len() != 2
        || !arms.iter().all(|it| cx.same(it.subject, subject))
        || shows_subject
        || adds_up
    {
        return None;
    }
    // "Show both name and city" is about the columns.
    let is_about_columns = cx.question?.after(&["both"], 3).iter().any(|word| {
        scope.outputs.iter().any(|it| words::stems(&it.name).last() == Some(&words::singular(word)))
    });
    if is_about_columns {
        return None;
    }
    // If nothing shown can have two values, "both" can only mean the two together.
    let shown = scope.outputs.iter().filter_map(|it| it.expr).flat_map(|it| cx.columns_in(it));
    let settled = Grain::of(cx, scope).given(shown, &[]);
    if cx.columns_in(subject).iter().all(|it| settled.columns.contains(it))
        || (scope.is_grouped() && scope.relations.len() == 1)
    {
        return None;
    }
    let finding = Finding::warning(
        CODE,
        format!("the question asks for both, but {} is met by either", cx.quote(filter)),
    );
    cx.report(finding.hint(HINT), filter, requiring_each(cx, scope, &[filter], &choices));
    Some(())
}

/// Replaces `filters` so that each thing shown must have a row for every one of `conditions`.
pub(in crate::check) fn requiring_each<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    filters: &[&'a Expr],
    conditions: &[String],
) -> Option<Mend> {
    let (first, rest) = conditions.split_first()?;
    let tested = cx.relations_in(scope, filters[0]);
    let shown: Vec<_> = scope
        .outputs
        .iter()
        .map(|it| it.expr)
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .flat_map(|it| cx.columns_in(it))
        .collect();
    let owner = shown.first().filter(|_| scope.borrowed.is_empty())?.relation;
    let is_entity = shown.iter().all(|it| it.relation == owner) && !tested.contains(&owner);
    let key = scope.relations[owner].shape.keys.iter().find(|it| is_entity && it.len() == 1);
    let is_identified = key.is_some()
        && shown.iter().any(|it| {
            cx.field(*it).origin.is_some_and(|it| {
                cx.catalog.is_identifier(it)
                    || cx.catalog.profile(it).is_none_or(|profile| {
                        profile.distinct * 2
                            > cx.catalog.tables[it.table].profile.as_ref().map_or(0, |it| it.rows)
                    })
            })
        });
    // A name stands for its row. A category, such as a country, stands for itself.
    let thing = match key.filter(|_| is_identified) {
        Some(key) => cx.spell(ColumnRef { scope: scope.id, relation: owner, field: key[0] }),
        None => cx.spell(sole(shown)?),
    };
    if scope.is_grouped() && !scope.aggregates().all(|(_, call)| call.distinct) {
        return None;
    }
    let has_row = |condition: &String| {
        format!(
            "{thing} IN (SELECT {thing} {})",
            cx.source_rows_without(scope, filters, std::slice::from_ref(condition))
        )
    };
    let mend = filters
        .iter()
        .fold(cx.mend(), |mend, it| mend.remove(it))
        .add_filter(scope.select, first)?;
    let mend =
        rest.iter().try_fold(mend, |mend, it| mend.add_filter(scope.select, &has_row(it)))?;
    let repeats = scope.role == Role::Result && !scope.is_grouped();
    Some(mend.edit(scope.select, move |it| {
        it.distinct = it.distinct.take().or(repeats.then_some(sqlparser::ast::Distinct::Distinct))
    }))
}
