//! Splits one record of delimited text into its fields.
//!
//! The `csv` crate is not used because it does not tell whether a field was quoted, takes a quote
//! that never closes for a long field, and splits `a, "b, c"` in three.

use std::borrow::Cow;

use crate::files::row::{Origin, Row};

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub separator: u8,
    /// The file quotes only what needs it, so `""` and `" a "` are meant as they stand.
    pub quotes_sparingly: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Split {
    /// With its line end.
    Record { bytes: usize },
    /// The text ends inside it.
    Unfinished,
}

enum Quoted<'a> {
    Field {
        text: Cow<'a, str>,
        end: usize,
    },
    /// Its quotes are part of its text, as in `"Weird Al" Yankovic`. It goes on at least so far.
    Literal {
        until: usize,
    },
    Unclosed,
}

/// When the text `is_complete`, only a quote that never closes leaves a record unfinished.
pub(super) fn record(text: &str, is_complete: bool, style: Style, row: &mut Row) -> Split {
    let (bytes, mut at) = (text.as_bytes(), 0);
    row.clear();
    loop {
        let opening = style.after_spaces(bytes, at);
        let field = match bytes.get(opening) {
            Some(b'"') => quoted(text, opening, style),
            _ => Quoted::Literal { until: opening },
        };
        match field {
            Quoted::Unclosed => return Split::Unfinished,
            Quoted::Field { text, end } => {
                row.push(&text, style.origin_of_quoted(&text));
                at = end;
            }
            Quoted::Literal { until } => {
                let length = bytes[until..].iter().position(|it| style.ends_field(*it));
                let end = length.map_or(bytes.len(), |it| until + it);
                match &bytes[at..end] {
                    // How exports keep a spreadsheet from dropping leading zeros.
                    [b'=', b'"', .., b'"'] => row.push(&text[at + 2..end - 1], Origin::Loose),
                    _ => row.push(&text[at..end], Origin::Loose),
                }
                at = end;
            }
        }
        if bytes.get(at) == Some(&style.separator) {
            at += 1;
            continue;
        }
        // Python on Windows ends lines with CR CR LF.
        return match bytes[at..] {
            [] | [b'\r'] | [b'\r', b'\r'] if !is_complete => Split::Unfinished,
            [] => Split::Record { bytes: at },
            [b'\r', b'\r', b'\n', ..] => Split::Record { bytes: at + 3 },
            [b'\r', b'\n', ..] => Split::Record { bytes: at + 2 },
            _ => Split::Record { bytes: at + 1 },
        };
    }
}

fn quoted(text: &str, opening: usize, style: Style) -> Quoted<'_> {
    let (bytes, mut at) = (text.as_bytes(), opening + 1);
    let (mut has_doubled, mut has_backslashes) = (false, false);
    loop {
        let Some(quote) = text[at..].find('"').map(|it| at + it) else { return Quoted::Unclosed };
        let end = style.after_spaces(bytes, quote + 1);
        let could_close = bytes.get(end).is_none_or(|it| style.ends_field(*it));
        let is_doubled = bytes.get(quote + 1) == Some(&b'"');
        at = quote + 1;
        // `"C:\"` ends with a backslash, so one escapes a quote only where that could not close.
        if bytes[quote - 1] == b'\\' && (has_backslashes || !could_close && !is_doubled) {
            has_backslashes = true;
        } else if is_doubled {
            (has_doubled, at) = (true, quote + 2);
        } else if could_close {
            let inner = &text[opening + 1..quote];
            let text = match (has_backslashes, has_doubled) {
                (true, _) => inner.replace("\\\"", "\"").into(),
                (_, true) => inner.replace("\"\"", "\"").into(),
                _ => inner.into(),
            };
            return Quoted::Field { text, end };
        } else {
            // A stray quote must not swallow the lines up to the next field that has one.
            let spans_lines = text[opening..quote].contains(['\n', '\r']);
            return Quoted::Literal { until: if spans_lines { opening } else { quote } };
        }
    }
}

impl Style {
    fn ends_field(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    fn after_spaces(self, bytes: &[u8], start: usize) -> usize {
        start
            + bytes[start..].iter().take_while(|it| **it == b' ' && self.separator != b' ').count()
    }

    fn origin_of_quoted(self, text: &str) -> Origin {
        if !self.quotes_sparingly || text.bytes().any(|it| self.ends_field(it) || it == b'"') {
            Origin::Loose
        } else if text.is_empty() {
            Origin::Text
        } else {
            Origin::Exact
        }
    }
}
