//! Words that name something in the database: a table, a column or a stored value.

use super::Lattice;
use crate::catalog::{ColumnId, Kind};
use crate::compose::english::Cue;
use crate::compose::names::{Link, Target};
use crate::compose::{Part, roles, tokens};
use crate::plan::{Filter, Term};
use crate::words;

impl Lattice<'_> {
    pub(super) fn add_name(&mut self, Link { words, target, cost, is_specific }: &Link) {
        let catalog = self.catalog;
        let first = self.word(words.start);
        let id = match *target {
            Target::Table(table)
                if *cost > 0.0 && (first.ends_with("ed") || first.ends_with("ing")) =>
            {
                return self.add(words.clone(), [Part::Cue(Cue::Verb), Part::Table(table)], *cost);
            }
            Target::Table(table) => return self.add(words.clone(), [Part::Table(table)], *cost),
            Target::Column(id) => id,
        };
        if catalog.column(id).kind == Kind::Binary {
            return;
        }
        let flag = roles::flag(catalog, id).filter(|_| *is_specific);
        let said = words::stems(&self.phrase(words.clone()));
        let names_parent = catalog.parents_of(id).any(|key| {
            let parent = words::stems(&catalog.tables[key.table].name);
            said.iter().all(|it| parent.contains(it))
        });
        let doubt = if flag.is_some() || (names_parent && roles::is_numeric(catalog, id)) {
            0.5
        } else {
            0.0
        };
        let term = [Part::Term(Term::Column(id))];
        self.add(words.clone(), term.clone(), cost + doubt);
        if catalog.column(id).kind == Kind::Text && !catalog.is_identifier(id) && *is_specific {
            // "The region name" and "the name of the region" are the region.
            let is_name = |at: usize| matches!(self.word(at), "name" | "names");
            let of = words
                .start
                .checked_sub(1 + usize::from(self.word(words.start.wrapping_sub(1)) == "the"));
            let start = of
                .filter(|it| self.word(*it) == "of" && is_name(it.wrapping_sub(1)))
                .map(|it| it - 1);
            let around = start
                .map(|it| it..words.end)
                .or(is_name(words.end).then(|| words.start..words.end + 1));
            around.into_iter().for_each(|it| self.add(it, term.clone(), cost + 0.2));
        }
        if let Some([yes, _]) = flag {
            self.add(words.clone(), [Part::Filter(Filter::is(id, yes))], *cost);
        }
        if *is_specific
            && !names_parent
            && catalog.parents_of(id).any(|key| !catalog.is_plain_reference(id, key))
        {
            self.add(words.clone(), [Part::Role(id)], (cost - 0.7).max(0.05));
        }
        let label = roles::label(catalog, id.table);
        if label.first() == Some(&id) && matches!(&*self.phrase(words.clone()), "name" | "names") {
            let start =
                words.start - usize::from(words.start > 0 && self.word(words.start - 1) == "full");
            let parts = Vec::from_iter(label.into_iter().map(|it| Part::Term(Term::Column(it))));
            self.add(start..words.end, parts, 0.2);
        }
    }

    pub(super) fn add_values(&mut self) {
        let catalog = self.catalog;
        for mention in &self.question.mentions {
            let words = tokens::within(&self.tokens, &mention.place);
            for (id, value) in &mention.places {
                let distinct = catalog.profile(*id).map_or(1, |it| it.distinct.max(1));
                let is_ordinary = words.len() == 1 && self.tokens[words.start].is_known;
                let chance = match (mention.certain, distinct <= 50 || words.len() > 1) {
                    (true, _) => 0.0,
                    (false, true) => 0.15,
                    (false, false) if is_ordinary || !mention.is_exact => 1.6,
                    (false, false) => 0.5,
                };
                let spelling =
                    match words::likeness(&words::fold(&mention.words), &words::fold(value)) {
                        1.0 => 0.0,
                        _ if mention
                            .places
                            .iter()
                            .any(|it| words::fold(&it.1) == words::fold(&mention.words)) =>
                        {
                            0.7
                        }
                        likeness => 0.3 - 0.2 * likeness as f32,
                    };
                // Things are often named for what they belong to, and seldom the other way round.
                let is_label = |it: &ColumnId| roles::label(catalog, it.table).contains(it);
                let is_above = |it: &ColumnId| {
                    it.table != id.table
                        && is_label(it)
                        && roles::descends(catalog, id.table, it.table)
                };
                let namesake = if is_label(id) && mention.places.iter().any(|it| is_above(&it.0)) {
                    0.6
                } else {
                    0.0
                };
                let cost = chance + spelling + namesake + if is_label(id) { 0.0 } else { 0.05 };
                self.add(words.clone(), [Part::Filter(Filter::is(*id, value))], cost);
            }
        }
    }
}
