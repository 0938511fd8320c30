//! A stored value that the question names and the query never uses.

use crate::bind::Scope;
use crate::check::Finding;
use crate::check::context::Context;
use crate::check::values::shown;
use crate::mend::Mend;
use crate::mend::paths::{self, sole};
use crate::question::Mention;
use crate::{synonyms, words};

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood() && !cx.has_found("guessed-id"))
    else {
        return;
    };
    let tables: Vec<usize> = cx.scopes.iter().flat_map(Scope::tables).collect();
    let is_near = |table: usize| {
        tables.contains(&table)
            || !paths::shortest(cx.catalog, &tables, |it| it == table, 3).is_empty()
    };
    let ignored: Vec<&Mention> = question
        .mentions
        .iter()
        .filter(|it| it.certain && !is_used(cx, it) && !is_counted_from(cx, it))
        .collect();
    for mention in &ignored {
        let in_from = mention.places.iter().find(|it| tables.contains(&it.0.table));
        let Some((column, value)) =
            in_from.or_else(|| mention.places.iter().find(|it| is_near(it.0.table)))
        else {
            continue;
        };
        let message =
            format!("the question names {}, and the query does not use it", shown(&mention.words));
        let hint = format!(
            "filter on {} = {}",
            cx.catalog.name_of(*column),
            cx.dialect.text_literal(value)
        );
        let is_plain = ignored.len() == 1
            && !question.is_negative()
            && !question.says(&[
                "or", "than", "percent", "percentage", "share", "ratio", "except", "excluding",
                "vs", "versus",
            ])
            && !question.text.contains('%');
        let mend = cx
            .result_scope()
            .filter(|_| is_plain && cx.scopes.len() == 1)
            .and_then(|scope| filtering(cx, scope, mention));
        cx.push(Finding::warning("value-ignored", message).hint(hint), mend);
    }
}

/// In "two months after March", the query rightly names another value of the same column.
pub(super) fn is_counted_from(cx: &Context<'_>, mention: &Mention) -> bool {
    let phrases = ["before", "after", "prior to", "following"]
        .map(|it| format!("{it} {}", mention.words.to_lowercase()));
    cx.asks(&phrases.each_ref().map(String::as_str)) && is_compared(cx, mention)
}

fn is_compared(cx: &Context<'_>, mention: &Mention) -> bool {
    let conditions = cx.scopes.iter().flat_map(Scope::conditions);
    let mut origins =
        conditions.flat_map(|it| cx.columns_in(it)).filter_map(|it| cx.field(it).origin);
    origins.any(|origin| {
        mention.places.iter().any(|place| place.0 == origin && !cx.catalog.is_identifier(origin))
    }) || cx
        .comparisons
        .iter()
        .any(|it| mention.places.iter().any(|place| Some(place.0) == cx.origin(it.subject)))
}

/// Whether some literal or name in the query stands for it.
pub(super) fn is_used(cx: &Context<'_>, mention: &Mention) -> bool {
    let spellings: Vec<String> = mention
        .places
        .iter()
        .map(|it| words::fold(&it.1))
        .chain([words::fold(&mention.words)])
        .collect();
    let is_like = |written: &str| {
        spellings.iter().any(|it| {
            written == it
                || (written.len().min(it.len()) > 2
                    && (written.contains(it.as_str()) || it.contains(written)))
                || synonyms::of(it).contains(&written)
        })
    };
    let in_literal = cx.literals().iter().any(|it| is_like(&words::fold(&it.text())));
    let names =
        cx.expressions().filter_map(|it| cx.column(it)).map(|it| cx.field(it).name.as_str());
    let tables = cx
        .scopes
        .iter()
        .flat_map(|it| &it.relations)
        .filter_map(|it| it.table)
        .map(|it| cx.catalog.tables[it].name.as_str());
    let stems = words::stems(&mention.words);
    in_literal
        || names.chain(tables).any(|name| words::stems(name).iter().any(|it| stems.contains(it)))
}

/// Adds the filter, where only one column can be meant and nothing filters on it yet.
fn filtering<'a>(cx: &Context<'a>, scope: &Scope<'a>, mention: &Mention) -> Option<Mend> {
    let catalog = cx.catalog;
    if is_compared(cx, mention) || !scope.joins_are_inner() {
        return None;
    }
    let in_from: Vec<_> = mention
        .places
        .iter()
        .filter_map(|(origin, value)| Some((scope.sole_column_from(*origin)?, value)))
        .collect();
    if !in_from.is_empty() {
        let (column, value) = sole(in_from)?;
        return cx.mend().add_filter(
            scope.select,
            &format!("{} = {}", cx.spell(column), cx.dialect.text_literal(value)),
        );
    }
    let starts = scope.tables();
    let path = sole(paths::shortest(
        catalog,
        &starts,
        |table| mention.places.iter().any(|it| it.0.table == table),
        3,
    ))
    .filter(|it| it.only_ascends())?;
    let (origin, value) = sole(mention.places.iter().filter(|it| it.0.table == path.end()))?;
    let condition = format!(
        "{} = {}",
        cx.dialect.spell(&catalog.column(*origin).name),
        cx.dialect.text_literal(value)
    );
    let start = cx.spell(scope.sole_column_from(sole(path.pairs(0))?.0)?);
    cx.mend().add_filter(scope.select, &paths::reaching(catalog, &path, &start, &condition)?)
}
