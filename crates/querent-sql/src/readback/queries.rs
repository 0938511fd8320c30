//! Gathers the conditions of a query: from each clause, each branch and each thing that it reads.

use sqlparser::ast::{
    BinaryOperator, Distinct, Expr, JoinOperator, Query, Select, SetExpr, SetOperator,
    SetQuantifier, TableFactor, TableWithJoins,
};

use super::{Condition, Reader};
use crate::bind::{Clause, JoinKind, Literal, Relation, Role, Scope};
use crate::syntax::{self, address};

impl<'a> Reader<'a> {
    pub(super) fn query(&self, query: &'a Query) -> Vec<Condition> {
        let read = || {
            let mut conditions = self.body(&query.body);
            conditions.extend(self.limit(query));
            conditions
        };
        self.visiting(query, read).unwrap_or_default()
    }

    pub(super) fn body(&self, body: &'a SetExpr) -> Vec<Condition> {
        match body {
            SetExpr::Select(select) => match self.scope_for(select) {
                Some(scope) => self.select(scope, &[]),
                None => vec![Condition::sql(select)],
            },
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation { op: SetOperator::Union, .. } => {
                let read = |(at, branch)| (at + 1, self.body(branch));
                let branches = branches(body).into_iter().enumerate().map(read);
                branches
                    .filter(|it| !it.1.is_empty())
                    .map(|(number, conditions)| Condition::Branch(number, conditions))
                    .collect()
            }
            SetExpr::SetOperation { left, op, set_quantifier, right } => {
                let is_plain =
                    matches!(set_quantifier, SetQuantifier::None | SetQuantifier::Distinct);
                let overlap = self.overlap(left, right).filter(|_| is_plain);
                let mut conditions = self.body(left);
                conditions.push(match overlap {
                    Some(overlap) => overlap.negated_if(*op != SetOperator::Intersect),
                    None if is_plain => Condition::Sql(format!("{op} {right}")),
                    None => Condition::Sql(format!("{op} {set_quantifier} {right}")),
                });
                conditions
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn scope_for(&self, select: &Select) -> Option<&Scope<'a>> {
        self.binding.scopes.iter().find(|it| address(it.select) == address(select))
    }

    /// The SELECT that names a query's columns.
    pub(super) fn first_scope(&self, mut body: &'a SetExpr) -> Option<&Scope<'a>> {
        loop {
            body = match body {
                SetExpr::Select(select) => return self.scope_for(select),
                SetExpr::Query(query) => &query.body,
                SetExpr::SetOperation { left, .. } => left,
                _ => return None,
            };
        }
    }

    /// The conditions of one SELECT, but for those that the caller has `said` in another way.
    pub(super) fn select(&self, scope: &Scope<'a>, said: &[&'a Expr]) -> Vec<Condition> {
        let mut said: Vec<&Expr> = said.iter().copied().chain(self.join_keys(scope)).collect();
        let is_among =
            |list: &[&Expr], it: &Expr| list.iter().any(|one| address(*one) == address(it));
        let mut conditions = Vec::new();
        let mut filters = Vec::new();
        for (at, relation) in scope.relations.iter().enumerate() {
            let mut inner = self.inside(scope, relation);
            let mut on = relation.conditions.clone();
            on.retain(|it| !is_among(&said, it));
            if let Some((test, owner)) = self.anti_join(scope, at) {
                said.push(test);
                inner.extend(self.conjunction(&on));
                let noun = self.noun(scope, at);
                conditions.push(Condition::Has { owner, noun, conditions: inner }.negated_if(true));
                continue;
            }
            match scope.relations.len() {
                _ if inner.is_empty() => {}
                1 => conditions.extend(inner),
                _ => conditions.push(Condition::Inside(self.noun(scope, at), inner)),
            }
            if matches!(relation.join, JoinKind::Left | JoinKind::Other) || relation.optional {
                let matching = self.conjunction(&on);
                if !matching.is_empty() {
                    conditions.push(Condition::Matching(self.noun(scope, at), matching));
                }
            } else {
                filters.extend(on);
            }
        }
        let select = scope.select;
        filters.extend(scope.filters().into_iter().filter(|it| !is_among(&said, it)));
        conditions.extend(self.conjunction(&filters));
        for clause in [&select.prewhere, &select.having, &select.qualify] {
            conditions.extend(self.conjunction(&syntax::conjuncts(clause.as_ref())));
        }
        conditions.extend(rare_clauses(select));
        conditions.extend(self.top(scope));
        if scope.role != Role::Operand {
            conditions.extend(self.calculations(scope));
        }
        conditions
    }

    /// What narrows a relation before its scope reads it.
    fn inside(&self, scope: &Scope<'a>, relation: &Relation<'a>) -> Vec<Condition> {
        match relation.factor {
            TableFactor::Derived { subquery, sample: None, .. } => self.query(subquery),
            TableFactor::Table {
                name,
                args: None,
                sample: None,
                version: None,
                partitions,
                ..
            } if partitions.is_empty() => {
                let dialect = self.catalog.dialect;
                let name = syntax::last_ident(name).filter(|_| name.0.len() == 1);
                let cte = scope.ctes.iter().rev().find(|cte| {
                    name.is_some_and(|it| dialect.refers_to(it, &dialect.folded(&cte.alias.name)))
                });
                cte.map_or_else(Vec::new, |it| self.query(&it.query))
            }
            TableFactor::Table { args: Some(_), .. }
            | TableFactor::Function { .. }
            | TableFactor::UNNEST { .. }
                if !relation.factor.to_string().contains("SELECT ") =>
            {
                Vec::new()
            }
            other => vec![Condition::sql(other)],
        }
    }

    /// The conditions within computed columns: of subqueries, and of aggregates over some rows.
    fn calculations(&self, scope: &Scope<'a>) -> Vec<Condition> {
        let mut found = Vec::new();
        for (_, expr) in scope.expressions.iter().filter(|it| it.0 == Clause::Select) {
            let mut groups: Vec<Vec<Condition>> = Vec::new();
            groups.extend(syntax::subquery(expr).map(|it| self.uncorrelated(it)));
            if let Some(call) = syntax::aggregate(expr) {
                let arms = call.arguments.iter().filter_map(|it| match syntax::unnested(it) {
                    Expr::Case { operand: None, conditions, .. } => Some(conditions),
                    _ => None,
                });
                let tests = arms.flatten().map(|arm| &arm.condition);
                for test in tests.chain(call.function.filter.as_deref()) {
                    groups.push(self.conjunction(&syntax::conjuncts(Some(test))));
                }
            }
            for group in groups.into_iter().filter(|it| !it.is_empty()) {
                let condition = Condition::Calculating(group);
                if !found.contains(&condition) {
                    found.push(condition);
                }
            }
        }
        found
    }

    /// `ON TRUE` and `1 = 1`, which narrow nothing.
    pub(super) fn is_always_true(&self, expr: &Expr) -> bool {
        self.binding.literal(expr) == Some(Literal::Boolean(true))
            || matches!(syntax::unnested(expr), Expr::BinaryOp { left, op: BinaryOperator::Eq, right }
                if syntax::whole_number(left).is_some_and(|it| Some(it) == syntax::whole_number(right)))
    }
}

fn branches(body: &SetExpr) -> Vec<&SetExpr> {
    match body {
        SetExpr::SetOperation { left, op: SetOperator::Union, right, .. } => {
            branches(left).into_iter().chain(branches(right)).collect()
        }
        _ => vec![body],
    }
}

/// Clauses that narrow a result, and for which there are no words.
fn rare_clauses(select: &Select) -> Vec<Condition> {
    let mut found: Vec<Condition> = select.connect_by.iter().map(Condition::sql).collect();
    if let Some(distinct @ Distinct::On(_)) = &select.distinct {
        found.push(Condition::sql(distinct));
    }
    let mut waiting: Vec<&TableWithJoins> = select.from.iter().collect();
    while let Some(item) = waiting.pop() {
        for factor in [&item.relation].into_iter().chain(item.joins.iter().map(|it| &it.relation)) {
            if let TableFactor::NestedJoin { table_with_joins, alias: None } = factor {
                waiting.push(table_with_joins);
            }
        }
        let rare = item.joins.iter().filter(|it| !is_common(&it.join_operator));
        found.extend(rare.map(Condition::sql));
    }
    found
}

fn is_common(join: &JoinOperator) -> bool {
    use JoinOperator as J;
    matches!(
        join,
        J::Join(_)
            | J::Inner(_)
            | J::StraightJoin(_)
            | J::CrossJoin(_)
            | J::Left(_)
            | J::LeftOuter(_)
            | J::Right(_)
            | J::RightOuter(_)
            | J::FullOuter(_)
            | J::CrossApply
            | J::OuterApply
    )
}
