//! The words that a database and a question's context have, and the ways to spell them.

use std::collections::{BTreeSet, HashSet};

use querent_sql::catalog::Catalog;
use querent_sql::vocabulary::{self, IDEAS, root};
use querent_sql::words;

/// A column with no more values than this holds kinds of things, as a column's name would.
const MOST_KINDS: u64 = 60;
/// A value with more words is prose, which has every word in it somewhere.
const MOST_VALUE_WORDS: usize = 8;
/// Below this share of plainly English words, names are in another language or in code.
const LEAST_ENGLISH: f64 = 0.25;

pub(super) struct Lexicon<'a> {
    catalog: &'a Catalog,
    /// The words of names and synonyms, in the singular.
    pub names: BTreeSet<String>,
    /// The words of comments.
    described: BTreeSet<String>,
    /// The roots of those, of the context, and of the ideas that they stand for.
    roots: HashSet<String>,
    table_roots: HashSet<String>,
}

impl<'a> Lexicon<'a> {
    pub fn of(catalog: &'a Catalog, context: &[&str]) -> Self {
        let (mut names, mut described, mut table_roots) =
            (BTreeSet::new(), BTreeSet::new(), HashSet::new());
        for table in &catalog.tables {
            for name in table.synonyms.iter().chain([&table.name]).chain(&table.schema) {
                table_roots.extend(content_words(name).map(|it| root(&it)));
                names.extend(content_words(name));
            }
            described.extend(table.comment.iter().flat_map(|it| content_words(it)));
            for column in &table.columns {
                let own = column.synonyms.iter().chain(&column.choices).chain([&column.name]);
                names.extend(own.flat_map(|it| content_words(it)));
                described.extend(column.comment.iter().flat_map(|it| content_words(it)));
            }
        }
        let mut roots: HashSet<String> = names.iter().map(|it| root(it)).collect();
        let ideas = IDEAS.iter().filter(|idea| idea.stored.iter().any(|it| roots.contains(it)));
        let implied: Vec<&String> = ideas.flat_map(|it| &it.spoken).collect();
        roots.extend(implied.into_iter().cloned());
        roots.extend(described.iter().map(|it| root(it)));
        roots.extend(context.iter().flat_map(|it| content_words(it)).map(|it| root(&it)));
        Self { catalog, names, described, roots, table_roots }
    }

    /// Whether a word that is absent from it is absent from the data.
    pub fn is_legible(&self) -> bool {
        let long = || self.names.iter().chain(&self.described).filter(|it| it.len() > 3);
        // A name may be run together, as `orderdate` is.
        let has_english = |name: &&String| {
            let halves = name.char_indices().flat_map(|(at, _)| [&name[..at], &name[at..]]);
            halves.filter(|it| it.len() > 3).any(vocabulary::is_english_name)
        };
        let english = long().filter(has_english).count();
        english > 1 && english as f64 >= LEAST_ENGLISH * long().count() as f64
    }

    pub fn names_rows(&self, word: &str) -> bool {
        self.table_roots.contains(&root(word))
    }

    /// Whether it has the word in any form: inflected, abbreviated, run together or mistyped.
    pub fn has(&self, word: &str) -> bool {
        let singular = words::singular(word);
        let is_form = |name: &String| {
            abbreviates(name, &singular)
                || abbreviates(&singular, name)
                || self.is_part(&singular, name)
                || self.is_part(name, &singular)
                || vocabulary::is_slip(&singular, name)
        };
        self.roots.contains(&root(word)) || self.names.iter().any(is_form)
    }

    /// Whether these neighbouring words are one name, run together or by their initials.
    pub fn has_together(&self, run: &[&str]) -> bool {
        let initials: String = run.iter().filter_map(|it| it.chars().next()).collect();
        self.roots.contains(&root(&run.concat()))
            || (run.len() > 2
                && self.names.contains(&initials)
                && !vocabulary::is_english_name(&initials))
    }

    /// Whether a column of few values has it in one.
    pub fn has_kind(&self, word: &str) -> bool {
        let wanted = root(word);
        let start = &wanted[..wanted.floor_char_boundary(3)];
        let profiles = self.catalog.all_columns().filter_map(|it| self.catalog.profile(it));
        let values = profiles.filter(|it| it.distinct <= MOST_KINDS).flat_map(|it| &it.values);
        values.filter(|it| it.folded.contains(start)).any(|value| {
            let parts = words::split(&value.text);
            parts.len() <= MOST_VALUE_WORDS && parts.iter().any(|it| root(it) == wanted)
        })
    }

    /// "paper" is part of `citedpaperid`, but "age" is no part of `language`.
    fn is_part(&self, part: &str, whole: &str) -> bool {
        let fits = |rest: &str| self.is_word(rest) || rest.len() == 1;
        (part.len() > 4 && whole.contains(part))
            || (part.len() > 2
                && whole.strip_prefix(part).or_else(|| whole.strip_suffix(part)).is_some_and(fits))
    }

    fn is_word(&self, word: &str) -> bool {
        self.names.contains(word) || vocabulary::is_english_name(word)
    }
}

fn content_words(text: &str) -> impl Iterator<Item = String> + use<> {
    let letters = words::split(text).into_iter().map(|it| it.replace(char::is_numeric, ""));
    letters.filter(|it| it.len() > 1 && !vocabulary::is_grammar(it)).map(|it| words::singular(&it))
}

/// `cust` and `cstmr` for customer. A whole word abbreviates nothing: `count` is not country.
fn abbreviates(short: &str, word: &str) -> bool {
    if short.len() < 3 || short.len() >= word.len() || short.chars().next() != word.chars().next() {
        return false;
    }
    let mut letters = word.chars();
    let is_skeleton = !short.chars().skip(1).any(|it| "aiou".contains(it))
        && short.chars().all(|it| letters.any(|letter| letter == it));
    (word.starts_with(short) || is_skeleton) && !vocabulary::is_english_name(short)
}
