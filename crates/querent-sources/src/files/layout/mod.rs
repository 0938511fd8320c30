//! Finds the tables in a grid of cells: what is title, header, data and footer.

mod body;
mod header;
mod headings;
mod odd_rows;
mod summary;

use querent_sql::words;

use super::draft::{Draft, Job, Unit};
use super::error::{Fault, Outcome};
use super::row::Row;
use body::Body;

/// The rows that are looked at to find the header.
const HEAD_ROWS: usize = 100;
/// A grid with more is one table with odd rows in it.
const MOST_TABLES: usize = 50;

pub(super) struct Grid {
    unit: Unit,
    /// Rows that wait until there are enough to find their header.
    head: Vec<Row>,
    body: Option<Body>,
    drafts: Vec<Draft>,
    /// Since the last row that held something.
    blank_rows: u64,
    blank_rows_in_data: u64,
    has_rows: bool,
}

impl Grid {
    pub fn new(unit: Unit) -> Self {
        Self {
            unit,
            head: Vec::new(),
            body: None,
            drafts: Vec::new(),
            blank_rows: 0,
            blank_rows_in_data: 0,
            has_rows: false,
        }
    }

    pub fn skip_blank_rows(&mut self, count: u64) {
        self.blank_rows += count;
    }

    pub fn push(&mut self, job: &mut Job, row: &mut Row) -> Outcome {
        if row.filled_count() == 0 || is_rule(row) {
            self.blank_rows += 1;
            return Ok(());
        }
        row.follows_blank = self.blank_rows > 0;
        self.blank_rows_in_data += if self.has_rows { self.blank_rows } else { 0 };
        (self.blank_rows, self.has_rows) = (0, true);
        if job.options.header_row.is_some_and(|header| row.place < header as u64) {
            return Ok(());
        }
        self.accept(job, row)
    }

    /// `is_unterminated` when no line end follows the last row. The largest table is not secondary.
    pub fn finish(mut self, job: &mut Job, is_unterminated: bool) -> Outcome<Vec<Draft>> {
        while !self.head.is_empty() {
            self.begin_table(job)?;
        }
        self.end_table(job, is_unterminated)?;
        let largest = (0..self.drafts.len()).rev().max_by_key(|at| self.drafts[*at].rows);
        let Some(largest) = largest else {
            return match job.options.header_row.filter(|_| self.has_rows) {
                Some(row) => {
                    Err(Fault::Input(format!("it ends before --header-row {row}. Lower it")))
                }
                None => Ok(Vec::new()),
            };
        };
        let mut main = self.drafts.remove(largest);
        if self.blank_rows_in_data > 0 {
            let rows = words::counted(self.blank_rows_in_data, "blank row");
            main.notes.lines.push(format!("skipped {rows}"));
        }
        let (others, notes): (Vec<_>, _) = self.drafts.into_iter().partition(|it| it.rows > 0);
        for note in notes {
            let text = words::shortened(note.headings.join(" ").trim(), 40);
            main.notes.lines.push(format!("dropped a note: {text:?}"));
        }
        if !others.is_empty() {
            let tables = words::counted(others.len() as u64 + 1, "table");
            main.notes.doubts.push(format!(
                "is the largest of {tables} that blank rows set apart. If they are one, name its \
                 header with --header-row"
            ));
        }
        let others = others.into_iter().map(|draft| Draft { is_secondary: true, ..draft });
        Ok([main].into_iter().chain(others).collect())
    }

    fn accept(&mut self, job: &mut Job, row: &Row) -> Outcome {
        let may_split = job.options.header_row.is_none() && self.drafts.len() < MOST_TABLES;
        if may_split && self.body.as_ref().is_some_and(|body| body.is_ended_by(row)) {
            self.end_table(job, false)?;
        }
        if let Some(body) = &mut self.body {
            return body.push(job, row);
        }
        self.head.push(row.clone());
        if self.head.len() < HEAD_ROWS { Ok(()) } else { self.begin_table(job) }
    }

    fn begin_table(&mut self, job: &mut Job) -> Outcome {
        let head = std::mem::take(&mut self.head);
        let header = match job.options.header_row {
            None => header::find(&head),
            Some(0) => header::Header::default(),
            Some(_) => header::Header { names: Some(0), first_data: 1, ..Default::default() },
        };
        let mut draft = Draft::new(job, self.unit, headings::of(&head, &header));
        if job.options.header_row.is_none() {
            header.report(&head, self.unit, &mut draft.notes);
        }
        let mut body = Body::new(draft, header.names.map(|at| head[at].clone()));
        let mut rows = head[header.first_data..].iter();
        // Whatever it looks like, the first row is this table's, so that the head shrinks.
        rows.next().map_or(Ok(()), |row| body.push(job, row))?;
        self.body = Some(body);
        rows.try_for_each(|row| self.accept(job, row))
    }

    fn end_table(&mut self, job: &mut Job, is_unterminated: bool) -> Outcome {
        if let Some(body) = self.body.take() {
            self.drafts.push(body.finish(job, is_unterminated)?);
        }
        Ok(())
    }
}

/// A line of dashes, such as database shells print beneath their header.
fn is_rule(row: &Row) -> bool {
    row.filled().all(|(_, cell)| cell.text.bytes().all(|it| matches!(it, b'-' | b'=')))
        && row.filled().any(|(_, cell)| cell.text.len() > 3)
}
