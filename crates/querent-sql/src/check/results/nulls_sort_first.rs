//! A NULL that sorts ahead of every value, and so takes one of the places that LIMIT leaves.

use super::first_rows;
use crate::check::Finding;
use crate::check::context::Context;
use crate::syntax;

const CODE: &str = "nulls-sort-first";

pub(super) fn check(cx: &Context<'_>) {
    for (scope, skipped, kept) in first_rows::limited(cx) {
        let key = &scope.sort_keys()[0];
        let meant = cx.meaning(&key.expr);
        let is_count = syntax::aggregate(meant).is_some_and(|it| it.name == "count");
        if key.options.nulls_first.is_some()
            || !cx.dialect.sorts_null_first(syntax::is_descending(key))
            || cx.is_declared_filled(meant)
            || is_count
        {
            continue;
        }
        let Some([first, ..]) = first_rows::around(cx, CODE, scope, 0, 1) else { continue };
        // A LIMIT that cuts nothing off leaves every row its place.
        let is_cut = || {
            first_rows::around(cx, CODE, scope, skipped.saturating_add(kept), 1)
                .is_some_and(|it| !it.is_empty())
        };
        if first[0].is_null() && is_cut() {
            let value = cx.standalone(&key.expr);
            let filter = if syntax::parts(meant).is_some_and(|it| it.is_empty())
                || syntax::call(meant).is_some()
            {
                format!("{value} IS NOT NULL")
            } else {
                format!("({value}) IS NOT NULL")
            };
            let is_windowed = syntax::descendants(meant)
                .into_iter()
                .any(|it| syntax::call(it).is_some_and(|it| it.function.over.is_some()));
            let mend = match syntax::has_aggregate(meant) {
                _ if is_windowed => None,
                true => cx.mend().add_having(scope.select, &filter),
                false => cx.mend().add_filter(scope.select, &filter),
            };
            let message = format!(
                "{value} is NULL in some rows, and NULL sorts first here, ahead of every real value"
            );
            cx.report(
                Finding::error(CODE, message).hint(format!("keep only rows where {filter}")),
                &key.expr,
                mend,
            );
        }
    }
}
