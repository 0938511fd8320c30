//! A date column compared with something that is no date to the engine, or a pattern that fits none.

use sqlparser::ast::{BinaryOperator, Expr};

use super::shown;
use crate::bind::Literal;
use crate::catalog::{ColumnId, Kind};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::dates::Order;
use crate::mend::paths::sole;
use crate::question::day_in;
use crate::{Dialect, dates, syntax};

const CODE: &str = "date-mismatch";

pub(super) fn check(cx: &Context<'_>) {
    // Other engines read many spellings of a date, and fail aloud on the rest.
    if !matches!(cx.dialect, Dialect::Sqlite | Dialect::Mysql) {
        return;
    }
    for comparison in &cx.comparisons {
        match comparison.operator {
            Operator::Like => check_pattern(cx, comparison),
            _ => check_literals(cx, comparison).or_else(|| check_month(cx, comparison)),
        };
    }
    for expr in cx.expressions() {
        check_unquoted(cx, expr);
    }
}

/// The column of ISO dates that an expression is, or takes the date of.
fn iso_column(cx: &Context<'_>, expr: &Expr) -> Option<ColumnId> {
    let wrapped = syntax::call(expr).filter(|it| matches!(it.name.as_str(), "date" | "datetime"));
    let origin = cx.origin(wrapped.and_then(|it| it.arguments.first().copied()).unwrap_or(expr))?;
    cx.catalog.profile(origin)?.date_format.filter(|it| it.is_iso()).map(|_| origin)
}

/// MySQL's own date types take what they cannot read as no date, with only a warning.
fn is_typed(cx: &Context<'_>, column: ColumnId) -> bool {
    cx.dialect == Dialect::Mysql && cx.catalog.column(column).kind != Kind::Text
}

fn held(cx: &Context<'_>, column: ColumnId) -> &'static str {
    if is_typed(cx, column) { "dates" } else { "text" }
}

fn report(cx: &Context<'_>, column: ColumnId, operand: &Expr, meant: Option<String>) {
    let name = cx.catalog.name_of(column);
    let message = format!(
        "{name} holds {} such as YYYY-MM-DD, so {operand} is not compared as a date",
        held(cx, column)
    );
    let hint = format!("write {}", meant.as_deref().map_or("it as 'YYYY-MM-DD'".to_owned(), shown));
    let mend = meant.and_then(|it| cx.mend().replace(operand, &shown(&it)));
    cx.report(Finding::error(CODE, message).hint(hint), operand, mend);
}

/// 'July 4, 2024' and 20240704, and other orders of digits under `date()`.
fn check_literals(cx: &Context<'_>, comparison: &Comparison<'_>) -> Option<()> {
    let column = iso_column(cx, comparison.subject)?;
    let is_typed = is_typed(cx, column);
    let is_bare = cx.column(comparison.subject).is_some() && !is_typed;
    comparison.operands.iter().find_map(|(operand, literal)| {
        let text = literal.text();
        let readings = dates::readings(&text);
        let run_together = || {
            let digits = text.get(..8).filter(|it| text.len() == 8 && it.is_ascii())?;
            sole(dates::readings(&format!("{}-{}-{}", &digits[..4], &digits[4..6], &digits[6..])))
        };
        let meant = match &readings[..] {
            [] if is_typed => Some(day_in(&text)?),
            [(_, format)] if is_typed && format.order == Order::YearFirst => return None,
            [] => Some(run_together().map(|it| it.0).or_else(|| day_in(&text))?),
            _ if is_bare || readings.iter().any(|it| text.starts_with(&it.0.to_string())) => {
                return None;
            }
            _ => sole(&readings).map(|it| it.0).filter(|_| text.len() <= 10),
        };
        report(cx, column, operand, meant.map(|it| it.to_string()));
        Some(())
    })
}

/// `strftime('%Y-%m', …)` against '2024-7' or '07/2024'.
fn check_month(cx: &Context<'_>, comparison: &Comparison<'_>) -> Option<()> {
    let call = syntax::call(comparison.subject).filter(|it| it.name == "strftime")?;
    (cx.literal(call.arguments.first()?)? == Literal::Text("%Y-%m".to_owned())).then_some(())?;
    comparison.operands.iter().find_map(|(operand, literal)| {
        let text = literal.text();
        let (first, second) = text.split_once(['-', '/'])?;
        let (year, month) = if first.len() == 4 { (first, second) } else { (second, first) };
        let meant = format!("{year}-{:02}", month.parse::<u8>().ok()?);
        (meant != text && year.len() == 4).then_some(())?;
        let message = format!(
            "{} gives text such as {}, which never equals {operand}",
            cx.quote(comparison.subject),
            shown(&meant)
        );
        let finding = Finding::error(CODE, message).hint(format!("write {}", shown(&meant)));
        cx.report(finding, *operand, cx.mend().replace(operand, &shown(&meant)));
        Some(())
    })
}

/// Without its quotes, 2024-07-04 is a subtraction.
fn check_unquoted(cx: &Context<'_>, expr: &Expr) -> Option<()> {
    let parts = syntax::parts(expr)
        .filter(|_| matches!(expr, Expr::BinaryOp { .. } | Expr::Between { .. }))?;
    let column = iso_column(cx, parts[0])?;
    parts[1..].iter().find_map(|operand| {
        let numbers = syntax::chain(operand, &BinaryOperator::Minus);
        let (date, _) =
            sole(dates::readings(&syntax::joined(&numbers, "-"))).filter(|_| numbers.len() == 3)?;
        report(cx, column, operand, Some(date.to_string()));
        Some(())
    })
}

fn check_pattern(cx: &Context<'_>, comparison: &Comparison<'_>) -> Option<()> {
    let origin = cx.origin(comparison.subject)?;
    let stored = cx.catalog.profile(origin)?.date_format?;
    let (operand, pattern) = &comparison.operands[0];
    // A pattern of the right shape that matches nothing is only a period with no rows.
    let shape: String =
        pattern.text().chars().map(|it| if it.is_ascii_digit() { '_' } else { it }).collect();
    let is_absent =
        !cx.any_stored(CODE, origin, &format!("{{}} LIKE {}", cx.dialect.text_literal(&shape)))?;
    let message = format!(
        "{} holds {} such as {}, which {operand} never matches",
        cx.catalog.name_of(origin),
        held(cx, origin),
        stored.pattern()
    );
    is_absent.then(|| {
        cx.report(Finding::error(CODE, message).hint("follow the stored form"), *operand, None)
    })
}
