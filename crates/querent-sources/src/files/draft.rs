//! A table that has been read, but not yet typed.

use querent_sql::words;
use tokio_util::sync::CancellationToken;

use super::error::{Fault, Outcome};
use super::infer::Survey;
use super::row::Row;
use super::spool::Spool;
use super::{ImportOptions, Report};

/// SQLite's limit.
pub(super) const MOST_COLUMNS: usize = 2000;
/// Empty columns without a name are dropped later, and Excel may write this many.
const MOST_CELLS_IN_ROW: usize = 16_384;
/// Half of what a query may read.
pub(super) const LARGEST_CELL_BYTES: usize = 64 << 20;
const ROWS_PER_LOOK: u64 = 1024;

/// What every reader works with.
pub(super) struct Job<'a> {
    pub options: &'a ImportOptions,
    pub cancel: &'a CancellationToken,
    pub spool: Spool,
    /// In the spool.
    pub most_bytes: u64,
}

/// What the places of a table's rows count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Line,
    Row,
    Record,
}

pub(super) struct Draft {
    /// The sheet or key that it came from.
    pub part: Option<String>,
    /// It shares that part with a larger table.
    pub is_secondary: bool,
    pub unit: Unit,
    /// As the file has them: some may be empty, repeated or absent.
    pub headings: Vec<String>,
    pub surveys: Vec<Survey>,
    pub rows: u64,
    pub spool_position: u64,
    pub notes: Report,
}

/// The first of several like things, and how many there were.
#[derive(Clone, Debug, Default)]
pub(super) struct Seen {
    pub count: u64,
    pub place: u64,
    pub text: String,
}

impl Job<'_> {
    pub fn check_cancelled(&self) -> Outcome {
        if self.cancel.is_cancelled() { Err(Fault::Cancelled) } else { Ok(()) }
    }
}

impl Draft {
    /// Its rows must all be added before another table's.
    pub fn new(job: &Job, unit: Unit, headings: Vec<String>) -> Self {
        Self {
            part: None,
            is_secondary: false,
            unit,
            headings,
            surveys: Vec::new(),
            rows: 0,
            spool_position: job.spool.position(),
            notes: Report::default(),
        }
    }

    pub fn add(&mut self, job: &mut Job, row: &Row) -> Outcome {
        if self.rows.is_multiple_of(ROWS_PER_LOOK) {
            job.check_cancelled()?;
        }
        if job.spool.position() > job.most_bytes {
            let most = job.most_bytes >> 20;
            return Err(Fault::Input(format!(
                "its rows unpack to more than {most} MB. Split it, or save it as CSV"
            )));
        }
        if row.width() > MOST_CELLS_IN_ROW {
            return Err(too_wide());
        }
        if row.width() > self.surveys.len() {
            self.surveys.resize_with(row.width(), Survey::default);
        }
        for (survey, cell) in self.surveys.iter_mut().zip(row.cells()) {
            if cell.text.len() > LARGEST_CELL_BYTES {
                let place = self.unit.at(row.place);
                return Err(Fault::Input(format!("{place} has a value over 64 MB. Shorten it")));
            }
            survey.add(cell, row.place);
        }
        self.rows += 1;
        job.spool.write(row).map_err(Fault::cache)
    }

    /// Those that have a heading or a value.
    pub fn used_columns(&self) -> Vec<usize> {
        let is_used = |column: &usize| {
            self.headings.get(*column).is_some_and(|it| !it.is_empty())
                || self.surveys.get(*column).is_some_and(|it| !it.is_empty())
        };
        (0..self.headings.len().max(self.surveys.len())).filter(is_used).collect()
    }
}

impl Unit {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Row => "row",
            Self::Record => "record",
        }
    }

    pub fn at(self, place: u64) -> String {
        format!("{} {}", self.noun(), words::grouped(place))
    }
}

impl Seen {
    pub fn add(&mut self, text: &str, place: u64) {
        if self.count == 0 {
            (self.text, self.place) = (words::shortened(text, 40), place);
        }
        self.count += 1;
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }

    /// `"n/a" in line 7`, and how many more there are.
    pub fn cite(&self, unit: Unit) -> String {
        let first = format!("{:?} in {}", self.text, unit.at(self.place));
        match self.count {
            0 | 1 => first,
            count => format!("{first} and {} more", words::grouped(count - 1)),
        }
    }
}

pub(super) fn too_wide() -> Fault {
    Fault::input("it has more than 2,000 columns. Split it, or turn its columns into rows")
}
