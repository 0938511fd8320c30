//! A number that the question gives and the query does not use, or compares the wrong way.

use crate::check::Finding;
use crate::check::comparison::Operator;
use crate::check::context::Context;
use crate::mend::paths::sole;
use crate::question::Number;

/// A number may be in other units: per cent, thousands, minutes in milliseconds, years in days.
const SCALES: [f64; 16] = [
    1.0,
    100.0,
    1e3,
    1e6,
    60.0,
    3600.0,
    6e4,
    3.6e6,
    86400.0,
    7.0,
    12.0,
    24.0,
    30.0,
    365.0,
    1024.0,
    1_048_576.0,
];

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    // From the text, since LIMIT, intervals and patterns hold numbers too.
    let sql = cx.query.tree().to_string();
    let digits = sql
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .filter_map(|it| it.parse::<f64>().ok());
    let written: Vec<f64> = digits.collect();
    for number in &question.numbers {
        let is_close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a.abs();
        let is_scaled = |it: f64| {
            SCALES.iter().any(|scale| {
                is_close(it, number.value * scale) || is_close(it * scale, number.value)
            })
        };
        let is_used = written.iter().any(|it| is_scaled(*it) || (it - number.value).abs() == 1.0);
        let is_named =
            question.mentions.iter().any(|it| it.words.contains(&number.value.to_string()));
        if number.in_digits && number.value > 1.0 && !is_used && !is_named {
            let message = format!(
                "the question gives the number {}, and the query does not use it",
                number.value
            );
            cx.push(
                Finding::warning("number-ignored", message)
                    .hint("add the condition or the limit that it belongs to"),
                None,
            );
        }
        check_direction(cx, number);
    }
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
    let uses_it = |it: &&crate::check::comparison::Comparison<'_>| matches!(&it.operands[..], [(_, literal)] if literal.number() == Some(number.value));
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
        Finding::warning("number-mismatch", message).hint(format!("write {sql}")),
        comparison.expr,
        cx.mend().replace(comparison.expr, &sql),
    );
    Some(())
}
