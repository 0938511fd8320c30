//! Sorting, and keeping the first rows.

use super::{Cue, DOWNWARD, GLUE, LISTING, Parser, Part};
use crate::catalog::ColumnId;
use crate::compose::roles;
use crate::plan::{Function, Sort, Term};

const SORTING: &[Cue] = &[Cue::Sort, Cue::Ascending, Cue::Descending];

impl Parser<'_> {
    /// "Sorted by age", "in descending order of age", "oldest first", "alphabetically".
    pub(super) fn ordering(&mut self, at: usize) -> Option<()> {
        self.expect(at, SORTING)?;
        let cues = Vec::from_iter(self.places().filter(|it| self.is(*it, SORTING)));
        let is_term = |it: &usize| self.term(*it).is_some();
        let after_by = |from: usize| {
            let bys = self.places().skip(from).filter(|it| self.is(*it, &[Cue::By]));
            bys.filter_map(|it| self.head(self.past(it + 1, &[SORTING, &[Cue::Of]].concat())))
                .find(is_term)
        };
        let next = self.head(self.past(at, &[SORTING, &[Cue::Of]].concat()));
        let named = after_by(at).or(next.filter(|it| is_term(it) && self.has_noun_before(at)));
        let named = named.or_else(|| after_by(0));
        let implied = cues.iter().map(|it| it + 1).find(|it| self.implied(*it).is_some());
        let said = named.and_then(|it| self.term(it)).or(implied.and_then(|it| self.implied(it)));
        let is_ranked = self.places().any(|it| self.ranks(it));
        let has_direction = cues.iter().any(|it| !self.is(*it, &[Cue::Sort]));
        let terms = || self.places().filter_map(|it| self.term(it));
        let shown = || {
            terms()
                .find(|it| it.is_aggregate() && self.find(&[Cue::Descending]).is_some())
                .or(terms().next())
        };
        let label = || self.label(self.subject()?).into_iter().next();
        let term = said
            .or_else(shown)
            .cloned()
            .or_else(label)
            .filter(|_| has_direction || said.is_some())?;
        let descending = self.find(&[Cue::Descending]).is_some();
        // "Sales by country, highest first" keeps what it groups by.
        let by = named.and_then(|it| (0..it).rfind(|it| self.is(*it, &[Cue::By])));
        let total = terms()
            .find(|it| it.is_aggregate())
            .filter(|_| by.is_some_and(|it| it < at) && !term.is_aggregate())
            .cloned();
        let key = [named, by].into_iter().flatten().filter(|_| total.is_none());
        self.remove(cues.into_iter().chain(implied).chain(key));
        self.plan.order.push(Sort { term: total.unwrap_or(term), descending });
        self.strain += if is_ranked { 1.0 } else { 0.0 };
        Some(())
    }

    /// "The 3 oldest pets", "with the most orders", "top 5 cities by sales", "the most common name".
    pub(super) fn ranking(&mut self, at: usize) -> Option<()> {
        (self.ranks(at) && self.plan.limit.is_none()).then_some(())?;
        let mut next = at + 1;
        let mut take = |is_there: &dyn Fn(usize) -> bool| {
            let found = is_there(next).then_some(next);
            next += usize::from(found.is_some());
            found
        };
        let implied = take(&|it| self.implied(it).is_some());
        let after = take(&|it| self.number(it).is_some());
        let second = take(&|it| self.ranks(it));
        let implied = take(&|it| self.implied(it).is_some()).or(implied);
        let common = take(&|it| self.is(it, &[Cue::Common]));
        let number = after.or_else(|| (0..at).rfind(|it| self.number(*it).is_some()));
        let cue = second.unwrap_or(at);
        let head = self.head(self.past(next, &[Cue::Common, Cue::Of]));
        let by = self.places().skip(next).find(|it| self.is(*it, &[Cue::By]));
        let by = by.and_then(|it| self.head(it + 1)).filter(|it| self.is_ranking_measure(*it, cue));
        let counts = self.is(cue, &[Cue::Most, Cue::Least]);

        // The noun after the cue is what is ranked, unless nothing else says what by.
        let (measure, own, thing) = match (by, implied, common, head) {
            (Some(by), ..) => {
                (self.table(by).map(Term::Count).or(self.term(by).cloned())?, Some(by), head)
            }
            (_, Some(implied), ..) => (self.implied(implied)?.clone(), None, head),
            (_, _, Some(_), _) => (self.occurrences(head.or(self.first_noun())?)?, None, head),
            (.., Some(head)) if counts => (self.counted(head, false)?, Some(head), None),
            (.., Some(head)) => (self.term(head)?.clone(), Some(head), Some(head + 1)),
            (.., None) => {
                let previous =
                    self.before(at, GLUE).filter(|it| self.is_ranking_measure(*it, cue))?;
                (self.term(previous)?.clone(), Some(previous), None)
            }
        };
        let is_thing = |it: &usize| self.is_noun(*it) && Some(*it) != own;
        let earlier = || {
            let nearest = (0..at).rfind(|it| is_thing(it) && !self.follows(*it, &[Cue::Each]));
            let is_verb_object = |it: &usize| {
                self.follows(*it, &[Cue::Verb]) || self.table(*it) == Some(measure.table())
            };
            nearest
                .filter(|it| !is_verb_object(it) || !measure.is_aggregate())
                .or(self.first_noun().filter(is_thing))
        };
        let thing = thing.filter(is_thing).or_else(earlier);
        let is_implied_by_name = implied.is_some()
            && thing.and_then(|it| self.table(it)).is_some_and(|it| it != measure.table());
        self.awkwardness += if is_implied_by_name && !measure.is_aggregate() { 0.4 } else { 0.0 };
        self.strain +=
            if measure.column().is_some_and(|it| !self.is_ordered(it)) { 1.0 } else { 0.0 };
        self.ranked = thing.map(|it| self.parts[it].clone());
        let measure = self.for_each_ranked(measure, by.is_some());
        let limit = number.and_then(|it| self.number(it)).unwrap_or(1.0);
        (limit >= 1.0 && limit.fract() == 0.0).then_some(())?;
        self.plan.limit = Some(limit as usize);
        self.plan.order = vec![Sort { term: measure.clone(), descending: !self.is(cue, DOWNWARD) }];

        // "By sales" is also worth seeing, unless the question lists what it wants.
        let lists = self.places().skip(at).any(|it| self.term(it).is_some() && self.opens_item(it));
        let is_shown = by.is_some() && !lists && thing == self.first_noun();
        if let Some(place) = own.filter(|_| is_shown) {
            self.replace(place - 1..place, Part::Cue(Cue::With));
            self.parts[place] = Part::Shown(measure);
        }
        let used = (at..next).chain(number).chain(own.filter(|_| !is_shown));
        let distinct =
            own.filter(|it| self.follows(*it, &[Cue::Distinct, Cue::By])).map(|it| it - 1);
        self.remove(used.chain(distinct));
        Some(())
    }

    fn is_ordered(&self, id: ColumnId) -> bool {
        roles::is_numeric(self.catalog, id) || self.catalog.holds_dates(id)
    }

    fn is_ranking_measure(&self, at: usize, cue: usize) -> bool {
        match self.term(at) {
            Some(term) => {
                self.is_measure(term) || term.column().is_some_and(|it| self.is_ordered(it))
            }
            None => self.table(at).is_some() && self.is(cue, &[Cue::Top, Cue::Bottom]),
        }
    }

    /// Whether the part at this place starts an item of a list of outputs.
    pub(super) fn opens_item(&self, at: usize) -> bool {
        self.follows(at, LISTING) || self.follows(at, &[Cue::Ask, Cue::Stop])
    }

    /// What "most common" counts.
    fn occurrences(&self, thing: usize) -> Option<Term> {
        let finest = self.finest_table()?;
        if self.table(thing) != Some(finest) {
            return Some(Term::Count(finest));
        }
        let children = self.catalog.relationships.iter().filter(|it| it.parent == finest);
        crate::mend::paths::sole(children).map(|it| Term::Count(it.child))
    }

    /// A quantity is added up where what is ranked has many, and a sum is undone where it has one.
    fn for_each_ranked(&self, measure: Term, is_total: bool) -> Term {
        let has_one = match &self.ranked {
            Some(Part::Table(table)) => self.ascends(*table, measure.table()),
            Some(Part::Term(term)) => {
                self.label(term.table()).contains(term)
                    && self.ascends(term.table(), measure.table())
            }
            _ => false,
        };
        match measure {
            Term::Aggregate(Function::Sum, of) if has_one => *of,
            _ if is_total && !has_one && !measure.is_aggregate() && self.is_measure(&measure) => {
                Term::aggregate(Function::Sum, measure)
            }
            other => other,
        }
    }
}
