//! What to call a value: a column, a constant, an aggregate or a subquery.

use sqlparser::ast::{BinaryOperator, Expr};

use super::{Function, Reader, Term};
use crate::bind::{ColumnRef, Grain, Literal, Output, Scope};
use crate::catalog::ColumnId;
use crate::syntax::{self, Call, address, unnested};
use crate::words;

/// Aliases that say less than the expression that they name.
const VAGUE_ALIASES: &str = "count value result answer number average minimum maximum column";

impl<'a> Reader<'a> {
    pub(super) fn term(&self, expr: &'a Expr) -> Term {
        if let Some(column) = self.binding.column(expr) {
            return self.column_term(column);
        }
        let meant = self.binding.meaning(expr);
        let read = match address(meant) == address(unnested(expr)) {
            true => self.computed(meant),
            false => self.visiting(meant, || self.computed(meant)).flatten(),
        };
        read.unwrap_or_else(|| Term::Sql(meant.to_string()))
    }

    fn computed(&self, expr: &'a Expr) -> Option<Term> {
        match self.binding.literal(expr) {
            Some(Literal::Text(text)) => return Some(Term::Text(text)),
            Some(Literal::Null) => return None,
            Some(_) => return Some(Term::Constant(expr.to_string())),
            None => {}
        }
        match expr {
            Expr::Subquery(query) => self.values(query),
            Expr::Tuple(items) => Some(Term::row(items.iter().map(|it| self.term(it)).collect())),
            Expr::BinaryOp { left, op, right } => {
                let sign = match op {
                    BinaryOperator::Plus => '+',
                    BinaryOperator::Minus => '−',
                    BinaryOperator::Multiply => '×',
                    BinaryOperator::Divide => '/',
                    _ => return None,
                };
                let (left, right) = (Box::new(self.term(left)), Box::new(self.term(right)));
                Some(Term::Arithmetic(left, sign, right)).filter(|it| !it.has_sql())
            }
            _ => match syntax::aggregate(expr) {
                Some(call) => self.aggregate(expr, &call),
                None => self.date_part(expr),
            },
        }
    }

    fn aggregate(&self, expr: &'a Expr, call: &Call<'a>) -> Option<Term> {
        if call.function.filter.is_some()
            || !call.function.within_group.is_empty()
            || call.arguments.len() > 1
        {
            return None;
        }
        let argument = call.arguments.first().copied();
        let function = match (call.name.as_str(), call.distinct) {
            ("count" | "count_big", _) => {
                let is_its = |scope: &&Scope<'a>| {
                    scope.expressions.iter().any(|it| address(it.1) == address(expr))
                };
                return self.count(
                    self.binding.scopes.iter().find(is_its)?,
                    argument,
                    call.distinct,
                );
            }
            ("sum" | "total", false) => Function::Total,
            ("avg", false) => Function::Average,
            ("max", _) => Function::Highest,
            ("min", _) => Function::Lowest,
            _ => return None,
        };
        Some(Term::Of(function, Box::new(self.term(argument?)))).filter(|it| !it.has_sql())
    }

    /// A count is of a noun only where no join repeats its rows.
    fn count(&self, scope: &Scope<'a>, argument: Option<&'a Expr>, distinct: bool) -> Option<Term> {
        let is_constant =
            |it: &Expr| self.binding.literal(it).is_some_and(|it| it != Literal::Null);
        let Some(argument) = argument.filter(|it| distinct || !is_constant(it)) else {
            return (!distinct).then(|| Term::Count(self.row_noun(scope)));
        };
        let column = self.binding.column(argument).filter(|it| it.scope == scope.id);
        let noun = column.and_then(|column| {
            let origin = self.binding.field(column).origin?;
            let table = self.binding.relation(column).table.map(|it| &self.catalog.tables[it]);
            let is_filled = !self.catalog.column(origin).nullable
                || table.is_some_and(|it| it.primary_key == [origin.column]);
            match distinct {
                true => self.identified_by(origin),
                false => table
                    .filter(|_| is_filled && self.never_repeats(scope, column.relation))
                    .map(|it| it.noun()),
            }
        });
        let function = if distinct { Function::DifferentValues } else { Function::Values };
        let otherwise =
            || Some(Term::Of(function, Box::new(self.term(argument)))).filter(|it| !it.has_sql());
        noun.map(|it| Term::Count(Some(it))).or_else(otherwise)
    }

    /// The noun of which each different value of a column is one.
    fn identified_by(&self, column: ColumnId) -> Option<String> {
        let is_key = |it: &ColumnId| self.catalog.is_primary_key(*it);
        let key = [column].into_iter().chain(self.catalog.parents_of(column)).find(is_key)?;
        Some(self.catalog.tables[key.table].noun())
    }

    fn never_repeats(&self, scope: &Scope<'a>, relation: usize) -> bool {
        Grain::of(&self.binding, scope).given([], &[relation]).free_relations().is_empty()
    }

    /// The relation that has one row for each row that a scope reads. Where a parent happens to have
    /// one child today, it is still the children that are counted.
    pub(super) fn counted_relation(&self, scope: &Scope<'a>) -> Option<usize> {
        let is_parent = |at: &usize| {
            let mut ends =
                scope.links.iter().flat_map(|it| [(it.left, it.right), (it.right, it.left)]);
            ends.any(|(own, other)| own.relation == *at && self.refers_to(other, own))
        };
        (0..scope.relations.len())
            .filter(|at| !scope.relations[*at].optional && self.never_repeats(scope, *at))
            .min_by_key(is_parent)
    }

    fn row_noun(&self, scope: &Scope<'a>) -> Option<String> {
        let relation = &scope.relations[self.counted_relation(scope)?];
        if let Some(table) = relation.table {
            return Some(self.catalog.tables[table].noun());
        }
        let inner = &self.binding.scopes[relation.shape.scope?];
        match inner.group_keys() {
            [key]
                if inner.groups_plainly()
                    && !inner.is_distinct()
                    && self.binding.is_declared_filled(key) =>
            {
                self.identified_by(self.binding.origin(key)?)
            }
            _ if inner.is_grouped() || inner.select.distinct.is_some() => None,
            _ => self.visiting(inner.select, || self.row_noun(inner))?,
        }
    }

    /// "Invoice date" for both `invoice.date` and `invoice.invoice_date`.
    pub(super) fn label(&self, column: ColumnId, mark: Option<String>) -> String {
        let noun = self.catalog.tables[column.table].noun();
        let name = &self.catalog.column(column).name;
        let spoken =
            Some(words::spoken(name)).filter(|it| !it.is_empty()).unwrap_or_else(|| name.clone());
        let has_noun = words::stems(name).concat().starts_with(&words::stems(&noun).concat());
        match mark {
            None if has_noun => spoken,
            None => format!("{noun} {spoken}"),
            Some(mark) => format!("{noun} ({mark}) {spoken}"),
        }
    }

    fn column_term(&self, column: ColumnRef) -> Term {
        let (scope, field) = (&self.binding.scopes[column.scope], self.binding.field(column));
        let relation = self.binding.relation(column);
        if let Some(origin) = field.origin.filter(|_| relation.table.is_some()) {
            return Term::Name(self.label(origin, self.mark(scope, column.relation)));
        }
        let is_joined = scope.relations.len() > 1;
        let meaning = self.source(column).and_then(|(inner, output)| {
            let term =
                self.visiting(output, || self.output_term(output)).filter(|it| !it.has_sql())?;
            let is_folded = output.expr.is_some_and(syntax::has_aggregate);
            Some(term.limited_to(
                self.groups(inner).filter(|_| is_joined && is_folded).into_iter().collect(),
            ))
        });
        let term = meaning.unwrap_or_else(|| Term::Name(words::spoken(&field.name)));
        if is_joined { Term::From(Box::new(term), self.bare_noun(relation)) } else { term }
    }

    /// The output of a CTE or a subquery that a column reads.
    pub(super) fn source(&self, column: ColumnRef) -> Option<(&Scope<'a>, &Output<'a>)> {
        let shape = &self.binding.relation(column).shape;
        let inner = &self.binding.scopes[shape.scope.filter(|_| !shape.open)?];
        Some((inner, inner.outputs.get(column.field)?))
    }

    /// What computes a value, through aliases, CTEs and subqueries in FROM.
    pub(super) fn computation(&self, expr: &'a Expr) -> &'a Expr {
        let mut expr = self.binding.meaning(expr);
        let mut column = self.binding.column(expr);
        while let Some((_, output)) = column.and_then(|it| self.source(it)) {
            expr = output.expr.map_or(expr, unnested);
            column = output.column;
        }
        expr
    }

    pub(super) fn output_term(&self, output: &Output<'a>) -> Term {
        match (output.expr, output.column) {
            (Some(expr), _) => self.term(expr),
            (None, Some(column)) => self.column_term(column),
            (None, None) => Term::Name(words::spoken(&output.name)),
        }
    }

    /// An output by its alias, where that says enough.
    pub(super) fn heading(&self, output: &Output<'a>) -> Term {
        self.better_of(self.output_term(output), output)
    }

    pub(super) fn better_of(&self, term: Term, output: &Output<'a>) -> Term {
        let name = words::spoken(&output.name);
        let is_named = output.aliased
            || output.column.is_some_and(|it| self.binding.field(it).origin.is_none());
        let is_telling = name.chars().count() > 3 && !VAGUE_ALIASES.split(' ').any(|it| it == name);
        match term {
            Term::Count(Some(_)) => term,
            _ if is_named && is_telling => Term::Name(name),
            _ => term,
        }
    }
}
