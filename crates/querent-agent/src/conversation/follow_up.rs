//! Whether a message leans on the one before it. The rules are English.
//!
//! A message that names what it is about, and points back at nothing, starts clean. Any other is
//! shown with its history, which the model may still ignore.

use std::collections::HashSet;

use querent_sql::catalog::Catalog;
use querent_sql::words;

use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bond {
    None,
    /// It names no table, or is in another language.
    Possible,
    /// "What about France?", "Also show the city."
    Changes,
    /// "Only 2024", "How many of those?": the last answer's conditions still hold.
    Narrows,
}

const POINTERS: [&str; 11] =
    ["those", "these", "them", "they", "their", "theirs", "its", "it", "his", "her", "ones"];
const CHANGING_STARTS: [&str; 24] = [
    "and", "but", "also", "now", "then", "next", "ok", "okay", "no", "actually", "what about",
    "how about", "same", "include", "including", "add", "exclude", "excluding", "except",
    "without", "sort by", "order by", "group by", "limit to",
];
const CHANGING_PHRASES: [&str; 8] = [
    "instead", "as well", "do the same", "the same for", "the above", "the result", "the results",
    "the list",
];
/// These may reach beyond the last answer's rows.
const WIDENING_WORDS: [&str; 17] = [
    "also", "include", "including", "add", "combine", "instead", "about", "all", "overall",
    "other", "others", "rest", "else", "compare", "remove", "drop", "regardless",
];
const QUESTION_STARTS: [&str; 14] = [
    "what", "whats", "which", "who", "how", "when", "where", "list", "show", "find", "give",
    "count", "top", "total",
];

pub fn bond(message: &str, catalog: &Catalog) -> Bond {
    if !Language::of(message).is_english() {
        return Bond::Possible;
    }
    let words = words_of(message);
    let spaced = format!(" {} ", words.join(" "));
    let starts = |phrase: &&str| spaced.starts_with(&format!(" {phrase} "));
    let has = |phrase: &&str| spaced.contains(&format!(" {phrase} "));
    let subject = first_table(&words, catalog);

    // In "customers and their emails", the word points at something in the same sentence.
    let points_back = (0..subject.unwrap_or(words.len())).any(|at| is_pointer(&words, at));
    let is_cut_short = ["the most", "the least", "the fewest"]
        .iter()
        .any(|it| spaced.ends_with(&format!(" {it} ")) && has_no_verb_of_its_own(&words));
    let is_changing =
        CHANGING_STARTS.iter().any(starts) || CHANGING_PHRASES.iter().any(has) || is_cut_short;
    let is_narrowing = points_back
        || ["only", "just", "and only", "but only", "now only", "now just"].iter().any(starts)
        || ["of those", "of these", "among those", "among these"].iter().any(has)
            && subject.is_none_or(|at| at > 0 && !words[..at].contains(&"each".to_owned()));
    match subject {
        _ if is_narrowing && !WIDENING_WORDS.iter().any(has) => Bond::Narrows,
        _ if is_narrowing || is_changing => Bond::Changes,
        Some(_) if !lacks_a_noun(&words) => Bond::None,
        _ => Bond::Possible,
    }
}

/// Whether it is a question of its own, rather than a reply to one.
pub fn is_whole(message: &str, catalog: &Catalog) -> bool {
    let words = words_of(message);
    let opens = words.first().is_some_and(|it| QUESTION_STARTS.contains(&it.as_str()));
    let asks = message.trim_end().ends_with(['?', '？']);
    words.len() > 2 && (asks || (opens && first_table(&words, catalog).is_some()))
}

/// "How many of those?" cannot be answered alone. "Only 2024" says too little to be.
pub fn needs_history(message: &str, catalog: &Catalog) -> bool {
    let words = words_of(message);
    let is_bare_limit = matches!(&words[..], [only, _] | [only, _, _] if only == "only");
    let is_plural_pointer = |word: &String| matches!(word.as_str(), "those" | "these" | "them");
    bond(message, catalog) == Bond::Narrows
        && first_table(&words, catalog).is_none()
        && (is_bare_limit || words.iter().take(5).any(is_plural_pointer))
}

fn words_of(message: &str) -> Vec<String> {
    words::split(&message.replace(['\'', '’'], "").to_lowercase())
}

fn is_pointer(words: &[String], at: usize) -> bool {
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let before = at.checked_sub(1).map_or("", word);
    match word(at) {
        // "Those who ordered twice" says who they are.
        "those" if matches!(word(at + 1), "who" | "that" | "whose") && before != "of" => false,
        "one" => matches!(before, "which" | "that" | "this" | "each"),
        "that" | "this" => {
            let is_time = ["day", "week", "month", "quarter", "year"].contains(&word(at + 1));
            let leads =
                matches!(before, "of" | "in" | "for" | "from" | "by" | "does" | "is" | "to");
            (leads && !(is_time && word(at) == "this")) || at + 1 == words.len() || at == 1
        }
        // Not the department.
        "it" => at + 1 == words.len() || !matches!(before, "the" | "in" | "an"),
        other => POINTERS.contains(&other),
    }
}

/// "Which has the most?" leaves out what is counted. "Which product sold the most?" does not.
fn has_no_verb_of_its_own(words: &[String]) -> bool {
    words
        .iter()
        .rev()
        .nth(2)
        .is_some_and(|it| matches!(it.as_str(), "has" | "have" | "had" | "with"))
}

/// "How many have invoices?" and "Which are in stock?" do not say of what.
fn lacks_a_noun(words: &[String]) -> bool {
    const VERBS: [&str; 10] =
        ["are", "is", "were", "was", "have", "has", "had", "do", "does", "did"];
    let is_verb = |word: &String| VERBS.contains(&word.as_str());
    match words {
        [how, many, verb, ..] if how == "how" && many == "many" => is_verb(verb),
        [which, verb, next, ..] if which == "which" => is_verb(verb) && next != "the",
        _ => false,
    }
}

/// Where it first says what a table is called, or the last word of that.
fn first_table(words: &[String], catalog: &Catalog) -> Option<usize> {
    let names = catalog.tables.iter().flat_map(|it| it.synonyms.iter().chain([&it.name]));
    let nouns: HashSet<String> = names
        .map(|it| words::stems(it))
        .flat_map(|stems| [stems.last().cloned().unwrap_or_default(), stems.concat()])
        .collect();
    words.iter().position(|it| nouns.contains(&words::singular(it)))
}
