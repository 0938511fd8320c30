//! A word such as "average" or "lowest" that the query does not act on.

use crate::check::Finding;
use crate::check::context::Context;
use crate::{syntax, words};

pub(super) const HIGH: &[&str] = &[
    "most", "highest", "largest", "greatest", "biggest", "maximum", "longest", "heaviest",
    "tallest",
];
pub(super) const LOW: &[&str] =
    &["least", "lowest", "smallest", "fewest", "minimum", "shortest", "lightest", "cheapest"];

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    let calls: Vec<String> = cx.expressions().filter_map(syntax::call).map(|it| it.name).collect();
    let calls = |names: &[&str]| calls.iter().any(|it| names.contains(&it.as_str()));
    let columns = || cx.expressions().filter_map(|it| cx.column(it));
    let reads = |stems: &[&str]| {
        columns().any(|it| {
            words::stems(&cx.field(it).name).iter().any(|it| stems.contains(&it.as_str()))
        })
    };
    let report = |word: &str, hint: &str| {
        let message = format!("the question says \"{word}\", and nothing in the query does that");
        cx.push(Finding::warning("word-ignored", message).hint(hint), None);
    };

    let divides = cx.writes(&["/"]) || cx.writes(&["//"]);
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
    let is_one_total = cx
        .result_scope()
        .is_some_and(|it| it.is_grouped() && it.group_keys().is_empty() && it.groups_plainly());
    let splits = question.says(&["for each", "in each", "by each", "from each"]);
    if splits && is_one_total && cx.scopes.len() == 1 && !divides {
        report("each", "group the rows, and show what they are grouped by");
    }
    let is_ranked = calls(&["min", "max", "rank", "dense_rank", "row_number"])
        || cx.writes(&["order", "by"])
        || cx.writes(&["all"]);
    let extreme = HIGH.iter().chain(LOW).find(|it| {
        question.says(&[it]) && !question.says(&[&format!("at {it}")]) && !reads(&[it, &it[..3]])
    });
    // "The maximum load of each truck" is a truck's own column, since each has one row.
    let is_of_each_row = cx.result_scope().is_some_and(|scope| match &scope.relations[..] {
        [only] => !scope.is_grouped() && question.says(&[&format!("each {}", cx.noun_of(only))]),
        _ => false,
    });
    if let Some(word) = extreme.filter(|_| !is_ranked && !is_of_each_row) {
        report(word, "sort and keep the first row, or use MIN or MAX");
    }
}
