//! A probe of the rows around a LIMIT, with their sort keys.

use crate::Value;
use crate::bind::Scope;
use crate::check::context::Context;
use crate::{Dialect, syntax};

/// `count` rows of the scope from row `skipped` on. Each starts with its sort keys.
pub(super) fn around<'a>(
    cx: &Context<'a>,
    code: &str,
    scope: &Scope<'a>,
    skipped: usize,
    count: usize,
) -> Option<&'a [Vec<Value>]> {
    let keys = scope.sort_keys();
    let mut select = scope.select.clone();
    select.top = None;
    for (at, key) in keys.iter().enumerate() {
        let expr = syntax::parse_expr(cx.dialect, &cx.standalone(&key.expr))?;
        let alias = sqlparser::ast::Ident::new(format!("sort_key_{at}"));
        select.projection.insert(at, sqlparser::ast::SelectItem::ExprWithAlias { expr, alias });
    }
    // The new outputs shift the ordinals.
    if let sqlparser::ast::GroupByExpr::Expressions(own, _) = &mut select.group_by {
        *own = scope
            .group_keys()
            .iter()
            .map(|it| syntax::parse_expr(cx.dialect, &cx.standalone(it)))
            .collect::<Option<_>>()?;
    }
    let order = syntax::joined(
        keys.iter().enumerate().map(|(at, key)| format!("{}{}", at + 1, key.options)),
        ", ",
    );
    let window = match cx.dialect {
        Dialect::Mssql | Dialect::Oracle => {
            format!("OFFSET {skipped} ROWS FETCH NEXT {count} ROWS ONLY")
        }
        _ => format!("LIMIT {count} OFFSET {skipped}"),
    };
    cx.probe_in(code, scope, &format!("{select} ORDER BY {order} {window}"))
}

/// The scopes that keep their first rows in some order, with how many they skip and keep.
pub(super) fn limited<'b, 'a>(
    cx: &'b Context<'a>,
) -> impl Iterator<Item = (&'b Scope<'a>, usize, usize)> {
    let is_random = |scope: &Scope<'a>| {
        scope.sort_keys().iter().any(|it| {
            cx.columns_in(&it.expr).is_empty() && !syntax::has_aggregate(cx.meaning(&it.expr))
        })
    };
    let sorted = cx
        .understood_scopes()
        .filter(move |it| !it.sort_keys().is_empty() && it.borrowed.is_empty() && !is_random(it));
    sorted.filter_map(|scope| {
        scope.row_window().filter(|it| it.1 > 0).map(|(skipped, kept)| (scope, skipped, kept))
    })
}
