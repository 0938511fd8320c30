//! "The lowest" sorted downwards, or "descending" upwards.

use sqlparser::ast::{OrderByKind, OrderBySort};

use super::ignored_word::{HIGH, LOW};
use crate::bind::Scope;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::question::Question;
use crate::syntax;

pub(super) fn check(cx: &Context<'_>) {
    if let Some((question, scope)) = cx.question.zip(cx.result_scope()) {
        check_direction(cx, question, scope);
    }
}

fn check_direction<'a>(cx: &Context<'a>, question: &Question, scope: &Scope<'a>) -> Option<()> {
    let key = sole(scope.sort_keys())?;
    let said = |list: &'static [&'static str]| {
        list.iter().find(|it| question.says(&[it]) && !question.says(&[&format!("at {it}")]))
    };
    // For a rank or a date, the highest may well be the smallest number.
    let meant = cx.meaning(&key.expr);
    let is_amount = syntax::aggregate(meant)
        .is_some_and(|it| matches!(it.name.as_str(), "count" | "sum"))
        || cx.origin(meant).is_some_and(|it| {
            let name = &cx.catalog.column(it).name;
            let is_place = ["rank", "position", "place", "year", "date"]
                .iter()
                .any(|word| name.to_lowercase().contains(word));
            cx.kind(meant).is_number() && question.names(name) && !is_place
        });
    let (word, wants_descending) =
        match (said(&["descending"]), said(&["ascending"]), said(HIGH), said(LOW)) {
            (Some(word), None, ..) => (word, true),
            (None, Some(word), ..) => (word, false),
            _ if !is_amount
                || scope.row_window().is_none()
                || question.is_negative()
                || question.says(&[
                    "most recent", "most recently", "top", "bottom", "minimum of", "maximum of",
                    "a minimum", "a maximum",
                ]) =>
            {
                return None;
            }
            (None, None, Some(word), None) => (word, true),
            (None, None, None, Some(word)) => (word, false),
            _ => return None,
        };
    if wants_descending == syntax::is_descending(key)
        || (!is_amount
            && cx.origin(meant).is_none_or(|it| !question.names(&cx.catalog.column(it).name)))
    {
        return None;
    }
    let mend = cx.mend().edit_query(scope.query?, move |query| {
        if let Some(OrderByKind::Expressions(keys)) = query.order_by.as_mut().map(|it| &mut it.kind)
        {
            keys[0].options.sort =
                Some(if wants_descending { OrderBySort::Desc } else { OrderBySort::Asc });
        }
    });
    let finding = Finding::warning(
        "sort-reversed",
        format!("the question says \"{word}\", and the query sorts the other way"),
    );
    cx.report(
        finding.hint(if wants_descending { "sort with DESC" } else { "sort with ASC" }),
        &key.expr,
        Some(mend),
    );
    Some(())
}
