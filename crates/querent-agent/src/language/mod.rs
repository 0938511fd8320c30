//! The asker's language, and what the program can say in it.
//!
//! A model writes in any language. The program has a file in `phrases` for each of ten, and uses
//! English for the rest. The names of tables and columns stay as the schema has them.

mod detection;
mod phrases;

use querent_sql::words;
use whatlang::Lang;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(
    /// Absent when it is not English, and too short to tell more.
    Option<Lang>,
);

impl Default for Language {
    fn default() -> Self {
        Self::ENGLISH
    }
}

impl Language {
    pub const ENGLISH: Self = Self(Some(Lang::Eng));

    /// English, unless the text's function words or its script show otherwise.
    pub fn of(text: &str) -> Self {
        Self(detection::language(text))
    }

    /// In English, for a prompt.
    pub fn name(self) -> Option<&'static str> {
        self.0.map(|it| if it == Lang::Cmn { "Chinese" } else { it.eng_name() })
    }

    pub fn is_english(self) -> bool {
        self == Self::ENGLISH
    }

    /// That the data has nothing on these words, or on the question when there are none.
    pub fn cannot_answer(self, missing: &[String]) -> String {
        let quoted: Vec<String> = missing.iter().map(|it| self.quoted(it)).collect();
        match missing {
            [] => self.say("cannot_answer", &[]),
            _ => self.say("nothing_on", &[("words", &self.listed(&quoted, "or"))]),
        }
    }

    pub fn no_query_worked(self, attempts: usize) -> String {
        self.say_counted("no_query_worked", attempts as u64, &[])
    }

    /// For a follow-up with no question before it.
    pub fn refers_to_nothing(self) -> String {
        self.say("refers_to_nothing", &[])
    }

    pub fn remembered(self, text: &str) -> String {
        self.say("remembered", &[("text", &self.quoted(text))])
    }

    pub fn not_run(self) -> String {
        self.say("not_run", &[])
    }

    pub(crate) fn quoted(self, text: &str) -> String {
        self.say("quoted", &[("text", text)])
    }

    /// "a, b and c", by the phrase `and` or `or`.
    pub(crate) fn listed(self, items: &[String], conjunction: &str) -> String {
        match items {
            [] => String::new(),
            [only] => only.clone(),
            [start @ .., last] => {
                self.say(conjunction, &[("one", &self.chained(start, "comma")), ("other", last)])
            }
        }
    }

    /// "a and b and c".
    pub(crate) fn chained(self, items: &[String], conjunction: &str) -> String {
        let join =
            |one: String, other: String| self.say(conjunction, &[("one", &one), ("other", &other)]);
        items.iter().cloned().reduce(join).unwrap_or_default()
    }

    /// Digits such as `-1234.5`, with this language's separators.
    pub(crate) fn number(self, digits: &str) -> String {
        let (sign, unsigned) = digits.strip_prefix('-').map_or(("", digits), |it| ("-", it));
        let (whole, fraction) =
            unsigned.split_once('.').map_or((unsigned, None), |it| (it.0, Some(it.1)));
        // The phrase is a sample, so that a space can be the separator.
        let marks: Vec<char> =
            self.phrase("separators").chars().filter(|it| !it.is_ascii_digit()).collect();
        let mut text = sign.to_owned();
        for (at, digit) in whole.chars().enumerate() {
            text.extend(marks.first().filter(|_| at > 0 && (whole.len() - at).is_multiple_of(3)));
            text.push(digit);
        }
        if let Some(fraction) = fraction {
            text.extend(marks.last());
            text.push_str(fraction);
        }
        text
    }

    /// Only English plurals can be made by rule, so other languages' phrases do without.
    pub(crate) fn noun_for(self, count: u64, noun: &str) -> String {
        if count != 1 && self.writes_english() { words::plural(noun) } else { noun.to_owned() }
    }
}
