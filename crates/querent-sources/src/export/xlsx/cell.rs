//! What a value becomes in Excel: a number, a boolean or a date where that is exact, or else text.

use std::borrow::Cow;

use jiff::civil::date;
use querent_sql::Value;
use querent_sql::catalog::Kind;

use crate::export::cells::{Digits, Moment, exact_text};

const MOST_DIGITS: usize = 15;
/// The most places that a number format can show.
const MOST_PLACES: usize = 30;
/// Excel counts UTF-16 units.
const MOST_CHARACTERS: usize = 32_767;
/// The general format shows a whole number with an exponent from here on.
const LEAST_LONG_INTEGER: u64 = 100_000_000_000;
/// Excel's number for 1 January 1970.
const DAY_OF_1970: f64 = 25_569.0;

const NUMBER_AS_TEXT: &str = "numbers that Excel cannot hold exactly are text";
const MOMENT_AS_TEXT: &str = "dates and times that Excel cannot hold exactly are text";
const EMPTY_AS_BLANK: &str = "the empty string is a blank cell, as NULL is";
const TEXT_CUT: &str = "text is cut at Excel's limit of 32,767 characters";

pub(super) enum Cell<'a> {
    Blank,
    Boolean(bool),
    Number(f64, Option<Style>),
    /// Never run as a formula, whatever it starts with.
    Text(Cow<'a, str>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Style {
    Places(usize),
    Date,
    Seconds,
    Milliseconds,
}

impl Style {
    pub fn pattern(self) -> String {
        match self {
            Self::Places(0) => "0".to_owned(),
            Self::Places(places) => format!("0.{}", "0".repeat(places)),
            Self::Date => "yyyy-mm-dd".to_owned(),
            Self::Seconds => "yyyy-mm-dd hh:mm:ss".to_owned(),
            Self::Milliseconds => "yyyy-mm-dd hh:mm:ss.000".to_owned(),
        }
    }
}

impl<'a> Cell<'a> {
    /// Also says how the value had to change, if it did.
    pub fn of(value: &'a Value, kind: Kind) -> (Self, Option<&'static str>) {
        let (exact, change) = match value {
            Value::Null => return (Self::Blank, None),
            Value::Boolean(truth) => return (Self::Boolean(*truth), None),
            Value::Integer(number) => (integer(*number), Some(NUMBER_AS_TEXT)),
            Value::Real(number) => (real(*number), Some(NUMBER_AS_TEXT)),
            Value::Decimal(digits) => (decimal(digits), Some(NUMBER_AS_TEXT)),
            Value::Text(text) if Moment::is_expected_in(kind) => {
                (moment(text), Some(MOMENT_AS_TEXT))
            }
            Value::Text(_) | Value::Binary(_) => (None, None),
        };
        if let Some(cell) = exact {
            return (cell, None);
        }
        let text = exact_text(value);
        match cut_at(&text) {
            Some(end) => (Self::Text(text[..end].to_owned().into()), Some(TEXT_CUT)),
            // The library writes no cell for it.
            None if text.is_empty() => (Self::Blank, Some(EMPTY_AS_BLANK)),
            None => (Self::Text(text), change),
        }
    }

    /// In characters, roughly. In too narrow a column, a date or a number shows as `####`.
    pub fn width(&self) -> usize {
        match self {
            Self::Blank | Self::Boolean(_) | Self::Number(_, None) => 0,
            Self::Number(number, Some(Style::Places(places))) => {
                (number.abs() as u64).checked_ilog10().unwrap_or(0) as usize + places + 3
            }
            Self::Number(_, Some(Style::Date)) => 10,
            Self::Number(_, Some(Style::Seconds)) => 19,
            Self::Number(_, Some(Style::Milliseconds)) => 23,
            Self::Text(text) => text.len(),
        }
    }

    /// An estimate from above of its share of the sheet's XML.
    pub fn xml_bytes(&self) -> u64 {
        let escaped = |byte: u8| if byte < b' ' || b"<>&_".contains(&byte) { 7 } else { 1 };
        match self {
            Self::Text(text) => 80 + text.bytes().map(escaped).sum::<u64>(),
            _ => 64,
        }
    }
}

fn integer(number: i64) -> Option<Cell<'static>> {
    let style = (number.unsigned_abs() >= LEAST_LONG_INTEGER).then_some(Style::Places(0));
    (number.unsigned_abs() < 10_u64.pow(MOST_DIGITS as u32))
        .then_some(Cell::Number(number as f64, style))
}

/// Excel's numbers are doubles, less the subnormal ones, the infinities and NaN.
fn real(number: f64) -> Option<Cell<'static>> {
    (number.is_normal() || number == 0.0).then_some(Cell::Number(number, None))
}

fn decimal(text: &str) -> Option<Cell<'static>> {
    let digits = Digits::of(text)?;
    let places = digits.fraction.len().min(MOST_PLACES);
    let fits = digits.significant() <= MOST_DIGITS
        && digits.fraction.trim_end_matches('0').len() <= MOST_PLACES;
    Some(Cell::Number(text.parse().ok().filter(|_| fits)?, Some(Style::Places(places))))
}

fn moment(text: &str) -> Option<Cell<'static>> {
    let moment = Moment::of(text).filter(|it| it.offset.is_none() && it.date.year() >= 1900)?;
    let style = match moment.time.map(|it| it.subsec_nanosecond()) {
        None => Style::Date,
        Some(0) => Style::Seconds,
        Some(nanoseconds) if nanoseconds % 1_000_000 == 0 => Style::Milliseconds,
        Some(_) => return None,
    };
    // Excel counts a 29 February 1900 that never was.
    let origin = if moment.date < date(1900, 3, 1) { DAY_OF_1970 - 1.0 } else { DAY_OF_1970 };
    let days = moment.since_1970().as_millis() as f64 / 86_400_000.0;
    Some(Cell::Number(origin + days, Some(style)))
}

fn cut_at(text: &str) -> Option<usize> {
    if text.len() <= MOST_CHARACTERS {
        return None;
    }
    let mut units = 0;
    let overflows = |(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > MOST_CHARACTERS
    };
    text.char_indices().find(overflows).map(|(at, _)| at)
}
