//! Gives each column its type, from all of its values, and says what that decided.

mod column;
mod convention;
mod keys;
mod storage;
mod survey;

use super::draft::{Draft, Seen, Unit};
use super::{Report, names};

pub(super) use convention::Conventions;
pub(super) use keys::align as align_keys;
pub(super) use storage::{Storage, Stored};
pub(super) use survey::Survey;

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    pub rows: u64,
    pub spool_position: u64,
    pub notes: Report,
}

pub(super) struct Column {
    pub name: String,
    /// Among the cells of a spooled row.
    pub position: usize,
    pub storage: Storage,
    survey: Survey,
}

/// What is said of one table's columns. Columns of which the same is said share a line.
struct Remarks {
    unit: Unit,
    lines: Vec<(String, Vec<String>)>,
    /// Each with the first column's example.
    doubts: Vec<(String, String, Vec<String>)>,
}

pub(super) fn table(name: String, mut draft: Draft, conventions: &Conventions) -> Table {
    let positions = draft.used_columns();
    let mut remarks = Remarks { unit: draft.unit, lines: Vec::new(), doubts: Vec::new() };
    let mut columns = Vec::new();
    for (name, position) in
        names::of_columns(&draft.headings, &positions).into_iter().zip(positions)
    {
        let survey = draft.surveys.get_mut(position).map(std::mem::take).unwrap_or_default();
        match draft.headings.get(position).map(|heading| names::tidy(heading)) {
            Some(heading) if heading == name => {}
            None if draft.headings.is_empty() => {}
            Some(heading) if !heading.is_empty() => {
                remarks.say(&name, "renamed a repeated heading")
            }
            _ => remarks.say(&name, "named a column without a heading"),
        }
        if survey.is_empty() && draft.rows > 0 {
            remarks.say(&name, "found no values");
        }
        let storage = column::decide(&name, &survey, conventions, &mut remarks);
        columns.push(Column { name, position, storage, survey });
    }
    let Draft { rows, spool_position, mut notes, .. } = draft;
    if rows == 0 {
        notes.doubts.push("has headings and no rows. If they are data, pass --header-row 0".into());
    }
    for (text, columns) in remarks.lines {
        notes.lines.push(format!("{text}: {}", names::few(&columns)));
    }
    for (text, example, columns) in remarks.doubts {
        notes.doubts.push(format!("{} ({example}): {text}", names::few(&columns)));
    }
    Table { name, columns, rows, spool_position, notes }
}

impl Remarks {
    fn say(&mut self, column: &str, text: &str) {
        match self.lines.iter_mut().find(|it| it.0 == text) {
            Some((_, columns)) => columns.push(column.to_owned()),
            None => self.lines.push((text.to_owned(), vec![column.to_owned()])),
        }
    }

    fn doubt(&mut self, column: &str, example: &Seen, text: &str) {
        match self.doubts.iter_mut().find(|it| it.0 == text) {
            Some((.., columns)) => columns.push(column.to_owned()),
            None => {
                let example = example.cite(self.unit);
                self.doubts.push((text.to_owned(), example, vec![column.to_owned()]));
            }
        }
    }
}
