//! What each column of a result is, and so what may be said about its values.

use sqlparser::ast::{Expr, Query, SetExpr};

use super::{Reader, Term};
use crate::bind::{Literal, Output, Scope};
use crate::catalog::Kind;
use crate::syntax::{self, unnested};
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub columns: Vec<Column>,
    /// The column that the rows are first sorted by.
    pub sorted_by: Option<usize>,
    /// It folds all that it reads into one row, with no GROUP BY.
    pub is_overall: bool,
    /// The query keeps only some rows of an order.
    pub is_limited: bool,
    /// Some rows may sum up others, as after ROLLUP or UNION.
    pub may_have_totals: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub term: Term,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Identifier,
    /// A date, a year or a month.
    Time,
    /// Any other thing that the rows are grouped by.
    Group,
    /// A sum or a count for each group, which can be summed again.
    Amount,
    /// Any other aggregate: an average, an extreme, a ratio, a count of different values.
    Statistic,
    Other,
}

impl<'a> Reader<'a> {
    pub(super) fn outline(&self, query: &'a Query) -> Option<Outline> {
        let shape = self.binding.shape(query).filter(|it| !it.open)?;
        let scope = self.first_scope(&query.body)?;
        let is_one_select = matches!(*query.body, SetExpr::Select(_));
        let column = |output: &Output<'a>| Column {
            term: match output.expr {
                _ if !is_one_select => Term::Name(words::spoken(&output.name)),
                Some(expr) => self.better_of(self.term(self.undressed(expr)), output),
                None => self.heading(output),
            },
            purpose: self.purpose(scope, output),
        };
        let sorted_by = scope.sort_keys().first().and_then(|key| {
            scope
                .outputs
                .iter()
                .position(|it| it.expr.is_some_and(|it| self.binding.same(it, &key.expr)))
        });
        let reads_totals = self.binding.scopes.iter().any(|it| {
            !it.group_keys().is_empty() && !it.groups_plainly()
                || it
                    .group_keys()
                    .iter()
                    .filter_map(syntax::call)
                    .any(|it| matches!(it.name.as_str(), "rollup" | "cube"))
        });
        (shape.fields.len() == scope.outputs.len()).then(|| Outline {
            columns: scope.outputs.iter().map(column).collect(),
            sorted_by,
            is_overall: is_one_select
                && scope.is_grouped()
                && scope.groups_plainly()
                && scope.group_keys().is_empty(),
            is_limited: query.limit_clause.is_some()
                || query.fetch.is_some()
                || scope.select.top.is_some(),
            may_have_totals: !is_one_select || reads_totals,
        })
    }

    /// A value without what only changes how it is shown: ROUND, and zero in place of NULL.
    pub(super) fn undressed(&self, expr: &'a Expr) -> &'a Expr {
        let expr = unnested(expr);
        if let Expr::Cast { expr: inner, data_type, .. } = expr
            && ["REAL", "FLOAT", "DOUBLE", "NUMERIC", "DECIMAL"]
                .iter()
                .any(|it| data_type.to_string().starts_with(it))
        {
            return self.undressed(inner);
        }
        let Some(call) = syntax::call(expr) else { return expr };
        match (call.name.as_str(), &call.arguments[..]) {
            ("round", [inner]) => self.undressed(inner),
            ("round", [inner, places]) if syntax::whole_number(places).is_some() => {
                self.undressed(inner)
            }
            ("coalesce" | "ifnull" | "isnull" | "nvl", [inner, zero])
                if self.binding.literal(zero) == Some(Literal::Number(0.0))
                    && syntax::has_aggregate(inner) =>
            {
                self.undressed(inner)
            }
            _ => expr,
        }
    }

    fn purpose(&self, scope: &Scope<'a>, output: &Output<'a>) -> Purpose {
        if let Some(origin) = output.column.and_then(|it| self.binding.field(it).origin) {
            if self.catalog.holds_dates(origin) {
                return Purpose::Time;
            } else if self.catalog.is_identifier(origin)
                && self.catalog.column(origin).kind != Kind::Text
            {
                return Purpose::Identifier;
            }
        }
        let Some(expr) = output.expr else { return Purpose::Other };
        let computed = self.undressed(self.computation(expr));
        match syntax::aggregate(computed) {
            _ if self.is_time(computed) => Purpose::Time,
            _ if scope.group_keys().iter().any(|key| self.binding.same(key, expr)) => {
                Purpose::Group
            }
            Some(call) => {
                let of_ids = call
                    .arguments
                    .iter()
                    .filter_map(|it| self.binding.origin(it))
                    .any(|it| self.catalog.is_identifier(it));
                // A join or DISTINCT outside the grouping may repeat a group's figure, or drop it.
                let is_own = syntax::has_aggregate(expr) && !scope.is_distinct();
                match call.name.as_str() {
                    "min" | "max" if of_ids => Purpose::Identifier,
                    "min" | "max" if call.arguments.iter().any(|it| self.is_time(it)) => {
                        Purpose::Time
                    }
                    "count" | "count_big" if is_own && !call.distinct => Purpose::Amount,
                    "sum" | "total" if is_own && !call.distinct && !of_ids => Purpose::Amount,
                    _ => Purpose::Statistic,
                }
            }
            None if syntax::has_aggregate(computed) => Purpose::Statistic,
            None => Purpose::Other,
        }
    }
}
