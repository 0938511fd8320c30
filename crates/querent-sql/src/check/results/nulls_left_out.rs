//! `x <> 'a'` also leaves out the rows in which `x` is NULL, which few people intend.

use sqlparser::ast::Expr;

use crate::bind::Literal;
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::words;

const CODE: &str = "nulls-left-out";

pub(super) fn check(cx: &Context<'_>) {
    for comparison in cx.comparisons.iter().filter(|it| it.negated && !it.operator.is_range()) {
        check_filter(cx, comparison);
    }
}

fn check_filter<'a>(cx: &Context<'a>, comparison: &Comparison<'a>) -> Option<()> {
    let (scope, subject) = (&cx.scopes[comparison.scope], comparison.subject);
    let is_filter = scope.has_filter(comparison.expr);
    // Whoever leaves out '' or 0 wants no NULL either.
    let is_blank =
        |it: &Literal| *it == Literal::Null || it.text().is_empty() || it.number() == Some(0.0);
    let seeks_filled = comparison.operator == Operator::Equals
        && comparison.operands.iter().any(|it| is_blank(&it.1));
    let has_nulls = cx.catalog.profile(cx.origin(subject)?)?.nulls > 0;
    if !is_filter
        || seeks_filled
        || !has_nulls
        || !matches!(subject, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
    {
        return None;
    }
    let is_null = format!("{} IS NULL", cx.standalone(subject));
    let rows = cx.source_rows_without(scope, &[comparison.expr], std::slice::from_ref(&is_null));
    let [lost] =
        cx.numbers(CODE, scope, &format!("SELECT COUNT(*) {rows}")).filter(|[lost]| *lost > 0.0)?;
    let message = format!(
        "{} also leaves out {} in which {is_null}",
        cx.quote(comparison.expr),
        words::counted(lost as u64, "row")
    );
    cx.report(
        Finding::note(CODE, message).hint(format!("add OR {is_null} to keep them")),
        comparison.expr,
        None,
    );
    Some(())
}
