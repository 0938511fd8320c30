//! One integer divided by another, in an engine that then drops the fraction.

use sqlparser::ast::{BinaryOperator, Expr};

use crate::bind::{Clause, Scope};
use crate::catalog::Kind;
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::syntax::{self, address, unnested};

const CODE: &str = "integer-division";
const WANTING_WHOLES: &[&str] = &[
    "whole", "rounded down", "round down", "floor", "full", "complete", "decade", "decades",
    "bucket", "buckets", "integer", "truncated",
];

pub(super) fn check(cx: &Context<'_>) {
    if !cx.dialect.truncates_division() {
        return;
    }
    for scope in cx.understood_scopes() {
        for &(clause, expr) in &scope.expressions {
            if let Expr::BinaryOp { left, op: BinaryOperator::Divide, right } = expr
                && (cx.kind(left), cx.kind(right)) == (Kind::Integer, Kind::Integer)
            {
                check_division(cx, scope, clause, expr, (left, right));
            }
        }
    }
}

fn check_division<'a>(
    cx: &Context<'a>,
    scope: &Scope<'a>,
    clause: Clause,
    expr: &'a Expr,
    (left, right): (&'a Expr, &'a Expr),
) -> Option<()> {
    let holds =
        |outer: &'a Expr| syntax::descendants(outer).iter().any(|it| address(*it) == address(expr));
    let around: Vec<&Expr> = scope
        .expressions
        .iter()
        .map(|it| it.1)
        .filter(|it| address(*it) != address(expr) && holds(it))
        .collect();
    let by_constant = cx.literal(right).is_some();
    let is_bucket = scope.group_keys().iter().any(|key| {
        holds(cx.meaning(key)) || cx.meaning(key).to_string().contains(&expr.to_string())
    });
    let has_remainder_beside = scope.expressions.iter().any(|it| match it.1 {
        Expr::BinaryOp {
            op: BinaryOperator::Modulo | BinaryOperator::Multiply,
            right: other,
            ..
        } => other.as_ref() == right,
        _ => false,
    });
    let is_undone = |it: &&Expr| match it {
        Expr::BinaryOp { left, op: BinaryOperator::Multiply, right: factor } => {
            address(unnested(left)) == address(expr) && factor.as_ref() == right
        }
        Expr::Floor { .. } => true,
        Expr::Cast { .. } => cx.kind(it) == Kind::Integer,
        _ => false,
    };
    // As in `(month + 2) / 3`.
    let is_quarter = by_constant
        && match unnested(left) {
            Expr::BinaryOp { op: BinaryOperator::Plus | BinaryOperator::Minus, right, .. } => {
                cx.literal(right).is_some()
            }
            _ => false,
        };
    let is_rounded =
        around.iter().any(|it| syntax::call(it).is_some_and(|call| call.name == "round"));
    if (by_constant
        && !is_rounded
        && (is_bucket || has_remainder_beside || is_quarter || cx.asks(WANTING_WHOLES)))
        || around.iter().any(is_undone)
    {
        return None;
    }

    let (dividend, divisor) = (cx.standalone(left), cx.standalone(right));
    let quotients = format!(
        "({dividend}) / NULLIF({divisor}, 0) AS whole, 1.0 * ({dividend}) / NULLIF({divisor}, 0) AS exact"
    );
    let is_by_row = matches!(clause, Clause::Where | Clause::On)
        || around.iter().any(|it| syntax::aggregate(it).is_some());
    let own_filter: Vec<&Expr> = scope.filters().into_iter().filter(|it| holds(it)).collect();
    let grouping =
        if is_by_row || !scope.is_grouped() { String::new() } else { cx.grouping(scope, &[]) };
    let values = format!(
        "whole, exact FROM (SELECT {quotients} {}{grouping}) q WHERE whole <> exact",
        cx.source_rows_without(scope, &own_filter, &[])
    );
    let example = cx.probe_in(CODE, scope, &cx.dialect.select_first(1, &values))?.first()?;

    let exact = example[1]
        .number()
        .map_or(example[1].to_string(), |it| format!("{}", (it * 1e4).round() / 1e4));
    let message = format!(
        "{} divides two integers, which drops the fraction: {exact} becomes {}",
        cx.quote(expr),
        example[0]
    );
    let severity = if by_constant && !is_rounded { Severity::Warning } else { Severity::Error };
    let scaled = match left {
        Expr::BinaryOp { left: first, op: BinaryOperator::Multiply, right: second }
            if syntax::whole_number(first).is_some() =>
        {
            format!("{first}.0 * {second}")
        }
        Expr::BinaryOp { left: first, op: BinaryOperator::Multiply, right: second }
            if syntax::whole_number(second).is_some() =>
        {
            format!("{first} * {second}.0")
        }
        _ => format!("1.0 * {left}"),
    };
    let sql = match syntax::whole_number(right) {
        Some(number) => format!("{left} / {number}.0"),
        None => format!("{scaled} / {right}"),
    };
    cx.report(
        Finding::new(severity, CODE, message).hint(format!("write {sql}")),
        expr,
        cx.mend()
            .replace(expr, &sql)
            .filter(|_| severity == Severity::Error || cx.question.is_some()),
    );
    Some(())
}
