//! What to group by, and when a ranking or a filter on groups needs a query of its own.

use super::{Cue, GLUE, Parser, Part};
use crate::compose::roles;
use crate::plan::{Filter, Function, Grain, Plan, Sort, Term, Test};

impl Parser<'_> {
    /// What follows "for each" or "by". After "each of", that is what a list of values are values of.
    pub(super) fn group_nouns(&mut self) -> Vec<Part> {
        let mut groups = Vec::new();
        for at in self.places().filter(|it| self.is(*it, &[Cue::Each, Cue::By])).collect::<Vec<_>>()
        {
            let start = self.past(at + 1, &[Cue::Of]);
            let Some(mut head) = self.head(start) else {
                groups.extend(
                    self.filter(start)
                        .filter(|_| self.is(at, &[Cue::Each]))
                        .and_then(listed_term)
                        .map(Part::Term),
                );
                continue;
            };
            // "Bought by customers in Peru" groups nothing.
            let is_agent = self.is(at, &[Cue::By])
                && (self.follows(at, &[Cue::Verb])
                    || head > start
                    || self.filter(self.past(head + 1, GLUE)).is_some()
                        && self.table(head).is_some()
                        && self.follows(at, GLUE));
            if is_agent || self.term(head).is_some_and(Term::is_aggregate) {
                continue;
            }
            groups.push(self.parts[head].clone());
            while self.is(head + 1, &[Cue::And])
                && self.term(head + 2).is_some_and(|it| !self.is_measure(it))
            {
                head += 2;
                groups.push(self.parts[head].clone());
            }
        }
        groups
    }

    /// A ranking or a filter on groups picks rows, where the outputs then count or go beyond them.
    pub(super) fn nest(&mut self) -> Option<()> {
        let totals = self.plan.outputs.iter().all(Term::is_aggregate);
        let has_group_filters = self.plan.filters.iter().any(Filter::is_on_groups);
        let key = match &self.ranked {
            Some(Part::Table(table)) => self.catalog.key_of(*table),
            Some(Part::Term(term)) if totals => term.column(),
            _ if has_group_filters && totals => match self.plan.outputs.first()? {
                Term::Aggregate(Function::CountDistinct, of) => of.column(),
                _ => self.catalog.key_of(self.subject()?),
            },
            _ => None,
        };
        let goes_beyond = |table: usize| {
            self.plan
                .outputs
                .iter()
                .any(|it| !it.is_aggregate() && !self.ascends(table, it.table()))
        };
        let Some(key) = key.filter(|it| totals || goes_beyond(it.table)) else {
            return (!totals || !has_group_filters && self.plan.limit.is_none()).then_some(());
        };
        let is_about_key = |it: &Filter| {
            it.is_on_groups() || it.tables().iter().all(|it| self.ascends(key.table, *it))
        };
        let counts = has_group_filters || self.plan.order.iter().any(|it| it.term.is_aggregate());
        let inner = Plan {
            filters: self
                .plan
                .filters
                .iter()
                .filter(|it| counts || is_about_key(it))
                .cloned()
                .collect(),
            groups: Vec::from_iter(counts.then_some(Term::Column(key))),
            order: std::mem::take(&mut self.plan.order),
            limit: self.plan.limit.take(),
            via: self.plan.via.clone(),
            ..Plan::of([Term::Column(key)])
        };
        let test = match inner.limit {
            Some(1) => Test::Against("=", Box::new(inner)),
            None => Test::In(Box::new(inner)),
            // MySQL takes no LIMIT within IN.
            Some(_) => return None,
        };
        self.plan.filters.retain(|it| !it.is_on_groups());
        self.plan.filters.push(Filter::Test(Term::Column(key), test));
        self.strain += 0.3;
        Some(())
    }

    pub(super) fn group(&mut self, nouns: &[Part]) -> Option<()> {
        let key = |it: &Part| match it {
            Part::Table(table) => self.catalog.key_of(*table).map(Term::Column),
            Part::Term(term) => Some(term.clone()),
            _ => None,
        };
        let named = nouns.iter().map(key).collect::<Option<Vec<_>>>()?;
        if self.plan.limit.is_some() && !named.is_empty() {
            self.plan.within.clone_from(&named);
            self.strain += 0.3;
        }
        if !self.has_aggregates() && !self.sum_bare_measures(&named) {
            return Some(());
        }
        let plain =
            Vec::from_iter(self.plan.outputs.iter().filter(|it| !it.is_aggregate()).cloned());
        let mut groups = named;
        if groups.is_empty() || !self.plan.within.is_empty() {
            groups.extend(self.entity(&plain));
        }
        let follows = |term: &Term| {
            let mut keys = groups.iter().filter_map(Term::column);
            keys.any(|it| {
                self.catalog.key_of(it.table) == Some(it) && self.ascends(it.table, term.table())
            })
        };
        let loose =
            Vec::from_iter(plain.iter().filter(|it| !groups.contains(it) && !follows(it)).cloned());
        // Nobody asks for a total for each value of a quantity.
        let is_odd = |it: &&Term| {
            self.is_measure(it)
                && it.column().is_none_or(|it| !roles::holds_years(self.catalog, it))
        };
        self.strain += 0.5 * loose.iter().filter(is_odd).count() as f32;
        self.strain += if nouns.is_empty() || loose.is_empty() { 0.0 } else { 0.4 };
        let picks = self.plan.limit.is_some() || self.plan.filters.iter().any(Filter::is_on_groups);
        self.strain += if nouns.is_empty() && !picks && !plain.is_empty() && !self.is_list() {
            0.5
        } else {
            0.0
        };
        groups.extend(loose);
        let counts_itself = |it: &Term| {
            matches!(it, Term::Count(_))
                && groups.iter().any(|key| {
                    key.column().is_some() && key.column() == self.catalog.key_of(it.table())
                })
        };
        self.strain += if self.aggregates().any(counts_itself) { 1.5 } else { 0.0 };
        let is_hidden = |it: &Sort| {
            !it.term.is_aggregate()
                && !self.plan.outputs.contains(&it.term)
                && !groups.contains(&it.term)
        };
        self.strain += if self.plan.order.iter().any(is_hidden) { 0.7 } else { 0.0 };
        if self.plan.order.is_empty() {
            let periods = groups.iter().filter(|it| matches!(it, Term::Period(..)));
            self.plan.order.extend(periods.map(|it| Sort { term: it.clone(), descending: false }));
        }
        self.plan.groups = groups;
        Some(())
    }

    /// The key of the table whose rows the plain outputs describe, unless those are what is counted.
    fn entity(&self, plain: &[Term]) -> Option<Term> {
        let named = match &self.ranked {
            Some(Part::Table(table)) => Some(*table),
            _ => self.first_noun().and_then(|it| self.table(it).or(self.owner(it))),
        };
        let labelled =
            || plain.iter().map(|it| (it, it.table())).find(|it| self.label(it.1).contains(it.0));
        let is_other = |table: &usize| self.aggregates().all(|it| it.table() != *table);
        let describes = |table: &usize| plain.iter().any(|it| self.ascends(*table, it.table()));
        let table = named
            .filter(describes)
            .filter(is_other)
            .or(labelled().map(|it| it.1).filter(is_other))?;
        self.catalog.key_of(table).map(Term::Column)
    }

    /// "Hours per project" adds them up, where a project has many.
    fn sum_bare_measures(&mut self, groups: &[Term]) -> bool {
        let has_many = |term: &Term| {
            let is_one = |it: &Term| {
                it.column() == self.catalog.key_of(it.table())
                    && self.ascends(it.table(), term.table())
            };
            self.is_measure(term) && !groups.contains(term) && !groups.iter().any(is_one)
        };
        let sums = Vec::from_iter(self.plan.outputs.iter().map(has_many));
        if groups.is_empty() || self.plan.limit.is_some() || !sums.contains(&true) {
            return false;
        }
        for (term, _) in self.plan.outputs.iter_mut().zip(sums).filter(|it| it.1) {
            *term = Term::aggregate(Function::Sum, term.clone());
        }
        self.strain += 0.4;
        true
    }
}

/// What a filter lists values of.
fn listed_term(filter: &Filter) -> Option<Term> {
    match filter {
        Filter::Test(term, Test::Is(values)) if values.len() > 1 => Some(term.clone()),
        Filter::Any(filters) => {
            let Filter::Test(term, Test::During(Some(start), Some(end))) = filters.first()? else {
                return None;
            };
            let grain =
                match (end.year() - start.year()) * 12 + i16::from(end.month() - start.month()) {
                    12 => Grain::Year,
                    3 => Grain::Quarter,
                    1 => Grain::Month,
                    _ => return None,
                };
            Some(Term::Period(term.column()?, grain))
        }
        _ => None,
    }
}
