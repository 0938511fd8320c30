//! Counts, sums, averages and extremes.

use super::{Cue, GLUE, LISTING, Parser, Part};
use crate::compose::roles;
use crate::plan::{Function, Term};

const FUNCTIONS: &[Cue] = &[Cue::Sum, Cue::Average, Cue::Max, Cue::Min, Cue::Highest, Cue::Lowest];

impl Parser<'_> {
    pub(super) fn count(&mut self, at: usize) -> Option<()> {
        self.expect(at, &[Cue::Count])?;
        let start = self.past(at + 1, &[Cue::Of, Cue::Sum, Cue::Count]);
        let Some(head) = self.head(start) else { return self.lone_count(at) };
        let distinct = (at.saturating_sub(1)..head).find(|it| self.is(*it, &[Cue::Distinct]));
        let units = self
            .implied(head + 1)
            .filter(|_| self.table(head).is_some() && distinct.is_none())
            .cloned();
        if self.follows(at, &[Cue::Each, Cue::By])
            && self.term(head).is_some_and(|it| self.is_measure(it))
        {
            self.remove(at..start);
            return Some(());
        }
        self.parts[head] = Part::Term(units.clone().or(self.counted(head, distinct.is_some()))?);
        self.remove(units.map(|_| head + 1));
        if distinct.is_some() && self.is(head + 1, &[Cue::And]) && self.term(head + 2).is_some() {
            self.parts[head + 2] = Part::Term(self.counted(head + 2, true)?);
        }
        self.awkwardness += if self.is_noun(at.wrapping_sub(1)) { 0.5 } else { 0.0 };
        let total = self.follows(at, &[Cue::Sum]).then(|| at - 1);
        self.remove((at..start).chain(distinct).chain(total));
        Some(())
    }

    /// "How many" of a noun. Of a quantity, that is its sum.
    pub(super) fn counted(&self, at: usize, is_distinct: bool) -> Option<Term> {
        let Some(term) = self.term(at).cloned() else { return self.table(at).map(Term::Count) };
        Some(match term {
            _ if term.is_aggregate() => term,
            _ if self.is_measure(&term) && !is_distinct => Term::aggregate(Function::Sum, term),
            _ => Term::aggregate(Function::CountDistinct, term),
        })
    }

    /// "Order count", or "and the count".
    fn lone_count(&mut self, at: usize) -> Option<()> {
        (!self.ranks(at + 1)).then_some(())?;
        if let Some(table) = self.table(at.wrapping_sub(1)) {
            self.replace(at - 1..at + 1, Part::Term(Term::Count(table)));
            return Some(());
        }
        let table = self.finest_table()?;
        self.parts[at] = Part::Term(Term::Count(table));
        self.strain += 0.4;
        Some(())
    }

    /// Of the tables in the question, the one with the most detail.
    pub(super) fn finest_table(&self) -> Option<usize> {
        let named =
            self.places().filter_map(|it| self.table(it).or(self.term(it).map(Term::table)));
        named.reduce(|finest, it| if self.ascends(it, finest) { it } else { finest })
    }

    /// "The average and maximum weight and age" are four terms.
    pub(super) fn function(&mut self, at: usize) -> Option<()> {
        self.expect(at, FUNCTIONS)?;
        let last = self.before(self.past(at, &[FUNCTIONS, LISTING].concat()), LISTING)?;
        let head = self.head(self.past(last + 1, &[Cue::Of]))?;
        let first = self.term(head)?.clone();
        if self.ranks(at) && !self.asks_for_extreme(at, head) {
            return None;
        }
        // "The highest average price" ranks by an average.
        let is_nested = |it: usize| self.ranks(it) && self.is(it + 1, &[Cue::Sum, Cue::Average]);
        (!is_nested(at)).then_some(())?;
        let functions = Vec::from_iter((at..=last).filter_map(|it| function_of(self.cue(it)?)));
        let (mut terms, mut end) = (vec![first], head + 1);
        while self.is(end, LISTING) {
            let next = self.past(end, LISTING);
            let is_bare = |it: &&Term| {
                it.column()
                    .is_some_and(|id| self.is_measure(it) && !roles::holds_years(self.catalog, id))
            };
            let Some(term) = self.term(next).filter(is_bare) else { break };
            terms.push(term.clone());
            end = next + 1;
        }
        let mut listed = Vec::new();
        for (function, term) in
            terms.iter().flat_map(|term| functions.iter().map(move |it| (*it, term)))
        {
            listed.extend([Part::Cue(Cue::And), Part::Term(self.applied(function, term)?)]);
        }
        let modifiers =
            Vec::from_iter(self.parts[self.past(last + 1, &[Cue::Of])..head].iter().cloned());
        self.parts.splice(at..end, modifiers.into_iter().chain(listed.into_iter().skip(1)));
        Some(())
    }

    /// "What is the highest price" asks for a number, and "which has the highest price" for a row.
    fn asks_for_extreme(&self, at: usize, head: usize) -> bool {
        let is_listed = self.follows(at, LISTING) || self.follows(at, &[Cue::Ask, Cue::Stop]);
        let is_opening = self.before(at, GLUE).is_none_or(|it| {
            self.is(it, &[Cue::Ask]) && !self.follows(at, &[Cue::With, Cue::Verb])
        });
        let is_compared = self.follows(at, &[Cue::Than, Cue::More, Cue::Less]);
        is_compared || ((is_listed || is_opening) && self.table(head + 1).is_none())
    }

    fn applied(&self, function: Function, term: &Term) -> Option<Term> {
        let is_extreme = matches!(function, Function::Min | Function::Max);
        match term {
            Term::Aggregate(Function::Sum, of) => Some(Term::Aggregate(function, of.clone())),
            Term::Count(_) | Term::Aggregate(Function::CountDistinct, _) => {
                (function == Function::Sum).then(|| term.clone())
            }
            _ if term.is_aggregate() => None,
            _ => (is_extreme || self.is_measure(term))
                .then(|| Term::aggregate(function, term.clone())),
        }
    }
}

fn function_of(cue: Cue) -> Option<Function> {
    match cue {
        Cue::Sum => Some(Function::Sum),
        Cue::Average => Some(Function::Average),
        Cue::Max | Cue::Highest => Some(Function::Max),
        Cue::Min | Cue::Lowest => Some(Function::Min),
        _ => None,
    }
}
