//! One value stored in several spellings, such as 'Sweden' and 'Sweden ', of which a query sees one.

use super::{all_shown, shown};
use crate::bind::{Literal, Scope};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::profile::StoredValue;
use crate::{syntax, words};

const CODE: &str = "value-variants";

pub(super) fn check(cx: &Context<'_>) {
    for comparison in cx.comparisons.iter().filter(|it| it.operator == Operator::Equals) {
        for operand in 0..comparison.operands.len() {
            check_filter(cx, comparison, operand);
        }
    }
    for scope in cx.understood_scopes() {
        for key in scope.group_keys() {
            check_group(cx, scope, key);
        }
    }
}

/// Case can be all that tells two short codes apart.
fn is_variant(one: &str, other: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (one, other) = (squeezed(one), squeezed(other));
    one == other || (one.len() > 2 && one.to_lowercase() == other.to_lowercase())
}

fn check_filter<'a>(cx: &Context<'a>, comparison: &Comparison<'a>, operand: usize) -> Option<()> {
    let origin = cx.origin(comparison.subject)?;
    let Literal::Text(text) = &comparison.operands[operand].1 else { return None };
    let spellings =
        cx.catalog.profile(origin).filter(|it| it.holds(text))?.spellings(&words::fold(text));
    let is_listed =
        |it: &StoredValue| comparison.operands.iter().any(|(_, literal)| literal.text() == it.text);
    let missed: Vec<&StoredValue> =
        spellings.iter().filter(|it| is_variant(&it.text, text) && !is_listed(it)).collect();
    let literal = |text: &str| cx.dialect.text_literal(text);
    let first = literal(&missed.first()?.text);
    // The column's collation may take them as equal already.
    let column = cx.dialect.spell(&cx.catalog.column(origin).name);
    cx.any_stored(CODE, origin, &format!("{{}} = {first} AND {column} <> {}", literal(text)))
        .filter(|it| *it)?;

    let rows = words::counted(missed.iter().map(|it| it.rows).sum(), "row");
    let at_least =
        if cx.catalog.tables[origin.table].is_fully_profiled() { "" } else { "at least " };
    let message = format!(
        "{} also spells {} as {}, in {at_least}{rows}",
        cx.catalog.name_of(origin),
        shown(text),
        all_shown(&missed, "and")
    );
    if !could_change_the_result(cx, comparison, &missed) {
        let message = format!("{message}, which the other conditions leave out anyway");
        cx.report(Finding::note(CODE, message), comparison.expr, None);
        return Some(());
    }
    let all: Vec<String> =
        [literal(text)].into_iter().chain(missed.iter().map(|it| literal(&it.text))).collect();
    let sql = comparison
        .equating(&comparison.subject.to_string(), &comparison.operands_with(operand, &all));
    let finding = Finding::warning(CODE, message).hint("match every spelling");
    cx.report(finding, comparison.expr, cx.mend().replace(comparison.expr, &sql));
    Some(())
}

fn could_change_the_result<'a>(
    cx: &Context<'a>,
    comparison: &Comparison<'a>,
    missed: &[&StoredValue],
) -> bool {
    let scope = &cx.scopes[comparison.scope];
    if scope.filters().len() < 2 || !scope.has_filter(comparison.expr) {
        return true;
    }
    let spellings = syntax::joined(missed.iter().map(|it| cx.dialect.text_literal(&it.text)), ", ");
    let is_missed = format!("{} IN ({spellings})", cx.standalone(comparison.subject));
    cx.any_row(CODE, scope, &cx.source_rows_without(scope, &[comparison.expr], &[is_missed]))
        != Some(false)
}

fn check_group<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    key: &'a sqlparser::ast::Expr,
) -> Option<()> {
    let origin = cx.origin(key).filter(|it| !cx.catalog.is_identifier(*it))?;
    // Among thousands of titles, two that differ in case are as likely two works.
    let values =
        &cx.catalog.profile(origin).filter(|it| it.values.len() <= 500 && !it.unique)?.values;
    let pair = values
        .windows(2)
        .find(|it| it[0].folded == it[1].folded && is_variant(&it[0].text, &it[1].text))?;
    let subject = cx.standalone(key);
    let either = format!(
        "{subject} IN ({}, {})",
        cx.dialect.text_literal(&pair[0].text),
        cx.dialect.text_literal(&pair[1].text)
    );
    let sql = format!("SELECT COUNT(DISTINCT {subject}) {}", cx.source_rows(scope, &[either]));
    cx.numbers(CODE, scope, &sql).filter(|[groups]| *groups > 1.0)?;
    let message = format!(
        "{} has both {} and {}, which make two groups",
        cx.catalog.name_of(origin),
        shown(&pair[0].text),
        shown(&pair[1].text)
    );
    let tidied = if pair[0].text.trim() == pair[1].text.trim() {
        format!("TRIM({subject})")
    } else {
        format!("LOWER(TRIM({subject}))")
    };
    cx.report(Finding::warning(CODE, message).hint(format!("group by {tidied}")), key, None);
    Some(())
}
