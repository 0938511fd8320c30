//! The stems by which names, notes and questions are matched. The rules are English.

use std::collections::HashSet;
use std::sync::LazyLock;

use querent_sql::words;
use rust_stemmers::{Algorithm, Stemmer};

/// A longer question is searched by its first words.
const MOST_QUESTION_TERMS: usize = 120;
/// Of a word that more often says what to do with rows than which rows are meant.
const LIGHT_WEIGHT: f32 = 0.3;

const EMPTY_WORDS: &str = "a about above after all also an and any are as at be been before being \
    below between both but by can could did do does each either ever every for from had has have \
    having he her his how i if in into is it its many me much my no nor not of on or our over per \
    please s she should so some than that the their them then there these they this those to under \
    us was we were what when where which while who whom whose why will with without would you your";
/// Empty at the start of a question. Elsewhere they may name a table.
const REQUESTS: &str = "display find get give list return show tell";
const LIGHT_WORDS: &str = "alphabetical alphabetically ascending average biggest count descending \
    different distinct fewer fewest greater greatest highest largest least less lowest max maximum \
    min minimum more most number one only ordered smallest sort sorted sum three top total two unique";

static EMPTY: LazyLock<HashSet<&str>> = LazyLock::new(|| EMPTY_WORDS.split(' ').collect());

/// A word of a question.
pub(super) struct Term {
    pub stem: String,
    pub weight: f32,
    /// Its stem when run together with the word before or after it, as names often are.
    pub compounds: Vec<String>,
}

impl Term {
    pub fn is_light(&self) -> bool {
        self.weight < 1.0
    }
}

pub(super) fn stems(text: &str) -> Vec<String> {
    words::split(text).iter().filter(|it| !EMPTY.contains(it.as_str())).map(|it| stem(it)).collect()
}

/// Each stem once.
pub(super) fn of_question(text: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    extend(&mut terms, text);
    terms
}

pub(super) fn extend(terms: &mut Vec<Term>, text: &str) {
    let all = words::split(text);
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    for (at, word) in all.iter().enumerate() {
        let is_request = is_among(REQUESTS, word);
        let own = stem(word);
        if EMPTY.contains(word.as_str())
            || (is_request && at == 0 && all.len() > 1)
            || terms.len() >= MOST_QUESTION_TERMS
            || terms.iter().any(|it| it.stem == own)
        {
            continue;
        }
        let is_light =
            is_request || is_among(LIGHT_WORDS, word) || word.chars().all(|it| it.is_ascii_digit());
        let pairs = all[at.saturating_sub(1)..all.len().min(at + 2)].windows(2);
        let compounds = pairs.map(|it| stem(&it.concat())).filter(|it| *it != own).collect();
        terms.push(Term {
            stem: own,
            weight: if is_light { LIGHT_WEIGHT } else { 1.0 },
            compounds,
        });
    }
}

fn stem(word: &str) -> String {
    // The stemmer knows every plural but those such as "people".
    let word = if word.ends_with('s') { word } else { &words::singular(word) };
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}
