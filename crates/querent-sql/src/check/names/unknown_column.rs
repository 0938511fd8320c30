//! A column that its table does not have: misspelled, or another table's.

use sqlparser::ast::{Expr, Ident};

use super::{is_respelling, is_typo, nearest};
use crate::bind::{ColumnRef, Problem, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::check::joins::off_key;
use crate::mend::Mend;
use crate::mend::joins::Joins;
use crate::mend::paths::{self, sole};
use crate::syntax::{self, address};
use crate::{Span, words};

const CODE: &str = "unknown-column";
/// Further than this, a column of the same name is as likely a coincidence.
const MOST_JOINS: usize = 2;

pub(super) fn check(cx: &Context<'_>) {
    for problem in &cx.problems {
        let &Problem::UnknownColumn { scope, expr, qualifier, name } = problem else { continue };
        let scope = &cx.scopes[scope];
        let owner = qualifier
            .map(|it| (it, scope.relations.iter().position(|relation| cx.is_called(relation, it))));
        let message = match (owner, &scope.relations[..]) {
            (Some((qualifier, None)), _) => {
                format!("{qualifier}.{name} names {qualifier}, which is not in this FROM")
            }
            (Some((_, Some(relation))), _) => {
                format!("{} has no column {name}", cx.name_of(&scope.relations[relation]))
            }
            (None, [only]) => format!("{} has no column {name}", cx.name_of(only)),
            (None, _) if expr.is_none() => format!("USING needs a column {name} on both sides"),
            (None, _) => format!("no table in this FROM has a column {name}"),
        };
        let (hint, mend) = expr.and_then(|expr| mend(cx, scope, expr, qualifier, name)).unzip();
        let hint = hint.unwrap_or_else(|| suggestion(cx, scope, name));
        let finding = Finding::error(CODE, message).hint(hint);
        match expr {
            Some(expr) => cx.report(finding, expr, mend),
            None => {
                cx.push(Finding { span: Span::locate(cx.query.sql(), name.span), ..finding }, None)
            }
        }
    }
    quoted_words(cx);
}

/// SQLite takes a misspelled "name" for a string, and shows it in every row.
fn quoted_words(cx: &Context<'_>) {
    for scope in &cx.scopes {
        let keys = scope.group_keys().iter().chain(scope.sort_keys().iter().map(|it| &it.expr));
        let summed = scope.aggregates().flat_map(|(_, call)| call.arguments.into_iter().take(1));
        let shown = scope.outputs.iter().filter(|it| !it.aliased).filter_map(|it| it.expr);
        let compared = scope.expressions.iter().filter_map(|(_, expr)| match expr {
            Expr::BinaryOp { left, op, right }
                if cx.literal(right).is_some() && op.to_string().contains(['=', '<', '>']) =>
            {
                Some(&**left)
            }
            _ => None,
        });
        for expr in shown.chain(keys).chain(summed).chain(compared) {
            let (Expr::Identifier(name), Some(_)) = (expr, cx.literal(expr)) else { continue };
            let (hint, mend) = mend(cx, scope, expr, None, name).unzip();
            let hint = hint.unwrap_or_else(|| suggestion(cx, scope, name));
            let message = format!("there is no column {name}, so SQLite takes it as text");
            cx.report(Finding::error(CODE, message).hint(hint), expr, mend);
        }
    }
}

fn suggestion(cx: &Context<'_>, scope: &Scope<'_>, name: &Ident) -> String {
    let catalog = cx.catalog;
    let in_scope = scope.columns().map(|(column, field)| (field.name.clone(), cx.spell(column)));
    let elsewhere =
        catalog.all_columns().filter(|it| is_respelling(&name.value, &catalog.column(*it).name));
    let elsewhere = elsewhere
        .filter(|it| scope.relations.iter().all(|relation| relation.table != Some(it.table)));
    let mut near: Vec<String> = elsewhere.take(3).map(|it| catalog.name_of(it)).collect();
    near.extend(nearest(&name.value, in_scope));
    if near.is_empty() {
        let names: Vec<String> =
            scope.columns().take(15).map(|(_, field)| field.name.clone()).collect();
        return format!("the columns include {}", words::listed(&names, "and"));
    }
    format!("did you mean {}?", words::listed(&near, "or"))
}

fn mend<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    expr: &'a Expr,
    qualifier: Option<&Ident>,
    name: &Ident,
) -> Option<(String, Mend)> {
    let owner = qualifier
        .and_then(|it| scope.relations.iter().position(|relation| cx.is_called(relation, it)));
    let named_table = qualifier.and_then(|it| {
        cx.catalog.tables.iter().position(|table| is_respelling(&it.value, &table.name))
    });
    let is_owned = |column: ColumnRef| match (qualifier, owner) {
        (_, Some(owner)) => column.relation == owner,
        (Some(_), None) => named_table.is_none() || cx.relation(column).table == named_table,
        (None, None) => true,
    };
    let written = name.value.as_str();
    let with_table = |column: ColumnRef, real: &str| {
        let table =
            cx.relation(column).table.map(|it| cx.catalog.tables[it].noun()).unwrap_or_default();
        is_respelling(written, &format!("{table} {real}"))
            || is_respelling(&format!("{table} {written}"), real)
    };
    let matching = |is_match: &dyn Fn(ColumnRef, &str) -> bool| {
        let found: Vec<ColumnRef> = scope
            .columns()
            .filter(|(it, field)| is_match(*it, &field.name))
            .map(|it| it.0)
            .collect();
        found.first().copied().filter(|_| super::ambiguous_column::are_equal(scope, &found))
    };
    let using = |column: ColumnRef| {
        // Moving one side of a join to the other's table would unjoin them.
        let compares = |it: &&Expr| {
            syntax::parts(it).into_iter().flatten().any(|side| address(side) == address(expr))
        };
        let unjoins = scope
            .conditions()
            .into_iter()
            .filter(compares)
            .any(|it| cx.columns_in(it).contains(&column));
        let real = if qualifier.is_some() || scope.relations.len() > 1 {
            cx.spell(column)
        } else {
            cx.dialect.spell(&cx.field(column).name)
        };
        (!unjoins).then_some((format!("use {real}"), cx.mend().replace(expr, &real)?))
    };
    // `name` beside a `full_name` means that one sooner than another table's.
    let has_own_likeness = scope.columns().any(|(column, field)| {
        is_owned(column) && words::stems(&field.name).ends_with(&words::stems(written))
    });
    let by_keys = || off_key::for_broken_condition(cx, scope, expr);
    matching(&|column, real| is_owned(column) && is_respelling(written, real))
        .or_else(|| matching(&|column, real| is_owned(column) && with_table(column, real)))
        .and_then(using)
        .or_else(by_keys)
        .or_else(|| {
            matching(&|_, real| {
                !(has_own_likeness && owner.is_some())
                    && named_table.is_none_or(|_| owner.is_some())
                    && is_respelling(written, real)
            })
            .and_then(using)
        })
        .or_else(|| {
            from_neighbour(cx, scope, expr, owner, named_table.filter(|_| owner.is_none()), written)
                .filter(|_| !has_own_likeness)
        })
        .or_else(|| {
            matching(&|column, real| {
                is_owned(column) && (is_typo(written, real) || is_spelled_out(written, real))
            })
            .and_then(using)
        })
}

/// `email` for `email_address`, `cost` for `cost_of_repair`: more words for the same thing.
fn is_spelled_out(written: &str, real: &str) -> bool {
    let (written, real) = (words::stems(written), words::stems(real));
    let rest = real.strip_prefix(&written[..]).unwrap_or_default();
    matches!(rest.first().map(String::as_str), Some("of" | "address" | "number"))
}

/// Joins the one nearby table that has the column.
fn from_neighbour<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    expr: &Expr,
    owner: Option<usize>,
    table: Option<usize>,
    written: &str,
) -> Option<(String, Mend)> {
    let catalog = cx.catalog;
    let column_in = |candidate: usize| {
        let noun = catalog.tables[candidate].noun();
        let is_meant = |real: &str| {
            is_respelling(written, real) || is_respelling(written, &format!("{noun} {real}"))
        };
        catalog
            .columns_of(candidate)
            .find(|it| is_meant(&catalog.column(*it).name))
            .filter(|_| table.is_none_or(|it| it == candidate))
    };
    let starts = scope.tables();
    let path = sole(paths::shortest(catalog, &starts, |it| column_in(it).is_some(), MOST_JOINS))
        .filter(|it| !it.has_peak())?;
    // A child's column is no property of the table that it was written on, and an inner join
    // would drop the very rows that IS NULL looks for.
    let seeks_null = scope
        .expressions
        .iter()
        .any(|it| matches!(it.1, Expr::IsNull(tested) if address(&**tested) == address(expr)));
    let is_from_owner = owner.is_none_or(|it| {
        scope.relations[it].table == Some(path.tables[0]) && path.steps.len() == 1
    });
    if !path.only_ascends() && (seeks_null || !is_from_owner) {
        return None;
    }
    let mut joins = Joins::of(cx, scope)?;
    let member = joins.follow(&path, joins.member_for(path.tables[0])?, None)?;
    let column = column_in(path.end())?;
    let real = joins.spell(member, column);
    let hint = format!("use {}, joined on {}", catalog.name_of(column), path.describe(catalog));
    Some((hint, joins.into_mend()?.replace(expr, &real)?))
}
