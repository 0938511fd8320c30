//! MySQL reads `"name"` as text, so a column in double quotes gives its own name in every row.

use sqlparser::ast::{Expr, SelectItem, Value};

use crate::Dialect;
use crate::bind::Scope;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::syntax::{self, address};

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes().filter(|_| cx.dialect == Dialect::Mysql) {
        for expr in places_for_a_column(cx, scope) {
            check_place(cx, scope, expr);
        }
    }
}

/// Where constant text would be pointless. With an alias it may be a label, so that is left alone.
fn places_for_a_column<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Vec<&'a Expr> {
    let mut places: Vec<&Expr> = scope.group_keys().iter().collect();
    places.extend(scope.sort_keys().iter().map(|it| &it.expr));
    places.extend(scope.aggregates().flat_map(|(_, call)| call.arguments));
    places.extend(scope.select.projection.iter().filter_map(|item| match item {
        SelectItem::UnnamedExpr(expr) => Some(expr),
        _ => None,
    }));
    let compared =
        scope.conditions().into_iter().flat_map(syntax::descendants).filter_map(syntax::parts);
    let constant =
        compared.filter(|parts| parts.len() > 1 && parts.iter().all(|it| cx.literal(it).is_some()));
    places.extend(constant.map(|parts| parts[0]));
    places.dedup_by_key(|it| address(*it));
    places
}

fn check_place<'a>(cx: &Context<'a>, scope: &Scope<'a>, expr: &'a Expr) -> Option<()> {
    let Expr::Value(literal) = expr else { return None };
    let Value::DoubleQuotedString(text) = &literal.value else { return None };
    let named = || scope.columns().filter(|(_, field)| field.name.eq_ignore_ascii_case(text));
    let name = cx.dialect.spell(&named().next()?.1.name);
    let message = format!("{expr} is text in MySQL, and not the column of that name");
    let finding = Finding::error("name-as-text", message).hint(format!("write {name}"));
    cx.report(finding, expr, sole(named()).and_then(|_| cx.mend().replace(expr, &name)));
    Some(())
}
