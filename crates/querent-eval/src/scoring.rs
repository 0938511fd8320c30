//! Whether two results are the same: rows as a multiset, or in order where the right query sorts;
//! the names and the order of columns ignored; numbers to four decimal places.

use jiff::civil::DateTime;
use querent_agent::{Rows, Value};

/// Columns with the same values can be paired in many ways. Past this many, none is tried.
const MOST_PAIRINGS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cell<'a> {
    Null,
    /// In ten-thousandths.
    Number(i128),
    Text(&'a str),
    Binary(&'a [u8]),
}

pub fn sorts(sql: &str) -> bool {
    let words: Vec<String> = sql.split_whitespace().map(str::to_lowercase).collect();
    words.windows(2).any(|pair| pair[0].ends_with("order") && pair[1].starts_with("by"))
}

pub fn same_result(right: &Rows, given: &Rows, in_order: bool) -> bool {
    (right.rows.is_empty() || right.columns.len() == given.columns.len())
        && holds_result(right, given, in_order)
}

/// The same, but `given` may have further columns.
pub fn holds_result(right: &Rows, given: &Rows, in_order: bool) -> bool {
    if right.truncated || given.truncated || right.rows.len() != given.rows.len() {
        return false;
    }
    let mut pairings = MOST_PAIRINGS;
    right.rows.is_empty() || pair_up(right, given, in_order, &mut Vec::new(), &mut pairings)
}

/// For comparing across engines, where one has text for the other's number, date or bytes.
pub fn portable(mut result: Rows) -> Rows {
    for value in result.rows.iter_mut().flatten() {
        if let Value::Binary(bytes) = value {
            *value = Value::Text(format!("\\x{}", hex::encode(bytes)));
        }
        let Value::Text(text) = value else { continue };
        if text.parse::<f64>().is_ok_and(f64::is_finite) {
            *value = Value::Decimal(std::mem::take(text));
        } else if let Ok(moment) = text.parse::<DateTime>() {
            *text = moment.to_string();
        }
    }
    result
}

/// `chosen` has the given result's column for each of the right one's first columns.
fn pair_up(
    right: &Rows,
    given: &Rows,
    in_order: bool,
    chosen: &mut Vec<usize>,
    pairings: &mut usize,
) -> bool {
    if chosen.len() == right.columns.len() {
        return true;
    }
    let expected = projected(right, &(0..=chosen.len()).collect::<Vec<_>>(), in_order);
    for column in 0..given.columns.len() {
        if chosen.contains(&column) || *pairings == 0 {
            continue;
        }
        *pairings -= 1;
        chosen.push(column);
        if projected(given, chosen, in_order) == expected
            && pair_up(right, given, in_order, chosen, pairings)
        {
            return true;
        }
        chosen.pop();
    }
    false
}

fn projected<'a>(result: &'a Rows, columns: &[usize], in_order: bool) -> Vec<Vec<Cell<'a>>> {
    let mut rows: Vec<Vec<Cell<'a>>> =
        result.rows.iter().map(|row| columns.iter().map(|at| cell(&row[*at])).collect()).collect();
    if !in_order {
        rows.sort();
    }
    rows
}

fn cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Null => Cell::Null,
        Value::Integer(number) => Cell::Number(i128::from(*number) * 10_000),
        Value::Boolean(truth) => Cell::Number(i128::from(*truth) * 10_000),
        Value::Real(number) => rounded(*number),
        Value::Decimal(digits) => match value.integer() {
            Some(whole) => Cell::Number(whole.saturating_mul(10_000)),
            None => value.number().map_or(Cell::Text(digits), rounded),
        },
        Value::Text(text) => Cell::Text(text),
        Value::Binary(bytes) => Cell::Binary(bytes),
    }
}

fn rounded<'a>(number: f64) -> Cell<'a> {
    Cell::Number((number * 1e4).round() as i128)
}
