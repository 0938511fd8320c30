//! What a hosted model sees of a result.

use querent_sources::Rows;
use querent_sql::{Value, words};

use super::cells;
use super::statistics::{self, Numbers, Tally, names_a_code};

const MOST_CHARACTERS: usize = 3_000;
pub(super) const FIRST_ROWS: usize = 10;
pub(super) const LAST_ROWS: usize = 3;

/// How much to show: columns, first rows, last rows, and characters of a text.
type Size = (usize, usize, usize, usize);

/// Tried in turn. The last fits whatever the cells hold.
const SIZES: [Size; 7] = [
    (16, FIRST_ROWS, LAST_ROWS, 60),
    (16, 5, 2, 40),
    (12, 3, 1, 30),
    (8, 3, 1, 30),
    (6, 2, 1, 20),
    (4, 2, 1, 20),
    (2, 1, 1, 16),
];

/// The number of rows, a line on each column, and the first and last rows. Every name and text is a
/// JSON string, so none can start a line of its own.
pub fn digest(rows: &Rows) -> String {
    let columns: Vec<_> = (0..rows.columns.len().min(SIZES[0].0))
        .map(|it| (Numbers::of(rows, it), Tally::of(rows, it)))
        .collect();
    let mut text = String::new();
    for size in SIZES {
        text = sized(rows, &columns, size);
        if text.chars().count() <= MOST_CHARACTERS {
            break;
        }
    }
    text
}

fn sized(
    rows: &Rows,
    columns: &[(Option<Numbers>, Tally<'_>)],
    (width, first, last, characters): Size,
) -> String {
    let (count, width) = (rows.rows.len(), width.min(rows.columns.len()));
    let mut lines = vec![match rows.truncated {
        true => format!(
            "Rows: the first {count}. The result was cut: it has more, of which nothing is known."
        ),
        false => format!("Rows: {count}."),
    }];
    lines.push("Columns:".to_owned());
    for (column, (numbers, tally)) in columns.iter().enumerate().take(width) {
        let name = quoted(&rows.columns[column].name, characters);
        let facts = if count > 1 {
            facts(rows, column, numbers.as_ref(), tally, characters)
        } else {
            Vec::new()
        };
        lines.push(if facts.is_empty() {
            format!("- {name}")
        } else {
            format!("- {name}: {}", facts.join("; "))
        });
    }
    if width < rows.columns.len() {
        lines.push(format!(
            "({} not shown)",
            words::counted((rows.columns.len() - width) as u64, "more column")
        ));
    }
    let row = |at: usize| {
        let cells: Vec<String> =
            rows.rows[at][..width].iter().map(|it| literal(it, characters)).collect();
        format!("[{}]", cells.join(", "))
    };
    let (head, tail) = (first.min(count), count.saturating_sub(last).max(first.min(count)));
    lines.extend((count > 0).then(|| "In order:".to_owned()));
    lines.extend((0..head).map(row));
    lines.extend((tail > head).then(|| "(rows not shown)".to_owned()));
    lines.extend((tail..count).map(row));
    lines.join("\n")
}

fn facts(
    rows: &Rows,
    column: usize,
    numbers: Option<&Numbers>,
    tally: &Tally<'_>,
    characters: usize,
) -> Vec<String> {
    let show = |cell: &Value| literal(cell, characters);
    let mut facts = Vec::new();
    match numbers {
        Some(numbers) if !names_a_code(&rows.columns[column].name) => {
            for (name, (number, row)) in
                [("lowest", numbers.lowest()), ("highest", numbers.highest())]
            {
                let place = match (
                    numbers.rows_with(number).len(),
                    rows.rows[row].iter().find(|it| it.text().is_some()),
                ) {
                    (1, Some(label)) => format!(" at {}", show(label)),
                    (1, None) => String::new(),
                    (ties, _) => format!(" in {ties} rows"),
                };
                facts.push(format!("{name} {}{place}", show(&rows.rows[row][column])));
            }
            // Over the first rows alone, a sum would pass for the whole.
            if !rows.truncated {
                facts.push(format!("sum {}", show(&Value::Real(numbers.sum()))));
                facts.push(format!("mean {}", show(&Value::Real(numbers.mean()))));
            }
        }
        Some(numbers) => {
            let [low, high] =
                [numbers.lowest(), numbers.highest()].map(|it| show(&rows.rows[it.1][column]));
            facts.push(format!("from {low} to {high}; {} different", tally.different));
        }
        None => {
            let texts = || statistics::cells(rows, column).filter_map(Value::text);
            let is_dated = |it: &str| {
                it.len() >= 4
                    && it.as_bytes()[..4].iter().all(u8::is_ascii_digit)
                    && matches!(it.as_bytes().get(4), None | Some(b'-'))
            };
            if let Some((low, high)) =
                texts().min().zip(texts().max()).filter(|_| texts().all(is_dated))
            {
                facts.push(format!(
                    "from {} to {}",
                    quoted(low, characters),
                    quoted(high, characters)
                ));
            }
            facts.push(format!("{} different", tally.different));
            let common: Vec<String> = tally
                .commonest
                .iter()
                .map(|(cell, count)| format!("{} in {count} rows", show(cell)))
                .collect();
            facts.extend((!common.is_empty()).then(|| format!("commonest {}", common.join(", "))));
        }
    }
    facts.extend((tally.nulls > 0).then(|| format!("{} null", tally.nulls)));
    facts
}

fn literal(cell: &Value, characters: usize) -> String {
    match cell {
        Value::Null => "null".to_owned(),
        Value::Text(text) => quoted(text, characters),
        Value::Real(number) if number.fract() == 0.0 && number.abs() < 1e15 => number.to_string(),
        Value::Binary(_) => quoted(&cells::as_stored(cell), characters),
        _ => cells::as_stored(cell),
    }
}

pub(super) fn quoted(text: &str, characters: usize) -> String {
    serde_json::Value::from(words::one_line(&words::shortened(text, characters))).to_string()
}
