//! Looking around in the parts. A place past either end holds nothing.

use std::ops::Range;

use super::{Cue, DOWNWARD, LISTING, Parser, Part, UPWARD};
use crate::compose::roles;
use crate::plan::{Filter, Term};

impl Parser<'_> {
    pub(super) fn cue(&self, at: usize) -> Option<Cue> {
        if let Part::Cue(cue) = self.parts.get(at)? { Some(*cue) } else { None }
    }

    pub(super) fn table(&self, at: usize) -> Option<usize> {
        if let Part::Table(table) = self.parts.get(at)? { Some(*table) } else { None }
    }

    pub(super) fn term(&self, at: usize) -> Option<&Term> {
        if let Part::Term(term) = self.parts.get(at)? { Some(term) } else { None }
    }

    pub(super) fn implied(&self, at: usize) -> Option<&Term> {
        if let Part::Implied(term) = self.parts.get(at)? { Some(term) } else { None }
    }

    pub(super) fn filter(&self, at: usize) -> Option<&Filter> {
        if let Part::Filter(filter) = self.parts.get(at)? { Some(filter) } else { None }
    }

    pub(super) fn number(&self, at: usize) -> Option<f64> {
        if let Part::Number(number) = self.parts.get(at)? { Some(*number) } else { None }
    }

    pub(super) fn is(&self, at: usize, cues: &[Cue]) -> bool {
        self.cue(at).is_some_and(|it| cues.contains(&it))
    }

    pub(super) fn expect(&self, at: usize, cues: &[Cue]) -> Option<Cue> {
        self.cue(at).filter(|it| cues.contains(it))
    }

    pub(super) fn follows(&self, at: usize, cues: &[Cue]) -> bool {
        self.is(at.wrapping_sub(1), cues)
    }

    pub(super) fn ranks(&self, at: usize) -> bool {
        self.is(at, UPWARD) || self.is(at, DOWNWARD)
    }

    pub(super) fn is_noun(&self, at: usize) -> bool {
        self.table(at).is_some() || self.term(at).is_some()
    }

    pub(super) fn places(&self) -> Range<usize> {
        0..self.parts.len()
    }

    pub(super) fn find(&self, cues: &[Cue]) -> Option<usize> {
        self.places().find(|it| self.is(*it, cues))
    }

    /// The first place from `at` on that has none of these cues.
    pub(super) fn past(&self, at: usize, cues: &[Cue]) -> usize {
        (at..).find(|it| !self.is(*it, cues)).unwrap_or(at)
    }

    /// The last place before `at` that has none of these cues.
    pub(super) fn before(&self, at: usize, cues: &[Cue]) -> Option<usize> {
        (0..at).rfind(|it| !self.is(*it, cues))
    }

    /// The noun of a phrase that starts here: "tracks" in "different jazz album tracks".
    pub(super) fn head(&self, at: usize) -> Option<usize> {
        let is_modifier = |it: &usize| {
            self.filter(*it).is_some()
                || self.is(*it, &[Cue::Distinct])
                || (self.is(*it, &[Cue::Or, Cue::And]) && *it > at && self.filter(it + 1).is_some())
                || (self.table(*it).is_some() && self.is_noun(it + 1))
        };
        (at..).find(|it| !is_modifier(it)).filter(|it| self.is_noun(*it))
    }

    /// Where the clause that goes on at `at` ends.
    pub(super) fn clause_end(&self, at: usize) -> usize {
        let ends = |it: &usize| {
            self.is(*it, &[Cue::Stop, Cue::Ask, Cue::But, Cue::Sort, Cue::Each, Cue::Not])
                || self.is(*it, LISTING)
        };
        (at..self.parts.len()).find(ends).unwrap_or(self.parts.len())
    }

    /// The table that "of the …" names after a list of terms.
    pub(super) fn owner(&self, at: usize) -> Option<usize> {
        let is_listed = |it: &usize| self.term(*it).is_some() || self.is(*it, LISTING);
        let of = (at..).find(|it| !is_listed(it))?;
        self.expect(of, &[Cue::Of, Cue::Each])?;
        let is_adjective = |it: &usize| {
            self.ranks(*it) || self.implied(*it).is_some() || self.number(*it).is_some()
        };
        let start = (self.past(of, &[Cue::Of, Cue::Each])..).find(|it| !is_adjective(it))?;
        self.table(self.head(start)?)
    }

    /// The place of the first noun that is not one to group by.
    pub(super) fn first_noun(&self) -> Option<usize> {
        let is_free = |it: &usize| self.is_noun(*it) && !self.follows(*it, &[Cue::Each]);
        self.head(
            self.places().find(is_free).or_else(|| self.places().find(|it| self.is_noun(*it)))?,
        )
    }

    /// The table whose rows the question is about.
    pub(super) fn subject(&self) -> Option<usize> {
        let at = self.first_noun()?;
        match self.term(at) {
            Some(Term::Count(table)) => Some(*table),
            Some(term) => self.owner(at).or(Some(term.table())),
            None => self.table(at),
        }
    }

    pub(super) fn is_measure(&self, term: &Term) -> bool {
        term.column().map_or(!matches!(term, Term::Row(_) | Term::Period(..)), |it| {
            roles::is_quantity(self.catalog, it)
        })
    }

    pub(super) fn ascends(&self, from: usize, to: usize) -> bool {
        self.joiner.ascends(from, to, &self.plan.via)
    }

    pub(super) fn replace(&mut self, places: Range<usize>, part: Part) {
        self.parts.splice(places, [part]);
    }

    pub(super) fn remove(&mut self, places: impl IntoIterator<Item = usize>) {
        let places = Vec::from_iter(places);
        let mut all = 0..;
        self.parts.retain(|_| all.next().is_some_and(|it| !places.contains(&it)));
    }
}
