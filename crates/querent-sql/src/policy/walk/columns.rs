//! Walks expressions for their subqueries, and for names that look like columns and are calls.
//!
//! A stand-in has no hidden column, so the engine is left to resolve most names. But PostgreSQL
//! reads `o.f` as `f(o)` where `o` has no such column, and Oracle calls a function by its bare name.
//! Such a function could read any table, so there a name must be known for a column.

use std::ops::ControlFlow;

use sqlparser::ast::{AccessExpr, Expr, Ident, InTarget, Query, Visit, Visitor};

use super::{Columns, Relation, Walk};
use crate::Dialect::{Oracle, Postgres};
use crate::Span;
use crate::policy::edits::Edit;
use crate::policy::{Denial, excerpt, functions};
use crate::syntax::{self, visit};

const ORACLE_WORDS: &str = "current_date current_timestamp dbtimezone localtimestamp rownum
    sessiontimezone sysdate systimestamp user";

impl Walk<'_> {
    pub(super) fn expressions(&mut self, node: &impl Visit) -> Result<(), Denial> {
        let mut expressions = Expressions { walk: self, depth: 0 };
        visit::walk(node, &mut expressions).break_value().map_or(Ok(()), Err)
    }

    fn expression(&mut self, expr: &Expr) -> Result<(), Denial> {
        match expr {
            Expr::Identifier(name) if self.dialect == Oracle => self.bare_column(name),
            Expr::CompoundIdentifier(parts) => self.column(&parts.iter().collect::<Vec<_>>()),
            Expr::CompoundFieldAccess { root, access_chain } if self.dialect == Postgres => {
                let rest = match (&**root, &access_chain[..]) {
                    (
                        Expr::Identifier(table),
                        [AccessExpr::Dot(Expr::Identifier(name)), rest @ ..],
                    ) => {
                        self.column(&[table, name])?;
                        rest
                    }
                    (_, whole) => whole,
                };
                let has_field = rest.iter().any(|it| matches!(it, AccessExpr::Dot(_)));
                if has_field { Err(Denial::of(expr)) } else { Ok(()) }
            }
            Expr::In { target: InTarget::Table { name, args: None }, .. } => {
                self.table(name, false).map(drop)
            }
            Expr::In { target: InTarget::Table { name, .. }, .. } => Err(Denial::of(name)),
            _ => Ok(()),
        }
    }

    fn bare_column(&self, name: &Ident) -> Result<(), Denial> {
        let folded = self.dialect.folded(name);
        let is_known = self.scopes.iter().flatten().any(|it| it.columns.contains(&folded))
            || (name.quote_style.is_none() && functions::is_among(ORACLE_WORDS, &name.value));
        if is_known { Ok(()) } else { Err(Denial::NoColumn(excerpt(name))) }
    }

    fn column(&mut self, parts: &[&Ident]) -> Result<(), Denial> {
        let Some((name, qualifier)) = parts.split_last() else { return Ok(()) };
        let (columns, name) = (self.qualified_columns(qualifier)?, self.dialect.folded(name));
        let is_known = match (self.dialect, columns) {
            (Postgres, Some(columns)) => {
                columns.contains(&name) || functions::may_call(Postgres, &name)
            }
            (Oracle, Some(columns)) => columns.contains(&name),
            (dialect, _) => !matches!(dialect, Postgres | Oracle),
        };
        if is_known { Ok(()) } else { Err(Denial::NoColumn(excerpt(syntax::joined(parts, ".")))) }
    }

    /// The columns of what a qualifier names. A stand-in is in no schema, so its schema is cut.
    pub(super) fn qualified_columns(
        &mut self,
        qualifier: &[&Ident],
    ) -> Result<Option<Columns>, Denial> {
        let (name, meant) = match (qualifier, self.enforcer.table(qualifier)) {
            ([name], _) => (name, None),
            ([first, .., name], Some((table, Some(_)))) => {
                let (start, end) = (self.span(first, first)?.start, self.span(name, name)?.start);
                self.edit(Edit { span: Span { start, end }, text: String::new() })?;
                (name, Some(table))
            }
            (_, table) => {
                return Ok(table.map(|it| it.0.columns.iter().map(|it| it.name.clone()).collect()));
            }
        };
        let folded = self.dialect.folded(name);
        let is_named = |it: &&Relation<'_>| {
            it.name.as_ref().is_some_and(|own| self.dialect.folded(own) == folded)
        };
        let relation = self.scopes.iter().rev().flatten().find(is_named);
        // Without its schema, the name could be taken for a nearer table's.
        if let Some((relation, meant)) = relation.zip(meant)
            && !relation.replaced.is_some_and(|it| std::ptr::eq(it, meant))
        {
            return Err(Denial::SameName(excerpt(name)));
        }
        Ok(relation.map(|it| it.columns.clone()))
    }
}

/// Visits the expressions of one scope, and hands each subquery to the walk.
struct Expressions<'w, 'a> {
    walk: &'w mut Walk<'a>,
    /// Of subqueries, which the walk has then been through.
    depth: usize,
}

impl Visitor for Expressions<'_, '_> {
    type Break = Denial;

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<Denial> {
        self.depth += 1;
        if self.depth > 1 {
            return ControlFlow::Continue(());
        }
        flow(self.walk.query(query, None).map(drop))
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<Denial> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Denial> {
        if self.depth > 0 { ControlFlow::Continue(()) } else { flow(self.walk.expression(expr)) }
    }
}

fn flow(outcome: Result<(), Denial>) -> ControlFlow<Denial> {
    outcome.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}
