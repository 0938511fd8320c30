//! Numbers stored as text, which sort and compare by their characters: '9' comes after '10'.

use sqlparser::ast::Expr;

use crate::bind::Scope;
use crate::catalog::{ColumnId, Kind};
use crate::check::comparison::Comparison;
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::paths::sole;
use crate::profile::StoredValue;
use crate::{Dialect, syntax};

const CODE: &str = "numbers-as-text";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes() {
        let extremes =
            scope.aggregates().filter(|(_, call)| matches!(call.name.as_str(), "min" | "max"));
        for (expr, call) in extremes {
            sole(call.arguments)
                .and_then(|it| check_order(cx, scope, expr, it, Some(call.name == "max")));
        }
        for key in scope.sort_keys() {
            let end =
                scope.row_window().filter(|it| *it == (0, 1)).map(|_| syntax::is_descending(key));
            check_order(cx, scope, &key.expr, &key.expr, end);
        }
    }
    for comparison in cx.comparisons.iter().filter(|it| it.operator.is_range()) {
        check_range(cx, comparison);
    }
}

/// The column, and two of its values that text puts in the wrong order.
fn misordered<'a>(cx: &Context<'a>, expr: &Expr) -> Option<(ColumnId, &'a str, &'a str)> {
    let field = cx.field(cx.column(expr)?);
    let origin = field.origin.filter(|_| field.kind == Kind::Text)?;
    let profile = cx.catalog.profile(origin).filter(|it| it.numbers_as_text)?;
    let numbered =
        |it: &'a StoredValue| Some((it.text.trim().parse::<f64>().ok()?, it.text.as_str()));
    let mut numbers: Vec<(f64, &str)> = profile.values.iter().filter_map(numbered).collect();
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    numbers
        .windows(2)
        .find(|pair| pair[0].0 < pair[1].0 && pair[0].1 > pair[1].1)
        .map(|pair| (origin, pair[0].1, pair[1].1))
}

/// With words among the numbers, a cast has to guess what those stand for, so it is only suggested.
fn has_words(cx: &Context<'_>, column: ColumnId) -> bool {
    let is_word = |it: &StoredValue| {
        it.text.contains(char::is_alphabetic) && it.text.trim().parse::<f64>().is_err()
    };
    cx.catalog.profile(column).is_some_and(|it| it.values.iter().any(is_word))
}

/// The column as a number, with its placeholders such as '' or 'n/a' as NULL rather than zero.
fn as_number<'a>(cx: &Context<'a>, origin: ColumnId, expr: &'a Expr) -> Option<String> {
    let values = &cx.catalog.profile(origin)?.values;
    let strays: Vec<&StoredValue> =
        values.iter().filter(|it| it.text.trim().parse::<f64>().is_err()).collect();
    let cleaned = strays.iter().fold(cx.standalone(expr), |sql, it| {
        format!("NULLIF({sql}, {})", cx.dialect.text_literal(&it.text))
    });
    let is_whole =
        values.iter().all(|it| !it.text.contains(['.', 'e', 'E']) || strays.contains(&it));
    let kind = match cx.dialect {
        Dialect::Sqlite if is_whole => "INTEGER",
        Dialect::Sqlite => "REAL",
        Dialect::Postgres => "NUMERIC",
        _ => "DECIMAL(38, 10)",
    };
    (strays.len() <= 3).then(|| format!("CAST({cleaned} AS {kind})"))
}

/// `end` says that only the highest, or only the lowest, value matters.
fn check_order<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    at: &'a Expr,
    column: &'a Expr,
    end: Option<bool>,
) -> Option<()> {
    let misordered = misordered(cx, column)?;
    let (text, number) = (cx.standalone(column), as_number(cx, misordered.0, column)?);
    let rows = cx.source_rows(scope, &[]);
    let differs = |function: &str| {
        let by_number = format!("(SELECT {function}({number}) {rows})");
        format!(
            "(SELECT {function}({text}) {rows}) NOT IN (SELECT {text} {})",
            cx.source_rows(scope, &[format!("{number} = {by_number}")])
        )
    };
    let test = match end {
        Some(is_highest) => differs(if is_highest { "MAX" } else { "MIN" }),
        None => format!("({} OR {})", differs("MAX"), differs("MIN")),
    };
    cx.any_row(CODE, scope, &cx.source_rows(scope, &[test])).filter(|it| *it)?;
    let finding = finding(cx, misordered, &number);
    match has_words(cx, misordered.0) {
        true => cx.report(Finding { severity: Severity::Note, ..finding }, at, None),
        false => cx.report(finding, at, cx.mend().replace(column, &number)),
    }
    Some(())
}

fn check_range<'a>(cx: &Context<'a>, comparison: &Comparison<'a>) -> Option<()> {
    let misordered = misordered(cx, comparison.subject)?;
    let (scope, number) =
        (&cx.scopes[comparison.scope], as_number(cx, misordered.0, comparison.subject)?);
    let (as_text, subject) = (comparison.expr.to_string(), comparison.subject.to_string());
    let mut as_numbers = as_text.replacen(&subject, &number, 1);
    for (operand, literal) in &comparison.operands {
        as_numbers = as_numbers.replace(&format!(" {operand}"), &format!(" {}", literal.number()?));
    }
    let truth = |condition: &str| format!("CASE WHEN {condition} THEN 1 ELSE 0 END");
    let rows = cx.source_rows_without(
        scope,
        &[comparison.expr],
        &[format!("{} <> {}", truth(&as_text), truth(&as_numbers))],
    );
    cx.any_row(CODE, scope, &rows).filter(|it| *it)?;
    let finding = finding(cx, misordered, &number);
    match has_words(cx, misordered.0) {
        true => {
            cx.report(Finding { severity: Severity::Warning, ..finding }, comparison.expr, None)
        }
        false => {
            cx.report(finding, comparison.expr, cx.mend().replace(comparison.expr, &as_numbers))
        }
    }
    Some(())
}

fn finding(cx: &Context<'_>, (origin, low, high): (ColumnId, &str, &str), number: &str) -> Finding {
    let message = format!(
        "{} holds numbers as text, so '{low}' counts as more than '{high}'",
        cx.catalog.name_of(origin)
    );
    Finding::error(CODE, message).hint(format!("use {number}"))
}
