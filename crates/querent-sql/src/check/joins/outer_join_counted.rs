//! `COUNT(*)` over a LEFT JOIN, which counts a row with no match as one instead of none.

use crate::bind::{Grain, JoinKind, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;

const CODE: &str = "outer-join-counted";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes().filter(|it| !it.group_keys().is_empty()) {
        check_scope(cx, scope);
    }
}

fn check_scope<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<()> {
    // With one row of every other table to a group, only this one's rows can be meant.
    let counted = sole(Grain::of(cx, scope).within_group(&[]).free_relations())?;
    let link = scope.links.iter().find(|it| it.left.relation.max(it.right.relation) == counted)?;
    let key = cx.spell(link.seen_from(counted).0);
    let (count, _) =
        scope.aggregates().find(|(_, call)| call.name == "count" && call.arguments.is_empty())?;
    let seeks_unmatched =
        scope.filters().iter().any(|it| cx.relations_in(scope, it).contains(&counted));
    if scope.relations[counted].join != JoinKind::Left || seeks_unmatched {
        return None;
    }
    cx.any_row(CODE, scope, &cx.source_rows(scope, &[format!("{key} IS NULL")]))
        .filter(|it| *it)?;
    let message = format!(
        "{count} gives 1, not 0, for a group with no {}",
        cx.noun_of(&scope.relations[counted])
    );
    let sql = format!("COUNT({key})");
    cx.report(
        Finding::error(CODE, message).hint(format!("use {sql}")),
        count,
        cx.mend().replace(count, &sql),
    );
    Some(())
}
