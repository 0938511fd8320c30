//! The numbers in a question, in digits or in words.

use super::Word;

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    pub in_digits: bool,
    /// The two words before it, and the word after it.
    pub before: String,
    pub after: String,
}

const NAMES: [&str; 21] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen", "twenty",
];
const ORDINALS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub(super) fn find(words: &[Word]) -> Vec<Number> {
    let number_at = |at: usize| {
        let word = |at: Option<usize>| at.and_then(|at| words.get(at)).map_or("", |it| &it.lower);
        let after = word(Some(at + 1));
        Some(Number {
            value: value_of(&words[at].lower)? * scale(after).unwrap_or(1.0),
            in_digits: words[at].lower.starts_with(|c: char| c.is_ascii_digit()),
            before: format!("{} {}", word(at.checked_sub(2)), word(at.checked_sub(1))),
            after: after.to_owned(),
        })
    };
    (0..words.len()).filter_map(number_at).collect()
}

pub(crate) fn value_of(word: &str) -> Option<f64> {
    let named = NAMES.iter().position(|it| *it == word).or_else(|| ordinal(word));
    if let Some(value) = named {
        return Some(value as f64);
    }
    match word {
        "single" | "once" => return Some(1.0),
        "twice" | "couple" => return Some(2.0),
        "dozen" => return Some(12.0),
        "thirty" => return Some(30.0),
        "forty" => return Some(40.0),
        "fifty" => return Some(50.0),
        "hundred" => return Some(100.0),
        _ => {}
    }
    let digits = word.trim_end_matches(char::is_alphabetic);
    let value: f64 = digits.replace(',', "").parse().ok()?;
    Some(value * scale(&word[digits.len()..]).unwrap_or(1.0)).filter(|it| it.is_finite())
}

pub(crate) fn ordinal(word: &str) -> Option<usize> {
    let in_digits = || {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|it| word.strip_suffix(it))?;
        digits.parse().ok()
    };
    ORDINALS.iter().position(|it| *it == word).map(|at| at + 1).or_else(in_digits)
}

pub(crate) fn scale(word: &str) -> Option<f64> {
    match word {
        "k" | "thousand" => Some(1e3),
        "million" | "millions" => Some(1e6),
        "bn" | "billion" => Some(1e9),
        _ => None,
    }
}
