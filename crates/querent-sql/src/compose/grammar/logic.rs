//! "Or", "both" and "not". Across a one-to-many join, each is about some row, and not about one.

use super::{Cue, GLUE, Parser, Part};
use crate::compose::roles;
use crate::plan::{Filter, Plan, Term, Test};

impl Parser<'_> {
    /// "In Peru, Chile or Brazil", "under 20 or over 60".
    pub(super) fn alternatives(&mut self, at: usize) -> Option<()> {
        loop {
            let first = self.filter(at)?.clone();
            let is_between = |it: &usize| {
                self.is(*it, GLUE)
                    || self.is(*it, &[Cue::Or, Cue::Comma, Cue::By])
                    || self.table(*it).is_some()
            };
            let next = (at + 1..).find(|it| !is_between(it))?;
            let second = self.filter(next)?.clone();
            let said = |cue: Cue| (at..next).any(|it| self.is(it, &[cue]));
            (said(Cue::Or) || (said(Cue::Comma) && exclude(&first, &second))).then_some(())?;
            self.parts[at] = Part::Filter(either(first, second));
            let used = Vec::from_iter((at + 1..=next).filter(|it| self.table(*it).is_none()));
            self.remove(used);
        }
    }

    /// Two filters that no one row meets: either may hold, or each holds for a different row.
    pub(super) fn conflict(&mut self, at: usize) -> Option<()> {
        let first = self.filter(at)?.clone();
        let is_rival = |it: &usize| self.filter(*it).is_some_and(|it| exclude(&first, it));
        let next = self.places().skip(at + 1).find(is_rival)?;
        let second = self.filter(next)?.clone();
        let both = self.find(&[Cue::Both]);
        let is_many = !self.ascends(self.subject()?, *first.tables().first()?);
        let is_grouped = (0..at).any(|it| self.is(it, &[Cue::Each]));
        let versus = (at..next).find(|it| self.is(*it, &[Cue::Versus]));
        if !is_grouped
            && versus.is_none()
            && (is_many || (both.is_some() && self.value_asked().is_some()))
        {
            let some =
                |filter: Filter| self.some(Plan { filters: vec![filter], ..Plan::default() });
            (self.parts[at], self.parts[next]) =
                (Part::Filter(some(first)?), Part::Filter(some(second)?));
            self.plan.distinct |= !is_many;
            self.remove(both);
        } else {
            self.strain +=
                if (at..next).any(|it| self.is(it, &[Cue::And, Cue::Versus])) { 0.1 } else { 1.0 };
            self.parts[at] = Part::Filter(either(first, second));
            self.remove([next].into_iter().chain(both).chain(versus));
            if versus.is_some() {
                self.parts.insert(at, Part::Cue(Cue::Each));
            }
        }
        Some(())
    }

    /// The column whose values the question is about, where it is about no table's rows.
    fn value_asked(&self) -> Option<Term> {
        let at = self.first_noun()?;
        let id = self.term(at)?.column()?;
        let is_row = roles::label(self.catalog, id.table).contains(&id)
            || self.catalog.key_of(id.table) == Some(id);
        (!is_row).then_some(Term::Column(id))
    }

    /// That the subject has some rows as the plan describes them.
    fn some(&self, rows: Plan) -> Option<Filter> {
        let rows = Plan { via: self.plan.via.clone(), ..rows };
        let tables = rows.filters.iter().flat_map(Filter::tables).chain(rows.related.clone());
        let subject = self.subject()?;
        let is_one_row = Vec::from_iter(tables).iter().all(|it| self.ascends(subject, *it));
        let has_owner = self.owner(self.first_noun()?).is_some();
        match self.value_asked().filter(|_| is_one_row || !has_owner) {
            Some(value) => {
                Some(Filter::among(value.column()?, Plan { outputs: vec![value], ..rows }))
            }
            None => self.joiner.having(subject, rows),
        }
    }

    /// "Not in Peru", "without orders", "who never bought jazz".
    pub(super) fn negation(&mut self, at: usize) -> Option<()> {
        self.expect(at, &[Cue::Not])?;
        let subject = self.subject()?;
        let scope = at + 1..self.clause_end(at + 1);
        let is_other = |it: &usize| self.table(*it).is_some_and(|it| it != subject);
        let tables = Vec::from_iter(scope.clone().filter(is_other));
        let filters = Vec::from_iter(scope.filter(|it| self.filter(*it).is_some()));
        let first = *tables.iter().chain(&filters).min()?;
        let is_one_row = |it: usize| {
            let tables =
                self.filter(it).map_or_else(|| Vec::from_iter(self.table(it)), Filter::tables);
            tables.iter().all(|it| self.ascends(subject, *it))
        };
        let is_about_groups =
            filters.iter().any(|it| self.filter(*it).is_some_and(Filter::is_on_groups));
        let is_direct =
            (at + 1..first).all(|it| self.is(it, &[Cue::Is])) && !self.has_noun_before(at);
        if let Some(&place) =
            filters.first().filter(|_| is_one_row(first) || is_about_groups || is_direct)
        {
            self.parts[place] = Part::Filter(self.opposite(self.filter(place)?));
            self.parts.remove(at);
            return Some(());
        }
        let rows = Plan {
            related: tables.iter().filter_map(|it| self.table(*it)).collect(),
            filters: filters.iter().filter_map(|it| self.filter(*it).cloned()).collect(),
            ..Plan::default()
        };
        let filter = match self.table(first).filter(|_| is_one_row(first)) {
            Some(parent) => {
                let refers = |it: &_| self.catalog.parents_of(*it).any(|it| it.table == parent);
                Filter::Test(
                    Term::Column(self.catalog.columns_of(subject).find(refers)?),
                    Test::Null,
                )
            }
            None => self.some(rows)?.negated(),
        };
        self.plan.distinct |= self.value_asked().is_some_and(|it| filter.terms() == [&it]);
        self.parts[at] = Part::Filter(filter);
        self.remove(tables.into_iter().chain(filters));
        Some(())
    }

    fn opposite(&self, filter: &Filter) -> Filter {
        if let Filter::Test(Term::Column(id), Test::Is(values)) = filter
            && let Some([yes, no]) = roles::flag(self.catalog, *id)
            && *values == [yes]
        {
            return Filter::is(*id, no);
        }
        filter.clone().negated()
    }
}

fn either(first: Filter, second: Filter) -> Filter {
    match (first, second) {
        (Filter::Test(term, Test::Is(these)), Filter::Test(other, Test::Is(those)))
            if term == other =>
        {
            Filter::Test(term, Test::Is([these, those].concat()))
        }
        (Filter::Any(filters), second) => Filter::Any([filters, vec![second]].concat()),
        (first, second) => Filter::Any(vec![first, second]),
    }
}

/// Whether no row can meet both.
fn exclude(first: &Filter, second: &Filter) -> bool {
    let (Filter::Test(term, this), Filter::Test(other, that)) = (first, second) else {
        return matches!(first, Filter::Any(filters) if filters.iter().all(|it| exclude(it, second)));
    };
    let is_before = |this: &Test, that: &Test| match (this, that) {
        (Test::During(_, Some(end)), Test::During(Some(start), _)) => end <= start,
        (Test::Compare("<" | "<=", high), Test::Compare(">" | ">=", low)) => high < low,
        _ => false,
    };
    let differ = matches!((this, that), (Test::Is(these), Test::Is(those)) if these != those);
    term == other && (differ || is_before(this, that) || is_before(that, this))
}
