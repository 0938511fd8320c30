//! Recognises the rows that are about the data and no part of it: totals and notes.

use crate::files::infer::Survey;
use crate::files::row::Row;
use crate::files::values::{self, Mark};

const TOTALS: [&str; 21] = [
    "total", "totals", "subtotal", "sub-total", "sum", "summe", "gesamt", "gesamtsumme",
    "gesamtergebnis", "zwischensumme", "insgesamt", "totale", "totaal", "totalt", "suma", "razem",
    "Итого", "Всего", "合计", "合計", "총계",
];
const QUALIFIERS: [&str; 5] = ["grand", "sub", "general", "général", "overall"];
const STATISTICS: [&str; 8] =
    ["average", "avg", "mean", "median", "count", "min", "max", "overall"];
const NOTE_STARTS: [&str; 14] = [
    "source:", "sources:", "quelle:", "note:", "notes:", "generated ", "exported ", "printed ",
    "end of ", "copyright", "©", "* ", "# ", "```",
];
const LONGEST_LABEL: usize = 60;
const TELLING_TERMS: u64 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    /// `Total` or `Grand total:`, and nothing else.
    Total,
    /// `East total`, but also `Total Recall`.
    WithTotal,
    Statistic,
}

/// How many of a row's numbers there are, and how many equal the sum of their column.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub numbers: usize,
    pub matching: usize,
    /// Those of them that add up enough terms to be no chance.
    pub telling: usize,
}

/// With its column, which is one of the first two that hold anything.
pub(super) fn label(row: &Row) -> Option<(usize, Label)> {
    row.filled().take(2).find_map(|(column, cell)| Some((column, label_of(cell.text)?)))
}

fn label_of(text: &str) -> Option<Label> {
    if text.len() > LONGEST_LABEL || text.bytes().all(|it| it < b'A') {
        return None;
    }
    let is_in = |list: &[&str], word: &str| list.iter().any(|it| it.eq_ignore_ascii_case(word));
    let text = text.trim_end_matches([':', ' ']);
    match text.split_once(' ').map(|(first, _)| (first, text.rsplit(' ').next().unwrap_or(first))) {
        None if is_in(&TOTALS, text) => Some(Label::Total),
        None => is_in(&STATISTICS, text).then_some(Label::Statistic),
        Some((first, last)) if is_in(&TOTALS, first) || is_in(&TOTALS, last) => {
            let is_bare = text.split(' ').all(|it| is_in(&TOTALS, it) || is_in(&QUALIFIERS, it));
            Some(if is_bare { Label::Total } else { Label::WithTotal })
        }
        Some(_) => None,
    }
}

/// `earlier` holds the sums of the rows that do not count.
pub(super) fn sums(row: &Row, surveys: &[Survey], earlier: &[[f64; 2]]) -> Sums {
    let mut sums = Sums { numbers: 0, matching: 0, telling: 0 };
    for (column, cell) in row.filled() {
        let Some(number) = values::number(cell) else { continue };
        let all = surveys.get(column).map_or([0.0; 2], Survey::sums);
        let earlier = earlier.get(column).unwrap_or(&[0.0; 2]);
        let matches = |mark: Mark| {
            let (own, sum) =
                (number.value(mark).real(), all[mark as usize] - earlier[mark as usize]);
            own != 0.0 && (own - sum).abs() <= 0.005 + sum.abs() * 1e-9
        };
        sums.numbers += 1;
        if matches(Mark::Point) || matches(Mark::Comma) {
            sums.matching += 1;
            sums.telling +=
                usize::from(surveys.get(column).is_some_and(|it| it.terms() >= TELLING_TERMS));
        }
    }
    sums
}

pub(super) fn starts_like_a_note(text: &str) -> bool {
    let first = text.bytes().next().unwrap_or_default().to_ascii_lowercase();
    NOTE_STARTS
        .iter()
        .filter(|it| it.as_bytes()[0] == first)
        .any(|start| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
}

/// For text that is alone in its row. The wider the table, the less likely that row is data.
pub(super) fn is_remark(text: &str, table_width: usize) -> bool {
    text.split(' ').count() >= if table_width >= 4 { 2 } else { 4 }
        || text.contains(": ")
        || text.ends_with(" rows)")
}
