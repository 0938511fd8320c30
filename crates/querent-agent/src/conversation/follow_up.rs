//! Whether a message leans on the one before it. The rules are English.
//!
//! A message that names what it is about, and points back at nothing, starts clean. Any other is
//! shown with its history, which the model may still ignore. Only the plainest wording counts as
//! narrowing, because that lets the checker overrule the model.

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

/// These stand for the last answer's rows. "It" and "that" may as well stand for its query.
const ROW_POINTERS: &str = "those|these|them|they|their|theirs|ones";
const NARROWING_STARTS: &str =
    "only|and only|but only|now only|show only|just the|just those|just for|just in";
const CHANGING_STARTS: &str = "and|but|also|now|then|next|ok|okay|no|actually|what about|how about|\
    same|include|including|add|exclude|excluding|except|without|sort by|order by|group by|limit to|\
    break|split|filter|narrow|restrict|i mean|i meant";
const CHANGING_PHRASES: &str =
    "instead|as well|do the same|the same for|the above|the result|the results|the list";
const KEEPING_COLUMNS: &str =
    "also|too|as well|only|just|each|same|instead|sort|sorted|those that|ones";
const PREPOSITIONS: &str = "for|in|by|from|with|per|since|just";
/// These may reach beyond the last answer's rows.
const WIDENING: &str = "also|include|including|add|combine|instead|about|all|every|any|overall|\
    worldwide|in total|the total of|of the total|percent|percentage|share|other|others|rest|else|\
    compare|compared|remove|drop|forget|ignore|without|regardless";
const ASKING: &str = "what|whats|which|who|how|when|where|list|show|find|give|tell|count|top|total|number|average|sum";

/// Lower-case words, with a space before and after each. Phrases are separated by `|`.
struct Wording {
    words: Vec<String>,
    spaced: String,
}

impl Wording {
    fn of(text: &str) -> Self {
        let words = words::split(&text.replace(['\'', '’'], "").to_lowercase());
        Self { spaced: format!(" {} ", words.join(" ")), words }
    }

    fn starts(&self, phrases: &str) -> bool {
        phrases.split('|').any(|it| self.spaced.starts_with(&format!(" {it} ")))
    }

    fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|it| self.spaced.contains(&format!(" {it} ")))
    }

    fn is_at(&self, at: Option<usize>, choices: &str) -> bool {
        at.and_then(|at| self.words.get(at))
            .is_some_and(|word| choices.split('|').any(|it| it == word))
    }

    fn points_at_rows(&self, at: usize) -> bool {
        // "Those who ordered twice" says who they are.
        let is_defined = self.is_at(Some(at), "those")
            && self.is_at(Some(at + 1), "who|that|whose")
            && !self.is_at(at.checked_sub(1), "of|only|just");
        let is_one = self.is_at(Some(at), "one") && self.is_at(at.checked_sub(1), "which|each");
        is_one || (self.is_at(Some(at), ROW_POINTERS) && !is_defined)
    }

    fn points_back(&self, at: usize) -> bool {
        let (before, after) = (at.checked_sub(1), Some(at + 1));
        match self.words[at].as_str() {
            "this" if self.is_at(after, "day|week|month|quarter|year") => false,
            "that" | "this" => {
                at < 2
                    || at + 1 == self.words.len()
                    || self.is_at(before, "of|in|for|from|by|does|is|to")
            }
            // Not the department, nor "is it possible".
            "it" => !self.is_at(before, "the|in|an") && !self.is_at(after, "possible|true|be"),
            word => matches!(word, "its" | "his" | "her"),
        }
    }

    /// "Which has the most?" leaves out what is counted. "Which product sold the most?" does not.
    fn is_cut_short(&self) -> bool {
        let from_end = |back: usize| self.words.len().checked_sub(back);
        self.is_at(from_end(1), "most|least|fewest") && self.is_at(from_end(3), "has|have|had|with")
    }

    /// "How many have invoices?" and "Which are in stock?" do not say of what.
    fn lacks_a_noun(&self) -> bool {
        let is_verb = |at| self.is_at(Some(at), "are|is|were|was|have|has|had|do|does|did");
        (self.starts("how many") && is_verb(2))
            || (self.starts("which") && is_verb(1) && !self.is_at(Some(2), "the"))
    }

    /// Where it first says what a table is called, or the last word of that.
    fn first_table(&self, catalog: &Catalog) -> Option<usize> {
        let names = catalog.tables.iter().flat_map(|it| it.synonyms.iter().chain([&it.name]));
        let nouns: HashSet<String> = names
            .map(|it| words::stems(it))
            .flat_map(|stems| [stems.last().cloned().unwrap_or_default(), stems.concat()])
            .collect();
        self.words.iter().position(|it| nouns.contains(&words::singular(it)))
    }
}

pub fn bond(message: &str, catalog: &Catalog) -> Bond {
    if !Language::of(message).is_english() {
        return Bond::Possible;
    }
    let said = Wording::of(without_small_talk(message));
    let subject = said.first_table(catalog);
    // In "customers and their emails", the word points at something in the same sentence.
    let before_subject = || 0..subject.unwrap_or(said.words.len());
    let narrows = before_subject().any(|at| said.points_at_rows(at))
        || said.starts(NARROWING_STARTS)
        || (said.has("of those|of these|among those|among these") && !said.has("each"));
    let changes = before_subject().any(|at| said.points_back(at))
        || said.starts(CHANGING_STARTS)
        || said.has(CHANGING_PHRASES)
        || said.is_cut_short()
        || (said.starts(PREPOSITIONS) && !said.has(ASKING));
    match subject {
        _ if narrows && !said.has(WIDENING) => Bond::Narrows,
        _ if narrows || changes => Bond::Changes,
        Some(_) if !said.lacks_a_noun() => Bond::None,
        _ => Bond::Possible,
    }
}

/// In "Got it. How many invoices are there?", the first words say nothing of the question.
fn without_small_talk(message: &str) -> &str {
    let is_small_talk = |(start, rest): &(&str, &str)| {
        let start = Wording::of(start);
        let bears_on_it = start.has(ROW_POINTERS) || start.has("only|also|now|and|then|no|instead");
        start.words.len() <= 2 && !bears_on_it && Wording::of(rest).starts(ASKING)
    };
    message.split_once(['.', ',', '!']).filter(is_small_talk).map_or(message, |it| it.1)
}

/// "How many are there?" and "What are their names?" want other columns than the last answer had.
pub fn asks_for_other_columns(message: &str) -> bool {
    let said = Wording::of(message);
    let keeps_them = said.has(KEEPING_COLUMNS) || said.starts(CHANGING_STARTS);
    said.has("about its|about their|how many")
        || (said.has("what|find|give|show|list|tell") && !keeps_them)
}

/// Whether it is a question of its own, rather than a reply to one.
pub fn is_whole(message: &str, catalog: &Catalog) -> bool {
    let said = Wording::of(message);
    let asks = message.trim_end().ends_with(['?', '？']);
    said.words.len() > 2 && (asks || (said.starts(ASKING) && said.first_table(catalog).is_some()))
}

/// "How many of those?" cannot be answered alone. "Only 2024" says too little to be.
pub fn needs_history(message: &str, catalog: &Catalog) -> bool {
    let said = Wording::of(message);
    let is_bare_limit = said.starts("only") && said.words.len() <= 3;
    (is_bare_limit || (0..5).any(|at| said.is_at(Some(at), "those|these|them")))
        && bond(message, catalog) == Bond::Narrows
        && said.first_table(catalog).is_none()
}
