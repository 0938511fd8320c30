//! Keeping some rows by their place in an order: LIMIT, FETCH, TOP and filters on a rank.

use sqlparser::ast::{Expr, OrderByExpr, OrderBySort, Query, SetExpr, WindowType};

use super::conditions::Sides;
use super::{Comparison, Condition, End, Reader, Term};
use crate::bind::Scope;
use crate::catalog::Kind;
use crate::syntax::{self, unnested};
use crate::words;

impl<'a> Reader<'a> {
    pub(super) fn limit(&self, query: &'a Query) -> Option<Condition> {
        let clauses = [
            query.limit_clause.as_ref().map(ToString::to_string),
            query.fetch.as_ref().map(ToString::to_string),
        ];
        clauses
            .iter()
            .any(Option::is_some)
            .then(|| self.window(query, clauses.into_iter().flatten()))
    }

    pub(super) fn top(&self, scope: &Scope<'a>) -> Option<Condition> {
        let top = scope.select.top.as_ref()?;
        Some(
            scope
                .query
                .map_or_else(|| Condition::sql(top), |it| self.window(it, [top.to_string()])),
        )
    }

    fn window(&self, query: &'a Query, clauses: impl IntoIterator<Item = String>) -> Condition {
        let read = || {
            let (skipped, rows) = syntax::row_window(query)?;
            let order = match (&query.order_by, &*query.body) {
                (None, _) => None,
                (_, SetExpr::Select(_)) => Some(self.order(syntax::sort_keys(query))?),
                _ => Some(self.order_of_branches(query)?),
            };
            Some(Condition::Keeps { rows, skipped, order, within: None, with_ties: false })
        };
        read().unwrap_or_else(|| {
            let all = query.order_by.iter().map(ToString::to_string).chain(clauses);
            Condition::Sql(syntax::joined(all.map(|it| it.trim().to_owned()), " "))
        })
    }

    /// By the first key. One that has no words may only be placing NULLs before the real one.
    fn order(&self, keys: &'a [OrderByExpr]) -> Option<(End, Term)> {
        let key = keys.first()?;
        let term = match self.binding.output_named_by(unnested(&key.expr)) {
            Some(output) => self.heading(output),
            None => self.term(self.undressed(&key.expr)),
        };
        let is_number = !self.is_time(&key.expr) && is_a_quantity(self.binding.kind(&key.expr));
        Some((end(key, is_number)?, term)).filter(|it| keys.len() == 1 || !it.1.has_sql())
    }

    /// The binder leaves the ORDER BY of a set operation alone.
    fn order_of_branches(&self, query: &'a Query) -> Option<(End, Term)> {
        let key = syntax::sort_keys(query).first()?;
        let fields = &self.binding.shape(query)?.fields;
        let field = match unnested(&key.expr) {
            Expr::Identifier(name) => {
                fields.iter().find(|it| self.catalog.dialect.refers_to(name, &it.name))?
            }
            other => fields.get(syntax::whole_number(other)?.checked_sub(1)?)?,
        };
        Some((end(key, is_a_quantity(field.kind))?, Term::Name(words::spoken(&field.name))))
    }

    /// `rank <= 3`, where the rank is that of a window.
    pub(super) fn rank(&self, expr: &'a Expr) -> Option<Condition> {
        let Sides { left, comparison, right, negated: false } = self.sides(expr)? else {
            return None;
        };
        let rows = match (comparison, syntax::whole_number(right)?) {
            (Comparison::Equal, 1) => 1,
            (Comparison::AtMost, rows) => rows,
            (Comparison::Below, bound) => bound.checked_sub(1)?,
            _ => return None,
        };
        let call = syntax::call(self.computation(left))?;
        let with_ties = match call.name.as_str() {
            "row_number" => false,
            "rank" => true,
            "dense_rank" if rows == 1 => true,
            _ => return None,
        };
        let Some(WindowType::WindowSpec(window)) = &call.function.over else { return None };
        let order = Some(self.order(&window.order_by)?);
        let groups: Vec<Term> = window.partition_by.iter().map(|it| self.term(it)).collect();
        let within = (!groups.is_empty()).then(|| Term::row(groups));
        window.window_name.is_none().then_some(Condition::Keeps {
            rows,
            skipped: 0,
            order,
            within,
            with_ties,
        })
    }
}

/// Most computed columns have no known type, and nearly all of those are numbers.
fn is_a_quantity(kind: Kind) -> bool {
    kind.is_number() || kind == Kind::Unknown
}

fn end(key: &OrderByExpr, is_number: bool) -> Option<End> {
    if matches!(key.options.sort, Some(OrderBySort::Using(_))) {
        return None;
    }
    Some(match (is_number, syntax::is_descending(key)) {
        (true, true) => End::Top,
        (true, false) => End::Bottom,
        (false, true) => End::Last,
        (false, false) => End::First,
    })
}
