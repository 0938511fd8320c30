//! The likeliest way to connect some tables along their keys.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{Filter, Plan, Term};
use crate::catalog::{Catalog, ColumnId, Relationship};
use crate::mend::paths::{Path, sole};
use crate::words;

const MOST_STEPS: usize = 5;
const MOST_PATHS: usize = 1500;

/// Each table but the first hangs from an earlier one.
#[derive(Debug)]
pub(crate) struct Tree<'a> {
    pub tables: Vec<usize>,
    /// The one at `n` attaches the table at `n + 1`.
    pub steps: Vec<&'a Relationship>,
    /// Another way would have been as likely.
    pub is_ambiguous: bool,
    /// It pairs rows that only have a parent in common.
    pub has_peak: bool,
}

type Sought = (Vec<usize>, Vec<ColumnId>);

pub(crate) struct Joiner<'a> {
    pub catalog: &'a Catalog,
    trees: RefCell<HashMap<Sought, Option<Rc<Tree<'a>>>>>,
}

impl<'a> Joiner<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, trees: RefCell::default() }
    }

    /// It starts with the first of the tables.
    pub fn tree(&self, tables: &[usize], via: &[ColumnId]) -> Option<Rc<Tree<'a>>> {
        let mut sought = vec![*tables.first()?];
        sought.extend(tables.iter().filter(|it| **it != tables[0]));
        sought[1..].sort_unstable();
        sought.dedup();
        let mut trees = self.trees.borrow_mut();
        let entry = trees.entry((sought, via.to_vec()));
        entry.or_insert_with_key(|(sought, via)| self.grow(sought, via).map(Rc::new)).clone()
    }

    /// Whether each row of `from` has one row of `to` at most.
    pub fn ascends(&self, from: usize, to: usize, via: &[ColumnId]) -> bool {
        self.tree(&[from, to], via).is_some_and(|it| it.ascends_from(from, &it.tables))
    }

    /// The rows of `table` that have rows as `plan` describes them. Unlike a join, it repeats none.
    pub fn having(&self, table: usize, mut plan: Plan) -> Option<Filter> {
        let read = Vec::from_iter(plan.filters.iter().flat_map(Filter::tables));
        let tree = self.tree(&[&[table], &read[..], &plan.related].concat(), &plan.via)?;
        let step = sole(tree.steps.iter().filter(|it| it.across_from(table).is_some()));
        let pair = step.filter(|it| it.parent == table && !read.contains(&table));
        let (reference, key) = match pair.and_then(|it| sole(it.pairs())) {
            Some(pair) => {
                plan.related.retain(|it| *it != table);
                pair
            }
            None => self.catalog.key_of(table).map(|it| (it, it))?,
        };
        Some(Filter::among(key, Plan { outputs: vec![Term::Column(reference)], ..plan }))
    }

    fn grow(&self, sought: &[usize], via: &[ColumnId]) -> Option<Tree<'a>> {
        let tables = vec![sought[0]];
        let mut tree = Tree { tables, steps: Vec::new(), is_ambiguous: false, has_peak: false };
        while sought.iter().any(|it| !tree.tables.contains(it)) {
            let mut paths = self.paths(&tree.tables, sought);
            paths.sort_by_cached_key(|it| self.unlikelihood(it, via));
            let (best, others) = paths.split_first()?;
            let is_rival = |it: &Path<'_>| {
                it.end() == best.end() && self.unlikelihood(it, via) == self.unlikelihood(best, via)
            };
            tree.is_ambiguous |= others.iter().any(is_rival);
            tree.has_peak |= best.has_peak();
            tree.tables.extend(&best.tables[1..]);
            tree.steps.extend(&best.steps);
        }
        Some(tree)
    }

    /// From any of `starts` to any other table that is sought, the short ones first.
    fn paths(&self, starts: &[usize], sought: &[usize]) -> Vec<Path<'a>> {
        let mut open =
            Vec::from_iter(starts.iter().map(|it| Path { tables: vec![*it], steps: Vec::new() }));
        let (mut arrived, mut next) = (Vec::new(), 0);
        while let Some(path) = open.get(next).filter(|it| it.steps.len() < MOST_STEPS).cloned() {
            next += 1;
            for step in &self.catalog.relationships {
                let is_new = |it: &usize| !path.tables.contains(it) && !starts.contains(it);
                let Some(table) = step.across_from(path.end()).filter(is_new) else { continue };
                let longer = Path {
                    tables: [&path.tables[..], &[table]].concat(),
                    steps: [&path.steps[..], &[step]].concat(),
                };
                if sought.contains(&table) {
                    arrived.push(longer);
                } else if open.len() < MOST_PATHS {
                    open.push(longer);
                }
            }
        }
        arrived
    }

    fn unlikelihood(&self, path: &Path<'_>, via: &[ColumnId]) -> usize {
        let of_step = |step: &&Relationship| match step.pairs().next() {
            Some((reference, _)) if via.contains(&reference) => 1,
            Some((reference, key)) if self.catalog.is_plain_reference(reference, key) => 10,
            _ => 14,
        };
        let turns = usize::from(!path.only_ascends());
        path.steps.iter().map(of_step).sum::<usize>() + 25 * usize::from(path.has_peak()) + turns
    }
}

impl Tree<'_> {
    /// The step that attaches a table, and the table that it hangs from.
    pub fn above(&self, table: usize) -> Option<(&Relationship, usize)> {
        let step = self.steps[self.tables.iter().position(|it| *it == table)?.checked_sub(1)?];
        Some((step, step.across_from(table)?))
    }

    /// A table, and those between it and the first.
    pub fn lineage(&self, table: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(table), |it| Some(self.above(*it)?.1))
    }

    /// Whether joining the tables `among` repeats no row of `table`.
    pub fn ascends_from(&self, table: usize, among: &[usize]) -> bool {
        let lineage = Vec::from_iter(self.lineage(table));
        among.iter().all(|other| {
            self.above(*other)
                .is_none_or(|(step, _)| (step.child == *other) == lineage.contains(other))
        })
    }
}

impl Catalog {
    /// The one column that identifies a table's rows.
    pub fn key_of(&self, table: usize) -> Option<ColumnId> {
        let declared =
            sole(&self.tables[table].primary_key).map(|it| ColumnId { table, column: *it });
        declared.or_else(|| self.columns_of(table).find(|it| self.is_referenced(*it)))
    }

    /// Whether a reference is named for what it refers to, and not for a part that its row plays.
    pub(crate) fn is_plain_reference(&self, reference: ColumnId, key: ColumnId) -> bool {
        let known = [&self.tables[key.table].name, &self.column(key).name]
            .map(|it| words::stems(it))
            .concat();
        let is_known =
            |word: &String| word == "id" || known.iter().any(|it| it.starts_with(word.as_str()));
        let name = words::stems(&self.column(reference).name);
        name.iter().all(is_known) || name.concat() == known.concat()
    }
}
