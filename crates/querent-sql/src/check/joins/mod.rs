//! Checks on joins.

mod cartesian;
mod fan_out;
pub(super) mod off_key;
mod outer_join_counted;
mod outer_join_filtered;
mod pre_aggregate;

pub(super) const CHECKS: &[super::Check] = &[
    off_key::check,
    cartesian::check,
    outer_join_filtered::check,
    outer_join_counted::check,
    fan_out::check,
];
