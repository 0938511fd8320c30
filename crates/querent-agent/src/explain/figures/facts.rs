//! The figures that a result holds as it is: its cells, its counts, and its columns' sums and means.

use querent_sources::Rows;
use querent_sql::{Value, words};

use super::notation::{Figure, Unit};
use super::rounding::{Amount, Hedge};
use crate::explain::Reading;
use crate::explain::digest::{FIRST_ROWS, LAST_ROWS};
use crate::explain::statistics::{self, Numbers, Tally, names_a_code};
use crate::explain::summary::Table;

/// A sentence about more rows than this can mean anything.
const MOST_MEANT: usize = 6;
const PERCENT_NAMES: &str = "percent percentage pct share rate growth change margin ratio discount";

static NO_ROWS: Rows = Rows { columns: Vec::new(), rows: Vec::new(), truncated: false };

pub(super) struct Facts<'a> {
    pub rows: &'a Rows,
    /// The columns that measure something.
    pub measures: Vec<Measure>,
    /// Of all rows, of different values, of NULLs, of the commonest values and of ties.
    counts: Vec<usize>,
    written: Option<u64>,
}

pub(super) struct Measure {
    pub numbers: Numbers,
    /// Whether a cell of 45 could be 45%.
    pub may_be_percent: bool,
}

impl<'a> Facts<'a> {
    pub fn of(reading: &Reading<'a>) -> Self {
        let rows = reading.rows.unwrap_or(&NO_ROWS);
        let table = Table::new(reading, rows);
        let (mut measures, mut counts) = (Vec::new(), Vec::new());
        for (column, name) in rows.columns.iter().map(|it| &it.name).enumerate() {
            let tally = Tally::of(rows, column);
            counts.push(tally.nulls);
            match Numbers::of(rows, column)
                .filter(|_| table.is_quantity(column) || !names_a_code(name))
            {
                Some(numbers) => {
                    counts.extend(
                        [numbers.highest(), numbers.lowest()]
                            .map(|it| numbers.rows_with(it.0).len()),
                    );
                    counts.extend(names_a_code(name).then_some(tally.different));
                    let is_named = words::stems(name)
                        .iter()
                        .any(|word| PERCENT_NAMES.split(' ').any(|it| it == word));
                    let is_scaled = reading.query.statement().contains("100");
                    let may_be_percent =
                        is_named || is_scaled || name.contains('%') || rows.rows.len() == 1;
                    measures.push(Measure { numbers, may_be_percent });
                }
                None => {
                    counts.extend(tally.commonest.iter().map(|it| it.1).chain([tally.different]))
                }
            }
        }
        counts.retain(|it| *it > 0);
        counts.extend(reading.rows.map(|it| it.rows.len()));
        Self { rows, measures, counts, written: reading.output.map(|it| it.rows) }
    }

    /// The sets of rows that a sentence is about: those of each cell that it names, those that two
    /// such cells share, and those of each number that it quotes.
    pub fn rows_meant(&self, named: Vec<Vec<usize>>, figures: &[&Figure]) -> Vec<Vec<usize>> {
        let mut meant: Vec<Vec<usize>> = Vec::new();
        let mut add = |rows: Vec<usize>| {
            if !rows.is_empty() && !meant.contains(&rows) {
                meant.push(rows);
            }
        };
        let named = &named[..named.len().min(MOST_MEANT)];
        named.iter().cloned().for_each(&mut add);
        for (at, one) in named.iter().enumerate() {
            for other in &named[..at] {
                add(one.iter().copied().filter(|it| other.binary_search(it).is_ok()).collect());
            }
        }
        for figure in figures.iter().filter(|it| it.unit == Unit::None && !it.is_a_rank) {
            let is_quoted = |number: f64| {
                figure
                    .amounts
                    .iter()
                    .any(|it| it.equals(number) || (it.is_precise() && it.rounds(number)))
            };
            for column in 0..self.rows.columns.len() {
                let cells = statistics::cells(self.rows, column).enumerate();
                let mut holders: Vec<usize> = cells
                    .filter(|it| it.1.number().is_some_and(is_quoted))
                    .map(|it| it.0)
                    .collect();
                // Rows that share a year are a group. Rows that share an amount only tie.
                if self.measures.iter().any(|it| it.numbers.column == column) {
                    holders.truncate(1);
                }
                add(holders);
            }
        }
        meant.truncate(MOST_MEANT);
        meant
    }

    pub fn support(&self, figure: &Figure, meant: &[Vec<usize>]) -> bool {
        let count = self.rows.rows.len() as f64;
        let is_count = |amount: &Amount| {
            let all = [count].into_iter().chain(self.written.map(|it| it as f64));
            self.counts.iter().any(|it| amount.equals(*it as f64))
                || all.into_iter().any(|it| {
                    amount.equals(it)
                        || ((amount.hedge != Hedge::None || it > 999.0) && amount.rounds(it))
                })
        };
        figure.amounts.iter().any(|amount| match figure.unit {
            Unit::Ordinal => amount.value <= count || self.is_cell(figure, *amount, meant),
            Unit::Percent => {
                self.is_cell(figure, *amount, meant) || self.is_aggregate(figure, *amount)
            }
            Unit::None | Unit::Times => {
                (!figure.is_negative && is_count(amount))
                    || self.is_cell(figure, *amount, meant)
                    || self.is_aggregate(figure, *amount)
            }
        })
    }

    /// A round figure may only be that of a row that the writer had a reason to mention.
    fn is_cell(&self, figure: &Figure, amount: Amount, meant: &[Vec<usize>]) -> bool {
        let count = self.rows.rows.len();
        (0..self.rows.columns.len()).any(|column| {
            let measure = self.measures.iter().find(|it| it.numbers.column == column);
            let is_prominent = |row: usize, measure: &Measure| {
                let is_shown = row < FIRST_ROWS || row + LAST_ROWS >= count;
                [measure.numbers.highest().1, measure.numbers.lowest().1].contains(&row)
                    || meant.iter().any(|it| it.binary_search(&row).is_ok())
                    || (is_shown && (meant.is_empty() || count <= FIRST_ROWS + LAST_ROWS))
            };
            statistics::cells(self.rows, column).map(Value::number).enumerate().any(
                |(row, number)| {
                    let Some(number) = number.filter(|it| !figure.is_negative || *it <= 0.0) else {
                        return false;
                    };
                    match measure {
                        // A column of ids, or one in which SQLite mixes numbers and text.
                        None if figure.unit == Unit::Percent => false,
                        None if number.fract() == 0.0 && number.abs() < 1e15 => {
                            amount.equals(number)
                        }
                        None => {
                            amount.equals(number) || (amount.is_precise() && amount.rounds(number))
                        }
                        Some(measure) => measure.forms(number, figure.unit).any(|it| {
                            amount.equals(it)
                                || (amount.rounds(it)
                                    && (amount.is_precise() || is_prominent(row, measure)))
                        }),
                    }
                },
            )
        })
    }

    fn is_aggregate(&self, figure: &Figure, amount: Amount) -> bool {
        let mut whole = self.measures.iter().filter(|_| !self.rows.truncated);
        whole.any(|measure| {
            let numbers = [measure.numbers.sum(), measure.numbers.mean()];
            let signed = numbers.into_iter().filter(|it| !figure.is_negative || *it <= 0.0);
            signed.flat_map(|it| measure.forms(it, figure.unit)).any(|it| amount.rounds(it))
        })
    }
}

impl Measure {
    /// The numbers that one of its values may be written as: 0.45 as 45%.
    pub fn forms(&self, number: f64, unit: Unit) -> impl Iterator<Item = f64> + use<> {
        let is_percent = unit == Unit::Percent;
        let is_fraction = self.numbers.highest().0 <= 1.0 && self.numbers.lowest().0 >= -1.0;
        let as_it_is = (!is_percent || self.may_be_percent).then_some(number);
        as_it_is
            .into_iter()
            .chain((is_percent && (is_fraction || self.may_be_percent)).then_some(100.0 * number))
    }
}
