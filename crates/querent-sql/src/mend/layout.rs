//! Gives a mended query its author's spacing, letter case and comments.
//!
//! The printed tree has none of those. So its tokens are matched with the original's, and only
//! the ones that differ are taken from it.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::Dialect;
use crate::span::Cursor;

/// Past this many pairs of tokens, the changed stretch is replaced whole.
const MOST_PAIRS: usize = 4_000_000;

struct Piece<'a> {
    /// The space and comments before it.
    lead: &'a str,
    text: &'a str,
    token: Token,
}

pub(super) fn like(original: &str, printed: &str, dialect: Dialect) -> Option<String> {
    let mut old = pieces(original, dialect)?;
    let new = pieces(printed, dialect)?;
    while old.last().is_some_and(|it| it.token == Token::SemiColon) {
        old.pop();
    }
    let tail = &original[old.iter().map(|it| it.lead.len() + it.text.len()).sum::<usize>()..];

    let mut text = String::new();
    let (mut old_at, mut new_at) = (0, 0);
    for (old_match, new_match) in matches(&old, &new).into_iter().chain([(old.len(), new.len())]) {
        let (dropped, added) = (&old[old_at..old_match], &new[new_at..new_match]);
        for (at, piece) in dropped.iter().enumerate() {
            let leads_addition = at == 0 && !added.is_empty();
            if !piece.lead.trim().is_empty()
                || (leads_addition && (piece.lead.contains('\n') || old_at == 0))
            {
                text.push_str(piece.lead);
            }
        }
        for (at, piece) in added.iter().enumerate() {
            // What replaces an operand sits as close to its operator as that did.
            let is_tight = at == 0
                && text.ends_with(['=', '<', '>'])
                && dropped.first().is_some_and(|it| it.lead.is_empty());
            push_spaced(&mut text, if is_tight { "" } else { piece.lead }, piece.text);
        }
        if let (Some(kept), Some(printed)) = (old.get(old_match), new.get(new_match)) {
            let is_undisturbed = dropped.is_empty() && added.is_empty();
            if is_undisturbed || kept.lead.contains('\n') || !kept.lead.trim().is_empty() {
                text.extend([kept.lead, kept.text]);
            } else {
                push_spaced(&mut text, printed.lead, kept.text);
            }
        }
        (old_at, new_at) = (old_match + 1, new_match + 1);
    }
    Some(text + tail)
}

fn push_spaced(text: &mut String, space: &str, token: &str) {
    if !text.ends_with(char::is_whitespace) {
        text.push_str(space);
    }
    text.push_str(token);
}

/// Whether two texts differ only in spacing, comments and the case of keywords.
pub(super) fn same_tokens(one: &str, other: &str, dialect: Dialect) -> bool {
    let (Some(one), Some(other)) = (pieces(one, dialect), pieces(other, dialect)) else {
        return false;
    };
    one.len() == other.len() && one.iter().zip(&other).all(|(a, b)| is_same(a, b))
}

fn pieces(sql: &str, dialect: Dialect) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let (mut cursor, mut end) = (Cursor::new(sql), 0);
    for located in Tokenizer::new(dialect.grammar(), sql).tokenize_with_location().ok()? {
        if !matches!(located.token, Token::Whitespace(_)) {
            let start = cursor.advance_to(located.span.start);
            let lead = &sql[end..start];
            end = cursor.advance_to(located.span.end);
            pieces.push(Piece { lead, text: &sql[start..end], token: located.token });
        }
    }
    Some(pieces)
}

fn is_same(one: &Piece<'_>, other: &Piece<'_>) -> bool {
    match (&one.token, &other.token) {
        (Token::Word(a), Token::Word(b)) if a.keyword != Keyword::NoKeyword => {
            a.keyword == b.keyword
        }
        (Token::DoubleEq | Token::Eq, Token::DoubleEq | Token::Eq) => true,
        (a, b) => a == b,
    }
}

/// The places of a longest common subsequence.
fn matches(old: &[Piece<'_>], new: &[Piece<'_>]) -> Vec<(usize, usize)> {
    let head = old.iter().zip(new).take_while(|(a, b)| is_same(a, b)).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(a, b)| is_same(a, b))
        .count();
    let (rows, columns) = (old.len() - head - tail, new.len() - head - tail);
    let mut pairs: Vec<_> = (0..head).map(|at| (at, at)).collect();

    if rows * columns <= MOST_PAIRS {
        let same = |row: usize, column: usize| is_same(&old[head + row], &new[head + column]);
        let mut longest = vec![vec![0u16; columns + 1]; rows + 1];
        for row in (0..rows).rev() {
            for column in (0..columns).rev() {
                longest[row][column] = match same(row, column) {
                    true => longest[row + 1][column + 1] + 1,
                    false => longest[row + 1][column].max(longest[row][column + 1]),
                };
            }
        }
        let (mut row, mut column) = (0, 0);
        while row < rows && column < columns {
            if same(row, column) {
                pairs.push((head + row, head + column));
                (row, column) = (row + 1, column + 1);
            } else if longest[row + 1][column] >= longest[row][column + 1] {
                row += 1;
            } else {
                column += 1;
            }
        }
    }
    pairs.extend((0..tail).map(|at| (old.len() - tail + at, new.len() - tail + at)));
    pairs
}
