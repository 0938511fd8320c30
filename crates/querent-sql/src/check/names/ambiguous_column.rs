//! A bare column name that several tables have.

use crate::bind::{ColumnRef, Problem, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::words;

pub(super) fn check(cx: &Context<'_>) {
    for problem in &cx.problems {
        let Problem::AmbiguousColumn { expr, candidates } = problem else { continue };
        let scope = &cx.scopes[candidates[0].scope];
        let spelled: Vec<String> = candidates.iter().map(|it| cx.spell(*it)).collect();
        let is_written_elsewhere = |column: &&ColumnRef| {
            let keys = scope.group_keys().iter().filter_map(|it| cx.column(it));
            scope.outputs.iter().filter_map(|it| it.column).chain(keys).any(|it| it == **column)
        };
        let meant = match are_equal(scope, candidates) {
            true => candidates.iter().find(|it| !cx.relation(**it).optional),
            false => sole(candidates.iter().filter(is_written_elsewhere)),
        };
        let meant = meant.map(|it| cx.spell(*it));
        let finding = Finding::error(
            "ambiguous-column",
            format!("{expr} could be {}", words::listed(&spelled, "or")),
        )
        .hint(
            meant
                .as_ref()
                .map_or("put its table's name before it".to_owned(), |it| format!("use {it}")),
        );
        cx.report(finding, *expr, meant.and_then(|it| cx.mend().replace(expr, &it)));
    }
}

/// Whether the joins make all these columns equal, so that it does not matter which is meant.
pub(super) fn are_equal(scope: &Scope<'_>, columns: &[ColumnRef]) -> bool {
    let mut equal: Vec<ColumnRef> = columns.iter().copied().take(1).collect();
    while let Some(link) =
        scope.links.iter().find(|it| equal.contains(&it.left) != equal.contains(&it.right))
    {
        equal.extend([link.left, link.right]);
    }
    columns.iter().all(|it| equal.contains(it))
}
