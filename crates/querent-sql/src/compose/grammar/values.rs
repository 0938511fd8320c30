//! Stored values and texts, with the words that say which column holds them.

use super::{Cue, GLUE, Parser, Part};
use crate::catalog::Kind;
use crate::compose::roles;
use crate::plan::{Filter, Place, Plan, Term, Test};

const MATCHING: &[Cue] = &[Cue::Contains, Cue::Starts, Cue::Ends];
const EQUATING: &[Cue] = &[Cue::Is, Cue::Of, Cue::Exactly, Cue::Verb];

impl Parser<'_> {
    /// "Whose name contains 'x'", "with the letter w in their title", "named 'x'".
    pub(super) fn text(&mut self, at: usize) -> Option<()> {
        let leading = [GLUE, MATCHING, &[Cue::Exactly, Cue::Not]].concat();
        let noun = self.before(at, &leading)?;
        let said = |cue: Cue| (noun..at).any(|it| self.is(it, &[cue]));
        let is_pattern = MATCHING.iter().any(|it| said(*it));
        let text = match &self.parts[at] {
            Part::Text(text) => text.clone(),
            _ => return None,
        };
        let trailing = self.term(at + 2).filter(|_| is_pattern && self.is(at + 1, &[Cue::Of]));
        let label = || roles::label(self.catalog, self.table(noun)?).first().copied();
        let column = trailing.or(self.term(noun)).and_then(Term::column).or_else(label)?;
        (self.catalog.column(column).kind == Kind::Text).then_some(())?;
        let test = match (said(Cue::Starts), said(Cue::Ends)) {
            (true, _) => Test::Has(text, Place::Start),
            (_, true) => Test::Has(text, Place::End),
            _ if is_pattern => Test::Has(text, Place::Anywhere),
            _ => Test::Is(vec![text]),
        };
        let filter = Filter::Test(Term::Column(column), test);
        let filter = if said(Cue::Not) { filter.negated() } else { filter };
        let is_own_word =
            trailing.is_none() && self.term(noun).is_some() && self.has_noun_before(noun);
        let end = at + if trailing.is_some() { 3 } else { 1 };
        self.strain += if is_pattern { 0.0 } else { 0.5 };
        self.replace(noun + usize::from(!is_own_word)..end, Part::Filter(filter));
        Some(())
    }

    pub(super) fn has_noun_before(&self, at: usize) -> bool {
        (0..at).any(|it| self.is_noun(it) || self.is(it, &[Cue::Who]))
    }

    /// "Whose country is France", "the gold plan": the column's name adds nothing to the filter.
    pub(super) fn named_value(&mut self, at: usize) -> Option<()> {
        let Filter::Test(term, test) = self.filter(at)? else { return None };
        let is_period = matches!(test, Test::During(..));
        let names_it = |place: &usize| {
            self.term(*place).is_some_and(|it| {
                it == term || (is_period && it.columns() == term.columns() && *place + 1 == at)
            }) && !self.follows(*place, &[Cue::Each, Cue::By])
        };
        let leading = self.before(at, &[EQUATING, &[Cue::Not, Cue::Both]].concat());
        let trailing = Some(self.past(at + 1, &[Cue::Is])).filter(|_| !is_period);
        let is_other_table = |it: Option<usize>| {
            it.and_then(|it| self.table(it)).is_some_and(|it| it != term.table())
        };
        let is_apart = is_other_table(Some(at + 1)) || is_other_table(leading);
        let name = leading.filter(names_it).or(trailing.filter(names_it));
        let is_dated =
            is_period || term.column().is_some_and(|it| roles::holds_years(self.catalog, it));
        let is_stray = is_dated
            && !self
                .places()
                .any(|it| self.is_noun(it) && self.parts[it].tables().contains(&term.table()));
        let next = self.past(at + 1, &[Cue::And, Cue::Or, Cue::Comma]);
        let breaks_list = next > at + 1 && self.filter(next).is_some_and(|it| it.terms() != [term]);
        let awkwardness = match name {
            Some(_) => -0.25,
            None if is_apart && is_dated => 0.35,
            None if is_apart => 0.15,
            None => 0.0,
        };
        self.awkwardness += awkwardness + if breaks_list { 0.6 } else { 0.0 };
        self.strain += if is_stray { 0.35 } else { 0.0 };
        self.parts.remove(name?);
        Some(())
    }

    /// Of several columns with one name, prefers that of the table which the question puts it with.
    pub(super) fn ownership(&mut self, at: usize) -> Option<()> {
        let id = self.term(at)?.column()?;
        let earlier = || (0..at).rev().find_map(|it| self.table(it));
        let first = || self.places().find_map(|it| self.table(it));
        let beside = self.table(at.wrapping_sub(1));
        let owner = beside.or(self.owner(at));
        let is_misplaced =
            owner.is_some_and(|it| !self.ascends(it, id.table) && !self.ascends(id.table, it));
        self.awkwardness += match owner {
            Some(table) if table == id.table => 0.0,
            Some(table) if self.ascends(table, id.table) => 0.4,
            Some(_) => 0.6,
            None if self.follows(at, &[Cue::With]) && earlier() == Some(id.table) => 0.0,
            None if first().is_none_or(|it| it == id.table) => 0.05,
            None => 0.45,
        };
        self.strain += if is_misplaced { 0.9 } else { 0.0 };
        if beside == Some(id.table)
            && self.number(at + 1).is_none()
            && !self.follows(at - 1, &[Cue::Count, Cue::Each])
        {
            self.parts.remove(at - 1);
        }
        Some(())
    }

    /// "Reports to Ann": a filter on the row that plays a part, which may be of the same table.
    pub(super) fn role(&mut self, at: usize) -> Option<()> {
        let Part::Role(reference) = self.parts[at] else { return None };
        let key = self.catalog.parents_of(reference).next()?;
        let is_on_parent = |it: &usize| {
            let tables = self.filter(*it).map(Filter::tables);
            tables.is_some_and(|it| it.iter().all(|it| self.ascends(key.table, *it)))
                || self.filter(*it).is_some_and(|it| it.terms() == [&Term::Column(reference)])
        };
        let is_between = |it: &usize| {
            self.is(*it, GLUE) || self.is(*it, &[Cue::By]) || self.table(*it) == Some(key.table)
        };
        let next = (at + 1..).find(|it| !is_between(it)).filter(is_on_parent);
        match next.or(at.checked_sub(1).filter(is_on_parent)) {
            Some(place) => {
                let filter = match self.filter(place)?.clone() {
                    own if own.terms() == [&Term::Column(reference)] => own,
                    filter => Filter::among(
                        reference,
                        Plan { filters: vec![filter], ..Plan::of([Term::Column(key)]) },
                    ),
                };
                self.replace(at.min(place)..at.max(place) + 1, Part::Filter(filter));
            }
            None if key.table == reference.table => return None,
            None => {
                self.awkwardness += if self.filter(at + 1).is_some() { 1.0 } else { 0.1 };
                self.plan.via.push(reference);
                self.plan.related.push(reference.table);
                self.parts[at] = Part::Table(key.table);
            }
        }
        Some(())
    }

    /// "Without a phone", "whose phone is missing".
    pub(super) fn null(&mut self, at: usize) -> Option<()> {
        let cue = self.expect(at, &[Cue::Not, Cue::Null])?;
        let next = self.past(at + 1, &[Cue::With, Cue::Any]);
        let previous = || self.before(at, &[Cue::Is, Cue::Not]).filter(|_| cue == Cue::Null);
        let place = Some(next).filter(|it| self.term(*it).is_some()).or_else(previous)?;
        let column = self.term(place)?.column()?;
        let is_negated = (place..at).any(|it| self.is(it, &[Cue::Not]));
        let has_nulls = self.catalog.profile(column).is_none_or(|it| it.nulls > 0);
        (has_nulls || cue == Cue::Null).then_some(())?;
        let filter = Filter::Test(Term::Column(column), Test::Null);
        let filter = if is_negated { filter.negated() } else { filter };
        self.replace(at.min(place)..at.max(place) + 1, Part::Filter(filter));
        Some(())
    }
}
