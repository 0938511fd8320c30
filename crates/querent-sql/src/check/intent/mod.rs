//! Checks that hold the query against its question. Without a question they find nothing.

pub(super) mod both_as_either;
mod clock;
mod guessed_id;
mod ignored_number;
pub(super) mod ignored_period;
mod ignored_value;
mod ignored_word;
mod negation;
mod repeated_rows;
mod unasked_filter;

pub(super) const CHECKS: &[super::Check] = &[
    clock::check,
    guessed_id::check,
    both_as_either::check,
    negation::check,
    ignored_value::check,
    ignored_period::check,
    ignored_number::check,
    ignored_word::check,
    unasked_filter::check,
    repeated_rows::check,
];
