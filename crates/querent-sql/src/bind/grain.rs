//! What determines what within one SELECT: a key its row, a row its columns, an equality its
//! other side. From this follow the repeats that a join causes, and the keys of a subquery.

use std::collections::HashSet;

use sqlparser::ast::{BinaryOperator, Expr};

use super::{Binding, ColumnRef, Scope};
use crate::syntax::{self, unnested};

pub(crate) struct Grain<'b, 'a> {
    binding: &'b Binding<'a>,
    scope: &'b Scope<'a>,
    /// Columns that a filter holds to one value.
    fixed: Vec<ColumnRef>,
}

/// All that follows from some columns and rows.
pub(crate) struct Determined {
    pub columns: HashSet<ColumnRef>,
    /// For each relation, whether its row is.
    pub rows: Vec<bool>,
}

impl Determined {
    /// The relations that can still have several rows.
    pub fn free_relations(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|it| !self.rows[*it]).collect()
    }
}

impl<'b, 'a> Grain<'b, 'a> {
    pub fn of(binding: &'b Binding<'a>, scope: &'b Scope<'a>) -> Self {
        let mut fixed = Vec::new();
        for condition in scope.conditions() {
            let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = unnested(condition) else {
                continue;
            };
            for (side, other) in [(left, right), (right, left)] {
                let column = binding.column(side).filter(|it| it.scope == scope.id);
                fixed.extend(column.filter(|_| binding.relations_in(scope, other).is_empty()));
            }
        }
        Self { binding, scope, fixed }
    }

    pub fn given(
        &self,
        columns: impl IntoIterator<Item = ColumnRef>,
        rows: &[usize],
    ) -> Determined {
        let columns = columns.into_iter().chain(self.fixed.iter().copied()).collect();
        let mut known = Determined { columns, rows: vec![false; self.scope.relations.len()] };
        loop {
            let before = (known.columns.len(), known.free_relations().len());
            for link in &self.scope.links {
                if known.columns.contains(&link.left) || known.columns.contains(&link.right) {
                    known.columns.extend([link.left, link.right]);
                }
            }
            for (relation, it) in self.scope.relations.iter().enumerate() {
                let column = |field: usize| ColumnRef { scope: self.scope.id, relation, field };
                let has_key = || {
                    it.shape
                        .keys
                        .iter()
                        .any(|key| key.iter().all(|field| known.columns.contains(&column(*field))))
                };
                if !known.rows[relation] && (rows.contains(&relation) || has_key()) {
                    known.rows[relation] = true;
                    known.columns.extend((0..it.shape.fields.len()).map(column));
                }
            }
            if before == (known.columns.len(), known.free_relations().len()) {
                return known;
            }
        }
    }

    /// What is the same throughout one group, given also some relations' rows.
    pub fn within_group(&self, rows: &[usize]) -> Determined {
        self.given(self.scope.group_keys().iter().filter_map(|key| self.binding.column(key)), rows)
    }

    /// The sets of outputs that identify a row of the result.
    pub(super) fn output_keys(&self) -> Vec<Vec<usize>> {
        let (binding, scope) = (self.binding, self.scope);
        let all: Vec<usize> = (0..scope.outputs.len()).collect();
        let is_grouped = scope.is_grouped();
        let identifies = |outputs: &Vec<usize>| {
            let known = self.given(outputs.iter().filter_map(|it| scope.outputs[*it].column), &[]);
            let is_shown = |key: &'a Expr| {
                outputs
                    .iter()
                    .filter_map(|it| scope.outputs[*it].expr)
                    .any(|it| binding.same(it, key))
            };
            let is_known = |key: &'a Expr| {
                binding.column(key).map_or_else(|| is_shown(key), |it| known.columns.contains(&it))
            };
            match is_grouped {
                true => scope.groups_plainly() && scope.group_keys().iter().all(is_known),
                false => known.free_relations().is_empty(),
            }
        };
        let unaggregated = all
            .iter()
            .copied()
            .filter(|it| scope.outputs[*it].expr.is_none_or(|it| !syntax::has_aggregate(it)));
        let singles = all.iter().map(|it| vec![*it]);
        let candidates = [Vec::new(), unaggregated.collect()].into_iter().chain(singles);
        let mut keys: Vec<Vec<usize>> = candidates.filter(identifies).collect();
        keys.extend(scope.is_distinct().then_some(all));
        keys
    }
}
