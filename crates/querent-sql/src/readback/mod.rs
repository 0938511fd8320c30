//! Reads a query back: what narrows its result, and what each of its columns is.
//!
//! The reading is in no language, and the caller words it. It may be clumsy but never false:
//! whatever is not fully understood stays SQL.

mod columns;
mod conditions;
mod joins;
mod limits;
mod meaning;
mod periods;
mod queries;
mod subqueries;
mod terms;

use std::cell::{Cell, RefCell};

pub use columns::{Column, Outline, Purpose};
pub use meaning::{Comparison, Condition, End, Function, Match, Term};

use crate::bind::Binding;
use crate::catalog::Catalog;
use crate::guard::ReadOnlyQuery;
use crate::syntax::address;

/// CTEs that each read the one before twice would otherwise take exponential time.
const MOST_VISITS: usize = 2_000;
const MOST_DEPTH: usize = 24;

/// All that narrows the result, but for the keys that join its tables.
pub fn conditions(query: &ReadOnlyQuery, catalog: &Catalog) -> Vec<Condition> {
    let reader = Reader::new(query, catalog);
    let conditions = reader.query(query.tree());
    match query.tree_is_exact() && !reader.gave_up.get() {
        true => conditions,
        false => vec![Condition::Sql(query.statement().to_owned())],
    }
}

/// `None` when the result's columns cannot all be told from the query.
pub fn outline(query: &ReadOnlyQuery, catalog: &Catalog) -> Option<Outline> {
    let reader = Reader::new(query, catalog);
    reader.outline(query.tree()).filter(|_| query.tree_is_exact() && !reader.gave_up.get())
}

struct Reader<'a> {
    binding: Binding<'a>,
    catalog: &'a Catalog,
    /// The addresses of the nodes being read, outermost first.
    path: RefCell<Vec<usize>>,
    visits: Cell<usize>,
    gave_up: Cell<bool>,
}

impl<'a> Reader<'a> {
    fn new(query: &'a ReadOnlyQuery, catalog: &'a Catalog) -> Self {
        Self {
            binding: Binding::of(query.tree(), catalog),
            catalog,
            path: RefCell::default(),
            visits: Cell::new(0),
            gave_up: Cell::new(false),
        }
    }

    /// Reads a node that a name refers to. `None` within that node itself, as in a recursive CTE,
    /// and past the bounds.
    fn visiting<N, T>(&self, node: &N, read: impl FnOnce() -> T) -> Option<T> {
        self.visits.set(self.visits.get() + 1);
        if self.visits.get() > MOST_VISITS || self.path.borrow().len() > MOST_DEPTH {
            self.gave_up.set(true);
        }
        if self.gave_up.get() || self.path.borrow().contains(&address(node)) {
            return None;
        }
        self.path.borrow_mut().push(address(node));
        let outcome = read();
        self.path.borrow_mut().pop();
        Some(outcome)
    }
}
