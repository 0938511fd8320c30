//! Gives a key the same type in every table, or no relationship would be found between them.
//!
//! One table may have customer `007` and so hold text, while the other has only customers from 100.

use std::collections::HashMap;

use querent_sql::words;

use super::{Column, Storage, Table};
use crate::files::names;

/// Returns what it changed, for the report.
pub(in crate::files) fn align(tables: &mut [Table]) -> Vec<String> {
    let mut text_keys: HashMap<Vec<String>, (usize, String, usize)> = HashMap::new();
    for (place, table) in tables.iter().enumerate() {
        for column in table.columns.iter().filter(|it| is_text_with_numbers(it)) {
            let full_name = format!("{}.{}", table.name, column.name);
            for name in key_names(&table.name, column) {
                text_keys.entry(name).or_insert((place, full_name.clone(), padded_width(column)));
            }
        }
    }
    let mut lines = Vec::new();
    for (place, table) in tables.iter_mut().enumerate() {
        for column in &mut table.columns {
            let Storage::Integer(mark) = column.storage else { continue };
            let names = key_names(&table.name, column);
            let mut matches = names.iter().filter_map(|name| text_keys.get(name));
            let Some((_, other, width)) = matches.find(|it| it.0 != place) else { continue };
            column.storage = Storage::Key { width: *width, mark };
            let is_padded = column.survey.numbers.lengths.0 < *width;
            let zeros = if is_padded { " with leading zeros" } else { "" };
            let (table, column) = (&table.name, &column.name);
            lines.push(format!("{table}: stored as text{zeros}, like {other}: {column:?}"));
        }
    }
    lines
}

fn is_text_with_numbers(column: &Column) -> bool {
    matches!(column.storage, Storage::Text { .. }) && column.survey.numbers.seen.any()
}

/// A spreadsheet strips the zeros from one file and not from another. With one width throughout,
/// they can be put back.
fn padded_width(column: &Column) -> usize {
    let numbers = &column.survey.numbers;
    let (fewest, most) = numbers.lengths;
    if numbers.codes.text.starts_with('0') && fewest == most { most } else { 0 }
}

/// `customers.id` and `billing_customer_id` both go by `customer id`.
fn key_names(table: &str, column: &Column) -> Vec<Vec<String>> {
    if !names::is_identifier(&column.name) {
        return Vec::new();
    }
    let mut stems = words::stems(&column.name);
    if stems.len() == 1 {
        stems.splice(..0, words::stems(table));
    }
    (0..stems.len() - 1).map(|skipped| stems[skipped..].to_vec()).collect()
}
