//! Why a query gave no rows, a zero or a NULL: the first condition that leaves nothing.

use sqlparser::ast::Expr;

use super::context::Context;
use super::{Finding, values};
use crate::bind::{Literal, Role, Scope};
use crate::profile::TableProfile;
use crate::syntax::{self, address};
use crate::{matching, words};

const CODE: &str = "empty-result";
const MOST_FILTERS: usize = 8;

pub(super) fn explain(cx: &Context<'_>) {
    // Inner scopes come last, and an empty one is the cause of the outer one's emptiness.
    let is_subtracted = |scope: &Scope<'_>| scope.role == Role::Operand && cx.writes(&["not"]);
    let scopes: Vec<&Scope<'_>> = cx
        .understood_scopes()
        .filter(|it| it.borrowed.is_empty() && !it.relations.is_empty() && !is_subtracted(it))
        .collect();
    let tables_first = scopes
        .iter()
        .filter(|it| it.role != Role::Result)
        .chain(scopes.iter().filter(|it| it.role == Role::Result));
    for scope in tables_first {
        if explain_scope(cx, scope) != Some(false) {
            return;
        }
    }
}

/// Whether this scope is the cause. `None` while a probe is out.
fn explain_scope<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<bool> {
    let filters = scope.filters();
    let has_rows = |applied: usize| {
        cx.any_row(CODE, scope, &cx.source_rows_without(scope, &filters[applied..], &[]))
    };
    if has_rows(filters.len())? {
        return explain_groups(cx, scope);
    }
    for applied in (0..filters.len()).rev().take(MOST_FILTERS) {
        if has_rows(applied)? {
            let filter = filters[applied];
            let others: Vec<&Expr> = filters
                .iter()
                .copied()
                .filter(|it| {
                    address(*it) != address(filter) && cx.relations_in(scope, it).len() < 2
                })
                .collect();
            let alone = applied == 0
                || !cx.any_row(CODE, scope, &cx.source_rows_without(scope, &others, &[]))?;
            let earlier = words::listed(
                &filters[..applied].iter().map(|it| cx.quote(it)).collect::<Vec<_>>(),
                "and",
            );
            let message = match alone {
                true => format!("no row has {}", cx.quote(filter)),
                false => {
                    format!("some rows have {earlier}, but none of those has {}", cx.quote(filter))
                }
            };
            let hint = what_is_stored(cx, filter).filter(|_| alone);
            cx.report(Finding { hint, ..Finding::note(CODE, message) }, filter, None);
            return Some(true);
        }
    }
    for relation in &scope.relations {
        if !relation.optional && !cx.any_row(CODE, scope, &format!("FROM {}", relation.factor))? {
            let name = cx.name_of(relation);
            cx.report(Finding::note(CODE, format!("{name} has no rows")), relation.factor, None);
            return Some(true);
        }
    }
    cx.push(
        Finding::note(CODE, "the tables have rows, but none that the joins and conditions match"),
        None,
    );
    Some(true)
}

fn explain_groups<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<bool> {
    let rows = cx.source_rows(scope, &[]);
    if let Some(having) = &scope.select.having {
        let groups = format!("{rows}{} HAVING {}", cx.grouping(scope, &[]), cx.standalone(having));
        if !scope.group_keys().is_empty() && !cx.any_row(CODE, scope, &groups)? {
            cx.report(
                Finding::note(
                    CODE,
                    format!("there are rows, but no group has {}", cx.quote(having)),
                ),
                having,
                None,
            );
            return Some(true);
        }
    }
    for value in scope
        .aggregates()
        .filter_map(|(_, call)| call.arguments.first().copied())
        .filter(|it| cx.column(it).is_some())
        .take(2)
    {
        if !cx.any_row(CODE, scope, &cx.source_rows(scope, &[format!("{value} IS NOT NULL")]))? {
            cx.report(
                Finding::note(CODE, format!("there are rows, but {value} is NULL in all of them")),
                value,
                None,
            );
            return Some(true);
        }
    }
    Some(false)
}

/// The stored values near a filter's own, or their range.
fn what_is_stored(cx: &Context<'_>, filter: &Expr) -> Option<String> {
    let origin = cx.field(*cx.columns_in(filter).first()?).origin?;
    let (profile, name) = (cx.catalog.profile(origin)?, cx.catalog.name_of(origin));
    let sampled = match cx.catalog.tables[origin.table].profile.as_deref()? {
        TableProfile { complete: true, .. } => String::new(),
        TableProfile { rows, table_rows: Some(all), .. } if rows < all => {
            format!("in {} of {}, ", words::grouped(*rows), words::counted(*all, "row"))
        }
        _ => "in a sample, ".to_owned(),
    };
    if let Some((first, last)) = profile.date_range {
        return Some(format!("{sampled}{name} runs from {first} to {last}"));
    }
    if let Some((low, high)) = profile.number_range {
        return Some(format!("{sampled}{name} runs from {low} to {high}"));
    }
    let sought = syntax::descendants(filter)
        .into_iter()
        .find_map(|it| cx.literal(it).filter(|it| matches!(it, Literal::Text(_))))?;
    let near = matching::nearest(profile, sought.text().trim_matches('%'), 3);
    Some(match near.is_empty() {
        true => format!(
            "the values of {name} include {}",
            values::all_shown(&profile.commonest(6), "and")
        ),
        false => format!("the nearest in {name}: {}", values::all_shown(&near, "and")),
    })
}
