//! Turns text into the tokens of exactly one statement.

use std::ops::Range;

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace};

use super::refusal::{Refusal, RefusalKind};
use super::scan::{Scan, scan};
use crate::words::excerpt;
use crate::{Dialect, Span};

pub(super) struct Statement {
    /// Without whitespace, comments or semicolons, and never empty.
    pub tokens: Vec<TokenWithSpan>,
    /// The bytes between the leading and the trailing semicolons.
    pub range: Range<usize>,
    pub is_exact: bool,
}

pub(super) fn read(dialect: Dialect, sql: &str) -> Result<Statement, Refusal> {
    let scan = scan(dialect, sql)?;
    let masked: String = scan.masked.iter().collect();
    let mut tokens =
        Tokenizer::new(dialect.grammar(), &masked).tokenize_with_location().map_err(|error| {
            let message = format!("the SQL cannot be read: {}", excerpt(&error.message));
            let span = error.location.span_to(error.location);
            Refusal::new(
                RefusalKind::Syntax,
                message.to_lowercase(),
                "check its quotes and numbers",
            )
            .at(sql, span)
        })?;
    tokens.retain(|token| {
        use Whitespace::{Newline, Space, Tab};
        !matches!(token.token, Token::Whitespace(Space | Tab | Newline))
    });

    let is_semicolon = |token: &TokenWithSpan| token.token == Token::SemiColon;
    let Some(first) = tokens.iter().position(|token| !is_semicolon(token)) else {
        return Err(Refusal::new(RefusalKind::Empty, "there is no SQL", "write a SELECT query"));
    };
    let end = first + tokens[first..].iter().take_while(|token| !is_semicolon(token)).count();
    if let Some(extra) = tokens[end..].iter().find(|token| !is_semicolon(token)) {
        return Err(second_statement(sql, extra));
    }
    check_quoting(sql, &scan, &tokens)?;

    let locate = |token: &TokenWithSpan| Span::locate(sql, token.span);
    let range = tokens[..first].last().and_then(locate).map_or(0, |span| span.end)
        ..tokens.get(end).and_then(locate).map_or(sql.len(), |span| span.start);
    tokens.truncate(end);
    tokens.drain(..first);
    Ok(Statement { tokens, range, is_exact: scan.is_exact })
}

pub(super) fn second_statement(sql: &str, start: &TokenWithSpan) -> Refusal {
    let message = "there is more than one statement";
    Refusal::new(RefusalKind::NotReadOnly, message, "send one SELECT query at a time")
        .at(sql, start.span)
}

/// Holds the tokenizer to the scan: the same quoted text, and no comment left over.
fn check_quoting(sql: &str, scan: &Scan, tokens: &[TokenWithSpan]) -> Result<(), Refusal> {
    let breaks = scan.masked.iter().enumerate().filter(|(_, c)| **c == '\n');
    let line_starts: Vec<usize> = std::iter::once(0).chain(breaks.map(|(i, _)| i + 1)).collect();
    let index = |location: Location| {
        let line_start = line_starts.get((location.line as usize).saturating_sub(1));
        line_start.map_or(0, |start| start + (location.column as usize).saturating_sub(1))
    };

    let mut quoted = scan.quoted.iter().peekable();
    for token in tokens {
        let (start, end) = (index(token.span.start), index(token.span.end));
        let agrees = match quoted.next_if(|range| range.start < end) {
            // A prefix such as N, X or U& may come before the quote.
            Some(range) => is_quoted(&token.token) && start <= range.start && end == range.end,
            None if matches!(token.token, Token::HexStringLiteral(_)) => {
                scan.masked.get(start) == Some(&'0')
            }
            None => !is_quoted(&token.token) && !matches!(token.token, Token::Whitespace(_)),
        };
        if !agrees {
            let message = "the database might read this quoting differently";
            let hint = "use plain quotes, and double a quote to include it";
            return Err(Refusal::new(RefusalKind::Syntax, message, hint).at(sql, token.span));
        }
    }
    Ok(())
}

fn is_quoted(token: &Token) -> bool {
    is_string(token) || matches!(token, Token::Word(word) if word.quote_style.is_some())
}

pub(super) fn is_string(token: &Token) -> bool {
    matches!(
        token,
        Token::SingleQuotedString(_)
            | Token::DoubleQuotedString(_)
            | Token::DollarQuotedString(_)
            | Token::SingleQuotedByteStringLiteral(_)
            | Token::DoubleQuotedByteStringLiteral(_)
            | Token::NationalStringLiteral(_)
            | Token::QuoteDelimitedStringLiteral(_)
            | Token::NationalQuoteDelimitedStringLiteral(_)
            | Token::EscapedStringLiteral(_)
            | Token::UnicodeStringLiteral(_)
            | Token::HexStringLiteral(_)
    )
}

/// The token's text, if it is an unquoted word.
pub(super) fn bare_word(token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
        _ => None,
    }
}

/// Whether the token is one of these unquoted words, which spaces separate.
pub(super) fn is_one_of(token: &Token, words: &str) -> bool {
    bare_word(token)
        .is_some_and(|word| words.split_ascii_whitespace().any(|w| w.eq_ignore_ascii_case(word)))
}

/// The token at an index, or the end of the text when there is none.
pub(super) fn token_at(tokens: &[TokenWithSpan], index: usize) -> &Token {
    tokens.get(index).map_or(&Token::EOF, |token| &token.token)
}

pub(super) fn token_before(tokens: &[TokenWithSpan], index: usize) -> &Token {
    index.checked_sub(1).map_or(&Token::EOF, |before| token_at(tokens, before))
}

pub(super) fn opens_group(token: &Token) -> bool {
    matches!(token, Token::LParen | Token::LBracket | Token::LBrace)
}

pub(super) fn closes_group(token: &Token) -> bool {
    matches!(token, Token::RParen | Token::RBracket | Token::RBrace)
}
