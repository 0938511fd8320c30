//! What a program can read in a question: its periods, its numbers and the values that it names.
//!
//! The rules are English. In another language less is found, and so less is checked.

mod background;
mod mentions;
pub(crate) mod numbers;
pub(crate) mod periods;
mod value_index;

use jiff::ZonedDateTime;
use jiff::civil::Date;

pub use background::{Background, Term};
pub use mentions::Mention;
pub use numbers::Number;
pub use periods::Period;
pub use value_index::ValueIndex;

use crate::catalog::Catalog;
use crate::words;

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    pub now: ZonedDateTime,
    pub periods: Vec<Period>,
    /// Those outside the periods.
    pub numbers: Vec<Number>,
    pub mentions: Vec<Mention>,
    pub background: Background,
    /// Its words in lower case, with a space before and after each.
    spaced: String,
    stems: Vec<String>,
    folded: String,
}

/// A word or a number, and where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub lower: String,
    pub start: usize,
    pub end: usize,
}

impl Question {
    pub fn read(text: &str, now: ZonedDateTime, catalog: &Catalog) -> Self {
        Self { mentions: mentions::find(text, &split(text), catalog), ..Self::alone(text, now) }
    }

    /// With no stored values looked up.
    pub fn alone(text: &str, now: ZonedDateTime) -> Self {
        let all = split(text);
        let periods = periods::find(text, &all, now.date());
        let in_period = |word: &Word| periods.iter().any(|it| it.place.contains(&word.start));
        let rest: Vec<Word> = all.iter().filter(|word| !in_period(word)).cloned().collect();
        Self {
            text: text.to_owned(),
            now,
            numbers: numbers::find(&rest),
            mentions: Vec::new(),
            periods,
            background: Background::default(),
            spaced: all.iter().fold(" ".to_owned(), |spaced, word| spaced + &word.lower + " "),
            stems: words::stems(text),
            folded: text.split_whitespace().map(words::fold).collect(),
        }
    }

    /// Whether it has one of these lower-case phrases, as whole words.
    pub fn says(&self, phrases: &[&str]) -> bool {
        self.position_of(phrases).is_some()
    }

    /// How many words come before the first of these phrases.
    fn position_of(&self, phrases: &[&str]) -> Option<usize> {
        let start = phrases.iter().filter_map(|it| self.spaced.find(&format!(" {it} "))).min()?;
        Some(self.spaced[..start].matches(' ').count())
    }

    /// The words that follow the first of these phrases, `count` at most.
    pub fn after(&self, phrases: &[&str], count: usize) -> Vec<&str> {
        self.position_of(phrases)
            .map_or_else(Vec::new, |at| self.words().skip(at + 1).take(count).collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.spaced.split_whitespace()
    }

    /// Whether it has this word, in the singular or the plural.
    pub fn has_stem(&self, stem: &str) -> bool {
        self.stems.iter().any(|it| it == stem)
    }

    /// Whether it has every word of a table's or a column's name, apart or run together.
    pub fn names(&self, name: &str) -> bool {
        let stems = words::stems(name);
        let joined = stems.concat();
        (!stems.is_empty() && stems.iter().all(|stem| self.has_stem(stem)))
            || self.stems.windows(2).any(|pair| pair.concat() == joined)
            || self.has_stem(&joined)
    }

    /// Whether it has a word that starts like this one: "enrolled" for "enrolment".
    pub fn hints_at(&self, stem: &str) -> bool {
        let root = &stem[..stem.floor_char_boundary(4)];
        self.stems.iter().any(|it| it.starts_with(root) && (it.len() > 3 || it == stem))
    }

    /// Where it first has the last word of a table's name.
    pub fn place_of_name(&self, table: &str) -> Option<usize> {
        let last = words::stems(table).pop()?;
        self.stems.iter().position(|it| *it == last)
    }

    /// Checks that go by what a question does not say need to be able to read it.
    pub fn is_english(&self) -> bool {
        self.says(&[
            "the", "what", "which", "how", "who", "list", "show", "find", "give", "of", "for",
            "with", "many", "by", "per", "our",
        ])
    }

    /// Whether it asks for the number of the things that a table holds.
    pub fn counts(&self, table: &str) -> bool {
        const ENDS_THE_NOUN: [&str; 24] = [
            "of", "in", "that", "who", "which", "with", "for", "per", "by", "from", "on", "and",
            "are", "is", "do", "doe", "did", "have", "ha", "were", "wa", "each", "at", "to",
        ];
        let name = words::stems(table);
        let leads = |pair: &[String]| {
            matches!(
                [pair[0].as_str(), pair[1].as_str()],
                ["how", "many"] | ["number" | "count", "of"]
            )
        };
        // "The most customers" counts them. "The most loyal customers" does not.
        let is_ranked_by = (1..self.stems.len()).any(|at| {
            matches!(self.stems[at - 1].as_str(), "most" | "fewest")
                && self.stems[at..].starts_with(&name)
        });
        is_ranked_by
            || (2..self.stems.len()).filter(|at| leads(&self.stems[at - 2..*at])).any(|at| {
                let phrase = self.stems[at..]
                    .iter()
                    .take(4)
                    .take_while(|it| !ENDS_THE_NOUN.contains(&it.as_str()));
                let phrase: Vec<&str> = phrase.map(String::as_str).collect();
                (1..=phrase.len())
                    .any(|end| (0..end).any(|start| phrase[start..end].concat() == name.concat()))
            })
    }

    /// Whether the text occurs in it, case and punctuation aside.
    pub fn spells(&self, text: &str) -> bool {
        self.folded.contains(&words::fold(text))
            || self.text.to_lowercase().contains(&text.to_lowercase())
    }

    pub fn is_negative(&self) -> bool {
        self.place_of_negation().is_some()
    }

    pub fn place_of_negation(&self) -> Option<usize> {
        self.position_of(&[
            "not", "no", "never", "without", "nobody", "nothing", "none", "neither", "dont",
            "doesnt", "didnt", "havent", "hasnt", "isnt", "arent", "wasnt", "werent",
        ])
    }

    /// Whether its answer may depend on today's date.
    pub fn concerns_time(&self) -> bool {
        self.periods.iter().any(|it| it.relative)
            || self.says(&[
                "now", "today", "ago", "recent", "recently", "lately", "so far", "overdue",
                "upcoming", "expired", "how old", "how long", "since", "yet", "this", "next",
            ])
            || !self.text.is_ascii()
    }
}

/// The day that a text spells out with its year, such as "July 4, 2024", and nothing else.
pub(crate) fn day_in(text: &str) -> Option<Date> {
    let period = periods::find(text, &split(text), Date::ZERO).pop()?;
    let is_one_day = period.start?.tomorrow().ok() == period.end && !period.relative;
    period.start.filter(|_| is_one_day && period.words == text.trim())
}

/// Keeps 1,200.50 and 2025-01-31 whole, and drops the apostrophe of "don't".
pub(crate) fn split(text: &str) -> Vec<Word> {
    let characters: Vec<(usize, char)> = text.char_indices().collect();
    let mut words: Vec<Word> = Vec::new();
    let mut in_word = false;
    for (at, &(start, current)) in characters.iter().enumerate() {
        let between = |test: fn(char) -> bool| {
            at > 0
                && test(characters[at - 1].1)
                && characters.get(at + 1).is_some_and(|it| test(it.1))
        };
        if matches!(current, '\'' | '’') && between(char::is_alphabetic) {
            continue;
        }
        let belongs = current.is_alphanumeric()
            || (matches!(current, '.' | ',' | '-' | '/') && between(|c| c.is_ascii_digit()));
        if belongs && !in_word {
            words.push(Word { lower: String::new(), start, end: start });
        }
        in_word = belongs;
        if let Some(word) = words.last_mut().filter(|_| belongs) {
            word.lower.extend(current.to_lowercase());
            word.end = start + current.len_utf8();
        }
    }
    words
}
