//! What goes into a statement and what comes out, in the few types that both engines share.

use std::vec;

use jiff::Timestamp;

use crate::StoreError;

pub(crate) enum Cell {
    Null,
    Integer(i64),
    Text(String),
}

/// The parameters of a statement: `$1`, `$2` and so on.
macro_rules! cells {
    ($($value:expr),* $(,)?) => { vec![$($crate::backend::Cell::from($value)),*] };
}
pub(crate) use cells;

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Timestamp> for Cell {
    fn from(time: Timestamp) -> Self {
        Self::Integer(time.as_microsecond())
    }
}

impl From<&serde_json::Value> for Cell {
    fn from(json: &serde_json::Value) -> Self {
        Self::Text(json.to_string())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Each call takes the next cell.
pub(crate) struct Row(vec::IntoIter<Cell>);

impl Row {
    pub(super) fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub fn integer(&mut self) -> Result<i64, StoreError> {
        match self.0.next() {
            Some(Cell::Integer(number)) => Ok(number),
            _ => Err(lacks("a number")),
        }
    }

    pub fn text(&mut self) -> Result<String, StoreError> {
        match self.0.next() {
            Some(Cell::Text(text)) => Ok(text),
            _ => Err(lacks("text")),
        }
    }

    pub fn time(&mut self) -> Result<Timestamp, StoreError> {
        Timestamp::from_microsecond(self.integer()?).map_err(|_| lacks("a time"))
    }

    pub fn json(&mut self) -> Result<serde_json::Value, StoreError> {
        serde_json::from_str(&self.text()?).map_err(|_| lacks("JSON"))
    }
}

fn lacks(expected: &str) -> StoreError {
    StoreError::Damaged(format!("a field that should hold {expected} does not"))
}
