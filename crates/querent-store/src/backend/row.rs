//! What goes into a statement and what comes out, in the few types that both engines share.

use std::vec;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::StoreError;

pub(crate) enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// The parameters of a statement: `$1`, `$2` and so on.
macro_rules! cells {
    ($($value:expr),* $(,)?) => { vec![$($crate::backend::Cell::from($value)),*] };
}
pub(crate) use cells;

/// Rows in one statement: far from either engine's limit on parameters.
pub(crate) const BATCH_ROWS: usize = 250;
/// Keys in one `IN`. For more, PostgreSQL reads all of a source's rows until it has analysed them.
pub(crate) const BATCH_KEYS: usize = 50;

/// `$2, $3, $4` for 2 and 3.
pub(crate) fn placeholders(first: usize, count: usize) -> String {
    Vec::from_iter((first..first + count).map(|number| format!("${number}"))).join(", ")
}

/// Rows for `VALUES`, which all start with the shared parameters: `($1, $2), ($1, $3)` for 1, 1, 2.
pub(crate) fn value_rows(shared: usize, own: usize, count: usize) -> String {
    let start = String::from_iter((1..=shared).map(|number| format!("${number}, ")));
    let row = |index| format!("({start}{})", placeholders(shared + index * own + 1, own));
    Vec::from_iter((0..count).map(row)).join(", ")
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::from(count as u64)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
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

    /// The cells that have not been taken.
    pub fn rest(self) -> vec::IntoIter<Cell> {
        self.0
    }

    pub fn integer(&mut self) -> Result<i64, StoreError> {
        match self.0.next() {
            Some(Cell::Integer(number)) => Ok(number),
            _ => Err(lacks("a number")),
        }
    }

    pub fn count(&mut self) -> Result<u64, StoreError> {
        self.integer()?.try_into().map_err(|_| lacks("a count"))
    }

    pub fn flag(&mut self) -> Result<bool, StoreError> {
        Ok(self.integer()? != 0)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, StoreError> {
        match self.0.next() {
            Some(Cell::Bytes(bytes)) => Ok(bytes),
            _ => Err(lacks("bytes")),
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

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T, StoreError> {
        serde_json::from_str(&self.text()?).map_err(|_| lacks("JSON"))
    }

    pub fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        if let [Cell::Null, ..] = self.0.as_slice() {
            self.0.next();
            return Ok(None);
        }
        read(self).map(Some)
    }
}

fn lacks(expected: &str) -> StoreError {
    StoreError::Damaged(format!("a field that should hold {expected} does not"))
}
