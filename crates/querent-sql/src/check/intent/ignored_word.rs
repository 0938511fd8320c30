//! A word such as "average" or "lowest" that the query does not act on, or acts on backwards.

use sqlparser::ast::OrderBySort;

use crate::bind::Scope;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::question::Question;
use crate::{syntax, words};

const HIGH: &[&str] = &[
    "most", "highest", "largest", "greatest", "biggest", "maximum", "longest", "heaviest",
    "tallest",
];
const LOW: &[&str] =
    &["least", "lowest", "smallest", "fewest", "minimum", "shortest", "lightest", "cheapest"];

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    let calls: Vec<String> = cx
        .scopes
        .iter()
        .flat_map(|it| &it.expressions)
        .filter_map(|it| syntax::call(it.1))
        .map(|it| it.name)
        .collect();
    let calls = |names: &[&str]| calls.iter().any(|it| names.contains(&it.as_str()));
    let columns =
        || cx.scopes.iter().flat_map(|it| &it.expressions).filter_map(|it| cx.column(it.1));
    let reads = |stems: &[&str]| {
        columns().any(|it| {
            words::stems(&cx.field(it).name).iter().any(|it| stems.contains(&it.as_str()))
        })
    };
    let report = |word: &str, hint: &str| {
        let message = format!("the question says \"{word}\", and nothing in the query does that");
        cx.push(Finding::warning("word-ignored", message).hint(hint), None);
    };

    let divides = cx.query.sql().contains('/');
    if question.says(&["average", "avg"])
        && !calls(&["avg"])
        && !divides
        && !reads(&["average", "avg", "mean"])
    {
        report("average", "use AVG");
    }
    let shows_number = cx.shape(cx.query.tree()).is_some_and(|it| {
        it.open
            || it.fields.iter().any(|field| {
                field.origin.is_none_or(|id| {
                    !cx.catalog.is_identifier(id)
                        && (field.kind.is_number()
                            || cx.catalog.profile(id).is_none_or(|it| it.numbers_as_text))
                })
            })
    });
    if question.says(&["how many"]) && !shows_number {
        report("how many", "count the rows");
    }
    let is_ranked = calls(&["min", "max", "rank", "dense_rank", "row_number"])
        || cx.query.sql().to_lowercase().contains("order by")
        || cx.query.sql().to_lowercase().contains(" all");
    let extreme = HIGH.iter().chain(LOW).find(|it| {
        question.says(&[it]) && !question.says(&[&format!("at {it}")]) && !reads(&[it, &it[..3]])
    });
    if let Some(word) = extreme.filter(|_| !is_ranked) {
        report(word, "sort and keep the first row, or use MIN or MAX");
    }
    if let Some(scope) = cx.result_scope() {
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
                    "most recent",
                    "most recently",
                    "top",
                    "bottom",
                    "minimum of",
                    "maximum of",
                    "a minimum",
                    "a maximum",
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
        if let Some(sqlparser::ast::OrderByKind::Expressions(keys)) =
            query.order_by.as_mut().map(|it| &mut it.kind)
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
