//! Reads what a cell holds, for the formats that have types of their own.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{self, Date, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use querent_sql::Value;
use querent_sql::catalog::Kind;

/// Text from which the same value can be read back.
pub(super) fn exact_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Text(text) | Value::Decimal(text) => text.into(),
        Value::Real(number) if number.is_finite() => format!("{number:?}").into(),
        other => other.to_string().into(),
    }
}

/// A decimal's digits on each side of its point.
pub(super) struct Digits<'a> {
    /// Without leading zeros.
    pub whole: &'a str,
    pub fraction: &'a str,
}

impl<'a> Digits<'a> {
    /// Absent for `NaN`, an infinity or an exponent.
    pub fn of(decimal: &'a str) -> Option<Self> {
        let unsigned = decimal.strip_prefix('-').unwrap_or(decimal);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let mut digits = whole.bytes().chain(fraction.bytes()).peekable();
        let is_plain = digits.peek().is_some() && digits.all(|it| it.is_ascii_digit());
        is_plain.then(|| Self { whole: whole.trim_start_matches('0'), fraction })
    }

    pub fn significant(&self) -> usize {
        let fraction = self.fraction.trim_end_matches('0');
        match self.whole {
            "" => fraction.trim_start_matches('0').len(),
            whole => whole.len() + fraction.len(),
        }
    }
}

/// A date or a timestamp.
pub(super) struct Moment {
    pub date: Date,
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

impl Moment {
    /// Text in any other kind of column is only text, whatever it looks like.
    pub fn is_expected_in(kind: Kind) -> bool {
        matches!(kind, Kind::Date | Kind::Timestamp)
    }

    /// Absent for `infinity`, a year BC, or anything else that is not plain ISO 8601.
    pub fn of(text: &str) -> Option<Self> {
        // jiff would also take `20240131`, and would turn a leap second into the one before.
        if text.get(4..5) != Some("-") || text.get(16..19) == Some(":60") {
            return None;
        }
        let pieces = Pieces::parse(text).ok().filter(|it| it.time_zone_annotation().is_none())?;
        Some(Self { date: pieces.date(), time: pieces.time(), offset: pieces.to_numeric_offset() })
    }

    /// In UTC if it has an offset.
    pub fn since_1970(&self) -> SignedDuration {
        let local = self.date.to_datetime(self.time.unwrap_or(Time::midnight()));
        let offset = self.offset.map_or(0, Offset::seconds);
        local.duration_since(civil::datetime(1970, 1, 1, 0, 0, 0, 0))
            - SignedDuration::from_secs(offset.into())
    }
}

/// PostgreSQL's bytea arrives as text, such as `\x00ff`.
pub(super) fn bytea(text: &str) -> Option<Vec<u8>> {
    hex::decode(text.strip_prefix("\\x")?).ok()
}
