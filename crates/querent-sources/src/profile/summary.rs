//! Sums up the rows that were read, column by column.

use std::collections::{HashMap, HashSet};

use querent_sql::catalog::{Kind, Table};
use querent_sql::dates::{self, DateFormat, Order};
use querent_sql::profile::{ColumnProfile, StoredValue, TableProfile};
use querent_sql::{Dialect, Value};

use super::sample::Sample;

/// The commonest values are indexed, up to this many a column.
const COLUMN_VALUES: usize = 20_000;
/// However full the index is, small enumerations are kept: they matter most.
const ENUMERATION_VALUES: usize = 50;
/// Longer text is prose, which nobody compares with `=`.
const VALUE_BYTES: usize = 200;
/// A column may have this share of strays and still count as numbers or dates.
const STRAY_SHARE: f64 = 0.05;

/// `room` is how many more values the database's index may take.
pub(super) fn of(
    dialect: Dialect,
    table: &Table,
    sample: &Sample,
    mut room: usize,
) -> TableProfile {
    let column = |at: usize| {
        let values = sample.rows.iter().map(|row| &row[at]);
        if table.columns[at].kind == Kind::Binary {
            let nulls = values.filter(|it| it.is_null()).count() as u64;
            return ColumnProfile { nulls, stored_kind: Kind::Binary, ..ColumnProfile::default() };
        }
        let mut profile = of_column(values, room.clamp(ENUMERATION_VALUES, COLUMN_VALUES));
        // An array or an interval reaches us as text, but the engine does not compare it as text.
        if dialect != Dialect::Sqlite && table.columns[at].kind == Kind::Unknown {
            let ColumnProfile { nulls, distinct, unique, .. } = profile;
            profile = ColumnProfile { nulls, distinct, unique, ..ColumnProfile::default() };
        }
        add_unused_choices(&mut profile, &table.columns[at].choices);
        room = room.saturating_sub(profile.values.len());
        profile
    };
    let columns = (0..table.columns.len()).map(column).collect();
    TableProfile {
        rows: sample.rows.len() as u64,
        table_rows: sample.table_rows,
        complete: sample.complete,
        columns,
    }
}

/// An enum's label is a right spelling even when no row has it.
fn add_unused_choices(profile: &mut ColumnProfile, choices: &[String]) {
    let unused: Vec<&String> = choices.iter().filter(|it| !profile.holds(it)).collect();
    if !unused.is_empty() {
        profile.values.extend(unused.into_iter().map(|it| StoredValue::from((it.clone(), 0))));
        profile.values.sort_by(|a, b| a.folded.cmp(&b.folded));
    }
}

fn of_column<'a>(
    values: impl Iterator<Item = &'a Value> + Clone,
    most_values: usize,
) -> ColumnProfile {
    let stored_kind = kind_of_values(values.clone()).unwrap_or_default();
    let mut profile = ColumnProfile { stored_kind, ..ColumnProfile::default() };
    let mut texts: HashMap<&str, u64> = HashMap::new();
    let mut numbers: HashSet<(i64, u64)> = HashSet::new();
    let mut decimals: HashSet<&str> = HashSet::new();
    let mut present = 0;
    for value in values {
        present += u64::from(!value.is_null());
        match value {
            Value::Null => profile.nulls += 1,
            Value::Text(text) => *texts.entry(text).or_default() += 1,
            Value::Integer(number) => drop(numbers.insert((*number, 0))),
            Value::Real(number) => drop(numbers.insert((0, number.to_bits()))),
            Value::Boolean(truth) => drop(numbers.insert((i64::from(*truth), 0))),
            Value::Decimal(digits) => drop(decimals.insert(digits)),
            Value::Binary(_) => {}
        }
        widen(&mut profile.number_range, value.number().filter(|it| it.is_finite()));
    }
    profile.distinct = (texts.len() + numbers.len() + decimals.len()) as u64;
    profile.unique = present > 1 && profile.distinct == present;

    let filled = || texts.iter().filter(|(text, _)| !is_placeholder(text));
    let enough = (filled().map(|it| it.1).sum::<u64>() as f64 * (1.0 - STRAY_SHARE)).max(1.0);
    let spelled: Vec<(f64, u64)> =
        filled().filter_map(|(text, rows)| Some((number(text)?, *rows))).collect();
    if spelled.iter().map(|it| it.1).sum::<u64>() as f64 >= enough {
        profile.numbers_as_text = true;
        spelled.iter().for_each(|it| widen(&mut profile.number_range, Some(it.0)));
    } else if let Some(format) = date_format(filled(), enough) {
        profile.date_format = Some(format);
        for (text, _) in filled() {
            let reading = dates::readings(text).into_iter().find(|it| it.1.order == format.order);
            widen(&mut profile.date_range, reading.map(|it| it.0));
        }
    }

    let mut indexed: Vec<_> = texts.iter().filter(|(text, _)| text.len() <= VALUE_BYTES).collect();
    indexed.sort_unstable_by_key(|(text, rows)| (std::cmp::Reverse(**rows), **text));
    indexed.truncate(if profile.date_format.is_some() { ENUMERATION_VALUES } else { most_values });
    profile.has_all_values = indexed.len() == texts.len();
    profile.values = indexed
        .into_iter()
        .map(|(text, rows)| StoredValue::from((text.to_string(), *rows)))
        .collect();
    profile.values.sort_by(|a, b| a.folded.cmp(&b.folded));
    profile
}

/// The type that covers all the values, unless they are all NULL.
pub(crate) fn kind_of_values<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Kind> {
    let kinds = values.filter_map(|value| match value {
        Value::Null => None,
        Value::Integer(_) => Some(Kind::Integer),
        Value::Real(_) => Some(Kind::Real),
        Value::Decimal(_) => Some(Kind::Decimal),
        Value::Boolean(_) => Some(Kind::Boolean),
        Value::Text(_) => Some(Kind::Text),
        Value::Binary(_) => Some(Kind::Binary),
    });
    kinds.reduce(|one, other| match (one, other) {
        _ if one == other => one,
        _ if one.is_number() && other.is_number() => Kind::Real,
        _ => Kind::Unknown,
    })
}

fn is_placeholder(text: &str) -> bool {
    ["", "-", "null", "n/a", "na", "none"].iter().any(|it| it.eq_ignore_ascii_case(text.trim()))
}

/// Digits after a leading zero or a plus are a code or a telephone number, not a quantity.
fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
    text.parse().ok().filter(|number: &f64| number.is_finite() && !is_code)
}

fn date_format<'a>(
    texts: impl Iterator<Item = (&'a &'a str, &'a u64)>,
    enough: f64,
) -> Option<DateFormat> {
    let mut counts: Vec<(DateFormat, u64)> = Vec::new();
    for (text, rows) in texts {
        for (_, format) in dates::readings(text) {
            let is_like =
                |it: &DateFormat| (it.order, it.separator) == (format.order, format.separator);
            match counts.iter_mut().find(|(known, _)| is_like(known)) {
                Some((known, count)) => {
                    (known.time_mark, *count) =
                        (known.time_mark.max(format.time_mark), *count + rows)
                }
                None => counts.push((format, *rows)),
            }
        }
    }
    // Where no value settles it, slashes are taken as American and dots as European.
    let is_usual = |it: DateFormat| (it.order == Order::MonthFirst) == (it.separator == '/');
    let best = counts.into_iter().max_by_key(|(format, count)| (*count, is_usual(*format)));
    best.filter(|(_, count)| *count as f64 >= enough).map(|(format, _)| format)
}

fn widen<T: PartialOrd + Copy>(range: &mut Option<(T, T)>, value: Option<T>) {
    let Some(value) = value else { return };
    let (low, high) = range.get_or_insert((value, value));
    if value < *low {
        *low = value;
    } else if value > *high {
        *high = value;
    }
}
