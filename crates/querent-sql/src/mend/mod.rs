//! Mends: edits to the syntax tree, written back into the author's own text.
//!
//! A mend that does not read back as the tree that it meant, or that the guard does not admit, is
//! dropped. So a mended query is always one that may run.

pub(crate) mod joins;
mod layout;
pub(crate) mod paths;

use std::convert::Infallible;
use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, Expr, GroupByExpr, JoinConstraint, JoinOperator, Query, Select, TableFactor,
    Value, Visitor, VisitorMut,
};

use crate::Dialect;
use crate::guard::{Guard, ReadOnlyQuery};
use crate::syntax::{self, address, visit};

/// Edits that together put one fault right. Each step gives `None` if its SQL does not parse.
pub(crate) struct Mend {
    dialect: Dialect,
    /// Each with the address of its node. Inner nodes are edited first.
    edits: Vec<(usize, Edit)>,
}

enum Edit {
    Expr(Box<Expr>),
    Select(Box<dyn Fn(&mut Select)>),
    Query(Box<dyn Fn(&mut Query)>),
}

impl Mend {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, edits: Vec::new() }
    }

    pub fn replace(mut self, expr: &Expr, sql: &str) -> Option<Self> {
        self.edits
            .push((address(expr), Edit::Expr(Box::new(syntax::parse_expr(self.dialect, sql)?))));
        Some(self)
    }

    /// Takes one of the conditions that AND joins out of its WHERE, HAVING or ON.
    pub fn remove(mut self, condition: &Expr) -> Self {
        self.edits.push((address(condition), Edit::Expr(Box::new(removed()))));
        self
    }

    pub fn edit(mut self, select: &Select, edit: impl Fn(&mut Select) + 'static) -> Self {
        self.edits.push((address(select), Edit::Select(Box::new(edit))));
        self
    }

    pub fn edit_query(mut self, query: &Query, edit: impl Fn(&mut Query) + 'static) -> Self {
        self.edits.push((address(query), Edit::Query(Box::new(edit))));
        self
    }

    pub fn add_filter(self, select: &Select, sql: &str) -> Option<Self> {
        let condition = syntax::parse_expr(self.dialect, sql)?;
        Some(self.edit(select, move |it| {
            it.selection = Some(and(it.selection.take(), condition.clone()))
        }))
    }

    pub fn add_having(self, select: &Select, sql: &str) -> Option<Self> {
        let condition = syntax::parse_expr(self.dialect, sql)?;
        Some(
            self.edit(select, move |it| it.having = Some(and(it.having.take(), condition.clone()))),
        )
    }

    pub fn add_group_key(self, select: &Select, sql: &str) -> Option<Self> {
        let key = syntax::parse_expr(self.dialect, sql)?;
        Some(self.edit(select, move |it| {
            if let GroupByExpr::Expressions(keys, _) = &mut it.group_by {
                keys.push(key.clone());
            }
        }))
    }

    /// Puts another table or subquery in the place of one in FROM.
    pub fn replace_factor(self, select: &Select, old: &TableFactor, new: TableFactor) -> Self {
        let old = old.clone();
        self.edit(select, move |select| {
            for item in &mut select.from {
                let joined = item.joins.iter_mut().map(|it| &mut it.relation);
                for factor in
                    [&mut item.relation].into_iter().chain(joined).filter(|it| **it == old)
                {
                    factor.clone_from(&new);
                }
            }
        })
    }

    pub fn set_from(self, select: &Select, sql: &str) -> Option<Self> {
        let from = syntax::parse_from(self.dialect, sql)?;
        Some(self.edit(select, move |it| it.from.clone_from(&from)))
    }

    pub fn apply(&self, query: &ReadOnlyQuery, guard: &Guard) -> Option<ReadOnlyQuery> {
        // A copy's nodes come in the same order as the original's, which the addresses name.
        let mut nodes = Addresses(Vec::new());
        let _ = visit::walk(query.tree(), &mut nodes);
        let mut tree = query.tree().clone();
        let _ = visit::walk_mut(
            &mut tree,
            &mut Editor { edits: &self.edits, nodes: nodes.0.into_iter() },
        );

        let printed = tree.to_string();
        let mended =
            guard.admit(&printed).ok().filter(|it| *it.tree() == tree && tree != *query.tree())?;
        let laid_out =
            layout::like(query.sql(), &printed, self.dialect).and_then(|it| guard.admit(&it).ok());
        let is_same = |it: &ReadOnlyQuery| {
            layout::same_tokens(&it.tree().to_string(), &printed, self.dialect)
        };
        Some(laid_out.filter(is_same).unwrap_or(mended))
    }
}

fn removed() -> Expr {
    Expr::value(Value::Placeholder("removed".into()))
}

fn and(earlier: Option<Expr>, condition: Expr) -> Expr {
    let guarded = |expr: Expr| match expr {
        Expr::BinaryOp { op: BinaryOperator::Or, .. } => Expr::Nested(Box::new(expr)),
        _ => expr,
    };
    let Some(earlier) = earlier else { return condition };
    // AND groups to the left, so that is how the tree must be built to read back the same.
    let added = match condition {
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            return and(Some(and(Some(earlier), *left)), *right);
        }
        other => guarded(other),
    };
    Expr::BinaryOp {
        left: Box::new(guarded(earlier)),
        op: BinaryOperator::And,
        right: Box::new(added),
    }
}

pub(crate) fn constraint_of(operator: &mut JoinOperator) -> Option<&mut JoinConstraint> {
    use JoinOperator as J;
    match operator {
        J::Join(on) | J::Inner(on) | J::Left(on) | J::LeftOuter(on) | J::CrossJoin(on) => Some(on),
        _ => None,
    }
}

struct Addresses(Vec<usize>);

impl Visitor for Addresses {
    type Break = Infallible;

    fn post_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Infallible> {
        self.0.push(address(expr));
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, select: &Select) -> ControlFlow<Infallible> {
        self.0.push(address(select));
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<Infallible> {
        self.0.push(address(query));
        ControlFlow::Continue(())
    }
}

struct Editor<'a> {
    edits: &'a [(usize, Edit)],
    nodes: std::vec::IntoIter<usize>,
}

impl<'a> Editor<'a> {
    fn edits_of_next(&mut self) -> impl Iterator<Item = &'a Edit> + use<'a> {
        let node = self.nodes.next();
        self.edits.iter().filter(move |(target, _)| Some(*target) == node).map(|(_, edit)| edit)
    }
}

impl VisitorMut for Editor<'_> {
    type Break = Infallible;

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        for edit in self.edits_of_next() {
            if let Edit::Expr(replacement) = edit {
                expr.clone_from(replacement);
            }
        }
        match expr {
            Expr::Nested(inner) if **inner == removed() => *expr = removed(),
            Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
                let sides = [&**left, &**right].into_iter().filter(|it| **it != removed()).cloned();
                *expr = sides.reduce(|left, right| and(Some(left), right)).unwrap_or_else(removed);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        select.selection.take_if(|it| *it == removed());
        select.having.take_if(|it| *it == removed());
        let joins = select.from.iter_mut().flat_map(|it| &mut it.joins);
        for constraint in joins.filter_map(|it| constraint_of(&mut it.join_operator)) {
            if *constraint == JoinConstraint::On(removed()) {
                *constraint = JoinConstraint::None;
            }
        }
        for edit in self.edits_of_next() {
            if let Edit::Select(edit) = edit {
                edit(select);
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<Infallible> {
        for edit in self.edits_of_next() {
            if let Edit::Query(edit) = edit {
                edit(query);
            }
        }
        ControlFlow::Continue(())
    }
}
