//! From JSON values to the rows of one table.

use std::collections::HashMap;

use super::cursor::{self, Cursor, Parsed, Scalar};
use crate::files::draft::{self, Draft, Job, MOST_COLUMNS, Unit};
use crate::files::error::Outcome;
use crate::files::layout::Grid;
use crate::files::row::{Origin, Row};

/// Joins the keys of a path, which must not be taken for a key that has an underscore.
const STEP: char = '\0';
/// The column of an item that is no object.
const VALUE: &str = "value";
/// The space, which the name loses, keeps it apart from a member that is called the same.
const KEY: &str = " key";

pub(super) struct Records {
    draft: Draft,
    /// Present when the items are arrays, which are rows as in a sheet.
    grid: Option<Grid>,
    paths: Vec<String>,
    columns: HashMap<String, usize>,
    /// Keys mostly come in the same order, so the next column is tried first.
    next_column: usize,
    path: String,
    row: Row,
    is_too_wide: bool,
    count: u64,
}

impl Records {
    pub fn new(job: &Job) -> Self {
        Self {
            draft: Draft::new(job, Unit::Record, Vec::new()),
            grid: None,
            paths: Vec::new(),
            columns: HashMap::new(),
            next_column: 0,
            path: String::new(),
            row: Row::default(),
            is_too_wide: false,
            count: 0,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Reads one item as the row, which `commit` then adds.
    pub fn read(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        self.row.clear();
        self.next_column = 0;
        let first = cursor.peek()?;
        if self.count == 0 {
            self.grid = (first == b'[').then(|| Grid::new(Unit::Record));
        }
        match (first, self.grid.is_some()) {
            (b'[', true) => cursor.items(|it| self.read_cell(it, self.row.width())),
            (_, true) => self.read_cell(cursor, 0),
            (b'{', false) => self.read_member("", cursor),
            _ => self.read_member(VALUE, cursor),
        }
    }

    /// Adds a value to the row. Each member of an object gets a column of its own.
    pub fn read_member(&mut self, key: &str, cursor: &mut Cursor<'_>) -> Parsed {
        key.clone_into(&mut self.path);
        self.flatten(cursor)
    }

    /// Adds the key that the record is stored under.
    pub fn set_key(&mut self, text: &str) {
        KEY.clone_into(&mut self.path);
        let column = self.column();
        self.row.set(column, text, Origin::Exact);
    }

    pub fn commit(&mut self, job: &mut Job) -> Outcome {
        if self.is_too_wide {
            return Err(draft::too_wide());
        }
        self.count += 1;
        self.row.place = self.count;
        match &mut self.grid {
            Some(grid) => grid.push(job, &mut self.row)?,
            None => self.draft.add(job, &self.row)?,
        }
        self.row.clear();
        Ok(())
    }

    pub fn finish(mut self, job: &mut Job) -> Outcome<Vec<Draft>> {
        if let Some(grid) = self.grid {
            return grid.finish(job, false);
        }
        let heading = |(column, path): (usize, &String)| {
            let is_parent =
                |it: &String| it.strip_prefix(path).is_some_and(|it| it.starts_with(STEP));
            // A null in place of an object is no column, nor is a key of a record that was skipped.
            match self.draft.surveys.get(column) {
                Some(it) if !it.is_empty() || !self.paths.iter().any(is_parent) => {
                    path.replace(STEP, "_")
                }
                _ => String::new(),
            }
        };
        self.draft.headings = self.paths.iter().enumerate().map(heading).collect();
        if self.paths.iter().any(|path| path.contains(STEP)) {
            self.draft
                .notes
                .lines
                .push("gave the members of nested objects their own columns".into());
        }
        Ok(vec![self.draft])
    }

    fn flatten(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        if cursor.peek()? != b'{' {
            let column = self.column();
            return self.read_cell(cursor, column);
        }
        let length = self.path.len();
        cursor.members(|cursor, key| {
            self.path.truncate(length);
            self.path.extend((length > 0).then_some(STEP));
            self.path.push_str(&key);
            self.flatten(cursor)
        })
    }

    fn read_cell(&mut self, cursor: &mut Cursor<'_>, column: usize) -> Parsed {
        if matches!(cursor.peek()?, b'[' | b'{') {
            self.row.set(column, &cursor::compact(cursor.value()?), Origin::Text);
            return Ok(());
        }
        match cursor.scalar()? {
            Scalar::Null => self.row.set(column, "", Origin::Loose),
            Scalar::Boolean(text) => self.row.set(column, text, Origin::Exact),
            Scalar::Number(text) => self.row.set(column, text, Origin::Number),
            Scalar::String(text) => self.row.set(column, &text, Origin::Exact),
        }
        Ok(())
    }

    fn column(&mut self) -> usize {
        let column = if self.paths.get(self.next_column) == Some(&self.path) {
            self.next_column
        } else if let Some(column) = self.columns.get(&self.path) {
            *column
        } else if self.paths.len() == MOST_COLUMNS {
            self.is_too_wide = true;
            0
        } else {
            self.columns.insert(self.path.clone(), self.paths.len());
            self.paths.push(self.path.clone());
            self.paths.len() - 1
        };
        self.next_column = column + 1;
        column
    }
}
