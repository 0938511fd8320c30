//! Cells and column names as they stand in a sentence.

use querent_sql::{Value, words};

use super::statistics::without_noise;
use crate::Language;

const CELL_CHARACTERS: usize = 60;
/// A number with more is the result of a division, and is rounded.
const MOST_DECIMALS: usize = 6;
const MOST_DIGITS: usize = 30;

/// A cell as it is stored, on one line and cut short.
pub(super) fn as_stored(cell: &Value) -> String {
    let text = match cell {
        Value::Text(text) => words::shortened(text, CELL_CHARACTERS),
        Value::Binary(bytes) => {
            Value::Binary(bytes[..bytes.len().min(CELL_CHARACTERS)].to_vec()).to_string()
        }
        _ => cell.to_string(),
    };
    words::one_line(&words::shortened(&text, CELL_CHARACTERS))
}

/// A quantity with its thousands grouped. An id or a year is no quantity.
pub(super) fn in_words(cell: &Value, is_quantity: bool, language: Language) -> String {
    match (cell, cell.number().filter(|it| is_quantity && it.is_finite())) {
        (Value::Null, _) => language.say("no_value", &[]),
        (Value::Text(text), _) if text.trim().is_empty() => language.quoted(""),
        (Value::Integer(number), Some(_)) => language.number(&number.to_string()),
        (Value::Decimal(digits), Some(_)) if is_short(digits) => language.number(digits),
        (_, Some(number)) => quantity(number, language),
        (_, None) => as_stored(cell).trim().to_owned(),
    }
}

pub(super) fn quantity(number: f64, language: Language) -> String {
    let exact = without_noise(number).to_string();
    if is_short(&exact) {
        return language.number(&exact);
    }
    let magnitude = number.abs().log10().floor() as i32;
    let rounded = match magnitude {
        -12..=15 => language.number(&format!("{number:.*}", (3 - magnitude).max(2) as usize)),
        _ => format!("{number:.3e}"),
    };
    language.say("about", &[("number", &rounded)])
}

fn is_short(digits: &str) -> bool {
    digits.len() <= MOST_DIGITS
        && digits.chars().all(|it| it.is_ascii_digit() || matches!(it, '-' | '.'))
        && digits.split_once('.').is_none_or(|it| it.1.len() <= MOST_DECIMALS)
}

/// `SUM(i.total)` as "sum of total". A longer expression stays SQL.
pub(super) fn heading(column: &str) -> String {
    let is_name =
        |text: &str| !text.contains(['(', ')', '+', '-', '*', '/', '|', ',', '<', '>', '=']);
    let bare = |name: &str| words::spoken(name.rsplit('.').next().unwrap_or(name));
    let call =
        column.strip_suffix(')').and_then(|it| it.split_once('(')).filter(|it| is_name(it.0));
    let text = match call {
        Some((function, "*")) => words::spoken(function),
        Some((function, argument)) if is_name(argument) && !function.ends_with(' ') => {
            format!("{} of {}", words::spoken(function), bare(argument))
        }
        _ if is_name(column) && !bare(column).is_empty() => bare(column),
        _ => return format!("`{}`", words::one_line(&words::shortened(column, CELL_CHARACTERS))),
    };
    words::shortened(&text, CELL_CHARACTERS)
}
