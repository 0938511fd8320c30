//! Comparisons with a number, with an average and with another row.

use super::{Cue, GLUE, Parser, Part};
use crate::compose::roles;
use crate::plan::{Filter, Function, Plan, Term, Test};

impl Parser<'_> {
    /// "Over 5", "5 or more", "between 5 and 9", "more seats than 5", and a number that is no limit.
    pub(super) fn bound(&mut self, at: usize) -> Option<()> {
        if self.is(at, &[Cue::Between]) {
            let test = Test::Between(self.number(at + 1)?, self.number(at + 3)?);
            self.expect(at + 2, &[Cue::And, Cue::Of])?;
            self.replace(at..at + 4, Part::Bound(test));
        } else if let (Some(low), true, Some(high)) =
            (self.number(at), self.is(at + 1, &[Cue::Of]), self.number(at + 2))
        {
            self.replace(at..at + 3, Part::Bound(Test::Between(low, high)));
        } else if self.number(at) == Some(0.0) && self.table(at + 1).is_some() {
            self.parts[at] = Part::Cue(Cue::Not);
        } else if let Some(number) = self.number(at) {
            let suffix = (at + 1..at + 3).find(|it| self.is(*it, &[Cue::OrMore, Cue::OrLess]));
            let operator = suffix.and_then(|it| operator_of(self.cue(it)?));
            let operator = operator.or_else(|| (!self.may_be_limit(at)).then_some("="))?;
            self.parts[at] = Part::Bound(Test::Compare(operator, number));
            self.remove(suffix);
        } else {
            let operator = operator_of(self.cue(at)?)?;
            let is_inside = self.term(at + 1).is_some()
                || self.cue(at + 1).is_none() && self.is(at + 2, &[Cue::Than]);
            let place = self.past(at + 1 + usize::from(is_inside), &[Cue::Than]);
            let bound = Part::Bound(Test::Compare(operator, self.number(place)?));
            let inside = is_inside.then(|| self.parts[at + 1].clone());
            self.parts.splice(at..=place, [bound].into_iter().chain(inside));
        }
        Some(())
    }

    fn may_be_limit(&self, at: usize) -> bool {
        let opens_a_phrase =
            !self.follows(at, &[Cue::With, Cue::Verb]) && !self.is_noun(at.wrapping_sub(1));
        let is_ranking = self.places().skip(at).any(|it| self.ranks(it));
        self.ranks(at.wrapping_sub(1))
            || self.ranks(at + 1)
            || (opens_a_phrase && is_ranking && self.head(at + 1).is_some())
    }

    /// Finds what a bound is on: the noun after it, or else the term before it.
    pub(super) fn bounded_term(&mut self, at: usize) -> Option<()> {
        let Part::Bound(test) = self.parts[at].clone() else { return None };
        let leading = self.before(at, &[GLUE, &[Cue::Not]].concat()).filter(|it| {
            let is_id = |it: &Term| it.column().is_some_and(|it| self.catalog.is_identifier(it));
            let is_comparable = |it: &Term| {
                self.is_numeric(it) && (matches!(test, Test::Compare("=", _)) || !is_id(it))
            };
            self.term(*it).is_some_and(is_comparable) && self.has_noun_before(*it)
        });
        let mut used = Vec::new();
        let term = if let Some(implied) = self.implied(at + 1) {
            let unit = self.term(at + 2).filter(|it| self.is_measure(it));
            used.extend([at + 1].into_iter().chain(leading).chain(unit.map(|_| at + 2)));
            unit.or(leading.and_then(|it| self.term(it))).unwrap_or(implied).clone()
        } else if self.is(at + 1, &[Cue::Common]) {
            used.push(at + 1);
            Term::Count(self.finest_table()?)
        } else if let Some(head) = self.head(at + 1) {
            if self.table(head).is_some()
                && matches!(test, Test::Compare(">=", 1.0) | Test::Compare(">", 0.0))
            {
                self.parts.remove(at);
                return Some(());
            }
            let distinct = (at..head).find(|it| self.is(*it, &[Cue::Distinct]));
            let repeated = leading.filter(|it| self.term(*it) == self.term(head));
            used.extend([head].into_iter().chain(distinct).chain(repeated));
            match self.term(head).filter(|it| self.is_measure(it) && distinct.is_none()) {
                Some(measure) => measure.clone(),
                None => self.counted(head, true)?,
            }
        } else if let Some(place) = leading {
            used.push(place);
            self.term(place)?.clone()
        } else {
            self.unnamed_term(at, &test)?
        };
        let is_exact_sum =
            matches!((&term, &test), (Term::Aggregate(Function::Sum, _), Test::Compare("=", _)));
        self.strain += if is_exact_sum { 1.0 } else { 0.0 };
        let test = match test {
            Test::Compare("=", number) if !term.is_aggregate() => {
                Test::Is(vec![number.to_string()])
            }
            other => other,
        };
        self.parts[at] = Part::Filter(Filter::Test(self.per_row(term), test));
        self.remove(used);
        Some(())
    }

    /// "Order 42", or the second bound of "older than 20 and under 30".
    fn unnamed_term(&mut self, at: usize, test: &Test) -> Option<Term> {
        if let (Some(table), Test::Compare("=", _)) = (self.table(at.wrapping_sub(1)), test) {
            return self.catalog.key_of(table).map(Term::Column);
        }
        let previous =
            self.before(at, &[GLUE, &[Cue::And, Cue::Or, Cue::But, Cue::Comma]].concat())?;
        if let Some(Filter::Test(term, _)) = self.filter(previous) {
            return Some(term.clone()).filter(|it| self.is_numeric(it));
        }
        let earlier = (0..at).rev().find_map(|it| self.term(it).filter(|it| self.is_measure(it)));
        let term = earlier.filter(|it| !matches!(it, Term::Count(_)))?.clone();
        self.strain += 0.6;
        Some(term)
    }

    fn is_numeric(&self, term: &Term) -> bool {
        term.column().map_or(self.is_measure(term), |it| roles::is_numeric(self.catalog, it))
    }

    /// A sum for each row of its own table is no sum.
    pub(super) fn per_row(&self, term: Term) -> Term {
        let is_about_rows = self.first_noun().is_some_and(|at| {
            self.table(at).is_some()
                || self.owner(at).is_some()
                || matches!(self.term(at), Some(Term::Count(_)))
        });
        match term {
            Term::Aggregate(Function::Sum, of)
                if is_about_rows && self.subject() == Some(of.table()) =>
            {
                *of
            }
            other => other,
        }
    }

    /// "Older than the average", "above the average price of books", "heavier than Rex".
    pub(super) fn comparison(&mut self, at: usize) -> Option<()> {
        let operator = operator_of(self.expect(at, &[Cue::More, Cue::Less])?)?;
        let inside =
            self.implied(at + 1).or(self.term(at + 1).filter(|_| self.is(at + 2, &[Cue::Than])));
        let other = self.past(at + 1 + usize::from(inside.is_some()), &[Cue::Than]);
        let leading = self.before(at, GLUE).filter(|it| {
            self.has_noun_before(*it) && self.term(*it).is_some_and(|it| self.is_measure(it))
        });
        let own = leading.and_then(|it| self.term(it)).or(inside).map(|it| match it {
            Term::Aggregate(Function::Sum, of) => &**of,
            other => other,
        });
        let end = self.clause_end(other);
        let filters = Vec::from_iter((other..end).filter_map(|it| self.filter(it).cloned()));
        let (term, standard) = match self.term(other) {
            Some(standard @ Term::Aggregate(_, of)) => (own.unwrap_or(of), standard.clone()),
            _ if self.is(other, &[Cue::Average]) => {
                (own?, Term::aggregate(Function::Average, own?.clone()))
            }
            _ if filters.is_empty() || !self.follows(other, &[Cue::Than]) => return None,
            _ => {
                let function = if operator == ">" { Function::Max } else { Function::Min };
                (own?, Term::aggregate(function, own?.clone()))
            }
        };
        (!term.is_aggregate()).then_some(())?;
        let test = Test::Against(operator, Box::new(Plan { filters, ..Plan::of([standard]) }));
        let filter = Part::Filter(Filter::Test(term.clone(), test));
        let is_lost =
            |it: &usize| !self.is(*it, GLUE) && !self.is_noun(*it) && self.filter(*it).is_none();
        self.strain += (other + 1..end).filter(is_lost).count() as f32;
        self.replace(leading.unwrap_or(at)..end, filter);
        Some(())
    }
}

fn operator_of(cue: Cue) -> Option<&'static str> {
    match cue {
        Cue::More => Some(">"),
        Cue::Less => Some("<"),
        Cue::AtLeast | Cue::OrMore => Some(">="),
        Cue::AtMost | Cue::OrLess => Some("<="),
        Cue::Exactly => Some("="),
        _ => None,
    }
}
