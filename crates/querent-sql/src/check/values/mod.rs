//! Checks on the values that a query compares with.

mod contradiction;
mod date_mismatch;
mod loose_pattern;
mod masked;
mod not_a_date;
mod not_found;
mod numbers_as_text;
mod or_precedence;
mod variants;

use crate::profile::StoredValue;
use crate::words;

pub(super) const CHECKS: &[super::Check] = &[
    masked::check,
    not_found::check,
    variants::check,
    loose_pattern::check,
    date_mismatch::check,
    not_a_date::check,
    numbers_as_text::check,
    contradiction::check,
    or_precedence::check,
];

/// A value in quotes, for a message.
pub(super) fn shown(text: &str) -> String {
    format!("'{}'", words::shortened(text, 60))
}

pub(super) fn all_shown(values: &[&StoredValue], conjunction: &str) -> String {
    words::listed(&values.iter().take(6).map(|it| shown(&it.text)).collect::<Vec<_>>(), conjunction)
}
