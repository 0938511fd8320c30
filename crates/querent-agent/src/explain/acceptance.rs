//! Reads a model's explanation, and refuses one that must not be shown.

use querent_sql::guard::Guard;
use querent_sql::words;

use super::figures::{sentences, unsupported_figures};
use super::{ASSUMPTIONS_MARKER, Reading};
use crate::{Note, reply};

const SUMMARY_CHARACTERS: usize = 700;
const ASSUMPTION_CHARACTERS: usize = 300;
const MOST_ASSUMPTIONS: usize = 5;
/// What a model writes after the marker when it assumed nothing.
const NOTHING: &str =
    "none na nothing ninguna ninguno aucune keine nenhuma nessuna geen нет 无 なし";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub summary: String,
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejected {
    /// It is empty, or SQL, JSON, code or a table, or one endless sentence.
    NotAnExplanation,
    /// The figures that nothing supports, as it has them.
    Unsupported(Vec<String>),
}

pub fn accept(reply: &str, reading: &Reading<'_>, notes: &[Note]) -> Result<Explanation, Rejected> {
    let reply = reply::without_reasoning(reply).trim().replace("**", "");
    let (summary, assumptions) = divided(&reply);
    if reply.contains("```") || !is_prose(summary, &Guard::new(reading.query.dialect())) {
        return Err(Rejected::NotAnExplanation);
    }
    let lines = summary.lines().map(unmarked).filter(|it| !it.is_empty());
    let summary = bounded(&lines.collect::<Vec<_>>().join(" "), SUMMARY_CHARACTERS)
        .ok_or(Rejected::NotAnExplanation)?;
    let says_something = |it: &String| {
        let folded = words::fold(it);
        !folded.is_empty() && !NOTHING.split(' ').any(|word| word == folded)
    };
    let mut assumptions: Vec<String> =
        assumptions.lines().map(unmarked).filter(says_something).collect();
    if assumptions.len() > MOST_ASSUMPTIONS {
        assumptions.truncate(MOST_ASSUMPTIONS);
        assumptions[MOST_ASSUMPTIONS - 1].push_str(" …");
    }
    let shortened = |it: &String| {
        bounded(it, ASSUMPTION_CHARACTERS).unwrap_or_else(|| {
            let start = words::shortened(it, ASSUMPTION_CHARACTERS);
            format!("{} …", start.rsplit_once(' ').map_or(start.trim_end_matches('…'), |it| it.0))
        })
    };
    let assumptions: Vec<String> = assumptions.iter().map(shortened).collect();

    let shown = [std::slice::from_ref(&summary), &assumptions].concat().join("\n");
    match unsupported_figures(&shown, reading, notes) {
        figures if figures.is_empty() => Ok(Explanation { summary, assumptions }),
        figures => Err(Rejected::Unsupported(figures)),
    }
}

/// Of a reply that is still being written, in whose last sentence "12" may yet become "120".
pub fn whole_sentences(start: &str) -> &str {
    &start[..sentences(start).last().map_or(0, |it| it.start)]
}

/// What comes before the marker, and what comes after it.
fn divided(reply: &str) -> (&str, &str) {
    let marker = reply.to_ascii_lowercase().find(&ASSUMPTIONS_MARKER.to_ascii_lowercase());
    let starts_sentence =
        |at: &usize| !reply[..*at].trim_end_matches([' ', '#']).ends_with(char::is_alphanumeric);
    match marker.filter(starts_sentence) {
        Some(at) => (
            reply[..at].trim_end_matches([' ', '#', '\n']),
            &reply[at + ASSUMPTIONS_MARKER.len()..],
        ),
        None => (reply, ""),
    }
}

fn is_prose(text: &str, guard: &Guard) -> bool {
    let has_query =
        text.split_once("SELECT ").is_some_and(|it| it.1.split_whitespace().any(|it| it == "FROM"));
    text.contains(char::is_alphanumeric)
        && !text.starts_with(['{', '[', '<'])
        && !text.starts_with("SELECT")
        && !text.lines().any(|it| it.trim_start().starts_with(['|', '{']))
        && !has_query
        && guard.admit(text.trim_matches('`')).is_err()
}

/// A line without the mark or the number of a list.
fn unmarked(line: &str) -> String {
    let line = words::one_line(line);
    let is_mark = |it: &str| {
        let number = it.strip_suffix(['.', ')']).filter(|it| it.len() == 1);
        matches!(it, "-" | "*" | "•" | "#" | "##" | "###")
            || number.is_some_and(|it| it.parse::<u8>().is_ok())
    };
    let line = line.trim();
    line.split_once(' ').filter(|it| is_mark(it.0)).map_or(line, |it| it.1.trim_start()).to_owned()
}

/// The whole sentences that fit, and a mark for the rest. Half a sentence could say the opposite.
fn bounded(text: &str, characters: usize) -> Option<String> {
    let Some((limit, _)) = text.char_indices().nth(characters) else {
        return Some(text.to_owned());
    };
    let end = sentences(text).into_iter().map(|it| it.end).take_while(|it| *it <= limit).last()?;
    Some(format!("{} …", text[..end].trim_end()))
}
