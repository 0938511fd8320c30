//! Subqueries in conditions, and the second half of INTERSECT and EXCEPT.

use sqlparser::ast::{BinaryOperator, Expr, Query, SetExpr};

use super::{Condition, Reader, Term};
use crate::bind::{ColumnRef, Scope};
use crate::syntax::{self, unnested};

/// An equality of keys that ties a subquery's rows to the outer row.
struct Correlation<'a> {
    expr: &'a Expr,
    inner: ColumnRef,
    outer: ColumnRef,
}

impl<'a> Reader<'a> {
    pub(super) fn exists(&self, query: &'a Query) -> Option<Condition> {
        let scope = self.lone_scope(query).filter(|it| !it.relations.is_empty())?;
        // An aggregate without groups gives a row even when there are none.
        if scope.is_grouped() && scope.group_keys().is_empty() {
            return None;
        }
        let correlation = self.correlations(scope).into_iter().find(|it| {
            let origins = self.origins(it.inner, it.outer);
            origins.is_some_and(|(inner, outer)| !self.has_several_ways(inner, outer))
        });
        let said: Vec<&Expr> = correlation.iter().map(|it| it.expr).collect();
        let main = correlation.as_ref().map_or(0, |it| it.inner.relation);
        let mut conditions = self.narrowing(scope, &[main], &said);
        conditions.extend(self.limit(query).filter(|_| syntax::row_window(query) != Some((0, 1))));
        let owner = correlation.map(|it| self.noun_for(it.outer));
        Some(Condition::Has { owner, noun: self.noun(scope, main), conditions })
    }

    /// `tested IN (query)`.
    pub(super) fn membership(&self, tested: &'a Expr, query: &'a Query) -> Option<Condition> {
        let ownership = || {
            let scope = self.lone_scope(query).filter(|_| self.limit(query).is_none())?;
            self.ownership(self.binding.column(tested)?, scope)
        };
        ownership().or_else(|| Some(Condition::Among(self.term(tested), self.values(query)?)))
    }

    /// That a row of `left` is also one of `right`.
    pub(super) fn overlap(&self, left: &'a SetExpr, right: &'a SetExpr) -> Option<Condition> {
        let first = self.first_scope(left)?;
        let values = match right {
            SetExpr::Select(select) => {
                let scope = self.scope_for(select)?;
                if let ([output], SetExpr::Select(_)) = (&first.outputs[..], left)
                    && let Some(has) = output.column.and_then(|it| self.ownership(it, scope))
                {
                    return Some(has);
                }
                self.selected(scope)?.limited_to(self.narrowing_outputs(scope))
            }
            SetExpr::Query(query) => self.values(query)?,
            _ => return None,
        };
        Some(Condition::Among(self.selected(first)?, values))
    }

    /// What a subquery selects, with all that narrows it.
    pub(super) fn values(&self, query: &'a Query) -> Option<Term> {
        let scope = self.lone_scope(query)?;
        let selected = self.selected(scope).filter(|it| !it.has_sql())?;
        let mut conditions = self.narrowing_outputs(scope);
        conditions.extend(self.limit(query));
        Some(selected.limited_to(conditions))
    }

    /// The conditions of a subquery in a column, without the keys that tie it to each row.
    pub(super) fn uncorrelated(&self, query: &'a Query) -> Vec<Condition> {
        let Some(scope) = self.lone_scope(query) else { return self.query(query) };
        let keys: Vec<&Expr> = self.correlations(scope).iter().map(|it| it.expr).collect();
        self.select(scope, &keys).into_iter().chain(self.limit(query)).collect()
    }

    fn lone_scope(&self, query: &'a Query) -> Option<&Scope<'a>> {
        matches!(*query.body, SetExpr::Select(_)).then(|| self.binding.scope_of(query))?
    }

    /// Where a subquery lists the keys that refer to `tested`, or that it refers to.
    fn ownership(&self, tested: ColumnRef, scope: &Scope<'a>) -> Option<Condition> {
        let [output] = &scope.outputs[..] else { return None };
        let listed = output.column.filter(|it| it.scope == scope.id)?;
        let (one, other) = self.origins(tested, listed)?;
        let is_plain = !scope.is_grouped() && scope.select.top.is_none();
        (is_plain && self.are_related(tested, listed) && !self.has_several_ways(one, other)).then(
            || Condition::Has {
                owner: Some(self.noun_for(tested)),
                noun: self.noun(scope, listed.relation),
                conditions: self.narrowing(scope, &[listed.relation], &[]),
            },
        )
    }

    fn noun_for(&self, column: ColumnRef) -> String {
        self.noun(&self.binding.scopes[column.scope], column.relation)
    }

    fn selected(&self, scope: &Scope<'a>) -> Option<Term> {
        let terms: Vec<Term> = scope.outputs.iter().map(|it| self.output_term(it)).collect();
        (!terms.is_empty()).then(|| Term::row(terms))
    }

    fn narrowing_outputs(&self, scope: &Scope<'a>) -> Vec<Condition> {
        let mut shown = Vec::new();
        for output in &scope.outputs {
            shown.extend(output.column.filter(|it| it.scope == scope.id).map(|it| it.relation));
            shown.extend(output.expr.iter().flat_map(|it| self.binding.relations_in(scope, it)));
        }
        if shown.is_empty() {
            shown.push(self.counted_relation(scope).unwrap_or(0));
        }
        self.narrowing(scope, &shown, &[])
    }

    /// A subquery's conditions, with its groups, and with the joins that nothing else mentions: a
    /// subquery is often there for its join alone.
    fn narrowing(&self, scope: &Scope<'a>, named: &[usize], said: &[&'a Expr]) -> Vec<Condition> {
        let keys = self.join_keys(scope);
        let filters = scope
            .conditions()
            .into_iter()
            .filter(|it| !keys.iter().any(|key| std::ptr::eq(*key, *it)));
        let mut named = named.to_vec();
        named.extend(filters.flat_map(|it| self.binding.relations_in(scope, it)));
        let is_end = |at: usize| scope.links.iter().filter(|it| it.touches(at)).count() < 2;
        let unnamed = (0..scope.relations.len())
            .filter(|at| !named.contains(at) && !scope.relations[*at].optional && is_end(*at));
        let mut conditions: Vec<_> =
            unnamed.map(|at| Condition::Joined(self.noun(scope, at))).collect();
        conditions.extend(self.select(scope, said));
        let is_selected = |key: &'a Expr| {
            scope.outputs.iter().filter_map(|it| it.expr).any(|it| self.binding.same(it, key))
        };
        if !scope.group_keys().iter().all(is_selected) {
            conditions.extend(self.groups(scope));
        }
        conditions
    }

    pub(super) fn groups(&self, scope: &Scope<'a>) -> Option<Condition> {
        let keys: Vec<Term> = scope.group_keys().iter().map(|it| self.term(it)).collect();
        (!keys.is_empty()).then(|| Condition::ForEach(Term::row(keys)))
    }

    fn correlations(&self, scope: &Scope<'a>) -> Vec<Correlation<'a>> {
        let read = |expr: &'a Expr| {
            let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = unnested(expr) else {
                return None;
            };
            let (left, right) = (self.binding.column(left)?, self.binding.column(right)?);
            let (inner, outer) = if left.scope == scope.id { (left, right) } else { (right, left) };
            (inner.scope == scope.id && outer.scope != scope.id && self.are_keys(inner, outer))
                .then_some(Correlation { expr, inner, outer })
        };
        scope.filters().into_iter().filter_map(read).collect()
    }
}
