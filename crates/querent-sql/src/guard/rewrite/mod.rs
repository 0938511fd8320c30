//! Respells read-only syntax that the parser lacks as syntax that it has.
//!
//! The result is only ever checked, never run, so it need not mean the same. It must keep every
//! call, subquery and table where the walk over the tree will meet it: a rewrite may drop keywords,
//! literals and the names of columns, and nothing else. Tokens that stay keep their spans.

mod duckdb;
mod pattern;
mod rules;

use sqlparser::tokenizer::{Span, Token, TokenWithSpan};

use self::pattern::Rule;
use crate::Dialect;

/// Rewrites what the parser would accept and get wrong. `None` when there is nothing of the kind.
pub(super) fn misread_syntax(
    dialect: Dialect,
    tokens: &[TokenWithSpan],
) -> Option<Vec<TokenWithSpan>> {
    let rewritten = apply(dialect, rules::MISREAD, tokens.to_vec());
    (rewritten != tokens).then_some(rewritten)
}

/// Rewrites what the parser rejects. `None` when there is nothing of the kind.
pub(super) fn unknown_syntax(
    dialect: Dialect,
    tokens: &[TokenWithSpan],
) -> Option<Vec<TokenWithSpan>> {
    let rewritten = match dialect {
        Dialect::Duckdb => duckdb::rewrite(tokens),
        _ => tokens.to_vec(),
    };
    let rewritten = apply(dialect, rules::UNKNOWN, rewritten);
    (rewritten != tokens).then_some(rewritten)
}

fn apply(dialect: Dialect, rules: &[Rule], tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let rules = rules.iter().filter(|rule| rule.dialects.contains(&dialect));
    rules.fold(tokens, |tokens, rule| rule.apply(tokens))
}

/// Tokens for words and punctuation that spaces separate, all placed at one span.
fn spell(text: &str, span: Span) -> impl Iterator<Item = TokenWithSpan> {
    text.split_ascii_whitespace().map(move |piece| {
        let token = match piece {
            "(" => Token::LParen,
            ")" => Token::RParen,
            "," => Token::Comma,
            "*" => Token::Mul,
            "=" => Token::Eq,
            word => Token::make_word(word, None),
        };
        TokenWithSpan::new(token, span)
    })
}
