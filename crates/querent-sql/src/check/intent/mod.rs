//! Checks that hold the query against its question, and the moment at which that was asked.

pub(super) mod both_as_either;
mod clock;
mod dropped_filter;
mod guessed_id;
mod ignored_number;
pub(super) mod ignored_period;
mod ignored_term;
mod ignored_value;
mod ignored_word;
mod negation;
mod number_mismatch;
mod repeated_rows;
mod sort_reversed;
mod unasked_filter;
mod unasked_join;
mod unchanged;

pub(super) const CHECKS: &[super::Check] = &[
    clock::check,
    guessed_id::check,
    both_as_either::check,
    negation::check,
    ignored_value::check,
    ignored_period::check,
    dropped_filter::check,
    ignored_term::check,
    ignored_number::check,
    number_mismatch::check,
    ignored_word::check,
    sort_reversed::check,
    unasked_filter::check,
    unasked_join::check,
    repeated_rows::check,
    unchanged::check,
];
