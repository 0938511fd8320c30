//! Tells how a delimited file is written, by splitting its start in each way.

use std::collections::BTreeMap;

use super::split::{self, Split, Style};
use crate::files::row::{self, Cell, Origin, Row};
use crate::files::values::{self, Reading};

/// The last wins a tie. A comma on every line is more often part of a value than a tab is.
const CANDIDATES: [u8; 4] = [b'|', b',', b';', b'\t'];
/// For a file of one column: the unit separator, which no text holds.
const NONE: u8 = 0x1f;
const SAMPLE_ROWS: usize = 300;

/// The separator is inferred unless one is given.
pub(super) fn style(start: &str, is_complete: bool, given: Option<u8>) -> Style {
    let rows = |separator| sample(start, is_complete, separator);
    let separator = given.unwrap_or_else(|| {
        let scored = CANDIDATES.into_iter().map(|it| (score(&rows(it)), it));
        let best = scored.max_by_key(|(score, _)| *score).filter(|(score, _)| score.0 > 0);
        best.map(|it| it.1)
            .filter(|it| !is_one_column(&rows(*it), &rows(NONE), *it))
            .unwrap_or(NONE)
    });
    let is_needless = |cell: Cell<'_>| {
        cell.origin == Origin::Exact && row::trimmed(cell.text).len() == cell.text.len()
    };
    let quotes_sparingly = !rows(separator).iter().any(|row| row.cells().any(is_needless));
    Style { separator, quotes_sparingly }
}

fn sample(mut text: &str, is_complete: bool, separator: u8) -> Vec<Row> {
    let (style, mut rows) = (Style { separator, quotes_sparingly: true }, Vec::new());
    let mut row = Row::default();
    while rows.len() < SAMPLE_ROWS
        && !text.is_empty()
        && let Split::Record { bytes } = split::record(text, is_complete, style, &mut row)
    {
        text = &text[bytes..];
        if row.width() > 1 || row.filled_count() > 0 {
            rows.push(row.clone());
        }
    }
    rows
}

/// The longest run of rows that are split at all, how many rows have the usual width, and how few
/// fields are left with a stray quote.
fn score(rows: &[Row]) -> (usize, usize, isize) {
    let mut widths: BTreeMap<usize, usize> = BTreeMap::new();
    rows.iter()
        .filter(|it| it.width() > 1)
        .for_each(|it| *widths.entry(it.width()).or_default() += 1);
    let Some((usual, count)) = widths.into_iter().max_by_key(|(_, count)| *count) else {
        return (0, 0, 0);
    };
    let end = rows.iter().rposition(|it| it.width() == usual).map_or(0, |last| last + 1);
    let run = rows[..end].split(|it| it.width() == 1).map(<[Row]>::len).max().unwrap_or(0);
    let strays = rows.iter().flat_map(Row::cells).filter(|it| it.text.starts_with('"')).count();
    (run, count, -(strays as isize))
}

/// A first line without the separator is a title, or else the heading of the only column.
fn is_one_column(rows: &[Row], lines: &[Row], separator: u8) -> bool {
    let Some(first) = rows.iter().position(|it| it.width() > 1).filter(|it| *it > 0) else {
        return false;
    };
    let split = rows.iter().filter(|it| it.width() > 1).count();
    let is_value = |line: &&Row| !matches!(values::read(line.cell(0)), Reading::Label);
    let holds_values = lines.iter().skip(1).filter(is_value).count() * 10 >= (lines.len() - 1) * 9;
    let is_prose = separator == b','
        && lines.iter().all(|it| it.cell(0).text.split(',').skip(1).all(|it| it.starts_with(' ')))
        && rows.iter().flat_map(Row::filled).all(|(_, cell)| values::is_label(cell));
    let is_rare = split * 2 < rows.len() - first || split == 1;
    holds_values || is_prose || is_rare
}
