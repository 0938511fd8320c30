//! Resolves FROM: tables, CTEs, subqueries and how they are joined.

use sqlparser::ast::{
    Ident, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableWithJoins,
};

use super::queries::Place;
use super::{Binding, Clause, ColumnRef, Field, JoinKind, Link, Problem, Relation, Role, Shape};
use crate::Dialect;
use crate::catalog::{Kind, Table};
use crate::syntax::{self, address};
use crate::words;

/// Starts of the names of engines' own tables and schemas, which no catalog of ours lists.
const SYSTEM_NAMES: [&str; 10] = [
    "sqlite_", "pragma_", "pg_", "duckdb_", "information_schema", "performance_schema", "sys",
    "dual", "all_", "user_tab",
];

impl<'a> Binding<'a> {
    pub(super) fn bind_from(&mut self, scope: usize, place: &Place<'a>) {
        for item in &self.scopes[scope].select.from {
            self.bind_joins(scope, item, JoinKind::Listed, place);
        }
        // Last, because SQLite lets an ON name a table that is joined after it.
        let conditions: Vec<_> =
            self.scopes[scope].relations.iter().flat_map(|it| it.conditions.clone()).collect();
        conditions.into_iter().for_each(|it| self.bind_expr(scope, Clause::On, it));
    }

    fn bind_joins(
        &mut self,
        scope: usize,
        item: &'a TableWithJoins,
        first: JoinKind,
        place: &Place<'a>,
    ) {
        use JoinOperator as J;
        let start = self.scopes[scope].relations.len();
        self.bind_factor(scope, &item.relation, first, place);
        for join in &item.joins {
            let (kind, constraint, optional_sides) = match &join.join_operator {
                J::Join(on) | J::Inner(on) | J::StraightJoin(on) => {
                    (JoinKind::Inner, Some(on), (false, false))
                }
                J::CrossJoin(on) => (JoinKind::Cross, Some(on), (false, false)),
                J::Left(on) | J::LeftOuter(on) => (JoinKind::Left, Some(on), (false, true)),
                J::Right(on) | J::RightOuter(on) => (JoinKind::Other, Some(on), (true, false)),
                J::FullOuter(on) => (JoinKind::Other, Some(on), (true, true)),
                J::CrossApply => (JoinKind::Other, None, (false, false)),
                J::OuterApply => (JoinKind::Other, None, (false, true)),
                _ => {
                    self.gap(scope, "this kind of join");
                    (JoinKind::Other, None, (false, false))
                }
            };
            let joined = self.scopes[scope].relations.len();
            self.bind_factor(scope, &join.relation, kind, place);
            for (at, relation) in self.scopes[scope].relations.iter_mut().enumerate().skip(start) {
                relation.optional |= if at < joined { optional_sides.0 } else { optional_sides.1 };
            }
            match constraint {
                Some(JoinConstraint::On(on)) => self.scopes[scope].relations[joined]
                    .conditions
                    .extend(syntax::conjuncts(Some(on))),
                Some(JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _)) => {
                    names
                        .iter()
                        .filter_map(syntax::last_ident)
                        .for_each(|name| self.bind_using(scope, joined, name));
                }
                Some(JoinConstraint::Natural) => {
                    for field in self.scopes[scope].relations[joined].shape.fields.clone() {
                        self.merge(scope, joined, &self.catalog.dialect.quoted(&field.name));
                    }
                }
                Some(JoinConstraint::None) | None => {}
            }
        }
    }

    fn bind_using(&mut self, scope: usize, joined: usize, name: &'a Ident) {
        let is_open = self.scopes[scope].relations.iter().any(|it| it.shape.open);
        if self.merge(scope, joined, name).is_none() && !is_open {
            self.scopes[scope].understood = false;
            self.problems.push(Problem::UnknownColumn { scope, expr: None, qualifier: None, name });
        }
    }

    /// Links the columns of one name on the two sides of a join, and hides the second.
    fn merge(&mut self, id: usize, joined: usize, name: &Ident) -> Option<()> {
        let scope = &self.scopes[id];
        let named = || {
            scope
                .columns()
                .filter(|(_, field)| self.catalog.dialect.refers_to(name, &field.name))
                .map(|it| it.0)
        };
        let left: ColumnRef = named().find(|it| it.relation < joined)?;
        let right: ColumnRef = named().find(|it| it.relation >= joined)?;
        self.scopes[id].links.push(Link { left, right, expr: None });
        self.scopes[id].relations[right.relation].merged.push(right.field);
        Some(())
    }

    fn bind_factor(
        &mut self,
        scope: usize,
        factor: &'a TableFactor,
        join: JoinKind,
        place: &Place<'a>,
    ) {
        let (mut qualifier, mut table) = (None, None);
        let (shape, alias): (Shape, &Option<TableAlias>) = match factor {
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                return self.bind_joins(scope, table_with_joins, JoinKind::Other, place);
            }
            TableFactor::Table { name, alias, args: None, .. } => {
                qualifier = syntax::last_ident(name);
                let shape = self.cte_shape(name, place).unwrap_or_else(|| {
                    table = self.table_named(name);
                    match table {
                        Some(table) => self.table_shape(table),
                        None => self.missing_table(scope, name),
                    }
                });
                (shape, alias)
            }
            TableFactor::Derived { subquery, alias, lateral, .. } => {
                let outer =
                    if *lateral || join == JoinKind::Other { Some(scope) } else { place.outer };
                (
                    self.bind_query(
                        subquery,
                        &Place { outer, role: Role::Table, ctes: place.ctes.clone() },
                    ),
                    alias,
                )
            }
            TableFactor::Table { name, alias, .. } | TableFactor::Function { name, alias, .. } => {
                self.gap(scope, format!("the table function {name}"));
                qualifier = syntax::last_ident(name);
                (Shape::unknown(), alias)
            }
            _ => {
                self.gap(scope, format!("`{}`", words::shortened(&factor.to_string(), 40)));
                (Shape::unknown(), &None)
            }
        };
        self.absorb(scope, &shape);
        self.scopes[scope].relations.push(Relation {
            factor,
            qualifier: alias.as_ref().map(|it| &it.name).or(qualifier),
            table,
            shape: match alias {
                Some(alias) => shape.renamed(alias, self.catalog.dialect),
                None => shape,
            },
            join,
            conditions: Vec::new(),
            merged: Vec::new(),
            optional: false,
        });
    }

    /// A scope is only as well understood, and as self-contained, as what it reads.
    pub(super) fn absorb(&mut self, scope: usize, shape: &Shape) {
        let is_understood = shape.scope.is_none_or(|inner| self.scopes[inner].understood);
        self.scopes[scope].understood &= is_understood;
        let outer = shape.borrowed.iter().copied().filter(|it| it.scope != scope);
        self.scopes[scope].borrow_each(outer);
    }

    fn cte_shape(&self, name: &ObjectName, place: &Place<'a>) -> Option<Shape> {
        let dialect = self.catalog.dialect;
        let name = syntax::last_ident(name).filter(|_| name.0.len() == 1)?;
        let cte = place
            .ctes
            .iter()
            .rev()
            .find(|it| dialect.refers_to(name, &dialect.folded(&it.alias.name)))?;
        Some(self.shapes.get(&address(&*cte.query))?.clone().renamed(&cte.alias, dialect))
    }

    fn table_named(&self, name: &ObjectName) -> Option<usize> {
        let dialect = self.catalog.dialect;
        let mut parts = name.0.iter().rev().map(|part| part.as_ident());
        let (own, schema, database) =
            (parts.next()??, parts.next().flatten(), parts.next().flatten());
        // One of several DuckDB files stands for its own main schema.
        let is_main = |it: &Ident| database.is_some() && dialect.refers_to(it, "main");
        let is_in_schema = |table: &Table| {
            let stored = table.schema.as_deref().unwrap_or("main");
            match (database, schema, &table.database) {
                (_, None, _) => !table.needs_schema,
                (Some(written), _, Some(file)) if !dialect.refers_to(written, file) => false,
                (Some(written), Some(schema), None) if is_main(schema) && stored != "main" => {
                    dialect.refers_to(written, stored)
                }
                (_, Some(written), _) => dialect.refers_to(written, stored),
            }
        };
        let is_named = |table: &Table| {
            dialect.refers_to(own, &table.name)
                && (own.value == table.name || !table.minds_case)
                && is_in_schema(table)
        };
        self.catalog.tables.iter().position(is_named)
    }

    fn table_shape(&self, table: usize) -> Shape {
        let field = |id| {
            let column = self.catalog.column(id);
            let stored =
                self.catalog.profile(id).map(|it| it.stored_kind).filter(|it| *it != Kind::Unknown);
            let kind =
                stored.filter(|_| self.catalog.dialect == Dialect::Sqlite).unwrap_or(column.kind);
            Field { name: column.name.clone(), origin: Some(id), kind }
        };
        let fields = self.catalog.columns_of(table).map(field).collect();
        Shape { fields, keys: self.catalog.tables[table].keys(), ..Shape::default() }
    }

    fn missing_table(&mut self, scope: usize, name: &'a ObjectName) -> Shape {
        let parts: Vec<String> =
            name.0.iter().filter_map(|it| Some(it.as_ident()?.value.to_lowercase())).collect();
        let is_system = parts.iter().any(|part| {
            SYSTEM_NAMES
                .iter()
                .any(|it| part.starts_with(it) && (it.len() > 4 || it.ends_with('_') || part == it))
        });
        let is_left_out =
            self.catalog.left_out.iter().any(|it| Some(&it.to_lowercase()) == parts.last());
        if parts == ["dual"] {
            return Shape { keys: vec![Vec::new()], ..Shape::default() };
        } else if is_system || is_left_out {
            self.gap(scope, format!("the table {name}, which is not in Querent's catalog"));
        } else {
            let relation = self.scopes[scope].relations.len();
            self.scopes[scope].understood = false;
            self.problems.push(Problem::UnknownTable { scope, relation, name });
        }
        Shape::unknown()
    }
}
