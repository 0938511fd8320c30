//! The tables and columns that some words of a question may name.

use std::collections::HashMap;
use std::ops::Range;

use super::english::{self, is_in};
use super::tokens::Token;
use crate::catalog::{Catalog, ColumnId};
use crate::{vocabulary, words};

/// Past this, a likeness is chance.
const MOST_COST: f32 = 1.45;
/// Endings that are often run together with the rest of a name, as in `petid`.
const ENDINGS: [&str; 9] = ["id", "name", "code", "type", "date", "year", "number", "no", "title"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Table(usize),
    Column(ColumnId),
}

pub(super) struct Link {
    pub words: Range<usize>,
    pub target: Target,
    /// 0 for the very name.
    pub cost: f32,
    /// The words have a part of a column's name that is not its table's, nor that of its parent.
    pub is_specific: bool,
}

struct Linker<'a> {
    tokens: &'a [Token],
    /// For a word of a name, what it costs to take each token for it.
    likenesses: HashMap<String, Vec<Option<f32>>>,
    links: Vec<Link>,
}

pub(super) fn links(tokens: &[Token], catalog: &Catalog) -> Vec<Link> {
    let mut linker = Linker { tokens, likenesses: HashMap::new(), links: Vec::new() };
    let nouns = Vec::from_iter(catalog.tables.iter().flat_map(|it| words::stems(&it.name)));
    for (place, table) in catalog.tables.iter().enumerate() {
        let own = words::stems(&table.name);
        for name in table.synonyms.iter().chain([&table.name]).flat_map(|it| spellings(it, &nouns))
        {
            linker.find(&name, Target::Table(place), &[]);
        }
        for id in catalog.columns_of(place) {
            let column = catalog.column(id);
            for name in
                column.synonyms.iter().chain([&column.name]).flat_map(|it| spellings(it, &nouns))
            {
                linker.find(&name, Target::Column(id), &own);
            }
        }
    }
    let mut links = linker.links;
    let key = |it: &Link| (it.words.start, it.words.end, it.target);
    links.sort_by(|a, b| key(a).cmp(&key(b)).then(a.cost.total_cmp(&b.cost)));
    links.dedup_by_key(|it| key(it));
    links
}

/// A name's words, and the same with any that are run together or shortened written out.
fn spellings(name: &str, nouns: &[String]) -> Vec<Vec<String>> {
    let whole = words::stems(name);
    let apart = |word: &String| {
        let after_noun = nouns
            .iter()
            .filter(|it| it.len() > 2 && word.len() > it.len() + 1 && word.starts_with(*it));
        let before_ending = || ENDINGS.iter().find_map(|it| word.strip_suffix(it)).map(str::len);
        match after_noun.map(String::len).max().or_else(before_ending).map(|at| word.split_at(at)) {
            Some(("f", "name")) => vec!["first".to_owned(), "name".to_owned()],
            Some(("l" | "sur", "name")) => vec!["last".to_owned(), "name".to_owned()],
            Some((start, end)) if start.len() > 2 && !nouns.contains(word) => {
                vec![start.to_owned(), end.to_owned()]
            }
            _ => vec![word.clone()],
        }
    };
    let in_full = whole.iter().flat_map(apart).map(|it| english::in_full(&it).to_owned());
    let mut all = vec![in_full.collect(), whole];
    all.dedup();
    all
}

impl Linker<'_> {
    /// `table` has the words of a column's table, which a question need not repeat.
    fn find(&mut self, name: &[String], target: Target, table: &[String]) {
        for part in name.iter().filter(|it| !self.likenesses.contains_key(*it)).collect::<Vec<_>>()
        {
            let root = vocabulary::root(part);
            let costs = self.tokens.iter().map(|it| likeness(it, part, &root)).collect();
            self.likenesses.insert(part.clone(), costs);
        }
        let joined = name.concat();
        for start in 0..self.tokens.len() {
            let is_run_together = |end: &usize| {
                let run = self.tokens.get(start..*end).unwrap_or_default();
                joined.starts_with(&self.tokens[start].stem)
                    && run.iter().map(|it| it.stem.as_str()).collect::<String>() == joined
            };
            if let Some(end) = (start + 1..start + 4).find(is_run_together) {
                self.links.push(Link { words: start..end, target, cost: 0.0, is_specific: true });
            }
            let initials = self.tokens[start..].iter().map(|it| it.text.chars().next());
            if (3..6).contains(&joined.len())
                && initials.take(joined.len()).eq(joined.chars().map(Some))
            {
                let words = start..start + joined.len();
                if self.tokens[words.clone()].iter().filter(|it| it.is_grammar).count() <= 1 {
                    self.links.push(Link { words, target, cost: 0.9, is_specific: true });
                }
            }
            if name.iter().any(|it| self.likenesses[it][start].is_some()) {
                self.extend(name, target, table, start);
            }
        }
    }

    /// Takes the words from `start` on for words of the name, in any order.
    fn extend(&mut self, name: &[String], target: Target, table: &[String], start: usize) {
        let (mut missing, mut cost, mut is_specific) = (Vec::from_iter(name), 0.0, false);
        let is_table = |part: &String| table.iter().any(|it| it.starts_with(part.as_str()));
        let is_generic = |part: &String| is_in("generic", part);
        let head = name.iter().rev().find(|it| !is_generic(it) && !is_table(it));
        let (mut says_much, mut says_only_table) = (false, !table.is_empty());
        for (at, token) in self.tokens.iter().enumerate().skip(start) {
            let costs = missing
                .iter()
                .enumerate()
                .filter_map(|(part, it)| Some((part, self.likenesses[*it][at]?)));
            let is_glue = matches!(
                token.text.as_str(),
                "of" | "the"
                    | "their"
                    | "each"
                    | "in"
                    | "on"
                    | "to"
                    | "per"
                    | "by"
                    | "at"
                    | "is"
                    | "has"
            );
            match costs.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some(_) if is_glue && at == start => return,
                Some((part, own)) => {
                    let part = missing.remove(part);
                    cost += own;
                    is_specific |= !is_table(part) && !is_generic(part) && part != "id";
                    says_only_table &= is_table(part);
                    says_much |= !is_generic(part) || name.last() == Some(part);
                }
                None if is_glue && at > start && !missing.is_empty() => {
                    cost += if token.text == "each" { 0.4 } else { 0.05 };
                    continue;
                }
                // "Cell phone" says one word twice.
                None if at > start
                    && name.iter().any(|it| self.likenesses[it][at].is_some_and(|it| it > 0.0)) =>
                {
                    cost += 0.15
                }
                None => return,
            }
            let left_out = |part: &&String| match (target, part.as_str()) {
                (Target::Table(_), _) if name.last() == Some(*part) => 1.0,
                (Target::Table(_), _) => 0.6,
                (_, "of" | "is" | "has" | "the" | "at" | "on") => 0.0,
                _ if is_table(part) => 0.02,
                (_, "id") => 0.6,
                _ if is_generic(part) => 0.25,
                _ if head == Some(*part) && name.last() == Some(*part) => 0.8,
                _ => 0.5,
            };
            let vagueness = if says_only_table && !missing.is_empty() { 0.4 } else { 0.0 };
            let cost = cost + vagueness + missing.iter().map(left_out).sum::<f32>();
            if cost < MOST_COST && says_much {
                self.links.push(Link { words: start..at + 1, target, cost, is_specific });
            }
        }
    }
}

fn likeness(token: &Token, part: &str, root: &str) -> Option<f32> {
    let word = token.stem.as_str();
    let lines = english::synonym_lines(root);
    if word == part {
        Some(0.0)
    } else if token.is_grammar {
        None
    } else if token.root == root {
        Some(0.2)
    } else if english::synonym_lines(&token.root).iter().any(|it| lines.contains(it)) {
        Some(0.45)
    } else if part.len() > 2 && word.len() > part.len() + 1 && word.starts_with(part) {
        // "Independence" is `indep`, but a "manager" is no `man`.
        Some(if part.len() > 3 { 0.4 } else { 0.6 })
    } else if word.len() > 3 && part.starts_with(word) && !token.is_known {
        Some(0.5)
    } else if token.root.len() > 4
        && root.len() > 4
        && (root.starts_with(&token.root) || token.root.starts_with(root))
    {
        Some(0.6)
    } else {
        (!token.is_known && word.len() > 4 && vocabulary::is_slip(word, part)).then_some(0.4)
    }
}
