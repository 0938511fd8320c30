//! An aggregate where there are no groups yet: in WHERE, or in ORDER BY with no GROUP BY.

use crate::bind::{Clause, Output, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::Mend;
use crate::syntax;

const CODE: &str = "misplaced-aggregate";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes() {
        for filter in scope
            .filters()
            .into_iter()
            .filter(|it| syntax::has_aggregate(it) && !cx.borrows(scope, it))
        {
            let finding = Finding::error(
                CODE,
                format!("WHERE comes before grouping, so it cannot test {}", cx.quote(filter)),
            );
            match scope.group_keys() {
                [] => {
                    let counts = cx.comparisons.iter().any(|it| {
                        std::ptr::eq(it.expr, filter) && syntax::aggregate(it.subject).is_some()
                    });
                    let grouped = grouping_by_outputs(cx, scope).filter(|_| counts);
                    let mend = grouped.and_then(|(_, mend)| {
                        mend.remove(filter).add_having(scope.select, &filter.to_string())
                    });
                    let hint = if mend.is_some() {
                        "group the rows, and move it to HAVING"
                    } else {
                        "compute the aggregate in a subquery"
                    };
                    cx.report(finding.hint(hint), filter, mend);
                }
                _ => cx.report(
                    finding.hint("move it to HAVING"),
                    filter,
                    cx.mend().remove(filter).add_having(scope.select, &filter.to_string()),
                ),
            }
        }
        check_ungrouped(cx, scope);
    }
}

fn check_ungrouped<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<()> {
    let clause_of = |clause: Clause| {
        scope
            .expressions
            .iter()
            .find(|it| it.0 == clause && syntax::aggregate(it.1).is_some())
            .map(|it| it.1)
    };
    if !scope.group_keys().is_empty()
        || !scope.groups_plainly()
        || clause_of(Clause::Select).is_some()
    {
        return None;
    }
    let expr = clause_of(Clause::OrderBy).or(clause_of(Clause::Having))?;
    let (keys, mend) = grouping_by_outputs(cx, scope)?;
    let finding =
        Finding::error(CODE, format!("{} needs groups, and there is no GROUP BY", cx.quote(expr)));
    cx.report(finding.hint(format!("group by {keys}")), expr, Some(mend));
    Some(())
}

/// A GROUP BY of all that the scope shows, when that is only columns.
fn grouping_by_outputs<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<(String, Mend)> {
    let column = |output: &Output<'a>| output.column.and(output.expr).map(ToString::to_string);
    let shown: Vec<String> = scope.outputs.iter().map(column).collect::<Option<_>>()?;
    let mend = shown.iter().try_fold(cx.mend(), |mend, it| mend.add_group_key(scope.select, it))?;
    Some((shown.join(", "), mend))
}
