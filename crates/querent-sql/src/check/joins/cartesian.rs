//! Tables that nothing links, so that every row of one meets every row of the other.

use super::off_key;
use crate::bind::{JoinKind, Relation, Scope};
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::joins::components;
use crate::mend::paths;
use crate::syntax::unnested;

const CODE: &str = "cartesian-join";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes().filter(|it| it.relations.len() > 1) {
        let groups = components(cx, scope, None);
        let members = |group: usize| {
            scope.relations.iter().zip(&groups).filter(move |it| *it.1 == group).map(|it| it.0)
        };
        // CROSS JOIN says that it is meant, and a link to the outer row is a link.
        let is_harmless = |group: usize| {
            members(group).all(has_one_row)
                || members(group).any(|it| it.join == JoinKind::Cross)
                || is_correlated(cx, scope, &groups, group)
        };
        let loose: Vec<usize> =
            (0..groups.len()).filter(|it| groups[*it] == *it && !is_harmless(*it)).collect();
        if let [first, second, ..] = loose[..]
            && !counts_each_apart(cx, scope)
        {
            report(cx, scope, &groups, [first, second]);
        }
    }
}

/// As in `SELECT COUNT(DISTINCT a.id), MAX(b.price) FROM a, b`, where no repeat changes a figure.
fn counts_each_apart<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> bool {
    let mut read = Vec::new();
    for (expr, call) in scope.aggregates() {
        let ignores_repeats = call.distinct || matches!(call.name.as_str(), "min" | "max");
        match cx.relations_in(scope, expr)[..] {
            [only] if ignores_repeats => read.push(only),
            _ => return false,
        }
    }
    scope.conditions().is_empty()
        && scope.group_keys().is_empty()
        && (0..scope.relations.len()).all(|it| read.contains(&it))
}

fn has_one_row(relation: &Relation<'_>) -> bool {
    relation.shape.keys.iter().any(Vec::is_empty)
}

fn is_correlated<'a>(cx: &Context<'a>, scope: &Scope<'a>, groups: &[usize], group: usize) -> bool {
    scope.conditions().into_iter().any(|it| {
        cx.borrows(scope, it) && cx.relations_in(scope, it).iter().any(|it| groups[*it] == group)
    })
}

fn report<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    groups: &[usize],
    ends: [usize; 2],
) -> Option<()> {
    let [first, second] = ends.map(|it| &scope.relations[it]);
    let tables = |end: usize| -> Vec<usize> {
        scope
            .relations
            .iter()
            .zip(groups)
            .filter(|it| *it.1 == end)
            .filter_map(|it| it.0.table)
            .collect()
    };
    let goals = tables(ends[1]);
    let way = paths::shortest(cx.catalog, &tables(ends[0]), |it| goals.contains(&it), 3)
        .into_iter()
        .next();
    let rows = |relation: &Relation<'_>| {
        let head = cx.dialect.select_first(2, &format!("1 AS one FROM {}", relation.factor));
        Some(cx.probe_in(CODE, scope, &head)?.len())
    };
    let (first_rows, second_rows) = (rows(first), rows(second));
    if first_rows? < 2 || second_rows? < 2 {
        return None;
    }

    let says_nothing = |it: &&sqlparser::ast::Expr| match unnested(it) {
        sqlparser::ast::Expr::BinaryOp { left, right, .. } => {
            cx.column(left).is_some() && cx.column(left) == cx.column(right)
        }
        _ => false,
    };
    let tautology = scope.conditions().into_iter().find(says_nothing);
    let is_wanted =
        cx.asks(&["combination", "combinations", "pair", "pairs", "pairing", "pairings"]);
    let mended = off_key::connect(cx, scope, tautology, ends, &[]).filter(|_| !is_wanted);
    let message = format!(
        "nothing links {} to {}, so every row of one is paired with every row of the other",
        cx.name_of(first),
        cx.name_of(second)
    );
    let severity = match (is_wanted, &way) {
        (true, _) => Severity::Note,
        (false, Some(_)) => Severity::Error,
        (false, None) => Severity::Warning,
    };
    let fallback = way
        .map_or("add a join condition, or write CROSS JOIN if this is meant".to_owned(), |it| {
            format!("join on {}", it.describe(cx.catalog))
        });
    let (hint, mend) = mended.unzip();
    cx.report(
        Finding::new(severity, CODE, message).hint(hint.unwrap_or(fallback)),
        second.factor,
        mend,
    );
    Some(())
}
