//! A question's words, with the marks between them that mean something.

use std::ops::Range;

use crate::question::split;
use crate::{vocabulary, words};

pub(super) struct Token {
    /// In lower case.
    pub text: String,
    pub stem: String,
    pub root: String,
    pub place: Range<usize>,
    pub is_grammar: bool,
    /// It is ordinary English, and so no slip of the fingers.
    pub is_known: bool,
}

pub(super) fn of(text: &str) -> Vec<Token> {
    let (mut tokens, mut end) = (Vec::new(), 0);
    for word in split(text) {
        tokens.extend(marks(text, end..word.start));
        end = word.end;
        let is_possessive = ["'s", "’s"].iter().any(|it| text[..end].ends_with(it));
        let lower = if is_possessive { &word.lower[..word.lower.len() - 1] } else { &word.lower };
        tokens.push(token(lower, word.start..word.end));
    }
    tokens.extend(marks(text, end..text.len()).filter(|it| it.text != "."));
    tokens
}

fn marks(text: &str, gap: Range<usize>) -> impl Iterator<Item = Token> {
    let between = &text[gap.clone()];
    let stands_apart = between.contains(' ');
    let meant = move |mark: &&str| match *mark {
        "." => {
            between.contains(['.', '?', '!', ';', ':', '—', '–'])
                || (between.contains('-') && stands_apart)
        }
        "," => between.contains([',', '(', ')']),
        ">" | "<" => between.contains(mark) && !between.contains('='),
        "=" => between.contains(mark) && !between.contains(['<', '>']),
        mark => between.contains(mark),
    };
    let all = ["%", "#", "+", "&", ">=", "<=", ">", "<", "=", ",", "."].into_iter().filter(meant);
    all.map(move |mark| token(mark, gap.clone()))
}

fn token(text: &str, place: Range<usize>) -> Token {
    Token {
        text: text.to_owned(),
        stem: words::singular(text),
        root: vocabulary::root(text),
        place,
        is_grammar: vocabulary::is_grammar(text) || !text.contains(char::is_alphabetic),
        is_known: vocabulary::class_of(text).is_some(),
    }
}

/// The tokens that lie within some of the text.
pub(super) fn within(tokens: &[Token], place: &Range<usize>) -> Range<usize> {
    let start = tokens.partition_point(|it| it.place.start < place.start);
    start..tokens.partition_point(|it| it.place.start < place.end).max(start)
}
