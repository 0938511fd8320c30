//! `x IN (SELECT x FROM other)`, where `other` has no `x`: the name silently means the outer row's.

use sqlparser::ast::Expr;

use crate::bind::{Role, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::joins::Joins;
use crate::mend::paths::{self, sole};
use crate::syntax;

const CODE: &str = "accidental-correlation";

pub(super) fn check(cx: &Context<'_>) {
    for scope in
        cx.understood_scopes().filter(|it| it.role == Role::Operand && !it.relations.is_empty())
    {
        let tables = scope.tables();
        let is_tested_for_rows = cx.expressions().any(|expr| {
            matches!(expr, Expr::Exists { subquery, .. } if cx.scope_of(subquery).is_some_and(|it| it.id == scope.id))
        });
        let shown = scope.outputs.iter().filter_map(|it| it.expr).filter(|_| !is_tested_for_rows);
        for expr in shown
            .map(|it| syntax::aggregate(it).and_then(|call| sole(call.arguments)).unwrap_or(it))
        {
            let Some(column) = cx.column(expr).filter(|it| it.scope != scope.id) else { continue };
            let origin = cx.field(column).origin;
            let is_related = |id| {
                origin.is_some_and(|outer| {
                    id == outer
                        || cx.catalog.parents_of(id).any(|it| it == outer)
                        || cx.catalog.parents_of(outer).any(|it| it == id)
                })
            };
            let own =
                sole(scope.columns().filter(|(_, field)| field.origin.is_some_and(is_related)))
                    .map(|it| cx.spell(it.0));
            let mut hint =
                own.as_ref().map_or("select one of the subquery's own columns".to_owned(), |it| {
                    format!("use {it}")
                });
            let mut mend = own.and_then(|it| cx.mend().replace(expr, &it));
            if let (None, Some(origin)) = (&mend, origin) {
                let has_it = |table: usize| cx.catalog.columns_of(table).find(|it| is_related(*it));
                let path = sole(paths::shortest(
                    cx.catalog,
                    &tables,
                    |it| (it != origin.table || scope.is_grouped()) && has_it(it).is_some(),
                    1,
                ));
                mend = path.and_then(|path| {
                    let mut joins = Joins::of(cx, scope)?;
                    let member = joins.follow(&path, joins.member_for(path.tables[0])?, None)?;
                    let real = joins.spell(member, has_it(path.end())?);
                    hint = format!("use {real}, joined on {}", path.describe(cx.catalog));
                    joins.into_mend()?.replace(expr, &real)
                });
            }
            let message = format!(
                "the subquery's tables have no {expr}, so it repeats {} of the outer row",
                cx.spell(column)
            );
            cx.report(Finding::error(CODE, message).hint(hint), expr, mend);
        }
        borrowed_filters(cx, scope);
    }
}

/// `(SELECT … FROM a WHERE id = id)` and the like, meant to link the subquery to the outer row.
fn borrowed_filters<'a>(cx: &Context<'a>, scope: &Scope<'a>) {
    for filter in scope.filters() {
        let Expr::BinaryOp { left, op: sqlparser::ast::BinaryOperator::Eq, right } =
            syntax::unnested(filter)
        else {
            continue;
        };
        let is_bare = [left, right].iter().any(|it| matches!(***it, Expr::Identifier(_)));
        if is_bare && cx.column(left).is_some() && cx.column(left) == cx.column(right) {
            let message = format!(
                "both sides of {} are the same column, so it links nothing",
                cx.quote(filter)
            );
            cx.report(
                Finding::error(CODE, message).hint("put its table's name before each side"),
                filter,
                None,
            );
        }
    }
}
