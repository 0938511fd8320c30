//! Comparisons that NULL makes unknown for every row: NOT IN with a NULL, and `= NULL`.

use sqlparser::ast::{Expr, InTarget, Query, UnaryOperator};

use crate::bind::{Literal, Scope};
use crate::check::Finding;
use crate::check::comparison::Operator;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::syntax;

const CODE: &str = "not-in-null";

pub(super) fn check(cx: &Context<'_>) {
    for comparison in cx.comparisons.iter().filter(|it| it.operator == Operator::Equals) {
        let Some(null) = comparison.operands.iter().position(|it| it.1 == Literal::Null) else {
            continue;
        };
        let (subject, others) =
            (comparison.subject.to_string(), comparison.operands_with(null, &[]));
        let sql = match (&others[..], comparison.negated) {
            ([], false) => format!("{subject} IS NULL"),
            ([], true) => format!("{subject} IS NOT NULL"),
            (_, false) => {
                format!("({} OR {subject} IS NULL)", comparison.equating(&subject, &others))
            }
            (_, true) => comparison.equating(&subject, &others),
        };
        let finding = Finding::error(
            CODE,
            format!("a comparison with NULL is never true, in {}", cx.quote(comparison.expr)),
        );
        cx.report(
            finding.hint(format!("write {sql}")),
            comparison.expr,
            cx.mend().replace(comparison.expr, &sql),
        );
    }
    for scope in cx.understood_scopes() {
        for (_, expr) in &scope.expressions {
            let (tested, is_wrapped) = match expr {
                Expr::UnaryOp { op: UnaryOperator::Not, expr } => (syntax::unnested(expr), true),
                other => (*other, false),
            };
            if let Expr::In { target: InTarget::Subquery(query), negated, .. } = tested
                && *negated != is_wrapped
            {
                check_subquery(cx, scope, expr, query);
            }
        }
    }
}

fn check_subquery<'a>(
    cx: &Context<'a>,
    outer: &Scope<'a>,
    expr: &Expr,
    query: &'a Query,
) -> Option<()> {
    let Some(scope) = cx.scope_of(query).filter(|it| !it.is_grouped() && it.row_window().is_none())
    else {
        let name = cx.dialect.spell(&sole(&cx.shape(query)?.fields)?.name);
        cx.any_row(CODE, outer, &format!("FROM ({query}) s WHERE s.{name} IS NULL"))
            .filter(|it| *it)?;
        let finding =
            Finding::error(CODE, "the subquery returns a NULL, so NOT IN is true for no row");
        cx.report(finding.hint("leave the NULLs out of it, or use NOT EXISTS"), expr, None);
        return Some(());
    };
    let value = sole(&scope.outputs)?.expr?;
    if cx.is_declared_filled(value) {
        return None;
    }
    let value =
        if syntax::parts(value)?.is_empty() { value.to_string() } else { format!("({value})") };
    cx.any_row(CODE, scope, &cx.source_rows(scope, &[format!("{value} IS NULL")]))
        .filter(|it| *it)?;
    let finding =
        Finding::error(CODE, format!("{value} is NULL in some rows, so NOT IN is true for no row"));
    let filter = format!("{value} IS NOT NULL");
    cx.report(
        finding.hint(format!("add {filter} to the subquery, or use NOT EXISTS")),
        expr,
        cx.mend().add_filter(scope.select, &filter),
    );
    Some(())
}
