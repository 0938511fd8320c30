//! A list in which the same thing comes up again and again.

use sqlparser::ast::Distinct;

use crate::bind::{ColumnRef, Grain, Scope};
use crate::check::Finding;
use crate::check::context::Context;
use crate::syntax;
use crate::words;

const CODE: &str = "repeated-rows";

pub(super) fn check(cx: &Context<'_>) {
    let is_plain_list = |it: &&Scope<'_>| {
        !it.is_grouped() && it.select.distinct.is_none() && it.row_window().is_none()
    };
    if let Some(scope) = cx.result_scope().filter(is_plain_list).filter(|_| cx.question.is_some()) {
        check_list(cx, scope);
    }
}

fn check_list<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<()> {
    let shown: Vec<ColumnRef> = scope.outputs.iter().map(|it| it.column).collect::<Option<_>>()?;
    let mut owners: Vec<usize> = shown.iter().map(|it| it.relation).collect();
    owners.dedup();
    let grain = Grain::of(cx, scope);
    if grain.given(shown.iter().copied(), &[]).free_relations().is_empty() {
        return None;
    }
    // A join that only filters has no business repeating what it lets through.
    let is_filtered = |relation: &usize| {
        scope.filters().iter().any(|it| cx.relations_in(scope, it) == [*relation])
    };
    let culprit = grain.given([], &owners).free_relations().into_iter().find(is_filtered);
    let wants_distinct = cx.asks(&["different", "distinct", "unique"])
        && !cx.asks(&["different from", "different than"]);
    let is_sorted_by_others = scope
        .sort_keys()
        .iter()
        .any(|key| cx.column(&key.expr).is_none_or(|it| !shown.contains(&it)));
    let noun = |relation: usize| Some(cx.catalog.tables[scope.relations[relation].table?].noun());
    let (cause, keys) = match (wants_distinct, culprit, &owners[..]) {
        _ if is_sorted_by_others => return None,
        (true, ..) => ("the question asks for different ones".to_owned(), shown.clone()),
        (false, Some(culprit), [owner]) if is_the_subject(cx, scope, *owner, culprit) => {
            let key = scope.relations[*owner].shape.keys.first()?;
            let keys = key.iter().map(|field| ColumnRef {
                scope: scope.id,
                relation: *owner,
                field: *field,
            });
            (
                format!("the join lists each {} once for each {}", noun(*owner)?, noun(culprit)?),
                keys.collect(),
            )
        }
        _ => return None,
    };

    let rows = cx.source_rows(scope, &[]);
    let distinct = |columns: &[ColumnRef]| {
        let columns =
            columns.iter().enumerate().map(|(at, it)| format!("{} AS c{at}", cx.spell(*it)));
        cx.numbers(
            CODE,
            scope,
            &format!(
                "SELECT COUNT(*) FROM (SELECT DISTINCT {} {rows}) d",
                syntax::joined(columns, ", ")
            ),
        )
    };
    let (all, things, looks) = (
        cx.numbers(CODE, scope, &format!("SELECT COUNT(*) {rows}")),
        distinct(&keys),
        distinct(&shown),
    );
    let ([all], [things], [looks]) = (all?, things?, looks?);
    if all <= things {
        return None;
    }
    let message = format!(
        "{cause}, and {} of the {} repeat another",
        words::grouped((all - things) as u64),
        words::counted(all as u64, "row")
    );
    // Unless the question says so, a row for each match is a sensible reading too.
    let mend = wants_distinct
        .then(|| cx.mend().edit(scope.select, |it| it.distinct = Some(Distinct::Distinct)));
    // DISTINCT would also merge two things that merely look alike.
    let hint =
        if things == looks { "use SELECT DISTINCT" } else { "test the other table with EXISTS" };
    cx.report(Finding::warning(CODE, message).hint(hint), &scope.select.projection[0], mend);
    Some(())
}

/// Whether the question lists the owners themselves, rather than something about each culprit.
fn is_the_subject(cx: &Context<'_>, scope: &Scope<'_>, owner: usize, culprit: usize) -> bool {
    let place = |relation: usize| {
        cx.question?.place_of_name(&cx.catalog.tables[scope.relations[relation].table?].name)
    };
    match (place(owner), place(culprit)) {
        (Some(owner), Some(culprit)) => owner < culprit,
        (owner, _) => owner.is_some() || cx.asks(&["who"]),
    }
}
