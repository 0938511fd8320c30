//! `a AND x = 1 OR x = 2`, where AND binds first and so `a` does not apply to the second value.

use sqlparser::ast::{BinaryOperator, Expr};

use crate::bind::Scope;
use crate::check::Finding;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::syntax;

const CODE: &str = "or-precedence";

pub(super) fn check(cx: &Context<'_>) {
    for scope in cx.understood_scopes() {
        if let Some(condition) = &scope.select.selection {
            check_condition(cx, scope, condition);
        }
    }
}

fn check_condition<'a>(cx: &Context<'a>, scope: &Scope<'a>, condition: &'a Expr) -> Option<()> {
    let arms = syntax::chain(condition, &BinaryOperator::Or);
    let is_bare_and = |it: &&Expr| matches!(it, Expr::BinaryOp { op: BinaryOperator::And, .. });
    let at = sole((0..arms.len()).filter(|it| is_bare_and(&arms[*it])))
        .filter(|it| arms.len() > 1 && (*it == 0 || *it == arms.len() - 1))?;
    let mut shared = syntax::conjuncts(Some(arms[at]));
    let neighbour = if at == 0 { shared.pop()? } else { shared.remove(0) };
    let mut choices = arms.clone();
    choices[at] = neighbour;

    let subject = |expr: &Expr| cx.comparison(expr).map(|it| it.subject);
    let first = subject(choices[0])?;
    let is_about_first = |expr: &&Expr| subject(expr).is_some_and(|it| cx.same(it, first));
    if !choices.iter().all(is_about_first) || shared.iter().any(is_about_first) {
        return None;
    }
    // Only "A or B", side by side in the question, shows that they are one set of choices.
    let operand = |expr: &Expr| cx.comparison(expr).map(|it| it.operands[0].1.text());
    let values: Vec<String> = choices.iter().filter_map(|it| operand(it)).collect();
    let is_asked =
        cx.question.is_some_and(|it| values.windows(2).any(|pair| it.spells(&pair.join(" or "))));
    let (shared, choices) =
        (syntax::joined(shared, " AND "), format!("({})", syntax::joined(choices, " OR ")));
    let escapes = [format!("({condition})"), format!("CASE WHEN {shared} THEN 0 ELSE 1 END = 1")];
    cx.any_row(CODE, scope, &cx.source_rows_without(scope, &[condition], &escapes))
        .filter(|it| *it)?;
    let sql =
        if at == 0 { format!("{shared} AND {choices}") } else { format!("{choices} AND {shared}") };
    let message = format!("AND binds before OR, so {shared} applies to only one of the choices");
    cx.report(
        Finding::warning(CODE, message)
            .hint(format!("write {choices}, or put parentheses around the AND if this is meant")),
        condition,
        cx.mend().replace(condition, &sql).filter(|_| is_asked),
    );
    Some(())
}
