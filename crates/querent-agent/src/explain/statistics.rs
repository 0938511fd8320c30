//! What can be computed from one column of a result. The summary, the digest and the check of
//! figures all take it from here, so that they agree.

use std::cmp::Reverse;
use std::collections::HashMap;

use querent_sources::Rows;
use querent_sql::{Value, words};

const COMMONEST: usize = 3;
/// Names of numbers that stand for something, and do not measure it.
const CODES: &str =
    "year yr month day quarter week weekday hour zip zipcode postcode code phone rank number no";

/// A column whose every value is a finite number.
pub(super) struct Numbers {
    pub column: usize,
    /// Each number and its row, the highest first. Never empty.
    pub ranked: Vec<(f64, usize)>,
}

impl Numbers {
    pub fn of(rows: &Rows, column: usize) -> Option<Self> {
        let mut ranked = Vec::new();
        for (row, cell) in cells(rows, column).enumerate().filter(|it| !it.1.is_null()) {
            ranked.push((without_noise(cell.number().filter(|it| it.is_finite())?), row));
        }
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        (!ranked.is_empty()).then_some(Self { column, ranked })
    }

    pub fn highest(&self) -> (f64, usize) {
        self.ranked[0]
    }

    pub fn lowest(&self) -> (f64, usize) {
        self.ranked[self.ranked.len() - 1]
    }

    /// In the result's order.
    pub fn rows_with(&self, number: f64) -> Vec<usize> {
        self.ranked.iter().filter(|it| it.0 == number).map(|it| it.1).collect()
    }

    pub fn sum(&self) -> f64 {
        without_noise(self.ranked.iter().map(|it| it.0).sum())
    }

    pub fn mean(&self) -> f64 {
        self.sum() / self.ranked.len() as f64
    }
}

pub(super) struct Tally<'a> {
    pub nulls: usize,
    pub different: usize,
    /// The values that repeat most, with how often.
    pub commonest: Vec<(&'a Value, usize)>,
}

impl<'a> Tally<'a> {
    pub fn of(rows: &'a Rows, column: usize) -> Self {
        let mut seen: HashMap<String, (usize, &Value, usize)> = HashMap::new();
        for (row, cell) in cells(rows, column).enumerate().filter(|it| !it.1.is_null()) {
            seen.entry(cell.to_string()).or_insert((row, cell, 0)).2 += 1;
        }
        let mut repeated: Vec<_> = seen.values().filter(|it| it.2 > 1).collect();
        repeated.sort_by_key(|(row, _, count)| (Reverse(*count), *row));
        Self {
            nulls: cells(rows, column).filter(|it| it.is_null()).count(),
            different: seen.len(),
            commonest: repeated.into_iter().take(COMMONEST).map(|it| (it.1, it.2)).collect(),
        }
    }
}

pub(super) fn cells(rows: &Rows, column: usize) -> impl Iterator<Item = &Value> {
    rows.rows.iter().map(move |row| &row[column])
}

/// Whether a column's name suggests an id, a year or a code. `COUNT(id)` and `per_year` do not.
pub(super) fn names_a_code(name: &str) -> bool {
    let words = words::split(name);
    let is_computed = words
        .iter()
        .any(|it| matches!(it.as_str(), "count" | "sum" | "avg" | "per" | "total" | "num"));
    let ends_in_code = words.last().is_some_and(|last| CODES.split(' ').any(|it| it == last));
    !is_computed && (ends_in_code || words::names_an_id(name))
}

/// Sums of doubles that differ only in their last digits are a tie.
pub(super) fn without_noise(number: f64) -> f64 {
    let decimals = if number.abs() < 1e10 { 12 } else { 14 };
    match number.fract() == 0.0 {
        true => number + 0.0,
        false => format!("{number:.decimals$e}").parse().unwrap_or(number),
    }
}
