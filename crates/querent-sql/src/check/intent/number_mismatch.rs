//! A number that the query compares otherwise than the question does: "at least 2" as `> 2`.

use sqlparser::ast::LimitClause;

use crate::check::Finding;
use crate::check::comparison::{Comparison, Operator};
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::question::Number;

const CODE: &str = "number-mismatch";

pub(super) fn check(cx: &Context<'_>) {
    for number in cx.question.iter().filter(|_| cx.is_understood()).flat_map(|it| &it.numbers) {
        check_direction(cx, number);
        check_limit(cx, number);
    }
}

/// "The top 5" with LIMIT 3.
fn check_limit(cx: &Context<'_>, number: &Number) -> Option<()> {
    let word = number.before.rsplit(' ').next().filter(|it| matches!(*it, "top" | "bottom"))?;
    let scope = cx.result_scope().filter(|_| cx.scopes.len() == 1)?;
    let (_, kept) = scope.row_window().filter(|it| it.0 == 0 && it.1 as f64 != number.value)?;
    let is_given = cx.question?.numbers.iter().any(|it| it.value == kept as f64);
    if is_given
        || number.value.fract() != 0.0
        || number.after == "percent"
        || cx.question?.text.contains('%')
    {
        return None;
    }
    let Some(LimitClause::LimitOffset { limit: Some(limit), .. }) = &scope.query?.limit_clause
    else {
        return None;
    };
    let message =
        format!("the question says \"{word} {}\", and the query keeps {kept}", number.value);
    let finding = Finding::warning(CODE, message).hint(format!("keep {}", number.value));
    cx.report(finding, limit, cx.mend().replace(limit, &number.value.to_string()));
    Some(())
}

fn asked_operator(number: &Number) -> Option<(Operator, &str)> {
    let after = number.after.as_str();
    let last = number.before.rsplit(' ').next()?;
    Some(match (number.before.as_str(), last) {
        (words @ "at least", _) => (Operator::AtLeast, words),
        (words @ "at most", _) => (Operator::AtMost, words),
        _ if after == "or" => return None,
        (
            words @ ("more than" | "greater than" | "larger than" | "higher than" | "bigger than"),
            _,
        )
        | (_, words @ ("over" | "above" | "exceeding")) => (Operator::Above, words),
        (words @ ("less than" | "fewer than" | "smaller than" | "lower than"), _)
        | (_, words @ ("under" | "below")) => (Operator::Below, words),
        _ => return None,
    })
}

fn check_direction(cx: &Context<'_>, number: &Number) -> Option<()> {
    let (asked, words) = asked_operator(number)?;
    let question = cx
        .question
        .filter(|it| !it.is_negative() && !it.says(&["equal", "equals", "inclusive", "at or"]))?;
    sole(question.numbers.iter().filter(|it| it.value == number.value))?;
    let uses_it = |it: &&Comparison<'_>| {
        sole(&it.operands).is_some_and(|(_, it)| it.number() == Some(number.value))
    };
    let comparison = sole(cx.comparisons.iter().filter(uses_it))
        .filter(|it| it.operator != asked && !it.negated)?;
    let sign = match (asked, comparison.operator) {
        (Operator::AtLeast, Operator::Above | Operator::Equals) => ">=",
        (Operator::AtMost, Operator::Below | Operator::Equals) => "<=",
        (Operator::Above, Operator::AtLeast | Operator::Equals) => ">",
        (Operator::Below, Operator::AtMost | Operator::Equals) => "<",
        _ => return None,
    };
    let sql = format!("{} {sign} {}", comparison.subject, comparison.operands[0].0);
    let message = format!(
        "the question says \"{words} {}\", which is not {}",
        number.value,
        cx.quote(comparison.expr)
    );
    cx.report(
        Finding::warning(CODE, message).hint(format!("write {sql}")),
        comparison.expr,
        cx.mend().replace(comparison.expr, &sql),
    );
    Some(())
}
