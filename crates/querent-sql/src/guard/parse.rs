//! Parses one statement's tokens as a query, rewriting them only when the parser needs it.

use std::thread;

use sqlparser::ast::Query;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::refusal::{Refusal, RefusalKind};
use super::tokens::{is_one_of, second_statement};
use super::{limits, rewrite};
use crate::Dialect;
use crate::words::excerpt;

/// The parser clones operands as it goes, before the tree's true depth can be checked. Past this
/// estimate that could overflow the caller's stack, so it gets one of its own.
const SHALLOW_DEPTH: usize = 64;
const DEEP_STACK_BYTES: usize = 64 << 20;

pub(super) struct Parsed {
    pub tree: Box<Query>,
    pub is_exact: bool,
}

pub(super) fn query(
    dialect: Dialect,
    sql: &str,
    tokens: Vec<TokenWithSpan>,
) -> Result<Parsed, Refusal> {
    if limits::estimate_depth(sql, &tokens)? <= SHALLOW_DEPTH {
        return with_rewrites(dialect, sql, tokens);
    }
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(DEEP_STACK_BYTES)
            .spawn_scoped(scope, || with_rewrites(dialect, sql, tokens));
        parser.ok().and_then(|parser| parser.join().ok()).unwrap_or_else(|| {
            let message = "there is not enough memory to read a query this deep";
            Err(Refusal::new(RefusalKind::TooLarge, message, "simplify the query"))
        })
    })
}

fn with_rewrites(
    dialect: Dialect,
    sql: &str,
    tokens: Vec<TokenWithSpan>,
) -> Result<Parsed, Refusal> {
    let expanded = rewrite::misread_syntax(dialect, &tokens);
    let is_exact = expanded.is_none();
    let tokens = expanded.unwrap_or(tokens);
    let parsed = match parse(dialect, sql, &tokens) {
        Ok(tree) => Parsed { tree, is_exact },
        Err(refusal) => {
            let tokens = rewrite::unknown_syntax(dialect, &tokens).ok_or(refusal)?;
            Parsed { tree: parse(dialect, sql, &tokens)?, is_exact: false }
        }
    };
    limits::check_depth(&parsed.tree)?;
    Ok(parsed)
}

fn parse(dialect: Dialect, sql: &str, tokens: &[TokenWithSpan]) -> Result<Box<Query>, Refusal> {
    // The parser grows its stack when this much is left. Unoptimised, it can use more than the
    // default of 128 kB between two looks.
    recursive::set_minimum_stack_size(512 << 10);
    let mut parser = Parser::new(dialect.grammar())
        .with_recursion_limit(limits::MAX_RECURSION)
        .with_tokens_with_locations(tokens.to_vec());
    let tree = parser.parse_query().map_err(|error| match error {
        ParserError::RecursionLimitExceeded => limits::too_nested(),
        ParserError::ParserError(message) | ParserError::TokenizerError(message) => {
            explain(dialect, sql, tokens, &message)
        }
    })?;
    let next = parser.peek_token_ref();
    match &next.token {
        Token::EOF => Ok(tree),
        token if dialect == Dialect::Mssql && is_one_of(token, "select merge") => {
            Err(second_statement(sql, next))
        }
        _ => Err(unexpected(dialect, sql, next, Some("the end of the query"))),
    }
}

/// The parser's errors are text, such as "Expected: ), found: x at Line: 1, Column: 9".
fn explain(dialect: Dialect, sql: &str, tokens: &[TokenWithSpan], error: &str) -> Refusal {
    let expected = error.strip_prefix("Expected: ").and_then(|rest| rest.split_once(", found"));
    let expected = expected.map(|(expected, _)| expected);
    let found = error.rsplit_once(" at Line: ").and_then(|(_, place)| {
        let (line, column) = place.split_once(", Column: ")?;
        let location = Location::new(line.parse().ok()?, column.parse().ok()?);
        tokens.iter().find(|token| token.span.start == location)
    });
    if let Some(found) = found {
        return unexpected(dialect, sql, found, expected);
    }
    let Some(last) = tokens.last().filter(|_| error.ends_with("EOF")) else {
        return syntax(dialect, format!("the query does not parse: {}", excerpt(error)));
    };
    let expected = excerpt(expected.unwrap_or("more"));
    syntax(dialect, format!("the query ends too soon: expected {expected}")).at(sql, last.span)
}

fn unexpected(
    dialect: Dialect,
    sql: &str,
    found: &TokenWithSpan,
    expected: Option<&str>,
) -> Refusal {
    let mut message = format!("syntax error at `{}`", excerpt(&found.token.to_string()));
    if let Some(expected) = expected {
        message = format!("{message}: expected {}", excerpt(expected));
    }
    syntax(dialect, message).at(sql, found.span)
}

fn syntax(dialect: Dialect, message: String) -> Refusal {
    let hint = format!("write one SELECT query in {} syntax", dialect.product());
    Refusal::new(RefusalKind::Syntax, message, hint)
}
