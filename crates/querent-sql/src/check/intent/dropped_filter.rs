//! A follow-up that narrows the last answer, and loses one of that answer's conditions.

use sqlparser::ast::Expr;

use crate::bind::{Binding, Scope};
use crate::catalog::ColumnId;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::Mend;
use crate::mend::paths::{self, sole};
use crate::parts::respelled;
use crate::question::Question;
use crate::{syntax, words};

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    let Some(query) = &question.background.narrowed else { return };
    let earlier = Binding::of(query.tree(), cx.catalog);
    let Some(scope) = earlier.scope_of(query.tree()).filter(|it| it.understood) else { return };
    let filters = scope.filters();
    let narrowing = scope.narrowing().into_iter().filter(|it| filters.contains(it));
    let dropped: Vec<(&Expr, ColumnId)> = narrowing
        .filter_map(|it| Some((it, sole_column(&earlier, it)?)))
        .filter(|(_, column)| !is_tested(cx, *column) && !is_asked_anew(cx, question, *column))
        .collect();
    // The two ends of a period are one condition.
    for group in dropped.chunk_by(|one, other| one.1 == other.1) {
        let condition = |name: &str| {
            let spelled = |it: &(&Expr, _)| respelled(&earlier, it.0, |_| Some(name.to_owned()));
            syntax::joined(group.iter().map(|it| syntax::as_conjunct(&spelled(it))), " AND ")
        };
        let column = group[0].1;
        let name = cx.dialect.spell(&cx.catalog.column(column).name);
        let table = cx.catalog.tables[column.table].spelled(cx.dialect);
        let shown = words::shortened(&condition(&format!("{table}.{name}")), 160);
        let message =
            format!("the last answer kept only rows where {shown}, and the query does not");
        let mend = cx.result_scope().and_then(|it| restoring(cx, it, column, condition));
        cx.push(Finding::warning("filter-dropped", message).hint("keep that condition"), mend);
    }
}

/// The one stored column that a condition reads, unless a subquery reads it too.
fn sole_column(binding: &Binding<'_>, condition: &Expr) -> Option<ColumnId> {
    let mut subqueries = syntax::descendants(condition).into_iter().filter_map(syntax::subquery);
    if subqueries.any(|it| binding.shape(it).is_none_or(|it| !it.borrowed.is_empty())) {
        return None;
    }
    let mut columns = binding.columns_in(condition);
    columns.dedup();
    binding.field(sole(columns)?).origin
}

/// By a condition on the column itself, or on one that a key ties to it.
fn is_tested(cx: &Context<'_>, column: ColumnId) -> bool {
    let is_same = |other: ColumnId| {
        other == column
            || cx.catalog.parents_of(other).any(|it| it == column)
            || cx.catalog.parents_of(column).any(|it| it == other)
    };
    let conditions = cx.scopes.iter().flat_map(Scope::narrowing);
    let tests = conditions.chain(cx.comparisons.iter().map(|it| it.expr));
    tests.flat_map(|it| cx.columns_in(it)).filter_map(|it| cx.field(it).origin).any(is_same)
}

/// Then other checks ask for the new value or period in its place.
fn is_asked_anew(cx: &Context<'_>, question: &Question, column: ColumnId) -> bool {
    question.mentions.iter().flat_map(|it| &it.places).any(|it| it.0 == column)
        || (!question.periods.is_empty() && cx.catalog.holds_dates(column))
}

fn restoring<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    column: ColumnId,
    condition: impl Fn(&str) -> String,
) -> Option<Mend> {
    let starts = scope.tables();
    if !scope.joins_are_inner() {
        return None;
    }
    if starts.contains(&column.table) {
        let name = cx.spell(scope.sole_column_from(column)?);
        return cx.mend().add_filter(scope.select, &condition(&name));
    }
    let path = sole(paths::shortest(cx.catalog, &starts, |it| it == column.table, 3))
        .filter(|it| !it.has_peak())?;
    let start = cx.spell(scope.sole_column_from(sole(path.pairs(0))?.0)?);
    let condition = condition(&cx.dialect.spell(&cx.catalog.column(column).name));
    cx.mend().add_filter(scope.select, &paths::reaching(cx.catalog, &path, &start, &condition)?)
}
