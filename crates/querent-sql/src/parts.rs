//! A query as a list of its parts, each written the same whatever its aliases and layout.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, SelectItem, SetExpr, VisitorMut};

use crate::bind::{Binding, ColumnRef, Scope};
use crate::catalog::{Catalog, ColumnId};
use crate::guard::ReadOnlyQuery;
use crate::syntax::{self, visit};

#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// Both in order of first use.
    pub tables: Vec<usize>,
    pub columns: Vec<ColumnId>,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// `SELECT`, `FROM`, `JOIN ON`, `WHERE`, `GROUP BY`, `HAVING` or `ORDER BY`.
    pub clause: &'static str,
    /// With each column as `table.column`.
    pub sql: String,
    pub literals: Vec<String>,
}

pub fn of(query: &ReadOnlyQuery, catalog: &Catalog) -> Parts {
    let binding = Binding::of(query.tree(), catalog);
    let mut parts = Parts::default();
    let relations = binding.scopes.iter().flat_map(|it| &it.relations);
    extend_once(&mut parts.tables, relations.filter_map(|it| it.table));
    let columns = binding.expressions().filter_map(|it| binding.origin(it));
    extend_once(&mut parts.columns, columns);
    let pieces = binding.scopes.iter().flat_map(|it| pieces_of(&binding, it));
    extend_once(&mut parts.pieces, pieces);
    parts
}

/// Equal for two queries that differ only in aliases, layout and the order of their parts.
pub fn meaning(query: &ReadOnlyQuery, catalog: &Catalog) -> Vec<Piece> {
    let mut pieces = of(query, catalog).pieces;
    pieces.sort_by(|a, b| (a.clause, &a.sql).cmp(&(b.clause, &b.sql)));
    pieces
}

/// A plain SELECT from its FROM on: which rows it is about, without what it says of them.
pub fn rows_of(query: &ReadOnlyQuery) -> Option<String> {
    let mut tree = query.tree().clone();
    let is_sorted = !syntax::sort_keys(&tree).is_empty();
    let SetExpr::Select(select) = &mut *tree.body else { return None };
    let has_alias =
        select.projection.iter().any(|it| matches!(it, SelectItem::ExprWithAlias { .. }));
    if tree.with.is_some() || !syntax::group_keys(select).is_empty() || (is_sorted && has_alias) {
        return None;
    }
    select.distinct = None;
    select.projection = vec![SelectItem::Wildcard(Default::default())];
    tree.to_string()
        .strip_prefix("SELECT * ")
        .filter(|it| it.starts_with("FROM "))
        .map(str::to_owned)
}

pub(crate) fn extend_once<T: PartialEq>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !items.contains(&item) {
            items.push(item);
        }
    }
}

fn pieces_of<'a>(binding: &Binding<'a>, scope: &Scope<'a>) -> Vec<Piece> {
    let catalog = binding.catalog;
    let name = |column: ColumnRef| {
        let origin = binding.field(column).origin?;
        let table = catalog.tables[origin.table].spelled(catalog.dialect);
        Some(format!("{table}.{}", catalog.dialect.spell(&catalog.column(origin).name)))
    };
    let piece = |clause, expr: &'a Expr| {
        let expr = binding.meaning(expr);
        let literals = syntax::descendants(expr).into_iter().filter_map(|it| binding.literal(it));
        let literals = literals.map(|it| it.text()).collect();
        Piece { clause, sql: respelled(binding, expr, name).to_string(), literals }
    };
    let plain = |clause, sql| Piece { clause, sql, literals: Vec::new() };

    let outputs = scope.outputs.iter().filter_map(|it| it.expr);
    let mut pieces: Vec<Piece> = outputs.map(|it| piece("SELECT", it)).collect();
    pieces.extend(
        scope.relations.iter().filter_map(|it| {
            Some(plain("FROM", catalog.tables[it.table?].spelled(catalog.dialect)))
        }),
    );
    pieces.extend(scope.links.iter().filter_map(|link| {
        let mut sides = [name(link.left)?, name(link.right)?];
        sides.sort();
        Some(plain("JOIN ON", sides.join(" = ")))
    }));
    pieces.extend(scope.narrowing().into_iter().map(|it| piece("WHERE", it)));
    pieces.extend(scope.group_keys().iter().map(|it| piece("GROUP BY", it)));
    let having = syntax::conjuncts(scope.select.having.as_ref());
    pieces.extend(having.into_iter().map(|it| piece("HAVING", it)));
    pieces.extend(scope.sort_keys().iter().map(|key| {
        let mut piece = piece("ORDER BY", &key.expr);
        piece.sql += if syntax::is_descending(key) { " DESC" } else { "" };
        piece
    }));
    pieces
}

/// The expression with other SQL for its columns. Its subqueries stay as they are.
pub(crate) fn respelled(
    binding: &Binding<'_>,
    expr: &Expr,
    spell: impl Fn(ColumnRef) -> Option<String>,
) -> Expr {
    let names = syntax::descendants(expr).into_iter().filter(|it| is_name(it));
    let spellings = names.filter_map(|name| {
        let sql = spell(binding.column(name)?)?;
        Some((name, syntax::parse_expr(binding.catalog.dialect, &sql)?))
    });
    let mut copy = expr.clone();
    let _ = visit::walk_mut(&mut copy, &mut Respeller { spellings: spellings.collect(), depth: 0 });
    copy
}

fn is_name(expr: &Expr) -> bool {
    matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
}

struct Respeller<'a> {
    spellings: Vec<(&'a Expr, Expr)>,
    /// Of subqueries.
    depth: usize,
}

impl VisitorMut for Respeller<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        if self.depth == 0
            && let Some((_, other)) = self.spellings.iter().find(|it| it.0 == expr)
        {
            expr.clone_from(other);
        }
        ControlFlow::Continue(())
    }
}
