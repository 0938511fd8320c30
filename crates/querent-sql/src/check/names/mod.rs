//! Checks on names.

mod accidental_correlation;
mod ambiguous_column;
mod name_as_text;
mod unknown_column;
mod unknown_table;

use crate::words;

pub(super) const CHECKS: &[super::Check] = &[
    unknown_table::check,
    unknown_column::check,
    name_as_text::check,
    ambiguous_column::check,
    accidental_correlation::check,
];

/// Whether two names differ only in case, underscores or a plural.
fn is_respelling(written: &str, real: &str) -> bool {
    words::stems(written).concat() == words::stems(real).concat()
        || words::fold(written) == words::fold(real)
}

/// Whether `written` is `real` with one slip of the fingers. Digits are no slip: `q1` is not `q2`.
fn is_typo(written: &str, real: &str) -> bool {
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    written.len() >= 5
        && digits(written) == digits(real)
        && strsim::osa_distance(&words::fold(written), &words::fold(real)) == 1
}

/// Up to three real names that are like the written one, best first.
fn nearest<T>(written: &str, real: impl Iterator<Item = (String, T)>) -> Vec<T> {
    let (folded, stems) = (words::fold(written), words::stems(written));
    let score = |name: &str| {
        let shares_word = words::stems(name).iter().any(|it| it != "id" && stems.contains(it));
        words::likeness(&folded, &words::fold(name)) + if shares_word { 0.3 } else { 0.0 }
    };
    let mut scored: Vec<(f64, T)> =
        real.map(|(name, it)| (score(&name), it)).filter(|it| it.0 >= 0.5).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(3).map(|it| it.1).collect()
}
