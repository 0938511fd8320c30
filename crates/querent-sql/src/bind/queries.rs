//! Walks queries, CTEs, set operations and the clauses of each SELECT.

use sqlparser::ast::{
    BinaryOperator, Cte, Distinct, Expr, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, SetExpr, SetOperator, SetQuantifier, TableAlias,
    WildcardAdditionalOptions,
};

use super::{Binding, Clause, ColumnRef, Field, Grain, Link, Output, Role, Scope, Shape};
use crate::Dialect;
use crate::catalog::Kind;
use crate::syntax::{self, address, unnested};

/// Where a query stands, and so what it can see.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub outer: Option<usize>,
    pub role: Role,
    pub ctes: Vec<&'a Cte>,
}

impl Place<'_> {
    pub fn top() -> Self {
        Self { outer: None, role: Role::Result, ctes: Vec::new() }
    }
}

impl Shape {
    pub(super) fn unknown() -> Self {
        Self { open: true, ..Self::default() }
    }

    /// Applies the column names of `alias (a, b)`.
    pub(super) fn renamed(mut self, alias: &TableAlias, dialect: Dialect) -> Self {
        for (at, column) in alias.columns.iter().enumerate() {
            let name = dialect.folded(&column.name);
            match self.fields.get_mut(at) {
                Some(field) => field.name = name,
                None => self.fields.push(Field { name, origin: None, kind: Kind::Unknown }),
            }
        }
        self
    }
}

impl<'a> Binding<'a> {
    pub(super) fn bind_query(&mut self, query: &'a Query, place: &Place<'a>) -> Shape {
        let mut place = place.clone();
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            self.bind_cte(cte, query.with.as_ref().is_some_and(|it| it.recursive), &place);
            place.ctes.push(cte);
        }
        let mut shape = match &*query.body {
            SetExpr::Select(select) => self.bind_select(select, Some(query), &place),
            body => self.bind_body(body, &place),
        };
        if syntax::row_window(query).is_some_and(|(_, rows)| rows <= 1) {
            shape.keys.push(Vec::new());
        }
        self.shapes.insert(address(query), shape.clone());
        shape
    }

    fn bind_cte(&mut self, cte: &'a Cte, marked_recursive: bool, place: &Place<'a>) {
        let mut inner = Place { role: Role::Table, ..place.clone() };
        // Only PostgreSQL, MySQL and DuckDB insist on the word RECURSIVE.
        let insists =
            matches!(self.catalog.dialect, Dialect::Postgres | Dialect::Mysql | Dialect::Duckdb);
        let SetExpr::SetOperation { left, right, .. } = &*cte.query.body else {
            self.bind_query(&cte.query, &inner);
            return;
        };
        if (insists && !marked_recursive) || cte.query.with.is_some() {
            self.bind_query(&cte.query, &inner);
            return;
        }
        // The first branch gives the columns that the second may read back.
        let first = self.bind_body(left, &inner);
        let fields = first.fields.iter().map(|it| Field { origin: None, ..it.clone() }).collect();
        self.shapes
            .insert(address(&*cte.query), Shape { fields, open: first.open, ..Shape::default() });
        inner.ctes.push(cte);
        let second = self.bind_body(right, &inner);
        self.shapes.insert(address(&*cte.query), combined(&cte.query.body, first, second));
    }

    fn bind_body(&mut self, body: &'a SetExpr, place: &Place<'a>) -> Shape {
        match body {
            SetExpr::Select(select) => self.bind_select(select, None, place),
            SetExpr::Query(query) => self.bind_query(query, place),
            SetExpr::SetOperation { left, right, .. } => {
                let (left, right) = (self.bind_body(left, place), self.bind_body(right, place));
                combined(body, left, right)
            }
            _ => Shape::unknown(),
        }
    }

    fn bind_select(
        &mut self,
        select: &'a Select,
        query: Option<&'a Query>,
        place: &Place<'a>,
    ) -> Shape {
        let id = self.scopes.len();
        self.scopes.push(Scope {
            id,
            select,
            query,
            outer: place.outer,
            role: place.role,
            ctes: place.ctes.clone(),
            relations: Vec::new(),
            outputs: Vec::new(),
            expressions: Vec::new(),
            links: Vec::new(),
            borrowed: Vec::new(),
            understood: true,
        });
        if !select.connect_by.is_empty() || !select.lateral_views.is_empty() {
            self.gap(id, "CONNECT BY or LATERAL VIEW");
        }
        self.bind_from(id, place);

        let mut open = false;
        for item in &select.projection {
            open |= !self.bind_output(id, item);
        }
        let distinct_on = match &select.distinct {
            Some(Distinct::On(keys)) => &keys[..],
            _ => &[],
        };
        let sort_keys = self.scopes[id].sort_keys().iter().map(|key| &key.expr);
        select.selection.iter().for_each(|it| self.bind_expr(id, Clause::Where, it));
        syntax::group_keys(select).iter().for_each(|it| self.bind_key(id, Clause::GroupBy, it));
        select
            .having
            .iter()
            .chain(&select.qualify)
            .for_each(|it| self.bind_expr(id, Clause::Having, it));
        sort_keys.chain(distinct_on).for_each(|it| self.bind_key(id, Clause::OrderBy, it));
        self.find_links(id);

        let scope = &self.scopes[id];
        let field = |output: &Output<'a>| Field {
            name: output.name.clone(),
            origin: output.column.and_then(|it| self.field(it).origin),
            kind: output
                .column
                .map(|it| self.field(it).kind)
                .or(output.expr.map(|it| self.kind(it)))
                .unwrap_or_default(),
        };
        let keys = if scope.role == Role::Table {
            Grain::of(self, scope).output_keys()
        } else {
            Vec::new()
        };
        let fields = scope.outputs.iter().map(field).collect();
        Shape { fields, keys, scope: Some(id), open, borrowed: scope.borrowed.clone() }
    }

    /// Returns whether all the item's columns are known.
    fn bind_output(&mut self, scope: usize, item: &'a SelectItem) -> bool {
        let (expr, alias) = match item {
            SelectItem::UnnamedExpr(expr) => (expr, None),
            SelectItem::ExprWithAlias { expr, alias } => (expr, Some(alias)),
            SelectItem::Wildcard(options) if is_plain(options) => {
                return self.expand_star(scope, None);
            }
            SelectItem::QualifiedWildcard(
                SelectItemQualifiedWildcardKind::ObjectName(name),
                options,
            ) if is_plain(options) => {
                return self.expand_star(scope, syntax::last_ident(name));
            }
            _ => {
                self.gap(scope, format!("`{item}`"));
                return false;
            }
        };
        self.bind_expr(scope, Clause::Select, expr);
        let column = self.column(expr);
        let name = match (alias, column, unnested(expr)) {
            (Some(alias), ..) | (None, None, Expr::Identifier(alias)) => {
                self.catalog.dialect.folded(alias)
            }
            (None, Some(column), _) => self.field(column).name.clone(),
            (None, None, Expr::CompoundIdentifier(parts)) => {
                parts.last().map(|it| self.catalog.dialect.folded(it)).unwrap_or_default()
            }
            // PostgreSQL names a call's column after its function.
            _ => match syntax::call(expr).filter(|_| self.catalog.dialect == Dialect::Postgres) {
                Some(call) => call.name,
                None => expr.to_string(),
            },
        };
        self.scopes[scope].outputs.push(Output {
            name,
            aliased: alias.is_some(),
            expr: Some(expr),
            column,
        });
        true
    }

    fn expand_star(&mut self, id: usize, qualifier: Option<&sqlparser::ast::Ident>) -> bool {
        let scope = &self.scopes[id];
        let is_meant = |relation: usize| {
            qualifier.is_none_or(|it| self.is_called(&scope.relations[relation], it))
        };
        let is_shown = |it: ColumnRef| {
            qualifier.is_some() || !scope.relations[it.relation].merged.contains(&it.field)
        };
        let outputs: Vec<Output<'a>> = scope
            .columns()
            .filter(|(column, _)| is_meant(column.relation) && is_shown(*column))
            .map(|(column, field)| Output {
                name: field.name.clone(),
                aliased: false,
                expr: None,
                column: Some(column),
            })
            .collect();
        let is_open =
            (0..scope.relations.len()).any(|it| is_meant(it) && scope.relations[it].shape.open);
        self.scopes[id].outputs.extend(outputs);
        !is_open
    }

    fn find_links(&mut self, id: usize) {
        for condition in self.scopes[id].conditions() {
            let Expr::BinaryOp { left, op: BinaryOperator::Eq, right } = unnested(condition) else {
                continue;
            };
            if let (Some(left), Some(right)) = (self.column(left), self.column(right))
                && (left.scope, right.scope) == (id, id)
                && left.relation != right.relation
            {
                self.scopes[id].links.push(Link { left, right, expr: Some(condition) });
            }
        }
    }
}

fn is_plain(options: &WildcardAdditionalOptions) -> bool {
    options.to_string().is_empty()
}

fn combined(operation: &SetExpr, mut left: Shape, right: Shape) -> Shape {
    let SetExpr::SetOperation { op, set_quantifier, .. } = operation else { return left };
    if *op == SetOperator::Union {
        for (field, other) in left.fields.iter_mut().zip(&right.fields) {
            field.origin = field.origin.filter(|it| Some(*it) == other.origin);
            field.kind = if field.kind == other.kind { field.kind } else { Kind::Unknown };
        }
        left.keys.clear();
    }
    match set_quantifier {
        SetQuantifier::None | SetQuantifier::Distinct => {
            left.keys.push((0..left.fields.len()).collect())
        }
        SetQuantifier::All => {}
        _ => left.open = true,
    }
    left.borrowed.extend(right.borrowed);
    Shape { scope: None, ..left }
}
