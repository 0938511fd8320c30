//! Splits a file of SQL into its statements.

use sqlparser::tokenizer::{Token, Tokenizer};

use crate::span::Cursor;
use crate::{Dialect, Span};

/// Each statement with the comments before it, and without its semicolon. Text that cannot be
/// read is one statement, for the guard to explain.
pub fn statements(dialect: Dialect, script: &str) -> Vec<Span> {
    let Ok(tokens) = Tokenizer::new(dialect.grammar(), script).tokenize_with_location() else {
        return vec![Span { start: 0, end: script.len() }];
    };
    let mut statements = Vec::new();
    let (mut cursor, mut start) = (Cursor::new(script), 0);
    for piece in tokens.split_inclusive(|it| it.token == Token::SemiColon) {
        let semicolon = piece.last().filter(|it| it.token == Token::SemiColon);
        let end = semicolon.map_or(script.len(), |it| cursor.advance_to(it.span.start));
        if piece.iter().any(|it| !matches!(it.token, Token::Whitespace(_) | Token::SemiColon)) {
            statements.push(Span { start, end });
        }
        start = end + 1;
    }
    statements
}
