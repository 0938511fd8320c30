//! A place in a query's text.

use std::str::CharIndices;

use serde::Serialize;
use sqlparser::tokenizer::Location;
use utoipa::ToSchema;

/// Byte offsets; `end` is one past the last byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// Turns the parser's lines and columns into offsets. Some nodes have no place.
    pub fn locate(sql: &str, span: sqlparser::tokenizer::Span) -> Option<Self> {
        let (start, end) = (offset(sql, span.start)?, offset(sql, span.end)?);
        (start <= end).then_some(Self { start, end })
    }

    pub fn text(self, sql: &str) -> &str {
        sql.get(self.start..self.end).unwrap_or_default()
    }
}

/// Turns the locations of a text's tokens into offsets, in one pass. [`Span::locate`] reads from
/// the start each time.
pub(crate) struct Cursor<'a> {
    characters: CharIndices<'a>,
    location: Location,
}

impl<'a> Cursor<'a> {
    pub fn new(sql: &'a str) -> Self {
        Self { characters: sql.char_indices(), location: Location::new(1, 1) }
    }

    /// It never moves back.
    pub fn advance_to(&mut self, location: Location) -> usize {
        while self.location < location
            && let Some((_, character)) = self.characters.next()
        {
            self.location = match character {
                '\n' => Location::new(self.location.line + 1, 1),
                _ => Location::new(self.location.line, self.location.column + 1),
            };
        }
        self.characters.offset()
    }
}

fn offset(sql: &str, location: Location) -> Option<usize> {
    let lines_before = usize::try_from(location.line.checked_sub(1)?).ok()?;
    let chars_before = usize::try_from(location.column.checked_sub(1)?).ok()?;
    let line_start: usize = sql.split_inclusive('\n').take(lines_before).map(str::len).sum();
    let line = &sql[line_start..];
    Some(line_start + line.char_indices().nth(chars_before).map_or(line.len(), |(at, _)| at))
}
