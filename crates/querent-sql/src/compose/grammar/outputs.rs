//! What is left once the rules have run: what to show.

use super::{Cue, LISTING, Parser, Part};
use crate::catalog::ColumnId;
use crate::compose::roles;
use crate::parts::extend_once;
use crate::plan::{Filter, Function, Plan, Sort, Term, Test};

impl Parser<'_> {
    pub(super) fn finish(&mut self) -> Option<()> {
        let filters = Vec::from_iter(self.places().filter_map(|it| self.filter(it).cloned()));
        extend_once(&mut self.plan.filters, filters);
        let groups = self.group_nouns();
        self.choose_outputs(&groups)?;
        let tables = Vec::from_iter(self.places().filter_map(|it| self.table(it)));
        self.plan.related.extend(tables);
        if groups.is_empty() {
            self.rank_by_extreme();
            self.nest()?;
        }
        let periods =
            self.plan.filters.iter().filter(|it| matches!(it, Filter::Test(_, Test::During(..))));
        self.strain += periods.skip(1).count() as f32;
        // The total of a whole sale is not that of the lines that a filter picks.
        let is_too_coarse = |term: &Term| {
            let mut filtered = self.plan.filters.iter().flat_map(Filter::tables);
            matches!(term, Term::Aggregate(Function::Sum, _))
                && filtered.any(|it| !self.ascends(term.table(), it))
        };
        self.awkwardness += if self.aggregates().any(is_too_coarse) { 0.9 } else { 0.0 };
        self.group(&groups)?;
        self.plan.distinct |= self.find(&[Cue::Distinct]).is_some();
        self.plan.distinct &= !self.has_aggregates();
        let is_sorted_by_hidden =
            self.plan.order.iter().any(|it| !self.plan.outputs.contains(&it.term));
        self.plan.distinct &= !is_sorted_by_hidden;
        Some(())
    }

    pub(super) fn aggregates(&self) -> impl Iterator<Item = &Term> {
        let Plan { outputs, order, filters, .. } = &self.plan;
        let shown = outputs.iter().chain(order.iter().map(|it| &it.term));
        shown.chain(filters.iter().flat_map(Filter::terms)).filter(|it| it.is_aggregate())
    }

    pub(super) fn has_aggregates(&self) -> bool {
        self.aggregates().next().is_some()
    }

    /// "The highest price and its product" is one row, and not one for each product.
    fn rank_by_extreme(&mut self) {
        let is_alone = self.aggregates().count() == 1
            && self.plan.outputs.len() > 1
            && self.plan.order.is_empty()
            && self.is_list();
        for output in self.plan.outputs.iter_mut().skip_while(|_| !is_alone).take(1) {
            if let Term::Aggregate(function @ (Function::Min | Function::Max), of) = output.clone()
            {
                *output = *of;
                self.plan
                    .order
                    .push(Sort { term: output.clone(), descending: function == Function::Max });
                self.plan.limit = Some(1);
            }
        }
    }

    pub(super) fn label(&self, table: usize) -> Vec<Term> {
        roles::label(self.catalog, table).into_iter().map(Term::Column).collect()
    }

    fn label_or_key(&self, table: usize) -> Vec<Term> {
        let key = || self.catalog.key_of(table).map_or(Term::Row(table), Term::Column);
        Some(self.label(table)).filter(|it| !it.is_empty()).unwrap_or_else(|| vec![key()])
    }

    fn choose_outputs(&mut self, groups: &[Part]) -> Option<()> {
        let first = self.first_noun();
        let (mut outputs, mut strain, mut is_asking) = (Vec::new(), 0.0, true);
        for (at, part) in self.parts.iter().enumerate() {
            is_asking |= self.opens_item(at) || Some(at) == first;
            match part {
                Part::Cue(Cue::With | Cue::Verb) => is_asking = false,
                Part::Filter(_) if !outputs.is_empty() && self.follows(at, &[Cue::Is]) => {
                    is_asking = false
                }
                Part::Shown(term) => outputs.push(term.clone()),
                Part::Term(term) => {
                    let is_expected = is_asking || term.is_aggregate() || groups.contains(part);
                    if self.only_names_a_filter(at, term, is_expected) {
                        strain += 0.2;
                        continue;
                    }
                    let is_loose = self.is_loose(at, term, outputs.is_empty());
                    strain += match (is_expected, is_loose) {
                        (false, _) => 0.9,
                        (true, true) => 0.6,
                        (true, false) => 0.0,
                    };
                    outputs.push(term.clone());
                }
                Part::Table(table) if self.find(&[Cue::Details]).is_some() && Some(at) == first => {
                    outputs.push(Term::Row(*table));
                }
                Part::Table(table) if self.is_wanted(at, *table, groups, is_asking) => {
                    strain += if self.label(*table).is_empty() { 0.4 } else { 0.0 };
                    outputs.extend(self.label_or_key(*table));
                }
                _ => {}
            }
        }
        if outputs.iter().all(Term::is_aggregate) && self.is(0, &[Cue::Who]) {
            outputs.splice(0..0, self.label(self.people()?));
        }
        let is_shown = |it: &&Term| outputs.contains(*it);
        let unshown = groups
            .iter()
            .filter_map(|it| if let Part::Term(term) = it { Some(term) } else { None });
        let unshown = Vec::from_iter(unshown.filter(|it| !is_shown(it)).cloned());
        let is_reference = |it: &ColumnId| self.catalog.parents_of(*it).next().is_some();
        self.awkwardness +=
            0.1 * outputs.iter().filter_map(Term::column).filter(is_reference).count() as f32;
        self.strain += strain;
        extend_once(&mut self.plan.outputs, unshown.into_iter().chain(outputs));
        // What a total is for stands before it.
        if !groups.is_empty() {
            self.plan.outputs.sort_by_key(Term::is_aggregate);
        }
        (!self.plan.outputs.is_empty()).then_some(())
    }

    /// As "city" does in "who lives in Lima, the city".
    fn only_names_a_filter(&self, at: usize, term: &Term, is_expected: bool) -> bool {
        let fixes_it = |filter: &Filter| match filter {
            Filter::Test(own, Test::Is(values)) => own == term && values.len() == 1,
            _ => false,
        };
        let is_aside = self.follows(at, &[Cue::Comma])
            && self.filter(at.wrapping_sub(2)).is_some_and(fixes_it);
        let mut filtered = self.plan.filters.iter().flat_map(Filter::columns);
        is_aside || (!is_expected && filtered.any(|it| term.column() == Some(it)))
    }

    /// Whether it hangs on what stands before it, where no rule could join the two.
    fn is_loose(&self, at: usize, term: &Term, is_first: bool) -> bool {
        let share_a_label = |other: &Term| {
            let label = self.label(other.table());
            label.contains(other) && label.contains(term)
        };
        self.term(at.wrapping_sub(1)).is_some_and(|it| !share_a_label(it))
            || (self.follows(at, &[Cue::Of]) && !is_first && !term.is_aggregate())
    }

    /// Whether the mention of a table asks for the names of its rows.
    fn is_wanted(&self, at: usize, table: usize, groups: &[Part], is_asking: bool) -> bool {
        let (part, is_first) = (&self.parts[at], self.first_noun() == Some(at));
        let terms = Vec::from_iter(self.places().filter_map(|it| self.term(it)));
        let is_described = terms.iter().any(|it| !it.is_aggregate() && it.table() == table);
        let is_named = self.label_or_key(table).iter().any(|it| terms.contains(&it));
        let are_totals = terms.iter().all(|it| it.is_aggregate());

        let is_last = at + 1 == self.parts.len() || self.is(at + 1, &[Cue::Stop]);
        let opens_list = self.is(at + 1, LISTING)
            && (is_first || self.opens_item(at))
            && self.is_noun(self.past(at + 1, LISTING));
        let is_item = opens_list
            || (is_last && self.follows(at, LISTING))
            || (is_asking && self.follows(at, &[Cue::And]) && self.is(at + 1, &[Cue::Of]));

        let is_fronted = self.is(0, &[Cue::Of])
            && self.places().skip(at).any(|it| self.is(it, &[Cue::Comma, Cue::Ask]));
        let is_asked = (is_first && !is_fronted)
            || (self.ranked.as_ref() == Some(part) && are_totals && !groups.is_empty());
        let wants_others = terms
            .iter()
            .any(|it| !it.is_aggregate() && !groups.contains(&Part::Term((*it).clone())));
        let is_total = !terms.is_empty()
            && self.plan.limit.is_none()
            && are_totals
            && terms.iter().all(|it| it.table() == table);

        (is_item && !is_named && (self.is(at + 1, &[Cue::And]) || !is_described))
            || (is_asked && !wants_others && !is_total)
            || (groups.contains(part) && !is_described)
    }

    /// Who "who" may be: of the tables in the question, the first whose rows have names.
    fn people(&self) -> Option<usize> {
        let filtered = self.plan.filters.iter().flat_map(Filter::tables);
        let sorted = self.plan.order.iter().map(|it| it.term.table());
        sorted.chain(filtered).find(|it| !self.label(*it).is_empty())
    }

    /// Whether the outputs are listed with one another, as in "each team and its number of players".
    pub(super) fn is_list(&self) -> bool {
        self.places().any(|it| self.is_noun(it) && self.opens_item(it) && self.has_noun_before(it))
    }
}
