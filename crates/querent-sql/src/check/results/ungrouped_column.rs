//! A column shown beside aggregates that is not the same throughout its group.
//!
//! SQLite and MySQL then show the value of an arbitrary row.

use sqlparser::ast::Expr;

use crate::Dialect;
use crate::bind::{Grain, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::syntax;

const CODE: &str = "ungrouped-column";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx
        .understood_scopes()
        .filter(|it| it.is_grouped() && it.groups_plainly() && !cx.has_found("misplaced-aggregate"))
    {
        // With a single MIN or MAX, SQLite takes the other columns from that row.
        let only = sole(
            scope
                .aggregates()
                .filter(|it| matches!(it.1.name.as_str(), "min" | "max"))
                .map(|it| it.0.to_string())
                .collect::<std::collections::HashSet<_>>(),
        );
        if cx.dialect == Dialect::Sqlite
            && only.is_some()
            && scope.aggregates().all(|it| Some(it.0.to_string()) == only)
        {
            continue;
        }
        let settled = Grain::of(cx, scope).within_group(&[]);
        let is_closed = |it| {
            syntax::aggregate(it).is_some() || scope.group_keys().iter().any(|key| cx.same(key, it))
        };
        let shown = scope
            .outputs
            .iter()
            .filter_map(|it| it.expr)
            .chain(&scope.select.having)
            .chain(scope.sort_keys().iter().map(|it| &it.expr));
        let mut loose: Vec<&Expr> = Vec::new();
        for part in shown
            .flat_map(|it| syntax::descendants_until(it, is_closed))
            .filter(|it| !is_closed(it))
        {
            let is_loose = cx
                .column(part)
                .is_some_and(|it| it.scope == scope.id && !settled.columns.contains(&it));
            if is_loose && !loose.iter().any(|it| cx.same(it, part)) {
                loose.push(part);
            }
        }
        for it in loose {
            check_column(cx, scope, it);
        }
    }
}

fn check_column<'a>(cx: &Context<'a>, scope: &Scope<'a>, expr: &'a Expr) -> Option<()> {
    let column = cx.standalone(expr);
    let groups = format!(
        "SELECT COUNT(DISTINCT {column}) AS n {}{}",
        cx.source_rows(scope, &[]),
        cx.grouping(scope, &[])
    );
    let [most] = cx.numbers(CODE, scope, &format!("SELECT MAX(n) FROM ({groups}) g"))?;
    let is_lenient = matches!(cx.dialect, Dialect::Sqlite | Dialect::Mysql);
    if most <= 1.0 && is_lenient {
        return None;
    }
    let message = match is_lenient {
        true => format!(
            "{expr} is neither grouped nor aggregated, and one group has {most} values of it, so an arbitrary one is used"
        ),
        false => format!("{expr} is neither grouped nor aggregated"),
    };
    // A measure could want SUM, MAX or AVG. A label can only want its own groups.
    let is_measure =
        cx.kind(expr).is_number() && cx.origin(expr).is_none_or(|it| !cx.catalog.is_identifier(it));
    let is_shown = scope.outputs.iter().any(|it| it.expr.is_some_and(|it| cx.same(it, expr)));
    let shows_keys = scope
        .group_keys()
        .iter()
        .all(|key| scope.outputs.iter().any(|it| it.expr.is_some_and(|it| cx.same(it, key))));
    let is_tested = scope.select.having.is_some() || scope.row_window().is_some();
    let is_plain = most <= 1.0
        || (!is_measure && is_shown && shows_keys && (scope.group_keys().is_empty() || !is_tested));
    let mend = is_plain.then(|| cx.mend().add_group_key(scope.select, &column)).flatten();
    let hint = if is_plain {
        format!("add {column} to GROUP BY")
    } else {
        "aggregate it, or add it to GROUP BY".to_owned()
    };
    cx.report(Finding::error(CODE, message).hint(hint), expr, mend);
    Some(())
}
