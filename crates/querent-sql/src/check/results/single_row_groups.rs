//! Counting within groups that are each one row, because the group's key is the table's.

use crate::bind::Grain;
use crate::check::Finding;
use crate::check::context::Context;
use crate::syntax;

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes().filter(|it| it.groups_plainly() && it.relations.len() == 1)
    {
        let Some(key) = scope.group_keys().first() else { continue };
        // Looking for duplicates is done this way, and finding none is its answer.
        let seeks_duplicates = cx.question.is_none()
            || cx.asks(&[
                "duplicate", "duplicates", "duplicated", "twice", "more than once", "same",
                "repeated",
            ]);
        let deciding = scope
            .select
            .having
            .iter()
            .chain(scope.sort_keys().iter().map(|it| cx.meaning(&it.expr)));
        let count = deciding
            .flat_map(syntax::descendants)
            .find(|it| syntax::aggregate(it).is_some_and(|it| it.name == "count"));
        let is_declared_key = cx.origin(key).is_some_and(|it| cx.catalog.is_primary_key(it));
        let is_one_row =
            is_declared_key && Grain::of(cx, scope).within_group(&[]).free_relations().is_empty();
        if let Some(count) = count.filter(|_| is_one_row && !seeks_duplicates) {
            let message =
                format!("{key} is different in every row, so {count} is 1 for each group");
            let finding = Finding::error("single-row-groups", message)
                .hint("join the table whose rows should be counted, or group by another column");
            cx.report(finding, count, None);
        }
    }
}
