//! Walks a query scope by scope, and notes the edits that put it under a policy.
//!
//! The checker's binder gives a name the benefit of the doubt, and this walk never may. Each of the
//! caller's CTEs gets a name of ours, so none can shadow a filter's table. And where we and the
//! engine disagree about a CTE's scope, the engine finds no table rather than the real one.

mod columns;
mod grouping;
mod relations;

use std::mem;

use sqlparser::ast::{
    Expr, Ident, OrderByKind, Query, Select, SelectItem, SelectItemQualifiedWildcardKind, SetExpr,
    TableAlias, With,
};

use super::edits::{self, Edit, MOST_EDITS};
use super::{Denial, Enforcer, PREFIX};
use crate::catalog::Table;
use crate::guard::ReadOnlyQuery;
use crate::{Dialect, Span, syntax};

pub(super) struct Walk<'a> {
    enforcer: &'a Enforcer,
    dialect: Dialect,
    sql: &'a str,
    ctes: Vec<Cte>,
    /// What each enclosing SELECT shows to the place that the walk has reached, outermost first.
    scopes: Vec<Vec<Relation<'a>>>,
    names_given: usize,
    pub edits: Vec<Edit>,
    /// Each one's name and definition.
    pub stand_ins: Vec<(String, String)>,
    /// What we wrote, and what the caller had written there.
    pub originals: Vec<(String, String)>,
    pub hides_rows: bool,
}

/// The folded names of the columns that a table surely has. It may have more.
type Columns = Vec<String>;

struct Cte {
    name: String,
    our_name: String,
    columns: Columns,
    is_visible: bool,
}

#[derive(Clone)]
struct Relation<'a> {
    name: Option<Ident>,
    columns: Columns,
    /// The permitted table, where a stand-in is read for it.
    replaced: Option<&'a Table>,
}

impl<'a> Walk<'a> {
    pub fn over(enforcer: &'a Enforcer, query: &'a ReadOnlyQuery) -> Result<Self, Denial> {
        let mut walk = Self {
            enforcer,
            dialect: query.dialect(),
            sql: query.sql(),
            ctes: Vec::new(),
            scopes: Vec::new(),
            names_given: 0,
            edits: Vec::new(),
            stand_ins: Vec::new(),
            originals: Vec::new(),
            hides_rows: false,
        };
        walk.query(query.tree(), None)?;
        Ok(walk)
    }

    /// `recursive` is the CTE that this query defines, if it may read itself.
    fn query(&mut self, query: &Query, recursive: Option<usize>) -> Result<Columns, Denial> {
        let outer_ctes = self.ctes.len();
        query.with.iter().try_for_each(|with| self.with(with))?;
        let columns = match &*query.body {
            SetExpr::Select(select) => self.select(select, Some(query))?,
            body => {
                let columns = self.body(body, recursive)?;
                self.among(Vec::new(), |walk| walk.sort_keys(query, &columns))?;
                columns
            }
        };
        self.among(Vec::new(), |walk| {
            walk.expressions(&query.limit_clause)?;
            walk.expressions(&query.fetch)
        })?;
        self.ctes.truncate(outer_ctes);
        Ok(columns)
    }

    fn with(&mut self, with: &With) -> Result<(), Denial> {
        use Dialect::{Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
        let (sees_itself, sees_later) = match self.dialect {
            Sqlite => (true, true),
            Postgres | Mysql => (with.recursive, with.recursive),
            Duckdb => (with.recursive, false),
            Mssql | Oracle => (true, false),
        };
        let first = self.ctes.len();
        for cte in &with.cte_tables {
            let (name, our_name) = (&cte.alias.name, self.new_name());
            self.replace(self.span(name, name)?, our_name.clone())?;
            let columns = self.renamed(Vec::new(), Some(&cte.alias));
            let name = self.dialect.folded(name);
            self.ctes.push(Cte { name, our_name, columns, is_visible: sees_later });
        }
        for (cte, at) in with.cte_tables.iter().zip(first..) {
            // In DuckDB, only the last branch of a union can read the CTE that it is in.
            self.ctes[at].is_visible |= sees_itself && self.dialect != Duckdb;
            let columns = self.apart(|walk| walk.query(&cte.query, sees_itself.then_some(at)))?;
            self.ctes[at].columns = self.renamed(columns, Some(&cte.alias));
            self.ctes[at].is_visible = true;
        }
        Ok(())
    }

    fn body(&mut self, body: &SetExpr, recursive: Option<usize>) -> Result<Columns, Denial> {
        match body {
            SetExpr::Select(select) => self.select(select, None),
            SetExpr::Query(query) => self.query(query, recursive),
            SetExpr::SetOperation { left, right, .. } => {
                let columns = self.body(left, None)?;
                if let Some(cte) = recursive.map(|at| &mut self.ctes[at]) {
                    cte.is_visible = true;
                    if cte.columns.is_empty() {
                        cte.columns.clone_from(&columns);
                    }
                }
                self.body(right, None)?;
                Ok(columns)
            }
            SetExpr::Values(values) => {
                self.expressions(values)?;
                let width = values.rows.first().map_or(0, |row| row.len());
                Ok((1..=width).map(|at| format!("column{at}")).collect())
            }
            _ => Err(Denial::of(body)),
        }
    }

    /// `query` has its ORDER BY. The clauses that are not walked here were refused before.
    fn select(&mut self, select: &Select, query: Option<&Query>) -> Result<Columns, Denial> {
        self.scopes.push(Vec::new());
        select.from.iter().try_for_each(|item| self.joins(item))?;
        self.expressions(&select.distinct)?;
        self.expressions(&select.top)?;
        self.expressions(&select.projection)?;
        self.expressions(&select.selection)?;
        self.expressions(&select.group_by)?;
        self.expressions(&select.having)?;
        self.expressions(&select.named_window)?;
        self.expressions(&select.qualify)?;
        self.widen_grouping(select)?;
        let mut columns = Vec::new();
        for item in &select.projection {
            columns.extend(self.outputs(item)?);
        }
        query.into_iter().try_for_each(|query| self.sort_keys(query, &columns))?;
        self.scopes.pop();
        Ok(columns)
    }

    fn outputs(&mut self, item: &SelectItem) -> Result<Columns, Denial> {
        Ok(match item {
            SelectItem::ExprWithAlias { alias, .. } => vec![self.dialect.folded(alias)],
            SelectItem::UnnamedExpr(expr) => {
                output_name(expr).map(|it| self.dialect.folded(it)).into_iter().collect()
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                let parts = relations::parts(name)?;
                self.qualified_columns(&parts)?.unwrap_or_default()
            }
            _ => self.scope().iter().flat_map(|it| it.columns.clone()).collect(),
        })
    }

    fn sort_keys(&mut self, query: &Query, outputs: &Columns) -> Result<(), Denial> {
        let Some(order) = &query.order_by else { return Ok(()) };
        self.expressions(&order.interpolate)?;
        let OrderByKind::Expressions(keys) = &order.kind else { return Ok(()) };
        keys.iter().try_for_each(|key| match &key.expr {
            Expr::Identifier(name) if outputs.contains(&self.dialect.folded(name)) => Ok(()),
            _ => self.expressions(key),
        })
    }

    /// Which columns `alias (a, b)` leaves their names is not always known, so none counts.
    fn renamed(&self, columns: Columns, alias: Option<&TableAlias>) -> Columns {
        match alias.filter(|it| !it.columns.is_empty()) {
            Some(alias) => alias.columns.iter().map(|it| self.dialect.folded(&it.name)).collect(),
            None => columns,
        }
    }

    fn scope(&mut self) -> &mut Vec<Relation<'a>> {
        if self.scopes.is_empty() {
            self.scopes.push(Vec::new());
        }
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// Walks something that sees these scopes alone.
    fn among<T>(&mut self, scopes: Vec<Vec<Relation<'a>>>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.scopes, scopes);
        let outcome = walk(self);
        self.scopes = outer;
        outcome
    }

    /// Walks a CTE or a subquery in FROM, to which not every version of Oracle shows outer queries.
    fn apart<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.dialect == Dialect::Oracle { self.among(Vec::new(), walk) } else { walk(self) }
    }

    fn new_name(&mut self) -> String {
        self.names_given += 1;
        format!("{PREFIX}{}_", self.names_given)
    }

    fn span(&self, first: &Ident, last: &Ident) -> Result<Span, Denial> {
        edits::span_of(self.sql, first, last).ok_or(Denial::Unenforceable)
    }

    fn edit(&mut self, edit: Edit) -> Result<(), Denial> {
        self.edits.push(edit);
        if self.edits.len() > MOST_EDITS { Err(Denial::Unenforceable) } else { Ok(()) }
    }

    fn replace(&mut self, span: Span, text: String) -> Result<(), Denial> {
        self.originals.push((text.clone(), span.text(self.sql).to_owned()));
        self.edit(Edit { span, text })
    }
}

fn output_name(expr: &Expr) -> Option<&Ident> {
    match syntax::unnested(expr) {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        Expr::Cast { expr, .. } => output_name(expr),
        _ => None,
    }
}
