//! Moments counted from now. One that is out of range is the end of the range.

use std::time::Duration;

use jiff::Timestamp;

pub(crate) fn after(wait: Duration) -> Timestamp {
    Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX)
}

pub(crate) fn ago(age: Duration) -> Timestamp {
    Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN)
}
