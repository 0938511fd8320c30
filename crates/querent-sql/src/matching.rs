//! Finds the stored values that a loosely written one may stand for.

use crate::profile::{ColumnProfile, StoredValue};
use crate::{synonyms, words};

/// Below this, two values are no longer worth suggesting for each other.
const NEAR_LIKENESS: f64 = 0.6;

/// The values that are surely the same thing as `text`, spelled another way.
pub fn same_thing<'a>(column: &'a ColumnProfile, text: &str) -> Vec<&'a StoredValue> {
    let folded = words::fold(text);
    if folded.is_empty() {
        return Vec::new();
    }
    let found = |spellings: &mut dyn Iterator<Item = &str>| {
        let values: Vec<_> = spellings.flat_map(|it| column.spellings(it)).collect();
        (!values.is_empty()).then_some(values)
    };
    found(&mut [folded.as_str()].into_iter())
        .or_else(|| found(&mut synonyms_in(column, &folded)))
        .or_else(|| found(&mut inflections(column, &folded).iter().map(String::as_str)))
        .unwrap_or_default()
}

/// Short codes count only in a column of few values, or of values that are all short codes.
fn synonyms_in<'a>(column: &'a ColumnProfile, folded: &str) -> impl Iterator<Item = &'a str> {
    let holds_codes =
        || column.values.len() <= 4 || column.values.iter().all(|it| it.folded.len() <= 3);
    let is_credible = move |it: &&str| it.len() > 2 || matches!(*it, "uk" | "us") || holds_codes();
    synonyms::of(folded).iter().copied().filter(is_credible)
}

/// Singular and plural are one category, but Adam and Adams are two people.
fn inflections(column: &ColumnProfile, folded: &str) -> Vec<String> {
    let rows: u64 = column.values.iter().map(|it| it.rows).sum();
    let is_category = column.values.len() <= 30 && rows >= 2 * column.values.len() as u64;
    if is_category && folded.len() > 2 {
        vec![words::singular(folded), words::plural(folded)]
    } else {
        Vec::new()
    }
}

/// The values of which `text` is one whole part, as "Hip Hop" is of "Hip Hop/Rap".
pub fn with_part<'a>(column: &'a ColumnProfile, text: &str) -> Vec<&'a StoredValue> {
    let folded = words::fold(text);
    let has_part = |value: &&StoredValue| {
        value.folded.contains(&folded)
            && value.text.split(['/', '&', ',', '(', ')']).any(|part| words::fold(part) == folded)
    };
    column.values.iter().filter(|_| folded.len() > 2).filter(has_part).collect()
}

/// The values most like `text`, best first. They may well be other things.
pub fn nearest<'a>(column: &'a ColumnProfile, text: &str, count: usize) -> Vec<&'a StoredValue> {
    let folded = words::fold(text);
    let score = |value: &StoredValue| {
        let (short, long) = match value.folded.len() < folded.len() {
            true => (&value.folded, &folded),
            false => (&folded, &value.folded),
        };
        let share = short.len() as f64 / long.len().max(1) as f64;
        if short.len() > 2 && long.contains(short.as_str()) {
            NEAR_LIKENESS + (1.0 - NEAR_LIKENESS) * share
        } else if share >= NEAR_LIKENESS {
            words::likeness(short, long)
        } else {
            0.0
        }
    };
    let mut scored: Vec<_> =
        column.values.iter().map(|it| (score(it), it)).filter(|it| it.0 >= NEAR_LIKENESS).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|it| it.1).collect()
}
