//! A row of cells as text, whatever the format. Its buffers are reused from row to row.

/// How much the file says about a cell, and so how much is left to infer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Origin {
    /// As a person may have typed it. It is trimmed, and missing when it is empty.
    #[default]
    Loose,
    /// A string that may spell a number or a date, and is otherwise kept as it is.
    Exact,
    /// The file calls it a number, so a point in it is a decimal point.
    Number,
    /// The file calls it text, so it is no number.
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    text: String,
    spans: Vec<(usize, usize, Origin)>,
    /// Its line, row or record in the file, from 1.
    pub place: u64,
    pub follows_blank: bool,
}

impl Row {
    pub fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
    }

    pub fn push(&mut self, text: &str, origin: Origin) {
        let start = self.text.len();
        self.text.push_str(if origin == Origin::Loose { trimmed(text) } else { text });
        self.spans.push((start, self.text.len(), origin));
    }

    /// Columns that are passed over are missing.
    pub fn set(&mut self, column: usize, text: &str, origin: Origin) {
        self.spans.resize(self.spans.len().max(column + 1), Default::default());
        self.push(text, origin);
        self.spans.swap_remove(column);
    }

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// Missing beyond the row's end.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let cell = |&(start, end, origin)| Cell { text: &self.text[start..end], origin };
        self.spans.get(column).map(cell).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The cells that hold something, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, Cell<'_>)> {
        self.cells().enumerate().filter(|(_, cell)| !cell.text.is_empty())
    }

    pub fn filled_count(&self) -> usize {
        self.spans.iter().filter(|(start, end, _)| start < end).count()
    }

    pub fn first_text(&self) -> &str {
        self.filled().next().map_or("", |(_, cell)| cell.text)
    }

    pub fn has_text_of(&self, other: &Row) -> bool {
        self.text == other.text
    }
}

/// Fixed-width exports pad with NULs, and joined files keep their byte-order marks.
pub(super) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}')),
    }
}
