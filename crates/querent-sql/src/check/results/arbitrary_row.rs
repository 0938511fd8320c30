//! One of several rows picked by chance: by `= (SELECT …)`, or by a LIMIT with no ORDER BY.

use sqlparser::ast::{BinaryOperator, Expr};

use crate::bind::Scope;
use crate::check::context::Context;
use crate::check::{Finding, Severity};
use crate::mend::paths::sole;
use crate::syntax;

const CODE: &str = "arbitrary-row";

pub(super) fn check(cx: &Context<'_>) {
    for (_, expr) in cx.understood_scopes().flat_map(|it| &it.expressions) {
        check_subquery(cx, expr);
    }
    if let Some(scope) = cx.result_scope() {
        check_limit(cx, scope);
    }
}

/// SQLite compares with the subquery's first row. Other engines fail.
fn check_subquery<'a>(cx: &Context<'a>, expr: &'a Expr) -> Option<()> {
    let Expr::BinaryOp { left, op, right } = expr else { return None };
    let Expr::Subquery(query) = &**right else { return None };
    let scope = cx
        .scope_of(query)
        .filter(|it| it.borrowed.is_empty() && it.row_window().is_none() && !it.is_grouped())?;
    let value = cx.standalone(sole(&scope.outputs)?.expr?);
    let [values] = cx.numbers(
        CODE,
        scope,
        &format!("SELECT COUNT(DISTINCT {value}) {}", cx.source_rows(scope, &[])),
    )?;
    if values <= 1.0 {
        return None;
    }
    let operator = match op {
        BinaryOperator::Eq if scope.sort_keys().is_empty() => Some("IN"),
        BinaryOperator::NotEq if scope.sort_keys().is_empty() => Some("NOT IN"),
        _ => None,
    };
    let finding = Finding::error(
        CODE,
        format!("the subquery gives {values} values, and {op} takes only one"),
    )
    .hint(operator.map_or("use MIN or MAX in the subquery".to_owned(), |it| format!("use {it}")));
    cx.report(
        finding,
        expr,
        operator.and_then(|it| cx.mend().replace(expr, &format!("{left} {it} ({query})"))),
    );
    Some(())
}

fn check_limit<'a>(cx: &Context<'a>, scope: &Scope<'a>) -> Option<()> {
    let (_, kept) = scope
        .row_window()
        .filter(|it| it.1 == 1 && scope.sort_keys().is_empty() && !scope.is_grouped())?;
    let question = cx.question.filter(|it| {
        !it.says(&["any", "a sample", "an example", "one example", "random", "one row", "one of"])
    })?;
    let shown = syntax::joined(
        scope
            .outputs
            .iter()
            .filter_map(|it| it.expr)
            .enumerate()
            .map(|(at, it)| format!("{it} AS c{at}")),
        ", ",
    );
    let head = cx
        .dialect
        .select_first(kept + 1, &format!("DISTINCT {shown} {}", cx.source_rows(scope, &[])));
    if scope.selects_all()
        || !question.is_english()
        || cx.probe_in(CODE, scope, &head)?.len() <= kept
    {
        return None;
    }
    // Rows that all equal some extreme are a tie, and any of them is a right answer.
    let is_tie = cx
        .scopes
        .iter()
        .any(|it| it.aggregates().any(|(_, call)| matches!(call.name.as_str(), "min" | "max")));
    let severity = if is_tie { Severity::Note } else { Severity::Warning };
    let finding = Finding::new(
        severity,
        CODE,
        "several rows match, and with no ORDER BY chance picks the one that is kept",
    );
    cx.push(finding.hint("sort the rows, or keep them all"), None);
    Some(())
}
