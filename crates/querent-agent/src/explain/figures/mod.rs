//! Finds the figures in a text that a result does not support.
//!
//! Among fifty rows, almost any number is the difference or the ratio of some two cells. So a
//! derived figure must come from the rows that its own sentence names or quotes. The check sees
//! figures, not claims: a true figure that is put down to the wrong row passes.

mod derived;
mod facts;
mod notation;
mod rounding;
mod texts;

use std::ops::Range;

use self::derived::Derived;
use self::facts::Facts;
use self::notation::{Figure, Notation};
use self::texts::Texts;
use super::Reading;
use crate::{Note, NoteKind};

/// Each figure of `text` that is not a cell, a count of rows, a column's sum or mean, or something
/// that its sentence can have derived from those, and that the question, the SQL and the notes do
/// not state. They are given in lower case.
pub fn unsupported_figures(text: &str, reading: &Reading<'_>, notes: &[Note]) -> Vec<String> {
    let text = notation::normalised(text);
    let has_preference = notes.iter().any(|it| it.kind == NoteKind::Preference);
    let notation = Notation {
        language: reading.language,
        is_free: has_preference || !reading.language.is_english(),
    };
    let figures = notation.figures(&text);
    if figures.is_empty() {
        return Vec::new();
    }
    let (facts, texts) = (Facts::of(reading), Texts::of(&text, reading, notes));
    let mut unsupported: Vec<String> = Vec::new();
    let mut meant = Vec::new();
    for sentence in sentences(&text) {
        let own: Vec<&Figure> =
            figures.iter().filter(|it| sentence.contains(&it.place.start)).collect();
        let named = facts.rows_meant(texts.rows_named(&sentence), &own);
        // "That is 22% of the total" is about the rows of the sentence before.
        if !named.is_empty() {
            meant = named;
        }
        let derived = Derived::of(&facts, &meant, &own);
        let is_supported =
            |it: &Figure| texts.support(it) || facts.support(it, &meant) || derived.support(it);
        for figure in own {
            let holds_in_pieces =
                !figure.pieces.is_empty() && figure.pieces.iter().all(is_supported);
            let written = text[figure.place.clone()].to_owned();
            if !is_supported(figure) && !holds_in_pieces && !unsupported.contains(&written) {
                unsupported.push(written);
            }
        }
    }
    unsupported
}

/// They cover the text.
pub(super) fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in text.char_indices() {
        let end = at + mark.len_utf8();
        let ends_here = matches!(mark, '\n' | '。' | '！' | '？')
            || (matches!(mark, '.' | '!' | '?') && text[end..].starts_with(' '));
        if ends_here || end == text.len() {
            sentences.push(std::mem::replace(&mut start, end)..end);
        }
    }
    sentences
}
