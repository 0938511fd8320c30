//! Mends a fan-out by taking the tables that repeat rows out of the join.

use sqlparser::ast::{Expr, TableFactor};

use crate::bind::{Clause, Grain, JoinKind, Scope};
use crate::check::context::Context;
use crate::mend::Mend;
use crate::mend::joins::Joins;
use crate::mend::paths::sole;
use crate::syntax::{self, Call, address};

/// `culprits` are the relations that repeat the others' rows.
pub(super) fn mend<'a>(cx: &Context<'a>, scope: &Scope<'a>, culprits: &[usize]) -> Option<Mend> {
    let reads = |expr: &Expr| cx.relations_in(scope, expr).iter().any(|it| culprits.contains(it));
    let counts_rows = scope
        .aggregates()
        .any(|(_, call)| call.arguments.iter().all(|it| cx.columns_in(it).is_empty()));
    let is_shown = scope
        .expressions
        .iter()
        .any(|(clause, expr)| !matches!(clause, Clause::On | Clause::Where) && reads(expr));
    if scope.selects_all() || counts_rows {
        // COUNT(*) may mean the rows of either side.
        return None;
    }
    match is_shown {
        false => as_exists(cx, scope, culprits),
        true => culprits.iter().rev().find_map(|it| as_subtotals(cx, scope, *it)),
    }
}

/// They only filter, which EXISTS does without repeating anything.
fn as_exists<'a>(cx: &Context<'a>, scope: &Scope<'a>, culprits: &[usize]) -> Option<Mend> {
    let mut joins = Joins::of(cx, scope)?;
    let rows = joins.extract(culprits);
    joins.into_mend()?.add_filter(scope.select, &format!("EXISTS (SELECT 1 {rows})"))
}

/// One table is aggregated too, so it becomes a subquery with one row for each key.
fn as_subtotals<'a>(cx: &Context<'a>, scope: &Scope<'a>, at: usize) -> Option<Mend> {
    let relation = &scope.relations[at];
    let link = sole(scope.links.iter().filter(|it| it.touches(at)))?;
    let (key, _) = link.seen_from(at);
    let is_link = |it: &&Expr| link.expr.map(address) == Some(address(*it));
    let conditions: Vec<&Expr> = scope
        .conditions()
        .into_iter()
        .filter(|it| !is_link(it) && cx.relations_in(scope, it).contains(&at))
        .collect();
    let is_outer = relation.join == JoinKind::Left;
    let is_movable = |it: &&Expr| {
        cx.relations_in(scope, it) == [at]
            && (!is_outer || relation.conditions.iter().any(|own| address(*own) == address(*it)))
    };
    let repeats_rows = !Grain::of(cx, scope).given([key], &[]).rows[at];
    if !repeats_rows
        || !conditions.iter().all(is_movable)
        || relation.join == JoinKind::Other
        || !matches!(relation.factor, TableFactor::Table { .. })
    {
        return None;
    }

    let qualifier = relation.qualifier?;
    let mut mend = conditions.iter().fold(cx.mend(), |mend, it| mend.remove(it));
    let mut subtotals: Vec<String> = Vec::new();
    let mut covered: Vec<usize> = Vec::new();
    for (expr, call) in
        scope.aggregates().filter(|(expr, _)| cx.relations_in(scope, expr).contains(&at))
    {
        (cx.relations_in(scope, expr) == [at] && call.function.filter.is_none()).then_some(())?;
        let mut subtotal = |function: &str| {
            let sql = format!(
                "{function}({}{})",
                if call.distinct { "DISTINCT " } else { "" },
                call.arguments[0]
            );
            let place = subtotals.iter().position(|it| *it == sql).unwrap_or(subtotals.len());
            subtotals.extend((place == subtotals.len()).then_some(sql));
            format!("{qualifier}.part_{}", place + 1)
        };
        let is_own_key = call
            .arguments
            .first()
            .and_then(|it| cx.column(it))
            .is_some_and(|it| relation.shape.keys.contains(&vec![it.field]));
        mend = mend.replace(expr, &recombined(&call, is_own_key, &mut subtotal)?)?;
        covered.extend(syntax::descendants(expr).into_iter().map(address));
    }
    let is_stray = |(clause, expr): &(Clause, &Expr)| {
        let is_elsewhere =
            !matches!(clause, Clause::On | Clause::Where) && !covered.contains(&address(*expr));
        is_elsewhere && cx.column(expr).is_some_and(|it| it.relation == at && it != key)
    };
    if scope.expressions.iter().any(is_stray) {
        return None;
    }

    let parts =
        subtotals.iter().enumerate().map(|(place, sql)| format!(", {sql} AS part_{}", place + 1));
    let filter = match conditions.is_empty() {
        true => String::new(),
        false => format!(
            " WHERE {}",
            syntax::joined(conditions.iter().map(|it| syntax::as_conjunct(it)), " AND ")
        ),
    };
    let (key, factor) = (cx.spell(key), relation.factor);
    let sql = format!(
        "(SELECT {key}{} FROM {factor}{filter} GROUP BY {key}) {qualifier}",
        parts.collect::<String>()
    );
    let subquery = syntax::parse_from(cx.dialect, &sql)?.pop()?.relation;
    Some(mend.replace_factor(scope.select, factor, subquery))
}

/// The aggregate over subtotals that equals `call` over the rows.
fn recombined(
    call: &Call<'_>,
    is_own_key: bool,
    subtotal: &mut dyn FnMut(&str) -> String,
) -> Option<String> {
    if call.arguments.len() != 1 || (call.distinct && !is_own_key) {
        return None;
    }
    let name = call.name.to_uppercase();
    Some(match name.as_str() {
        "SUM" | "TOTAL" | "MIN" | "MAX" => format!("{name}({})", subtotal(&name)),
        "COUNT" => format!("COALESCE(SUM({}), 0)", subtotal("COUNT")),
        "AVG" => {
            format!("(1.0 * SUM({}) / NULLIF(SUM({}), 0))", subtotal("SUM"), subtotal("COUNT"))
        }
        _ => return None,
    })
}
