//! Resolves every name in a query, once, for all the checks.
//!
//! Each SELECT becomes a [`Scope`]. What the binder does not understand becomes a gap, and the
//! scope around it is left alone: a check may miss a fault there, but never invents one.

mod columns;
mod grain;
mod kinds;
mod queries;
mod relations;
mod scope;

use std::collections::{HashMap, HashSet};

use sqlparser::ast::{Expr, Ident, ObjectName, Query, UnaryOperator, Value};

pub(crate) use grain::Grain;
pub(crate) use scope::{
    Clause, ColumnRef, Field, JoinKind, Link, Output, Relation, Role, Scope, Shape,
};

use crate::catalog::{Catalog, ColumnId};
use crate::syntax::{self, address, unnested};

pub(crate) struct Binding<'a> {
    pub catalog: &'a Catalog,
    pub scopes: Vec<Scope<'a>>,
    pub problems: Vec<Problem<'a>>,
    /// What was not understood, in words.
    pub gaps: Vec<String>,
    columns: HashMap<usize, ColumnRef>,
    /// Aliases and ordinals, with the scope and the output that each stands for.
    outputs: HashMap<usize, (usize, usize)>,
    /// Double-quoted words that SQLite takes as strings, since no column has that name.
    strings: HashSet<usize>,
    shapes: HashMap<usize, Shape>,
}

pub(crate) enum Problem<'a> {
    UnknownTable {
        scope: usize,
        relation: usize,
        name: &'a ObjectName,
    },
    /// There is no `expr` for a name in USING.
    UnknownColumn {
        scope: usize,
        expr: Option<&'a Expr>,
        qualifier: Option<&'a Ident>,
        name: &'a Ident,
    },
    AmbiguousColumn {
        expr: &'a Expr,
        candidates: Vec<ColumnRef>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Text(String),
    Number(f64),
    Boolean(bool),
    Null,
}

impl Literal {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Null => "NULL".to_owned(),
        }
    }

    /// A number, or text that spells one.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().filter(|it: &f64| it.is_finite()),
            _ => None,
        }
    }
}

impl<'a> Binding<'a> {
    pub fn of(query: &'a Query, catalog: &'a Catalog) -> Self {
        let mut binding = Self {
            catalog,
            scopes: Vec::new(),
            problems: Vec::new(),
            gaps: Vec::new(),
            columns: HashMap::new(),
            outputs: HashMap::new(),
            strings: HashSet::new(),
            shapes: HashMap::new(),
        };
        binding.bind_query(query, &queries::Place::top());
        binding
    }

    /// What an alias or an ordinal stands for; any other expression, without its parentheses.
    pub fn meaning(&self, expr: &'a Expr) -> &'a Expr {
        let expr = unnested(expr);
        let output = self.output_named_by(expr);
        output.and_then(|it| it.expr).map_or(expr, unnested)
    }

    pub fn output_named_by(&self, expr: &Expr) -> Option<&Output<'a>> {
        self.outputs.get(&address(expr)).map(|&(scope, output)| &self.scopes[scope].outputs[output])
    }

    pub fn column(&self, expr: &Expr) -> Option<ColumnRef> {
        let expr = unnested(expr);
        self.columns.get(&address(expr)).copied().or_else(|| self.output_named_by(expr)?.column)
    }

    pub fn relation(&self, column: ColumnRef) -> &Relation<'a> {
        &self.scopes[column.scope].relations[column.relation]
    }

    pub fn field(&self, column: ColumnRef) -> &Field {
        &self.relation(column).shape.fields[column.field]
    }

    /// The stored column whose values an expression passes on unchanged.
    pub fn origin(&self, expr: &Expr) -> Option<ColumnId> {
        self.field(self.column(expr)?).origin
    }

    pub fn shape(&self, query: &Query) -> Option<&Shape> {
        self.shapes.get(&address(query))
    }

    /// The scope of a query that is one SELECT.
    pub fn scope_of(&self, query: &Query) -> Option<&Scope<'a>> {
        Some(&self.scopes[self.shape(query)?.scope?])
    }

    pub fn literal(&self, expr: &Expr) -> Option<Literal> {
        match unnested(expr) {
            word @ Expr::Identifier(ident) if self.strings.contains(&address(word)) => {
                Some(Literal::Text(ident.value.clone()))
            }
            Expr::Value(literal) => match &literal.value {
                Value::Number(digits, _) => digits.parse().ok().map(Literal::Number),
                Value::Boolean(truth) => Some(Literal::Boolean(*truth)),
                Value::Null => Some(Literal::Null),
                Value::HexStringLiteral(_) => None,
                text => text.clone().into_string().map(Literal::Text),
            },
            Expr::TypedString(typed) => typed.value.value.clone().into_string().map(Literal::Text),
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                Some(Literal::Number(-self.literal(expr)?.number()?))
            }
            _ => None,
        }
    }

    /// Every column that an expression reads, through aliases and within subqueries.
    pub fn columns_in(&self, expr: &Expr) -> Vec<ColumnRef> {
        let mut columns = Vec::new();
        for part in syntax::descendants(expr) {
            columns.extend(self.columns.get(&address(part)));
            match self.output_named_by(part) {
                Some(Output { expr: Some(meant), .. }) => columns.extend(self.columns_in(meant)),
                Some(output) => columns.extend(output.column),
                None => {}
            }
            columns.extend(
                syntax::subquery(part)
                    .and_then(|it| self.shape(it))
                    .iter()
                    .flat_map(|it| &it.borrowed),
            );
        }
        columns
    }

    /// The relations of `scope` that an expression reads, each once.
    pub fn relations_in(&self, scope: &Scope<'_>, expr: &Expr) -> Vec<usize> {
        let own = self.columns_in(expr).into_iter().filter(|it| it.scope == scope.id);
        let mut relations: Vec<usize> = own.map(|it| it.relation).collect();
        relations.sort_unstable();
        relations.dedup();
        relations
    }

    /// Whether two expressions compute the same, however each qualifies its columns.
    pub fn same(&self, one: &'a Expr, other: &'a Expr) -> bool {
        let (one, other) = (self.meaning(one), self.meaning(other));
        match (self.column(one), self.column(other)) {
            (None, None) => {
                one.to_string().eq_ignore_ascii_case(&other.to_string())
                    && self.literal(one) == self.literal(other)
            }
            (one, other) => one == other,
        }
    }

    /// Whether the catalog says that an expression is never NULL.
    pub fn is_declared_filled(&self, expr: &Expr) -> bool {
        self.column(expr).is_some_and(|column| {
            let (relation, origin) = (self.relation(column), self.field(column).origin);
            relation.table.is_some()
                && !relation.optional
                && origin.is_some_and(|it| !self.catalog.column(it).nullable)
        })
    }

    /// What to call a relation in a message.
    pub fn name_of(&self, relation: &Relation<'_>) -> String {
        let table = relation.table.map(|it| self.catalog.tables[it].full_name());
        table
            .or(relation.qualifier.map(Ident::to_string))
            .unwrap_or_else(|| "the subquery".to_owned())
    }

    /// What to call one of its rows.
    pub fn noun_of(&self, relation: &Relation<'_>) -> String {
        let derived = || relation.qualifier.map_or("row".to_owned(), |it| format!("{it} row"));
        relation.table.map_or_else(derived, |it| self.catalog.tables[it].noun())
    }

    /// Every expression of every scope.
    pub fn expressions(&self) -> impl Iterator<Item = &'a Expr> {
        self.scopes.iter().flat_map(|it| &it.expressions).map(|it| it.1)
    }

    /// `alias.column`, as SQL text.
    pub fn spell(&self, column: ColumnRef) -> String {
        let name = self.catalog.dialect.spell(&self.field(column).name);
        self.relation(column).qualifier.map_or(name.clone(), |it| format!("{it}.{name}"))
    }

    fn gap(&mut self, scope: usize, what: impl Into<String>) {
        self.scopes[scope].understood = false;
        let what = what.into();
        if !self.gaps.contains(&what) {
            self.gaps.push(what);
        }
    }
}
