//! An id in the query that the question never gave.

use crate::bind::Literal;
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::mend::paths::{self, Path, sole};
use crate::question::Question;
use crate::words;

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question else { return };
    for comparison in cx.comparisons.iter().filter(|it| it.operator == Operator::Equals) {
        check_comparison(cx, question, comparison);
    }
}

fn check_comparison<'a>(
    cx: &Context<'a>,
    question: &Question,
    comparison: &Comparison<'a>,
) -> Option<()> {
    let catalog = cx.catalog;
    let origin = cx.origin(comparison.subject)?;
    let key =
        catalog.parents_of(origin).next().or(catalog.is_primary_key(origin).then_some(origin))?;
    let is_given = |id: f64| {
        question.numbers.iter().any(|it| it.value == id)
            || question.is_given(&id.to_string())
            || question.words().any(|it| it.trim_matches(char::is_alphabetic) == id.to_string())
    };
    let is_guess = |literal: &Literal| literal.number().is_some_and(|it| !is_given(it));
    let (guess, _) = comparison
        .operands
        .iter()
        .find(|it| is_guess(&it.1))
        .filter(|_| words::names_an_id(&catalog.column(key).name))?;

    let named = question.mentions.iter().filter(|it| !super::ignored_value::is_used(cx, it));
    let named: Vec<_> = named
        .filter_map(|it| sole(it.places.iter().filter(|place| place.0.table == key.table)))
        .collect();
    let mend = (named.len() == comparison.operands.len()
        && named.iter().all(|it| it.0 == named[0].0))
    .then(|| {
        let values: Vec<String> = named.iter().map(|it| cx.dialect.text_literal(&it.1)).collect();
        let column = cx.column(comparison.subject)?;
        let sql = match catalog
            .relationships
            .iter()
            .find(|it| it.pairs().any(|pair| pair == (origin, key)))
        {
            Some(step) => {
                let condition = comparison
                    .equating(&cx.dialect.spell(&catalog.column(named[0].0).name), &values);
                paths::reaching(
                    catalog,
                    &Path::up(step),
                    &comparison.subject.to_string(),
                    &condition,
                )?
            }
            None => comparison.equating(
                &cx.spell(cx.scopes[column.scope].column_from(column.relation, named[0].0)?),
                &values,
            ),
        };
        cx.mend().replace(comparison.expr, &sql)
    });
    let hint = match named.first() {
        Some((column, value)) => format!(
            "look it up by {} = {}",
            catalog.name_of(*column),
            cx.dialect.text_literal(value)
        ),
        None => format!(
            "look the {} up by its name, or leave the condition out",
            catalog.tables[key.table].noun()
        ),
    };
    let message =
        format!("the question gives no id {guess}, so {} is a guess", cx.quote(comparison.expr));
    cx.report(Finding::warning("guessed-id", message).hint(hint), comparison.expr, mend.flatten());
    Some(())
}
