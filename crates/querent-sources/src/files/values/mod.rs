//! What one cell's text can be read as, taken alone.

mod date;
mod decimal;
mod marker;
mod months;
mod number;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::row::{self, Cell, Origin};

pub(super) use date::{Day, Moment, UNIX_EPOCH, write_iso};
pub(super) use decimal::Decimal;
pub(super) use marker::{is_marker, is_marker_among_text};
pub(super) use number::{Mark, Marks, Number};

pub(super) enum Reading<'a> {
    Missing,
    /// It says that a value is missing, as `N/A` does.
    Marker,
    Boolean,
    Number(Number<'a>),
    Date(Moment),
    Label,
}

pub(super) fn read(cell: Cell<'_>) -> Reading<'_> {
    if let Some(number) = number(cell) {
        Reading::Number(number)
    } else if row::trimmed(cell.text).is_empty() {
        Reading::Missing
    } else if let Some(moment) = date(cell) {
        Reading::Date(moment)
    } else if cell.origin == Origin::Text {
        Reading::Label
    } else if is_marker(cell.text) {
        Reading::Marker
    } else if boolean(cell).is_some() {
        Reading::Boolean
    } else {
        Reading::Label
    }
}

pub(super) fn is_label(cell: Cell<'_>) -> bool {
    matches!(read(cell), Reading::Label)
}

pub(super) fn number(cell: Cell<'_>) -> Option<Number<'_>> {
    match cell.origin {
        Origin::Text => None,
        origin => number::parse(row::trimmed(cell.text), origin == Origin::Number),
    }
}

pub(super) fn date(cell: Cell<'_>) -> Option<Moment> {
    date::parse(row::trimmed(cell.text))
}

/// As programs and spreadsheets write them. `Yes` and `No` are answers, and stay text.
pub(super) fn boolean(cell: Cell<'_>) -> Option<bool> {
    let is_among = |words: [&str; 4]| words.iter().any(|it| it.eq_ignore_ascii_case(cell.text));
    if is_among(["true", "wahr", "vrai", "verdadero"]) {
        Some(true)
    } else {
        is_among(["false", "falsch", "faux", "falso"]).then_some(false)
    }
}

/// Joins accents to their letters. macOS stores them apart, and then no typed text equals them.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    let is_accent = |c| matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}');
    match !text.is_ascii() && text.contains(is_accent) {
        true => text.nfc().collect(),
        false => text.into(),
    }
}
