//! Every way to take each run of a question's words, with what it costs to take it so.

mod catalog;
mod literals;
mod measures;

use std::ops::Range;

use super::english::{CUES, Cue, SCALES, is_in};
use super::tokens::{self, Token};
use super::{Part, names, roles};
use crate::catalog::Catalog;
use crate::question::Question;
use crate::vocabulary::{self, Class};

/// Of passing over a word that may matter.
pub(super) const UNREAD: f32 = 2.0;
/// A longer question is not one sentence that rules could read.
const MOST_WORDS: usize = 70;
const LONGEST_PHRASE: usize = 4;

#[derive(Clone, Debug)]
pub(super) struct Sense {
    pub words: Range<usize>,
    /// None for words that are passed over.
    pub parts: Vec<Part>,
    pub cost: f32,
}

impl Sense {
    pub fn is_unread(&self) -> bool {
        self.parts.is_empty() && self.cost >= UNREAD
    }
}

pub(super) struct Lattice<'a> {
    question: &'a Question,
    catalog: &'a Catalog,
    pub tokens: Vec<Token>,
    pub senses: Vec<Sense>,
}

impl<'a> Lattice<'a> {
    pub fn of(question: &'a Question, catalog: &'a Catalog) -> Option<Self> {
        let tokens = Some(tokens::of(&question.text)).filter(|it| it.len() <= MOST_WORDS)?;
        let mut lattice = Self { question, catalog, tokens, senses: Vec::new() };
        for link in names::links(&lattice.tokens, catalog) {
            lattice.add_name(&link);
        }
        lattice.add_values();
        lattice.add_texts();
        let (dates, money) = (roles::dates(catalog), roles::money(catalog));
        lattice.add_periods(&dates);
        for start in 0..lattice.tokens.len() {
            lattice.add_number(start, &dates);
            for end in start + 1..=lattice.tokens.len().min(start + LONGEST_PHRASE) {
                let phrase = lattice.phrase(start..end);
                lattice.add_cues(start..end, &phrase);
                lattice.add_grain(start..end, &phrase, &dates);
                lattice.add_sales(start..end, &phrase, &money);
                SCALES.iter().for_each(|it| lattice.add_scale(start..end, &phrase, it, &money));
            }
        }
        (0..lattice.tokens.len()).for_each(|at| lattice.add_passing_over(at));
        Some(lattice)
    }

    pub fn phrase(&self, words: Range<usize>) -> String {
        Vec::from_iter(self.tokens[words].iter().map(|it| it.text.as_str())).join(" ")
    }

    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |it| &it.text)
    }

    fn add(&mut self, words: Range<usize>, parts: impl Into<Vec<Part>>, cost: f32) {
        let (parts, tables) = (parts.into(), &self.catalog.tables);
        // A view repeats the names of its tables, and has none of their keys.
        let is_in_view = parts.iter().flat_map(Part::tables).any(|it| tables[it].is_view);
        let cost = cost + if is_in_view && !tables.iter().all(|it| it.is_view) { 0.7 } else { 0.0 };
        if !words.is_empty() {
            self.senses.push(Sense { words, parts, cost });
        }
    }

    fn add_cues(&mut self, words: Range<usize>, phrase: &str) {
        // These open a question about a time or a place, and only later a clause.
        if matches!(phrase, "when" | "where")
            && (words.start == 0 || self.word(words.start - 1) == ".")
        {
            return;
        }
        let is_slip = words.len() == 1 && phrase.len() > 4 && !self.tokens[words.start].is_known;
        let meant = || CUES.keys().filter(|it| is_slip && vocabulary::is_slip(phrase, it)).min();
        let (cues, cost) = CUES
            .get(phrase)
            .map_or_else(|| (meant().map(|it| &CUES[it]), 0.4), |it| (Some(it), 0.0));
        cues.into_iter().flatten().for_each(|it| self.add(words.clone(), [Part::Cue(*it)], cost));
        match phrase {
            "," => self.add(words, [Part::Cue(Cue::Comma)], 0.0),
            "." => self.add(words, [Part::Cue(Cue::Stop)], 0.0),
            // "Who passed all the tests" is more than "who passed tests".
            "all" if self.is_verb(words.start.wrapping_sub(1)) => {}
            _ if is_in("fillers", phrase) => self.add(words, [], 0.05),
            _ => {}
        }
    }

    fn is_verb(&self, at: usize) -> bool {
        let word = self.word(at);
        let is_participle = word.len() > 4
            && (word.ends_with("ed") || word.ends_with("ing"))
            && !word.starts_with("un");
        let is_cue = CUES
            .get(word)
            .is_some_and(|it| !it.iter().all(|it| matches!(it, Cue::Contains | Cue::Common)));
        vocabulary::class_of(word).map_or(is_participle, |it| it == Class::Verb)
            && !is_cue
            && !is_in("beyond", word)
    }

    /// A verb mostly says how two things are related, which the keys say too.
    fn add_passing_over(&mut self, at: usize) {
        let is_value = |it: &Sense| {
            it.words.contains(&at) && it.cost < 0.3 && matches!(it.parts[..], [Part::Filter(_)])
        };
        if self.is_verb(at) && !self.senses.iter().any(is_value) {
            let says_more = |it: &Sense| {
                it.words.start == at
                    && it.cost < 0.8
                    && matches!(it.parts[..], [Part::Role(_)] | [Part::Cue(Cue::Verb), _])
            };
            let cost = match self.senses.iter().any(says_more) {
                true => 0.8,
                false if self.tokens[at].is_known => 0.3,
                false => 0.5,
            };
            self.add(at..at + 1, [Part::Cue(Cue::Verb)], cost);
        }
        self.add(at..at + 1, [], UNREAD);
    }
}
