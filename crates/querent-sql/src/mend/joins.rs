//! Rewrites a FROM of inner joins: tables added or taken out, and conditions changed.

use sqlparser::ast::{Expr, TableFactor};

use super::Mend;
use super::paths::{Path, sole};
use crate::bind::{Binding, JoinKind, Relation, Scope};
use crate::catalog::ColumnId;
use crate::syntax::{self, address};

pub(crate) struct Joins<'b, 'a> {
    binding: &'b Binding<'a>,
    scope: &'b Scope<'a>,
    /// The scope's relations in their order, then those that were added.
    members: Vec<Member>,
    conditions: Vec<Condition<'a>>,
    /// Conditions that no longer belong in WHERE.
    taken: Vec<&'a Expr>,
}

struct Member {
    sql: String,
    qualifier: String,
    table: Option<usize>,
    kept: bool,
}

struct Condition<'a> {
    sql: String,
    members: Vec<usize>,
    source: Option<&'a Expr>,
}

impl<'b, 'a> Joins<'b, 'a> {
    /// `None` where the order of the joins matters.
    pub fn of(binding: &'b Binding<'a>, scope: &'b Scope<'a>) -> Option<Self> {
        Self::ignoring_outer(binding, scope, &[])
    }

    /// The same, where LEFT JOINs to the relations `leaving` do not matter, since those will go.
    pub fn ignoring_outer(
        binding: &'b Binding<'a>,
        scope: &'b Scope<'a>,
        leaving: &[usize],
    ) -> Option<Self> {
        let is_inner = |(at, it): (usize, &Relation<'_>)| {
            it.join != JoinKind::Other && (it.join != JoinKind::Left || leaving.contains(&at))
        };
        let is_lateral = scope
            .relations
            .iter()
            .any(|it| matches!(it.factor, TableFactor::Derived { lateral: true, .. }));
        if !scope.relations.iter().enumerate().all(is_inner)
            || is_lateral
            || scope.relations.iter().any(|it| it.shape.open)
        {
            return None;
        }
        let member = |it: &Relation<'_>| {
            Some(Member {
                sql: it.factor.to_string(),
                qualifier: it.qualifier?.to_string(),
                table: it.table,
                kept: true,
            })
        };
        let members = scope.relations.iter().map(member).collect::<Option<_>>()?;
        let mut joins = Self { binding, scope, members, conditions: Vec::new(), taken: Vec::new() };
        for link in scope.links.iter().filter(|it| it.expr.is_none()) {
            let sql = format!("{} = {}", binding.spell(link.left), binding.spell(link.right));
            joins.conditions.push(Condition {
                sql,
                members: vec![link.left.relation, link.right.relation],
                source: None,
            });
        }
        scope.relations.iter().flat_map(|it| &it.conditions).for_each(|it| joins.adopt(it));
        for filter in scope.filters() {
            if scope.links.iter().any(|it| it.expr.map(address) == Some(address(filter))) {
                joins.adopt(filter);
                joins.taken.push(filter);
            }
        }
        Some(joins)
    }

    fn adopt(&mut self, condition: &'a Expr) {
        let members = self.binding.relations_in(self.scope, condition);
        self.conditions.push(Condition {
            sql: syntax::as_conjunct(condition),
            members,
            source: Some(condition),
        });
    }

    pub fn drop_condition(&mut self, condition: &'a Expr) {
        self.conditions.retain(|it| it.source.map(address) != Some(address(condition)));
        self.taken.push(condition);
    }

    /// Takes members out, with every condition that reads them. Returns a SELECT's FROM and WHERE
    /// that hold what was taken.
    pub fn extract(&mut self, members: &[usize]) -> String {
        let reads_them = |read: &[usize]| read.iter().any(|it| members.contains(it));
        for filter in self.scope.filters() {
            let is_taken = self.taken.iter().any(|it| address(*it) == address(filter));
            if !is_taken && reads_them(&self.binding.relations_in(self.scope, filter)) {
                self.adopt(filter);
                self.taken.push(filter);
            }
        }
        let theirs: Vec<_> =
            self.conditions.extract_if(.., |it| reads_them(&it.members)).map(|it| it.sql).collect();
        members.iter().for_each(|it| self.members[*it].kept = false);
        let tables = syntax::joined(members.iter().map(|it| &self.members[*it].sql), ", ");
        format!("FROM {tables} WHERE {}", theirs.join(" AND "))
    }

    /// The FROM and WHERE of what is left, for a probe.
    pub fn remaining_rows(&self) -> String {
        let is_left = |it: &&Expr| self.taken.iter().all(|taken| address(*taken) != address(*it));
        let filters = self.scope.filters().into_iter().filter(is_left).map(syntax::as_conjunct);
        let conditions = self
            .conditions
            .iter()
            .map(|it| it.sql.clone())
            .chain(filters)
            .chain(["1 = 1".to_owned()]);
        let tables = self.members.iter().filter(|it| it.kept).map(|it| &it.sql);
        format!(
            "FROM {} WHERE {}",
            syntax::joined(tables, ", "),
            syntax::joined(conditions, " AND ")
        )
    }

    /// Joins along a path from the member `from`. It ends at the member `to`, or at a new one.
    pub fn follow(&mut self, path: &Path<'_>, from: usize, to: Option<usize>) -> Option<usize> {
        let mut near = from;
        for at in 0..path.steps.len() {
            let far = match to.filter(|_| at + 1 == path.steps.len()) {
                Some(member) => member,
                None => self.add(path.tables[at + 1])?,
            };
            for (own, other) in path.pairs(at) {
                let sql = format!("{} = {}", self.spell(near, own), self.spell(far, other));
                self.conditions.push(Condition { sql, members: vec![near, far], source: None });
            }
            near = far;
        }
        Some(near)
    }

    /// The one member that is this table.
    pub fn member_for(&self, table: usize) -> Option<usize> {
        sole(
            (0..self.members.len())
                .filter(|it| self.members[*it].kept && self.members[*it].table == Some(table)),
        )
    }

    pub fn spell(&self, member: usize, column: ColumnId) -> String {
        let catalog = self.binding.catalog;
        format!(
            "{}.{}",
            self.members[member].qualifier,
            catalog.dialect.spell(&catalog.column(column).name)
        )
    }

    fn add(&mut self, table: usize) -> Option<usize> {
        let catalog = self.binding.catalog;
        let qualifier = catalog.dialect.spell(&catalog.tables[table].name);
        // `*` would grow, and a second copy of a table is a reading of its own.
        let clashes = |it: &Member| {
            it.kept && (it.table == Some(table) || it.qualifier.eq_ignore_ascii_case(&qualifier))
        };
        if self.scope.selects_all() || self.members.iter().any(clashes) {
            return None;
        }
        let sql = catalog.tables[table].spelled(catalog.dialect);
        self.members.push(Member { sql, qualifier, table: Some(table), kept: true });
        Some(self.members.len() - 1)
    }

    pub fn into_mend(self) -> Option<Mend> {
        let mut mend = self.qualifying_columns()?;
        let mut waiting: Vec<usize> =
            (0..self.members.len()).filter(|it| self.members[*it].kept).collect();
        let mut placed = vec![waiting.remove(0)];
        let mut from = self.members[placed[0]].sql.clone();
        let mut conditions = self.conditions;
        while !waiting.is_empty() {
            let is_ready = |it: &Condition<'_>, next: usize| {
                it.members.iter().all(|it| *it == next || placed.contains(it))
            };
            let links_up = |next: &usize| {
                conditions.iter().any(|it| {
                    it.members.len() > 1 && it.members.contains(next) && is_ready(it, *next)
                })
            };
            let next = waiting.remove(waiting.iter().position(links_up).unwrap_or(0));
            let on: Vec<String> =
                conditions.extract_if(.., |it| is_ready(it, next)).map(|it| it.sql).collect();
            from += &match on.is_empty() {
                true => format!(", {}", self.members[next].sql),
                false => format!(" JOIN {} ON {}", self.members[next].sql, on.join(" AND ")),
            };
            placed.push(next);
        }
        mend =
            self.taken.into_iter().fold(mend, Mend::remove).set_from(self.scope.select, &from)?;
        conditions.iter().try_fold(mend, |mend, it| mend.add_filter(self.scope.select, &it.sql))
    }

    /// Bare names get their table's, where an added table or a dissolved USING shares them.
    fn qualifying_columns(&self) -> Option<Mend> {
        let catalog = self.binding.catalog;
        let added = self.members[self.scope.relations.len()..].iter().filter_map(|it| it.table);
        let merged = self
            .scope
            .links
            .iter()
            .filter(|it| it.expr.is_none())
            .map(|it| &self.binding.field(it.left).name);
        let shared: Vec<&String> = added
            .flat_map(|it| &catalog.tables[it].columns)
            .map(|it| &it.name)
            .chain(merged)
            .collect();
        let mut mend = Mend::new(catalog.dialect);
        for (_, expr) in &self.scope.expressions {
            if let (Expr::Identifier(name), Some(column)) = (expr, self.binding.column(expr))
                && self.binding.output_named_by(expr).is_none()
                && shared.iter().any(|it| it.eq_ignore_ascii_case(&name.value))
            {
                mend = mend.replace(expr, &self.binding.spell(column))?;
            }
        }
        Some(mend)
    }
}

/// Numbers the groups of relations that conditions connect, leaving out one condition.
pub(crate) fn components(
    binding: &Binding<'_>,
    scope: &Scope<'_>,
    without: Option<&Expr>,
) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..scope.relations.len()).collect();
    let conditions =
        scope.conditions().into_iter().filter(|it| Some(address(*it)) != without.map(address));
    let by_condition = conditions.map(|it| binding.relations_in(scope, it));
    let by_using = scope
        .links
        .iter()
        .filter(|it| it.expr.is_none())
        .map(|it| vec![it.left.relation, it.right.relation]);
    let by_lateral = scope.relations.iter().enumerate().map(|(at, relation)| {
        relation
            .shape
            .borrowed
            .iter()
            .filter(|it| it.scope == scope.id)
            .map(|it| it.relation)
            .chain([at])
            .collect()
    });
    for connected in by_condition.chain(by_using).chain(by_lateral) {
        let merged: Vec<usize> = connected.iter().map(|it| groups[*it]).collect();
        let lowest = merged.iter().copied().min().unwrap_or_default();
        groups.iter_mut().filter(|it| merged.contains(it)).for_each(|it| *it = lowest);
    }
    groups
}
