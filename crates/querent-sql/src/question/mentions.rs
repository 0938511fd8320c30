//! The stored values that a question names, however loosely it spells them.

use std::collections::HashSet;
use std::ops::Range;

use super::Word;
use crate::catalog::{Catalog, ColumnId};
use crate::mend::paths::sole;
use crate::profile::{ColumnProfile, StoredValue};
use crate::{synonyms, vocabulary, words};

const MAX_WORDS: usize = 8;
/// Longer questions are read only this far, since each run of words is looked up in each column.
const MAX_QUESTION_WORDS: usize = 120;
const MOST_CATEGORIES: u64 = 30;
const TYPO_LIKENESS: f64 = 0.82;

#[derive(Clone, Debug)]
pub struct Mention {
    /// As the question has it.
    pub words: String,
    /// Every column that holds it, with its spelling there.
    pub places: Vec<(ColumnId, String)>,
    /// False where it may be a chance likeness: a common word, a typo, a part of the value.
    pub certain: bool,
    /// It has the value's own words, or another name of the same thing.
    pub(crate) is_exact: bool,
    pub(crate) place: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Same,
    Synonym,
    Inflected,
    Part,
    Typo,
}

const COMMON_WORDS: &str = "a about after all also an and any are as at average be been before best \
    between both but by can count did different do does each every find first for from get give \
    greater had has have highest how i id if in is it its largest last least less list lowest many \
    maximum me minimum more most much my name never new no none not now number of on once one only \
    or order other our out over per please return same show so some sum tell than that the their \
    them there these they this those three time to top total two under up us use was we were what \
    when where which who whose why will with without year yes you your";

/// No other language that is much used has these.
const ENGLISH_WORDS: [&str; 12] =
    ["the", "what", "which", "how", "who", "show", "with", "many", "from", "our", "and", "by"];

type Columns<'a> = Vec<(ColumnId, &'a ColumnProfile)>;

pub(super) fn find(text: &str, all: &[Word], catalog: &Catalog) -> Vec<Mention> {
    let columns = columns_with_text(catalog);
    find_in(text, all, catalog, &schema_words(catalog), |_| columns.clone())
}

pub(super) fn columns_with_text(catalog: &Catalog) -> Columns<'_> {
    catalog
        .all_columns()
        .filter_map(|id| Some((id, catalog.profile(id)?)))
        .filter(|(_, it)| !it.values.is_empty() && it.date_format.is_none())
        .collect()
}

pub(super) fn schema_words(catalog: &Catalog) -> HashSet<String> {
    let names: HashSet<&String> = catalog
        .tables
        .iter()
        .flat_map(|table| table.columns.iter().map(|it| &it.name).chain([&table.name]))
        .collect();
    names.into_iter().flat_map(|name| words::stems(name)).collect()
}

/// `columns_for` gives the columns in which to look for a folded text.
pub(super) fn find_in<'a>(
    text: &str,
    all: &[Word],
    catalog: &Catalog,
    schema_words: &HashSet<String>,
    columns_for: impl Fn(&str) -> Columns<'a>,
) -> Vec<Mention> {
    let all = &all[..all.len().min(MAX_QUESTION_WORDS)];
    let is_common = |word: &Word| {
        let stem = words::singular(&word.lower);
        COMMON_WORDS.split(' ').any(|it| it == word.lower || it == stem)
    };
    let common: Vec<bool> = all.iter().map(is_common).collect();
    let plain: Vec<bool> = (0..all.len())
        .map(|at| common[at] || schema_words.contains(&words::singular(&all[at].lower)))
        .collect();

    let is_english = all.iter().any(|it| ENGLISH_WORDS.contains(&it.lower.as_str()));

    let mut found: Vec<(Range<usize>, Closeness, Mention)> = Vec::new();
    for start in 0..all.len() {
        for end in start + 1..=all.len().min(start + MAX_WORDS) {
            let place = all[start].start..all[end - 1].end;
            let written = &text[place.clone()];
            let quoted = text[..place.start].ends_with(['\'', '"', '‘', '“'])
                && text[place.end..].starts_with(['\'', '"', '’', '”']);
            let capitalised = start > 0
                && written.starts_with(char::is_uppercase)
                && !text[..place.start].trim_end().ends_with(['.', '?', '!']);
            let is_plain = plain[start..end].iter().all(|it| *it);
            let is_shouted = written.len() > 1 && !written.contains(char::is_lowercase);
            let is_common = common[start..end].iter().all(|it| *it) && !is_shouted;
            let is_number = !written.contains(char::is_alphabetic);
            if !quoted
                && (is_number || is_common || (is_plain && !capitalised) || written.len() < 2)
            {
                continue;
            }
            let loosely = !plain[start] && !plain[end - 1];
            let folded = words::fold(written.strip_suffix("'s").unwrap_or(written));
            if let Some((closeness, places)) = best_places(&columns_for(&folded), &folded, loosely)
            {
                // "De", "es" and "est" are words long before they are countries.
                let is_small_word =
                    !(is_english || quoted || is_shouted || matches!(&*folded, "uk" | "usa"))
                        && folded.len() <= if closeness == Closeness::Same { 2 } else { 3 };
                if is_small_word {
                    continue;
                }
                let is_category = places
                    .iter()
                    .any(|(id, _)| catalog.profile(*id).is_some_and(|it| it.distinct <= 50));
                // In "the amount paid by each customer", "paid" is a verb and no status.
                let is_verb = written.ends_with('d')
                    && all.get(end).is_some_and(|it| {
                        matches!(it.lower.as_str(), "by" | "to" | "for" | "from" | "in" | "on")
                    });
                let stands_out =
                    quoted || (!is_plain && (capitalised || (is_category && !is_verb)));
                // "The man called Ward" need not be asking about men.
                let is_named = closeness == Closeness::Same
                    || (closeness == Closeness::Synonym
                        && !matches!(
                            written,
                            "man" | "woman" | "left" | "right" | "true" | "false"
                        ));
                let (certain, is_exact) = (is_named && stands_out, closeness < Closeness::Part);
                found.push((
                    start..end,
                    closeness,
                    Mention { words: written.to_owned(), places, certain, is_exact, place },
                ));
            }
        }
    }

    // Of overlapping readings, the longer wins, unless it is a typo around an exact one.
    let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
    found.sort_by_key(|(at, closeness, _)| {
        (
            std::cmp::Reverse(at.len() * 2 - usize::from(*closeness == Closeness::Typo) * 3 / 2),
            *closeness,
        )
    });
    let mut kept: Vec<(Range<usize>, Mention)> = Vec::new();
    for (at, closeness, mention) in &found {
        let repeats_exact = *closeness == Closeness::Typo
            && found
                .iter()
                .any(|(_, it, other)| *it < Closeness::Typo && other.places == mention.places);
        if !repeats_exact && !kept.iter().any(|(other, _)| overlap(at, other)) {
            kept.push((at.clone(), mention.clone()));
        }
    }
    kept.sort_by_key(|(at, _)| at.start);
    kept.into_iter().map(|(_, mention)| mention).collect()
}

fn best_places(
    columns: &[(ColumnId, &ColumnProfile)],
    folded: &str,
    loosely: bool,
) -> Option<(Closeness, Vec<(ColumnId, String)>)> {
    let mut inflections = vec![words::singular(folded), words::plural(folded)];
    inflections.retain(|it| it != folded);
    let synonyms = synonyms::of(folded);
    let mut matches: Vec<(Closeness, ColumnId, &StoredValue)> = Vec::new();
    for &(id, column) in columns {
        let first = |spelling: &str| column.spellings(spelling).iter().max_by_key(|it| it.rows);
        let is_credible = |it: &&&str| {
            it.len() > 2
                || column.distinct <= 4
                || column.values.iter().take(20).all(|it| it.folded.len() <= 3)
        };
        let synonym = || synonyms.iter().filter(is_credible).find_map(|it| first(it));
        let found = first(folded)
            .map(|it| (Closeness::Same, it))
            .or_else(|| synonym().map(|it| (Closeness::Synonym, it)))
            .or_else(|| {
                inflections.iter().find_map(|it| first(it)).map(|it| (Closeness::Inflected, it))
            })
            .or_else(|| loosely.then(|| loose_match(column, folded))?);
        matches.extend(found.map(|(closeness, value)| (closeness, id, value)));
    }
    let best = matches.iter().map(|it| it.0).min()?;
    // A country may be spelled out in one table and a code in another.
    let close = matches.into_iter().filter(|it| it.0 <= best.max(Closeness::Synonym));
    Some((best, close.map(|(_, id, value)| (id, value.text.clone())).collect()))
}

fn loose_match<'a>(
    column: &'a ColumnProfile,
    folded: &str,
) -> Option<(Closeness, &'a StoredValue)> {
    if folded.chars().count() < 5 {
        return None;
    }
    let first_part = |value: &&StoredValue| {
        value
            .text
            .split(['/', '&', ',', '('])
            .next()
            .is_some_and(|part| words::fold(part) == folded)
    };
    let part = column.starting_with(folded).iter().find(first_part).map(|it| (Closeness::Part, it));
    part.or_else(|| Some((Closeness::Part, sole_category_with(column, folded)?))).or_else(|| {
        // Typos seldom touch the first letters, which keeps the search short.
        let alike = column.starting_with(&folded[..folded.ceil_char_boundary(2)]).iter();
        let scored = alike
            .filter(|it| it.folded.len().abs_diff(folded.len()) <= 2)
            .map(|it| (words::likeness(&it.folded, folded), it));
        let best = scored.filter(|it| it.0 >= TYPO_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((Closeness::Typo, best.1))
    })
}

/// The one value of a short list that has this word: "dairy" for 'Dairy Products'.
fn sole_category_with<'a>(column: &'a ColumnProfile, folded: &str) -> Option<&'a StoredValue> {
    if column.distinct > MOST_CATEGORIES {
        return None;
    }
    let has_word = |value: &&StoredValue| {
        let parts = value.folded.contains(folded).then(|| words::split(&value.text));
        parts.is_some_and(|it| it.len() <= 3 && it.iter().any(|it| it == folded))
    };
    sole(column.values.iter().filter(has_word)).filter(|_| vocabulary::class_of(folded).is_none())
}
