//! Conditions that no row can meet at once, and their mirror image.

use sqlparser::ast::{BinaryOperator, Expr};

use crate::bind::{Clause, Literal};
use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::check::intent::both_as_either;
use crate::syntax::{self, address, unnested};
use crate::{dates, words};

const CODE: &str = "contradiction";

pub(super) fn check(cx: &Context<'_>) {
    for comparison in
        cx.comparisons.iter().filter(|it| it.operator == Operator::Between && !it.negated)
    {
        let [(low, from), (high, to)] = &comparison.operands[..] else { continue };
        if is_above(from, to) {
            let finding = Finding::error(
                CODE,
                format!("nothing lies between {low} and {high}, since the bounds are reversed"),
            );
            let mend = cx
                .mend()
                .replace(low, &high.to_string())
                .and_then(|it| it.replace(high, &low.to_string()));
            cx.report(
                finding.hint(format!("write BETWEEN {high} AND {low}")),
                comparison.expr,
                mend,
            );
        }
    }
    for expr in cx.expressions() {
        check_always_true(cx, expr);
    }
    for scope in cx.understood_scopes() {
        let mut seen: Vec<usize> = Vec::new();
        for (clause, expr) in &scope.expressions {
            if !matches!(expr, Expr::BinaryOp { op: BinaryOperator::And, .. })
                || seen.contains(&address(*expr))
            {
                continue;
            }
            seen.extend(
                syntax::descendants_until(expr, |it| {
                    !matches!(unnested(it), Expr::BinaryOp { op: BinaryOperator::And, .. })
                })
                .into_iter()
                .map(address),
            );
            let parts: Vec<&Comparison<'_>> = syntax::conjuncts(Some(expr))
                .into_iter()
                .filter_map(|it| cx.comparison(it))
                .collect();
            check_null(cx, expr, &parts);
            let pairs = parts
                .iter()
                .enumerate()
                .flat_map(|(at, one)| parts[at + 1..].iter().map(move |other| (*one, *other)));
            if let Some((one, other)) = pairs
                .take(2000)
                .find(|(one, other)| excludes(one, other) && cx.same(one.subject, other.subject))
            {
                report(cx, *clause, one, other);
            }
        }
    }
}

/// `x IS NULL AND x = 1`. After an outer join that is a misplaced filter, which has its own check.
fn check_null<'a>(cx: &Context<'a>, conjunction: &'a Expr, parts: &[&Comparison<'a>]) {
    for condition in syntax::conjuncts(Some(conjunction)) {
        let Expr::IsNull(tested) = unnested(condition) else { continue };
        let is_outer = cx.column(tested).is_some_and(|it| cx.relation(it).optional);
        if let Some(other) = parts.iter().find(|it| !is_outer && cx.same(it.subject, tested)) {
            let message = format!("no row can have both {condition} and {}", cx.quote(other.expr));
            cx.report(
                Finding::error(CODE, message).hint("use OR for rows with either"),
                other.expr,
                None,
            );
        }
    }
}

/// `x <> 1 OR x <> 2`, which every value meets.
fn check_always_true<'a>(cx: &Context<'a>, expr: &'a Expr) -> Option<()> {
    let Expr::BinaryOp { left, op: BinaryOperator::Or, right } = expr else { return None };
    let (one, other) = (cx.comparison(left)?, cx.comparison(right)?);
    let is_inequality = |it: &Comparison<'a>| it.negated && it.operator == Operator::Equals;
    let differ = one.operands.iter().all(|a| other.operands.iter().all(|b| a.1 != b.1));
    (is_inequality(one) && is_inequality(other) && differ && cx.same(one.subject, other.subject))
        .then_some(())?;
    let finding = Finding::error("always-true", format!("every value meets {}", cx.quote(expr)));
    cx.report(
        finding.hint("use AND to leave out both"),
        expr,
        cx.mend().replace(expr, &format!("({left} AND {right})")),
    );
    Some(())
}

/// Other text is left alone, since its order is the collation's.
fn is_above(one: &Literal, other: &Literal) -> bool {
    let is_date = |text: &str| dates::readings(text).iter().any(|it| it.1.is_iso());
    match (one, other) {
        (Literal::Number(one), Literal::Number(other)) => one > other,
        (Literal::Text(one), Literal::Text(other)) => is_date(one) && is_date(other) && one > other,
        _ => false,
    }
}

fn excludes(one: &Comparison<'_>, other: &Comparison<'_>) -> bool {
    use Operator::{Above, AtLeast, AtMost, Below, Between, Equals};
    if one.negated || other.negated {
        let (kept, dropped) = if one.negated { (other, one) } else { (one, other) };
        let is_dropped = |value: &Literal| dropped.operands.iter().any(|it| it.1 == *value);
        let are_lists = (one.operator, other.operator) == (Equals, Equals);
        return are_lists && !kept.negated && kept.operands.iter().all(|it| is_dropped(&it.1));
    }
    if (one.operator, other.operator) == (Equals, Equals) {
        let is_equal = |a: &Literal, b: &Literal| {
            words::fold(&a.text()) == words::fold(&b.text())
                || (a.number().is_some() && a.number() == b.number())
        };
        return !one.operands.iter().any(|a| other.operands.iter().any(|b| is_equal(&a.1, &b.1)));
    }
    let is_single = |it: &Comparison<'_>| it.operator != Equals || it.operands.len() == 1;
    let lies_above = |low: &Comparison<'_>, high: &Comparison<'_>| {
        let (floor, ceiling) = (&low.operands[0].1, &high.operands[high.operands.len() - 1].1);
        let is_strict = low.operator == Above || high.operator == Below;
        matches!(low.operator, Above | AtLeast | Between | Equals)
            && matches!(high.operator, Below | AtMost | Between | Equals)
            && (is_above(floor, ceiling) || (is_strict && floor == ceiling))
    };
    is_single(one) && is_single(other) && (lies_above(one, other) || lies_above(other, one))
}

fn report<'a>(cx: &Context<'a>, clause: Clause, one: &Comparison<'a>, other: &Comparison<'a>) {
    let scope = &cx.scopes[one.scope];
    let message =
        format!("no row can have both {} and {}", cx.quote(one.expr), cx.quote(other.expr));
    let is_plain = !one.negated
        && !other.negated
        && clause == Clause::Where
        && scope.has_filter(one.expr)
        && scope.has_filter(other.expr);
    let wants_both = cx.asks(&["both"]);
    let wants_either = !wants_both
        && cx.asks(&["or", "either", "combined", "together", "altogether", "each", "per"]);
    let conditions = [one.expr.to_string(), other.expr.to_string()];
    let (hint, mend) = if wants_both {
        (
            both_as_either::HINT,
            both_as_either::requiring_each(cx, scope, &[one.expr, other.expr], &conditions),
        )
    } else if wants_either {
        (
            "use OR",
            cx.mend()
                .remove(other.expr)
                .replace(one.expr, &format!("({})", conditions.join(" OR "))),
        )
    } else {
        ("use OR for rows with either, or INTERSECT for things that have both", None)
    };
    cx.report(Finding::error(CODE, message).hint(hint), other.expr, mend.filter(|_| is_plain));
}
