//! A WHERE on the optional side of a LEFT JOIN, which throws away the rows that it was to keep.

use sqlparser::ast::{BinaryOperator, Expr, JoinConstraint};

use crate::bind::{JoinKind, Link, Scope};
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::{self, Mend};
use crate::syntax::{self, unnested};
use crate::words;

const CODE: &str = "outer-join-filtered";
const KEEPING_ALL: &[&str] = &[
    "even if", "even those", "even when", "even with", "zero", "zeros", "zeroes", "if any",
    "whether or not", "regardless",
];

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes() {
        for relation in (0..scope.relations.len()).filter(|it| scope.relations[*it].optional) {
            check_relation(cx, scope, relation);
            check_later_join(cx, scope, relation);
        }
    }
}

fn check_relation<'a>(cx: &Context<'a>, scope: &Scope<'a>, at: usize) -> Option<()> {
    let relation = &scope.relations[at];
    let is_fatal = |it: &&Expr| cx.relations_in(scope, it) == [at] && rejects_null(cx, it);
    let filters: Vec<&Expr> = scope.filters().into_iter().filter(is_fatal).collect();
    let first = *filters.first()?;
    let link = scope.links.iter().find(|it| {
        (it.left.relation == at) != (it.right.relation == at)
            && it.left.relation.max(it.right.relation) == at
    })?;
    let (_, kept) = link.seen_from(at);

    let count = format!("SELECT COUNT(DISTINCT {})", cx.spell(kept));
    let with = cx.numbers(CODE, scope, &format!("{count} {}", cx.source_rows(scope, &[])));
    let without = cx.numbers(
        CODE,
        scope,
        &format!("{count} {}", cx.source_rows_without(scope, &filters, &[])),
    );
    let ([with], [without]) = (with?, without?);
    if with >= without {
        return None;
    }

    // Many write LEFT JOIN out of habit, and do want only the rows that match.
    let seeks_unmatched = scope.filters().into_iter().any(|it| {
        let Expr::IsNull(tested) = unnested(it) else { return false };
        cx.column(tested).filter(|it| it.relation == at).is_some_and(|it| {
            it == link.left || it == link.right || relation.shape.keys.contains(&vec![it.field])
        })
    });
    let is_absence = |word: &&str| matches!(*word, "those" | "no" | "none" | "without" | "0");
    let includes_unmatched =
        cx.question.is_some_and(|it| it.after(&["including", "include"], 4).iter().any(is_absence));
    let wants_all = seeks_unmatched || includes_unmatched || cx.asks(KEEPING_ALL);
    let lists_each = scope.is_grouped()
        && !scope.group_keys().is_empty()
        && cx.asks(&["each", "every", "all", "per"]);
    let severity = match cx.question {
        _ if wants_all => Severity::Error,
        Some(_) if !lists_each => Severity::Note,
        _ => Severity::Warning,
    };
    let noun = cx.noun_of(cx.relation(kept));
    let lost = words::counted((without - with) as u64, &noun);
    let message = format!(
        "{} in WHERE drops {lost} with no match, which the outer join was to keep",
        cx.quote(first)
    );
    let hint =
        "move the condition into the join's ON, or use a plain JOIN if only matches are wanted";
    let mend = (wants_all && relation.join == JoinKind::Left)
        .then(|| into_on(cx, scope, at, &filters))
        .flatten();
    cx.report(Finding::new(severity, CODE, message).hint(hint), first, mend);
    Some(())
}

/// An inner join to the optional table drops its empty rows just as a WHERE does.
fn check_later_join<'a>(cx: &Context<'a>, scope: &Scope<'a>, at: usize) -> Option<()> {
    let relation = &scope.relations[at];
    let ends = |it: &Link<'a>| {
        (it.left.relation.min(it.right.relation), it.left.relation.max(it.right.relation))
    };
    let own = scope.links.iter().find(|it| ends(it).1 == at && relation.join == JoinKind::Left)?;
    let is_inner =
        |it: &&Link<'a>| ends(it).0 == at && scope.relations[ends(it).1].join == JoinKind::Inner;
    let later = &scope.relations[ends(scope.links.iter().find(is_inner)?).1];
    let (key, kept) = own.seen_from(at);
    let matched =
        format!("SELECT 1 FROM {} WHERE {} = {}", relation.factor, cx.spell(key), cx.spell(kept));
    cx.any_row(
        CODE,
        scope,
        &format!("FROM {} WHERE NOT EXISTS ({matched})", cx.relation(kept).factor),
    )
    .filter(|it| *it)?;
    let severity =
        if cx.question.is_none() || cx.asks(KEEPING_ALL) || cx.asks(&["every", "including"]) {
            Severity::Warning
        } else {
            Severity::Note
        };
    let message = format!(
        "the inner join to {} drops each {} with no {}, which the outer join was to keep",
        cx.name_of(later),
        cx.noun_of(cx.relation(kept)),
        cx.noun_of(relation)
    );
    cx.report(
        Finding::new(severity, CODE, message).hint("make it a LEFT JOIN too"),
        later.factor,
        None,
    );
    Some(())
}

/// Whether the condition cannot be true when its columns are NULL. IS NOT NULL says so on purpose.
fn rejects_null(cx: &Context<'_>, condition: &Expr) -> bool {
    let handles_null = |part: &Expr| {
        matches!(
            part,
            Expr::IsNull(_)
                | Expr::IsNotNull(_)
                | Expr::Case { .. }
                | Expr::Exists { .. }
                | Expr::IsDistinctFrom(..)
                | Expr::IsNotTrue(_)
                | Expr::IsNotFalse(_)
        ) || syntax::call(part).is_some_and(|it| {
            matches!(it.name.as_str(), "coalesce" | "ifnull" | "isnull" | "nvl" | "iif")
        })
    };
    let arms = syntax::chain(unnested(condition), &BinaryOperator::Or);
    !syntax::descendants(condition).into_iter().any(handles_null)
        && arms.iter().all(|it| !cx.columns_in(it).is_empty())
}

fn into_on<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    at: usize,
    filters: &[&'a Expr],
) -> Option<Mend> {
    let relation = &scope.relations[at];
    let using = scope.links.iter().filter(|it| it.expr.is_none() && it.right.relation == at);
    let links = using.map(|it| format!("{} = {}", cx.spell(it.left), cx.spell(it.right)));
    let conditions = relation.conditions.iter().chain(filters).map(|it| syntax::as_conjunct(it));
    let on = syntax::parse_expr(cx.dialect, &syntax::joined(links.chain(conditions), " AND "))?;
    let factor = relation.factor.clone();
    Some(filters.iter().fold(cx.mend(), |mend, it| mend.remove(it)).edit(
        scope.select,
        move |select| {
            let joins = select
                .from
                .iter_mut()
                .flat_map(|it| &mut it.joins)
                .filter(|it| it.relation == factor);
            for constraint in joins.filter_map(|it| mend::constraint_of(&mut it.join_operator)) {
                *constraint = JoinConstraint::On(on.clone());
            }
        },
    ))
}
