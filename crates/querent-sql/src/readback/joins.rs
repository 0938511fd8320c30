//! Joins: which equalities are only keys, what each relation is called, and anti-joins.

use sqlparser::ast::Expr;

use super::Reader;
use crate::bind::{ColumnRef, JoinKind, Relation, Scope};
use crate::catalog::ColumnId;
use crate::syntax::unnested;
use crate::words;

impl<'a> Reader<'a> {
    /// The equalities that only tie relations together. One between relations that are already
    /// tied narrows the result, unless it is the rest of a composite key.
    pub(super) fn join_keys(&self, scope: &Scope<'a>) -> Vec<&'a Expr> {
        let mut islands: Vec<usize> = (0..scope.relations.len()).collect();
        let (mut tied, mut keys) = (Vec::new(), Vec::new());
        let mut links: Vec<_> = scope.links.iter().collect();
        links.sort_by_key(|it| it.expr.is_some());
        for link in
            links.into_iter().filter(|it| it.expr.is_none() || self.are_keys(it.left, it.right))
        {
            let (left, right) = (link.left.relation, link.right.relation);
            let pair = (left.min(right), left.max(right));
            let (one, other) = (islands[left], islands[right]);
            if one != other || (tied.contains(&pair) && self.is_composite(link.left, link.right)) {
                islands.iter_mut().filter(|it| **it == other).for_each(|it| *it = one);
                tied.push(pair);
                keys.extend(link.expr);
            }
        }
        keys
    }

    pub(super) fn origins(&self, one: ColumnRef, other: ColumnRef) -> Option<(ColumnId, ColumnId)> {
        self.binding.field(one).origin.zip(self.binding.field(other).origin)
    }

    /// Both are ids, and not known to be the ids of different things.
    pub(super) fn are_keys(&self, one: ColumnRef, other: ColumnRef) -> bool {
        let catalog = self.catalog;
        let home = |id: ColumnId| {
            let is_own_key = catalog.is_primary_key(id);
            catalog.parents_of(id).next().or(is_own_key.then_some(id))
        };
        let may_agree = |(one, other): (ColumnId, ColumnId)| {
            catalog.is_identifier(one)
                && catalog.is_identifier(other)
                && home(one).zip(home(other)).is_none_or(|it| it.0 == it.1)
        };
        self.refers_to(one, other)
            || self.refers_to(other, one)
            || self.origins(one, other).is_some_and(may_agree)
    }

    pub(super) fn refers_to(&self, child: ColumnRef, parent: ColumnRef) -> bool {
        self.origins(child, parent)
            .is_some_and(|(child, parent)| self.catalog.parents_of(child).any(|it| it == parent))
    }

    /// Whether either column, by itself, refers to the other.
    pub(super) fn are_related(&self, one: ColumnRef, other: ColumnRef) -> bool {
        (self.refers_to(one, other) || self.refers_to(other, one)) && !self.is_composite(one, other)
    }

    fn is_composite(&self, one: ColumnRef, other: ColumnRef) -> bool {
        self.origins(one, other).is_some_and(|(one, other)| {
            let composite = self.catalog.relationships.iter().filter(|it| it.columns.len() > 1);
            composite.flat_map(|it| it.pairs()).any(|it| it == (one, other) || it == (other, one))
        })
    }

    /// What one row of a relation is called, with a mark where that alone would be ambiguous:
    /// "staff (manager)", "invoice (b)".
    pub(super) fn noun(&self, scope: &Scope<'a>, at: usize) -> String {
        let relation = &scope.relations[at];
        let noun = self.bare_noun(relation);
        self.mark(scope, at).map_or(noun.clone(), |mark| format!("{noun} ({mark})"))
    }

    pub(super) fn bare_noun(&self, relation: &Relation<'a>) -> String {
        match (relation.table, relation.qualifier) {
            (Some(table), _) => self.catalog.tables[table].noun(),
            (None, Some(name)) => words::spoken(&name.value),
            (None, None) => "subquery".to_owned(),
        }
    }

    pub(super) fn mark(&self, scope: &Scope<'a>, at: usize) -> Option<String> {
        let relation = &scope.relations[at];
        let table = relation.table?;
        if let Some(role) = self.role(scope, at) {
            return Some(role);
        }
        let has_twin = (0..scope.relations.len()).any(|other| {
            other != at
                && scope.relations[other].table == Some(table)
                && self.role(scope, other).is_none()
        });
        let hides_outer =
            scope.borrowed.iter().any(|it| self.binding.relation(*it).table == Some(table));
        relation.qualifier.filter(|_| has_twin || hides_outer).map(|it| it.value.clone())
    }

    /// The name of the key that leads to a relation, where another key could have.
    fn role(&self, scope: &Scope<'a>, at: usize) -> Option<String> {
        let ends = scope.links.iter().flat_map(|it| [(it.left, it.right), (it.right, it.left)]);
        ends.filter(|it| it.0.relation == at).find_map(|(own, other)| {
            let (parent, child) = self.origins(own, other)?;
            (self.refers_to(other, own) && self.has_several_ways(child, parent)).then(|| {
                let name = words::spoken(&self.catalog.column(child).name);
                name.strip_suffix(" id").unwrap_or(&name).to_owned()
            })
        })
    }

    /// Whether the two tables' names alone leave open how they are joined.
    pub(super) fn has_several_ways(&self, one: ColumnId, other: ColumnId) -> bool {
        let ways = self.catalog.relationships.iter();
        one.table == other.table
            || ways.filter(|it| it.across_from(one.table) == Some(other.table)).count() > 1
    }

    /// The test in WHERE that keeps only the rows for which a LEFT JOIN found nothing, and whose
    /// rows those are.
    pub(super) fn anti_join(
        &self,
        scope: &Scope<'a>,
        at: usize,
    ) -> Option<(&'a Expr, Option<String>)> {
        let relation = &scope.relations[at];
        let is_own = |expr: Option<&Expr>| {
            expr.is_none_or(|expr| relation.conditions.iter().any(|it| std::ptr::eq(*it, expr)))
        };
        let links = scope.links.iter().filter(|it| is_own(it.expr));
        let ends: Vec<_> = links
            .flat_map(|it| [(it.left, it.right), (it.right, it.left)])
            .filter(|(own, other)| own.relation == at && other.relation < at)
            .collect();
        let is_filled_when_matched = |column: ColumnRef| {
            let stored = self.binding.field(column).origin.filter(|_| relation.table.is_some());
            ends.iter().any(|it| it.0 == column)
                || stored.is_some_and(|it| {
                    !self.catalog.column(it).nullable || self.catalog.is_primary_key(it)
                })
        };
        let test = scope.filters().into_iter().find(|filter| {
            let Expr::IsNull(tested) = unnested(filter) else { return false };
            self.binding.column(tested).is_some_and(|it| {
                (it.scope, it.relation) == (scope.id, at) && is_filled_when_matched(it)
            })
        })?;
        let owner = ends.first().map(|it| self.noun(scope, it.1.relation));
        (relation.join == JoinKind::Left).then_some((test, owner))
    }
}
