//! Changes to a query's text, at the places of its tree's names.

use sqlparser::ast::Ident;

use crate::Span;

/// Finding each place takes a pass over the text.
pub(super) const MOST_EDITS: usize = 1_000;

pub(super) struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn insertion(at: usize, text: String) -> Self {
        Self { span: Span { start: at, end: at }, text }
    }
}

/// From the start of one name to the end of another.
pub(super) fn span_of(sql: &str, first: &Ident, last: &Ident) -> Option<Span> {
    Span::locate(sql, first.span.start.span_to(last.span.end))
}

/// `None` when two of them overlap.
pub(super) fn applied(sql: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|it| (it.span.start, it.span.end));
    let (mut text, mut done) = (String::new(), 0);
    for edit in edits {
        text.push_str(sql.get(done..edit.span.start)?);
        // A quoted name needs no space beside it, and a bare one does.
        if text.ends_with(is_word_part) && edit.text.starts_with(is_word_part) {
            text.push(' ');
        }
        text.push_str(&edit.text);
        done = edit.span.end;
        if text.ends_with(is_word_part) && sql.get(done..)?.starts_with(is_word_part) {
            text.push(' ');
        }
    }
    Some(text + sql.get(done..)?)
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
