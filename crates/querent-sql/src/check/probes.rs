//! Probes built from a query's own parts.

use sqlparser::ast::Expr;

use super::context::Context;
use crate::bind::Scope;
use crate::catalog::ColumnId;
use crate::syntax::{self, address, visit};
use crate::{Dialect, Value};

impl<'a> Context<'a> {
    /// Runs a query that may read the scope's CTEs.
    pub fn probe_in(&self, code: &str, scope: &Scope<'a>, sql: &str) -> Option<&'a [Vec<Value>]> {
        if scope.ctes.is_empty() {
            return self.probe(code, sql.to_owned());
        }
        let takes_the_word = !matches!(self.dialect, Dialect::Mssql | Dialect::Oracle);
        let is_recursive = takes_the_word && self.writes(&["with", "recursive"]);
        let recursive = if is_recursive { "RECURSIVE " } else { "" };
        self.probe(code, format!("WITH {recursive}{} {sql}", syntax::joined(&scope.ctes, ", ")))
    }

    /// The numbers in a probe's first row, with NULL as zero.
    pub fn numbers<const COUNT: usize>(
        &self,
        code: &str,
        scope: &Scope<'a>,
        sql: &str,
    ) -> Option<[f64; COUNT]> {
        let row = self.probe_in(code, scope, sql)?.first();
        Some(std::array::from_fn(|at| row.and_then(|row| row.get(at)?.number()).unwrap_or(0.0)))
    }

    /// Whether `SELECT 1` followed by `rest` gives a row.
    pub fn any_row(&self, code: &str, scope: &Scope<'a>, rest: &str) -> Option<bool> {
        Some(
            !self
                .probe_in(code, scope, &self.dialect.select_first(1, &format!("1 AS one {rest}")))?
                .is_empty(),
        )
    }

    /// Whether a stored table has a row that meets a condition on one column, which `{}` stands for.
    pub fn any_stored(&self, code: &str, column: ColumnId, condition: &str) -> Option<bool> {
        let table = self.catalog.tables[column.table].spelled(self.dialect);
        let condition =
            condition.replacen("{}", &self.dialect.spell(&self.catalog.column(column).name), 1);
        let sql = self.dialect.select_first(1, &format!("1 AS one FROM {table} WHERE {condition}"));
        Some(!self.probe(code, sql)?.is_empty())
    }

    /// The scope's FROM and WHERE, with more conditions.
    pub fn source_rows(&self, scope: &Scope<'a>, more: &[String]) -> String {
        self.source_rows_without(scope, &[], more)
    }

    /// Conditions on an outer query's row are always left out, so that the probe stands alone.
    pub fn source_rows_without(
        &self,
        scope: &Scope<'a>,
        dropped: &[&Expr],
        more: &[String],
    ) -> String {
        let is_kept = |it: &&Expr| {
            !self.borrows(scope, it) && !dropped.iter().any(|other| address(*other) == address(*it))
        };
        let kept = scope.filters().into_iter().filter(is_kept).map(|it| self.standalone(it));
        let conditions: Vec<String> = kept.chain(more.iter().cloned()).collect();
        let mut sql = String::new();
        if !scope.select.from.is_empty() {
            sql += &format!("FROM {}", syntax::joined(&scope.select.from, ", "));
        }
        if !conditions.is_empty() {
            sql += &format!(" WHERE {}", conditions.join(" AND "));
        }
        sql
    }

    pub fn borrows(&self, scope: &Scope<'a>, expr: &Expr) -> bool {
        self.columns_in(expr).iter().any(|it| it.scope != scope.id)
    }

    /// The scope's GROUP BY, with more keys.
    pub fn grouping(&self, scope: &Scope<'a>, more: &[String]) -> String {
        // A subquery is run once for each outer row, which groups it as its links to that row do.
        let correlated = scope.filters().into_iter().filter(|it| self.borrows(scope, it));
        let links = correlated
            .flat_map(|it| self.columns_in(it))
            .filter(|it| it.scope == scope.id)
            .map(|it| self.spell(it));
        let own = scope.group_keys().iter().map(|key| self.standalone(key));
        let keys: Vec<String> = own.chain(links).chain(more.iter().cloned()).collect();
        if keys.is_empty() { String::new() } else { format!(" GROUP BY {}", keys.join(", ")) }
    }

    /// An expression as SQL that needs none of its SELECT's aliases, and that AND can join.
    pub fn standalone(&self, expr: &'a Expr) -> String {
        if let Some(output) = self.output_named_by(syntax::unnested(expr)) {
            return match (output.expr, output.column) {
                (Some(meant), _) => self.standalone(meant),
                (None, column) => column.map(|it| self.spell(it)).unwrap_or_default(),
            };
        }
        let mut copy = expr.clone();
        let aliases: Vec<&Expr> = syntax::descendants(expr)
            .into_iter()
            .filter(|it| self.output_named_by(it).is_some())
            .collect();
        visit::expressions_mut(&mut copy, |part| {
            let alias = aliases.iter().find(|it| match (**it, &*part) {
                (Expr::Identifier(alias), Expr::Identifier(copied)) => alias.span == copied.span,
                _ => false,
            });
            if let Some(alias) = alias {
                *part = Expr::Nested(Box::new(self.meaning(alias).clone()));
            }
        });
        syntax::as_conjunct(&copy)
    }
}
