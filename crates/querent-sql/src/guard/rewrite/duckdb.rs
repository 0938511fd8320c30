//! DuckDB's forms that need more context than a pattern has.
//!
//! - `PIVOT t ON a USING sum(b)` becomes `FROM t SELECT *, a, sum(b)`, and so does `UNPIVOT`.
//! - `[f(x) FOR x IN list IF g(x)]` becomes `[f(x), x, list, g(x)]`.
//! - `SELECT total: sum(a)` becomes `SELECT total = sum(a)`.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::spell;
use crate::guard::tokens::{closes_group, is_one_of, opens_group, token_at, token_before};

/// How far the tokens inside one pair of parentheses or brackets have got.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Elsewhere,
    PivotSource,
    /// The next ON or USING belongs to a join.
    PivotJoin,
    PivotColumns,
    Struct,
    List,
    LoopVariables,
    LoopSource,
}

pub(super) fn rewrite(tokens: &[TokenWithSpan]) -> Vec<TokenWithSpan> {
    let mut rewritten = Vec::new();
    let mut enclosing = Vec::new();
    let mut place = Place::Elsewhere;
    for (index, token) in tokens.iter().enumerate() {
        let replacement;
        (place, replacement) = step(place, tokens, index);
        match replacement {
            Some(text) => rewritten.extend(spell(text, token.span)),
            None => rewritten.push(token.clone()),
        }
        if opens_group(&token.token) {
            enclosing.push(place);
            place = match token.token {
                Token::LBracket => Place::List,
                Token::LBrace => Place::Struct,
                _ => Place::Elsewhere,
            };
        } else if closes_group(&token.token) {
            place = enclosing.pop().unwrap_or(Place::Elsewhere);
        }
    }
    rewritten
}

fn step(place: Place, tokens: &[TokenWithSpan], index: usize) -> (Place, Option<&'static str>) {
    let before = token_before(tokens, index);
    let is = |words: &str| *before != Token::Period && is_one_of(token_at(tokens, index), words);
    match place {
        _ if is("pivot pivot_wider unpivot pivot_longer") && starts_query(tokens, index) => {
            (Place::PivotSource, Some("FROM"))
        }
        Place::PivotSource if is("join") => (Place::PivotJoin, None),
        Place::PivotJoin if is("on using") => (Place::PivotSource, None),
        Place::PivotSource if is("on using") => (Place::PivotColumns, Some("SELECT * ,")),
        Place::PivotColumns if is("using") => (Place::Elsewhere, Some(",")),
        Place::List if is("for") => (Place::LoopVariables, Some(",")),
        Place::LoopVariables if is("in") => (Place::LoopSource, Some(",")),
        Place::LoopSource if is("if") && *before != Token::Comma && !is_one_of(before, "in") => {
            (Place::Elsewhere, Some(","))
        }
        Place::Elsewhere if *token_at(tokens, index) == Token::Colon => (place, Some("=")),
        _ => (place, None),
    }
}

/// Tells the statement from the clause `t PIVOT (… FOR … IN …)`, which the parser knows.
fn starts_query(tokens: &[TokenWithSpan], index: usize) -> bool {
    let after = token_at(tokens, index + 1);
    match token_before(tokens, index) {
        Token::EOF | Token::LParen => true,
        // After a WITH clause, or else after a subquery in FROM.
        Token::RParen if *after == Token::LParen => {
            is_one_of(token_at(tokens, index + 2), "select from with values")
        }
        Token::RParen => !is_one_of(after, "include exclude"),
        before => is_one_of(before, "union all intersect except"),
    }
}
