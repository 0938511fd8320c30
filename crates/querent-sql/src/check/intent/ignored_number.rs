//! A number that the question gives and the query does not use.

use super::ignored_value;
use crate::check::Finding;
use crate::check::comparison::Operator;
use crate::check::context::Context;

/// A number may be in other units: per cent, thousands, minutes in milliseconds, years in days.
const SCALES: [f64; 16] = [
    1.0, 100.0, 1e3, 1e6, 60.0, 3600.0, 6e4, 3.6e6, 86400.0, 7.0, 12.0, 24.0, 30.0, 365.0, 1024.0,
    1_048_576.0,
];

pub(super) fn check(cx: &Context<'_>) {
    let Some(question) = cx.question.filter(|_| cx.is_understood()) else { return };
    // From the text, since LIMIT, intervals and patterns hold numbers too.
    let sql = cx.query.tree().to_string();
    let digits = sql
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .filter_map(|it| it.parse::<f64>().ok());
    let mut written: Vec<f64> = digits.collect();
    // A pattern can count too: '___' is three letters, and '%,%,%' three items.
    for pattern in cx.comparisons.iter().filter(|it| it.operator == Operator::Like) {
        let counts = ['_', '%'].map(|it| pattern.operands[0].1.text().matches(it).count());
        written.extend(counts.into_iter().filter(|it| *it > 2).map(|it| it as f64));
    }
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
        let following = question.after(&[&number.value.to_string()], 4).join(" ");
        let is_a_distance = question.mentions.iter().any(|it| {
            following.contains(&it.words.to_lowercase()) && ignored_value::is_counted_from(cx, it)
        });
        if number.in_digits && number.value > 1.0 && !is_used && !is_named && !is_a_distance {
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
    }
}
