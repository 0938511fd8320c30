//! Checks on what a query makes of its rows.

mod arbitrary_row;
mod first_rows;
mod integer_division;
mod misplaced_aggregate;
mod not_in_null;
mod nulls_left_out;
mod nulls_sort_first;
mod single_row_groups;
mod tie_at_limit;
mod ungrouped_column;

pub(super) const CHECKS: &[super::Check] = &[
    misplaced_aggregate::check,
    ungrouped_column::check,
    single_row_groups::check,
    arbitrary_row::check,
    integer_division::check,
    not_in_null::check,
    nulls_left_out::check,
    nulls_sort_first::check,
    tie_at_limit::check,
];
