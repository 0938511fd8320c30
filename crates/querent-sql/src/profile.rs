//! What reading a table's rows taught us.

use serde::{Deserialize, Serialize};

use crate::catalog::Kind;
use crate::dates::DateFormat;
use crate::words;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TableProfile {
    /// The rows that were read.
    pub rows: u64,
    /// The rows that the table had, unless there was no time to count them.
    pub table_rows: Option<u64>,
    /// False for a sample, or when the table may have changed since. Nothing is then certain.
    pub complete: bool,
    pub columns: Vec<ColumnProfile>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ColumnProfile {
    pub nulls: u64,
    pub distinct: u64,
    /// There are at least two values, and none repeats.
    pub unique: bool,
    /// The type of the values themselves, which in SQLite may not be the declared one.
    pub stored_kind: Kind,
    /// Over numbers, and text that spells one.
    pub number_range: Option<(f64, f64)>,
    /// Nearly all of its text spells numbers.
    pub numbers_as_text: bool,
    pub date_format: Option<DateFormat>,
    pub date_range: Option<(jiff::civil::Date, jiff::civil::Date)>,
    /// Its text values, in the order of their folded forms.
    pub values: Vec<StoredValue>,
    /// No text value that was read is missing from `values`.
    pub has_all_values: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(String, u64)", into = "(String, u64)")]
pub struct StoredValue {
    pub folded: String,
    pub text: String,
    pub rows: u64,
}

impl From<(String, u64)> for StoredValue {
    fn from((text, rows): (String, u64)) -> Self {
        Self { folded: words::fold(&text), text, rows }
    }
}

impl From<StoredValue> for (String, u64) {
    fn from(value: StoredValue) -> Self {
        (value.text, value.rows)
    }
}

impl ColumnProfile {
    /// The values that fold to the same text.
    pub fn spellings(&self, folded: &str) -> &[StoredValue] {
        self.run_from(folded, |it| it.folded == folded)
    }

    /// The values whose folded form starts so.
    pub fn starting_with(&self, folded: &str) -> &[StoredValue] {
        self.run_from(folded, |it| it.folded.starts_with(folded))
    }

    fn run_from(&self, folded: &str, belongs: impl Fn(&StoredValue) -> bool) -> &[StoredValue] {
        let from = &self.values[self.values.partition_point(|it| it.folded.as_str() < folded)..];
        // Nearly every lookup finds nothing, and is spared the second search.
        match from.first().is_some_and(&belongs) {
            true => &from[..from.partition_point(belongs)],
            false => &[],
        }
    }

    pub fn holds(&self, text: &str) -> bool {
        self.spellings(&words::fold(text)).iter().any(|it| it.text == text)
    }

    pub fn commonest(&self, count: usize) -> Vec<&StoredValue> {
        let mut values: Vec<_> = self.values.iter().collect();
        values.sort_by_key(|it| std::cmp::Reverse(it.rows));
        values.truncate(count);
        values
    }
}
