//! The English that belongs to no database in particular.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Grammar,
    Verb,
    /// A word for an operation, a quality, a time or a unit.
    Query,
}

/// Words that stand for one another.
pub struct Idea {
    /// The roots that a schema would use.
    pub stored: Vec<String>,
    /// The roots that only a question would use.
    pub spoken: Vec<String>,
}

static GRAMMAR: LazyLock<HashSet<&str>> = LazyLock::new(|| list("grammar").collect());
static QUALITIES: LazyLock<Vec<&str>> = LazyLock::new(|| list("qualities").collect());
static CLASSES: LazyLock<HashMap<String, Class>> = LazyLock::new(|| {
    let queries = ["queries", "times", "units"].into_iter().flat_map(list);
    let verbs = list("verbs").map(|it| (root(it), Class::Verb));
    verbs.chain(queries.map(|it| (root(it), Class::Query))).collect()
});
static NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| list("names").map(root).collect());
pub static IDEAS: LazyLock<Vec<Idea>> = LazyLock::new(|| {
    let roots = |text: &str| text.split_whitespace().map(root).collect();
    let halves = lines("ideas").filter_map(|line| line.split_once(':'));
    halves.map(|(stored, spoken)| Idea { stored: roots(stored), spoken: roots(spoken) }).collect()
});

fn lines(heading: &str) -> impl Iterator<Item = &'static str> + use<> {
    section(include_str!("vocabulary.txt"), heading)
}

/// The lines under `[heading]`, up to an empty one or the next heading.
pub(crate) fn section(
    text: &'static str,
    heading: &str,
) -> impl Iterator<Item = &'static str> + use<> {
    let rest = text.split_once(&format!("[{heading}]\n")).map_or("", |it| it.1);
    rest.lines().take_while(|it| !it.is_empty() && !it.starts_with('['))
}

fn list(heading: &str) -> impl Iterator<Item = &'static str> + use<> {
    lines(heading).flat_map(str::split_whitespace)
}

/// What the forms of a lower-case word share.
pub fn root(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&words::singular(word)).into_owned()
}

pub fn is_grammar(word: &str) -> bool {
    GRAMMAR.contains(word)
}

pub fn class_of(word: &str) -> Option<Class> {
    if is_grammar(word) {
        return Some(Class::Grammar);
    }
    // Qualities are not matched by their roots: "population" is no form of "popular".
    let is_form_of = |quality: &str| {
        let ending = word.strip_prefix(quality.trim_end_matches(['e', 'y']));
        word == quality
            || ending.is_some_and(|it| {
                ["er", "est", "ly", "ity"]
                    .iter()
                    .any(|end| it.ends_with(end) && it.len() <= end.len() + 1)
            })
    };
    let quality = || QUALITIES.iter().any(|it| is_form_of(it)).then_some(Class::Query);
    CLASSES.get(&root(word)).copied().or_else(quality)
}

/// Whether it is a listed word with one slip of the fingers.
pub fn is_mistyped(word: &str) -> bool {
    let mut listed =
        ["grammar", "verbs", "queries", "qualities", "times"].into_iter().flat_map(list);
    listed.any(|it| is_slip(word, it))
}

/// Short words that differ by a letter are mostly different words, unless two letters swapped.
pub fn is_slip(typed: &str, meant: &str) -> bool {
    let (shorter, longer) = (typed.len().min(meant.len()), typed.len().max(meant.len()));
    if longer - shorter > 1 || typed.chars().next() != meant.chars().next() {
        return false;
    }
    let sum = |word: &str| word.bytes().map(usize::from).sum::<usize>();
    let edits = ((1.0 - words::likeness(typed, meant)) * longer as f64).round();
    let is_long_enough = longer >= 7 || (longer >= 5 && typed.len() < meant.len());
    edits <= 1.0 && (is_long_enough || sum(typed) == sum(meant))
}

/// Whether a word of a table's or a column's name is plainly English.
pub fn is_english_name(word: &str) -> bool {
    let root = root(word);
    CLASSES.contains_key(&root)
        || NAMES.contains(&root)
        || IDEAS.iter().any(|it| it.stored.contains(&root))
}
