//! How a column is stored, and what each of its cells becomes.

use std::fmt::Write;
use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use crate::files::DateOrder;
use crate::files::row::{self, Cell, Origin};
use crate::files::values::{self, Decimal, Mark};

/// From 1927 to 2099.
pub(super) const SERIAL_DAYS: Range<f64> = 10_000.0..73_051.0;
const SERIAL_EPOCH: DateTime = jiff::civil::datetime(1899, 12, 30, 0, 0, 0, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum Storage {
    Text {
        is_na_missing: bool,
    },
    /// Integers as text, with zeros in front up to `width`.
    Key {
        width: usize,
        mark: Mark,
    },
    Integer(Mark),
    Real(Mark),
    Date {
        order: DateOrder,
        with_time: bool,
    },
    DayNumbers(DayNumbers, Mark),
    Boolean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) enum DayNumbers {
    /// A spreadsheet's count of days.
    Serial { with_time: bool },
    /// Such as 20240131.
    Compact,
    /// Midnights in milliseconds since 1970, as pandas writes dates to JSON.
    Milliseconds,
}

#[derive(Clone, Copy)]
pub(in crate::files) enum Stored {
    Null,
    Integer(i64),
    Real(f64),
    Text { bytes: usize },
}

impl Storage {
    pub fn declared_type(self) -> &'static str {
        match self {
            Self::Text { .. } | Self::Key { .. } => "TEXT",
            Self::Integer(_) => "INTEGER",
            Self::Real(_) => "REAL",
            Self::Date { with_time: true, .. }
            | Self::DayNumbers(DayNumbers::Serial { with_time: true }, _) => "DATETIME",
            Self::Date { .. } | Self::DayNumbers(..) => "DATE",
            Self::Boolean => "BOOLEAN",
        }
    }

    /// Text is appended to `texts`. A cell that is not of the column's type is kept as it is.
    pub fn convert(self, cell: Cell<'_>, texts: &mut String) -> Stored {
        let start = texts.len();
        let number = |mark| values::number(cell).map(|it| it.value(mark));
        let converted = match self {
            Self::Text { .. } => None,
            Self::Integer(mark) => number(mark).and_then(Decimal::whole).map(Stored::Integer),
            Self::Real(mark) => number(mark).map(|it| Stored::Real(it.real())),
            Self::Boolean => values::boolean(cell).map(|it| Stored::Integer(it.into())),
            Self::Key { width, mark } => number(mark).and_then(Decimal::whole).map(|whole| {
                let _ = write!(texts, "{whole:0width$}");
                Stored::Text { bytes: texts.len() - start }
            }),
            Self::Date { order, with_time } => {
                values::date(cell).map(|it| iso(it.value(order), with_time, texts))
            }
            Self::DayNumbers(DayNumbers::Compact, mark) => (number(mark))
                .and_then(|it| compact_date(it.whole()?))
                .map(|date| iso(date.to_datetime(Time::midnight()), false, texts)),
            Self::DayNumbers(DayNumbers::Milliseconds, mark) => (number(mark))
                .and_then(|it| midnight(it.whole()?))
                .map(|moment| iso(moment, false, texts)),
            Self::DayNumbers(DayNumbers::Serial { with_time }, mark) => number(mark).map(|days| {
                let since = SignedDuration::from_secs((days.real() * 86_400.0).round() as i64);
                iso(SERIAL_EPOCH.saturating_add(since), with_time, texts)
            }),
        };
        converted.unwrap_or_else(|| {
            if self.is_missing(cell) {
                return Stored::Null;
            }
            match cell.origin {
                Origin::Text => texts.push_str(cell.text),
                // Nobody types a no-break space into a question.
                Origin::Loose if !cell.text.is_ascii() => {
                    let spaced = |c| if c == '\u{a0}' { ' ' } else { c };
                    texts.extend(values::composed(cell.text).chars().map(spaced));
                }
                _ => texts.push_str(&values::composed(cell.text)),
            }
            Stored::Text { bytes: texts.len() - start }
        })
    }

    fn is_missing(self, Cell { text, origin }: Cell<'_>) -> bool {
        match (self, origin) {
            (Self::Text { is_na_missing }, Origin::Loose) => {
                text.is_empty()
                    || values::is_marker_among_text(text)
                    || is_na_missing && text == "NA"
            }
            (Self::Text { .. }, origin) => origin == Origin::Number && text == "NaN",
            _ => row::trimmed(text).is_empty() || origin != Origin::Text && values::is_marker(text),
        }
    }
}

fn iso(value: DateTime, with_time: bool, texts: &mut String) -> Stored {
    let start = texts.len();
    values::write_iso(value, with_time, texts);
    Stored::Text { bytes: texts.len() - start }
}

pub(super) fn midnight(milliseconds: i64) -> Option<DateTime> {
    let since = Some(milliseconds).filter(|it| *it != 0 && it % 86_400_000 == 0)?;
    values::UNIX_EPOCH.checked_add(SignedDuration::from_millis(since)).ok()
}

pub(super) fn compact_date(number: i64) -> Option<Date> {
    let number = Some(number).filter(|it| (18_000_000..22_000_000).contains(it))?;
    Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()
}
