//! Shares, growth, running totals and rounding.

use super::{Cue, Parser, Part};
use crate::plan::{Filter, Function, Term, Test};

impl Parser<'_> {
    pub(super) fn decimals(&mut self, at: usize) -> Option<()> {
        self.expect(at + 1, &[Cue::Decimals])?;
        self.plan.decimals = Some(self.number(at).filter(|it| (0.0..10.0).contains(it))? as usize);
        self.remove([at, at + 1]);
        Some(())
    }

    /// A noun as something that adds up: the rows of a table, or a quantity.
    fn total(&self, at: usize) -> Option<Term> {
        let total = self.counted(at, false)?;
        matches!(total, Term::Count(_) | Term::Aggregate(Function::Sum, _)).then_some(total)
    }

    /// "What share of sales in 2024 came from Peru": the last filter picks the part.
    pub(super) fn share(&mut self, at: usize) -> Option<()> {
        self.expect(at, &[Cue::Share])?;
        let head = self.head(self.past(at + 1, &[Cue::Of, Cue::Sum]))?;
        let total = self.total(head)?;
        let is_grouped = self.find(&[Cue::Each, Cue::By]).is_some();
        let part = self.places().rfind(|it| self.filter(*it).is_some());
        let is_predicate = |it: &usize| {
            *it > head && (head..*it).any(|it| self.is(it, &[Cue::Is, Cue::Verb, Cue::With]))
        };
        let part = if is_grouped { part.filter(is_predicate) } else { Some(part?) };
        let filters = Vec::from_iter(part.and_then(|it| self.filter(it).cloned()));
        self.parts[head] = Part::Term(Term::Share(Box::new(total), filters));
        self.remove([at].into_iter().chain(part).chain(self.find(&[Cue::Percent])));
        Some(())
    }

    /// In percent, between two periods. The question may want a difference unless it says so.
    pub(super) fn growth(&mut self, at: usize) -> Option<()> {
        self.expect(at, &[Cue::Growth])?;
        let percent = self.find(&[Cue::Percent, Cue::Share])?;
        let start = |it: usize| match self.filter(it)? {
            Filter::Test(_, Test::During(start, Some(_))) => Some(((*start)?, it)),
            _ => None,
        };
        let mut periods = Vec::from_iter(self.places().filter_map(start));
        periods.sort_unstable();
        let [(_, from), (_, to)] = periods[..] else { return None };
        let filters = [self.filter(from)?.clone(), self.filter(to)?.clone()];
        let noun = self.places().find(|it| self.term(*it).is_some()).or(self.first_noun())?;
        self.parts[noun] = Part::Term(Term::Growth(Box::new(self.total(noun)?), Box::new(filters)));
        self.remove([at, percent, from, to].into_iter().chain(self.find(&[Cue::Versus])));
        Some(())
    }

    pub(super) fn running_total(&mut self, at: usize) -> Option<()> {
        self.expect(at, &[Cue::Running])?;
        let is_running = |it: usize| matches!(self.term(it), Some(Term::Running(_)));
        if !self.places().any(is_running) {
            let head = self.head(self.past(at + 1, &[Cue::Of]))?;
            self.parts[head] = Part::Term(Term::Running(Box::new(self.total(head)?)));
        }
        self.parts.remove(at);
        Some(())
    }
}
