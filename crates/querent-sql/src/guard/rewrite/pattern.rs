//! A small pattern language over tokens.
//!
//! Spaces separate a pattern's elements. What lies between `«` and `»` is replaced, and the rest is
//! context, which stays. An element lists alternatives with `|`. It is optional if it ends in `?`,
//! and if it starts with `~` it matches nothing but requires that the next token be none of them.
//!
//! | Alternative | Matches |
//! | --- | --- |
//! | a word or punctuation | itself, unquoted, in any case |
//! | `<start>`, `<end>` | the start or the end of the statement |
//! | `<name>` | one word that is not being called |
//! | `<names>` | such words, with commas between |
//! | `<literal>` | a number or a string |
//! | `<options>` | parentheses around words and literals, with no subquery or call |

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::spell;
use crate::Dialect;
use crate::guard::tokens::{bare_word, is_one_of, is_string, token_at, token_before};

/// As a replacement, puts the one word that was matched in quotes.
pub(super) const QUOTED: &str = "<quoted>";

pub(super) struct Rule {
    pub dialects: &'static [Dialect],
    pub pattern: &'static str,
    pub replacement: &'static str,
}

impl Rule {
    pub fn apply(&self, tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
        let elements: Vec<&str> = self.pattern.split_ascii_whitespace().collect();
        let mut rewritten = Vec::new();
        let (mut copied, mut index) = (0, 0);
        while let Some(token) = tokens.get(index) {
            let Some((start, end)) = find(&elements, &tokens, index) else {
                index += 1;
                continue;
            };
            rewritten.extend_from_slice(&tokens[copied..start]);
            let first = tokens.get(start).unwrap_or(token);
            if self.replacement == QUOTED {
                let quoted = Token::make_word(&first.token.to_string(), Some('"'));
                rewritten.push(TokenWithSpan::new(quoted, first.span));
            } else {
                rewritten.extend(spell(self.replacement, first.span));
            }
            (copied, index) = (end, end.max(index + 1));
        }
        if copied == 0 {
            return tokens;
        }
        rewritten.extend_from_slice(&tokens[copied..]);
        rewritten
    }
}

/// The tokens to replace, if the pattern matches from this index on.
fn find(elements: &[&str], tokens: &[TokenWithSpan], mut index: usize) -> Option<(usize, usize)> {
    // After a period a keyword is only a name.
    if *token_before(tokens, index) == Token::Period {
        return None;
    }
    let (mut start, mut end) = (index, index);
    for &element in elements {
        let any = |choices: &str| choices.split('|').find_map(|one| length(one, tokens, index));
        match element {
            "«" => start = index,
            "»" => end = index,
            _ => {
                index += match (element.strip_prefix('~'), element.strip_suffix('?')) {
                    (Some(choices), _) => any(choices).is_none().then_some(0)?,
                    (_, Some(choices)) => any(choices).unwrap_or(0),
                    _ => any(element)?,
                }
            }
        }
    }
    Some((start, end))
}

/// How many tokens one alternative matches at this index.
fn length(alternative: &str, tokens: &[TokenWithSpan], index: usize) -> Option<usize> {
    let token = token_at(tokens, index);
    let matches = match alternative {
        "<start>" => return (index == 0).then_some(0),
        "<end>" => return (index == tokens.len()).then_some(0),
        "<names>" => return names_length(tokens, index),
        "<options>" => return options_length(tokens, index),
        "<name>" => is_name(tokens, index),
        "<literal>" => is_literal(token),
        _ => match token {
            Token::Word(_) => bare_word(token).is_some_and(|w| w.eq_ignore_ascii_case(alternative)),
            _ if is_literal(token) || alternative.starts_with(char::is_alphabetic) => false,
            _ => token.to_string() == alternative,
        },
    };
    matches.then_some(1)
}

fn is_literal(token: &Token) -> bool {
    matches!(token, Token::Number(..)) || is_string(token)
}

fn is_name(tokens: &[TokenWithSpan], index: usize) -> bool {
    matches!(token_at(tokens, index), Token::Word(_))
        && !is_one_of(token_at(tokens, index), "select from table")
        && !matches!(token_at(tokens, index + 1), Token::LParen | Token::Period)
}

fn names_length(tokens: &[TokenWithSpan], start: usize) -> Option<usize> {
    let mut index = start;
    while is_name(tokens, index) {
        if *token_at(tokens, index + 1) != Token::Comma {
            return Some(index + 1 - start);
        }
        index += 2;
    }
    None
}

fn options_length(tokens: &[TokenWithSpan], start: usize) -> Option<usize> {
    if *token_at(tokens, start) != Token::LParen {
        return None;
    }
    let mut index = start + 1;
    loop {
        match token_at(tokens, index) {
            Token::RParen => return Some(index + 1 - start),
            Token::Comma | Token::Eq | Token::Mod => {}
            token if is_literal(token) || is_name(tokens, index) => {}
            _ => return None,
        }
        index += 1;
    }
}
