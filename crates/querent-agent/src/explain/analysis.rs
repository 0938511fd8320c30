//! What a result of several rows shows: the ends of a breakdown, or the course of a series.
//!
//! Every sentence is about the rows at hand, so it stays true under a LIMIT.

use querent_sql::readback::Purpose;
use querent_sql::{Value, words};

use super::cells;
use super::statistics::{self, Numbers};
use super::summary::Table;

/// A wider result is a listing, in which no one column is the point.
const MOST_COLUMNS: usize = 6;
const MOST_LABELS: usize = 3;
const MOST_TIES_NAMED: usize = 3;
/// Doubles cannot tell larger integers apart.
const LARGEST_EXACT: f64 = 1e15;

impl Table<'_> {
    pub(super) fn analysis(&self) -> Option<Vec<String>> {
        let width = self.rows.columns.len();
        let measures: Vec<Numbers> = (0..width).filter_map(|it| self.measure(it)).collect();
        let is_aggregate = |it: &&Numbers| self.purpose(it.column) != Purpose::Other;
        let measure = measures
            .iter()
            .find(|it| Some(it.column) == self.outline.sorted_by)
            .or_else(|| measures.iter().find(is_aggregate))
            .or(measures.first().filter(|_| measures.len() == 1))?;
        let mut labels: Vec<usize> =
            (0..width).filter(|at| measures.iter().all(|it| it.column != *at)).collect();
        labels.retain(|it| !matches!(self.purpose(*it), Purpose::Amount | Purpose::Statistic));
        if labels
            .iter()
            .any(|it| self.rows.rows[0][*it].text().is_some() && self.purpose(*it) != Purpose::Time)
        {
            labels.retain(|it| self.purpose(*it) != Purpose::Identifier);
        }
        let is_exact = measure.ranked.iter().all(|it| it.0.abs() < LARGEST_EXACT);
        let is_clear = width <= MOST_COLUMNS && (1..=MOST_LABELS).contains(&labels.len());
        if !is_exact || !is_clear || measure.ranked.len() < 2 || self.has_a_row_of_totals(&labels) {
            return None;
        }

        let blanks = self.rows.rows.len() - measure.ranked.len();
        let is_flat = measure.highest().0 == measure.lowest().0;
        let mut sentences = match self.in_order_of_time(measure, &labels) {
            _ if is_flat && blanks > 0 => return None,
            _ if is_flat => vec![self.say_about(
                "all_equal",
                measure.column,
                &[("value", &self.cell(0, measure.column))],
            )],
            Some(ends) => self.series(measure, &labels, ends),
            None => self.breakdown(measure, &labels),
        };
        sentences
            .extend((blanks > 0).then(|| self.language.say_counted("blanks", blanks as u64, &[])));
        Some(sentences)
    }

    fn purpose(&self, column: usize) -> Purpose {
        self.outline.columns[column].purpose
    }

    fn measure(&self, column: usize) -> Option<Numbers> {
        (self.is_quantity(column) && self.purpose(column) != Purpose::Group)
            .then(|| Numbers::of(self.rows, column))?
    }

    /// ROLLUP leaves its label empty, and a UNION calls it what it is.
    fn has_a_row_of_totals(&self, labels: &[usize]) -> bool {
        let is_total = |cell: &Value| {
            cell.is_null()
                || cell.text().is_some_and(|it| {
                    words::split(it).iter().any(|it| it == "total" || it == "all")
                })
        };
        self.outline.may_have_totals
            && labels.iter().any(|it| statistics::cells(self.rows, *it).any(is_total))
    }

    pub(super) fn are_parts_of_a_name(&self, columns: &[usize]) -> bool {
        let has = |column: usize, parts: &[&str]| {
            let name = self.rows.columns[column].name.to_lowercase();
            name.contains("name") && parts.iter().any(|it| name.contains(it))
        };
        matches!(columns, [first, last] if has(*first, &["first", "given"]) && has(*last, &["last", "sur", "family"]))
    }

    /// What a row is known by. A bare number would be taken for the figure, so it has its heading.
    pub(super) fn label(&self, row: usize, labels: &[usize]) -> String {
        let part = |column: &usize| match &self.rows.rows[row][*column] {
            Value::Text(_) => self.cell(row, *column),
            Value::Integer(_) if self.is_time(*column) => self.cell(row, *column),
            _ => self.with_heading(row, *column),
        };
        let separator = if self.are_parts_of_a_name(labels) { " " } else { " / " };
        labels.iter().map(part).collect::<Vec<_>>().join(separator)
    }

    fn labels_of(&self, rows: &[usize], labels: &[usize]) -> String {
        match rows.len() > MOST_TIES_NAMED {
            true => self.language.say_counted("tied", rows.len() as u64, &[]),
            false => self
                .language
                .listed(&rows.iter().map(|it| self.label(*it, labels)).collect::<Vec<_>>(), "and"),
        }
    }

    fn breakdown(&self, measure: &Numbers, labels: &[usize]) -> Vec<String> {
        let end = |(number, row): (f64, usize)| {
            format!(
                "{} ({})",
                self.labels_of(&measure.rows_with(number), labels),
                self.cell(row, measure.column)
            )
        };
        let (highest, lowest) = (end(measure.highest()), end(measure.lowest()));
        let mut sentences = vec![self.say_about(
            "extremes",
            measure.column,
            &[("highest", &highest), ("lowest", &lowest)],
        )];
        if let Some(total) = self.total(measure) {
            let leaders = measure.rows_with(measure.highest().0);
            let share = 100.0 * measure.highest().0 / measure.sum();
            sentences.push(match leaders[..] {
                [row] if measure.lowest().0 >= 0.0 && (1.0..99.9).contains(&share) => {
                    let share = format!(
                        "{}%",
                        self.language.number(format!("{share:.1}").trim_end_matches(".0"))
                    );
                    let label = self.label(row, labels);
                    self.language
                        .say("share", &[("total", &total), ("label", &label), ("share", &share)])
                }
                _ => self.language.say("sum", &[("total", &total)]),
            });
        }
        sentences
    }

    /// The sum of a top five would be taken for the sum of all.
    fn total(&self, measure: &Numbers) -> Option<String> {
        let adds_up = self.purpose(measure.column) == Purpose::Amount
            && !self.outline.is_limited
            && !self.outline.may_have_totals;
        (adds_up && measure.sum().abs() < LARGEST_EXACT)
            .then(|| cells::quantity(measure.sum(), self.language))
    }

    fn is_time(&self, column: usize) -> bool {
        let is_named = words::split(&self.rows.columns[column].name).iter().any(|it| {
            matches!(
                it.as_str(),
                "year" | "yr" | "month" | "date" | "day" | "period" | "quarter" | "week"
            )
        });
        (is_named || self.purpose(column) == Purpose::Time)
            && statistics::cells(self.rows, column).all(sorts_as_time)
    }

    /// The earliest and the latest row with a figure, where each row is a time of its own.
    fn in_order_of_time(&self, measure: &Numbers, labels: &[usize]) -> Option<[usize; 2]> {
        let [time] = *labels else { return None };
        let mut times: Vec<(String, usize)> = measure
            .ranked
            .iter()
            .map(|it| (self.rows.rows[it.1][time].to_string(), it.1))
            .collect();
        times.sort();
        let is_ranking = self.outline.sorted_by == Some(measure.column);
        let is_series =
            !is_ranking && self.is_time(time) && times.windows(2).all(|it| it[0].0 != it[1].0);
        is_series.then(|| [times[0].1, times[times.len() - 1].1])
    }

    fn series(&self, measure: &Numbers, labels: &[usize], ends: [usize; 2]) -> Vec<String> {
        let point = |rows: &[usize]| {
            format!("{} ({})", self.cell(rows[0], measure.column), self.labels_of(rows, labels))
        };
        let (first, last) = (point(&ends[..1]), point(&ends[1..]));
        let mut sentences =
            vec![self.say_about("series", measure.column, &[("first", &first), ("last", &last)])];
        if measure.ranked.len() > 2 {
            sentences.push(
                self.language
                    .say("peak", &[("peak", &point(&measure.rows_with(measure.highest().0)))]),
            );
        }
        sentences.extend(
            self.total(measure).map(|total| self.language.say("sum", &[("total", &total)])),
        );
        sentences
    }
}

/// A year, alone or before parts that keep their width: 2024, 2024-03, 2024-Q1, 2024-03-05 10:00.
fn sorts_as_time(cell: &Value) -> bool {
    let text = cells::as_stored(cell);
    let mut parts = text.split(['-', ' ', 'T']);
    parts.next().is_some_and(|year| year.len() == 4 && year.bytes().all(|it| it.is_ascii_digit()))
        && parts.take(2).all(|it| it.len() == 2 && it.ends_with(|last: char| last.is_ascii_digit()))
}
