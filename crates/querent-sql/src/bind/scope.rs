//! What the binder knows about one SELECT.

use sqlparser::ast::{
    Cte, Distinct, Expr, GroupByExpr, Ident, OrderByExpr, Query, Select, TableFactor,
};

use crate::catalog::{ColumnId, Kind};
use crate::syntax::{self, Call};

pub(crate) struct Scope<'a> {
    pub id: usize,
    pub select: &'a Select,
    /// The query whose ORDER BY and LIMIT are this SELECT's own. A branch of a UNION has none.
    pub query: Option<&'a Query>,
    /// The scope whose columns it may borrow.
    pub outer: Option<usize>,
    pub role: Role,
    /// The CTEs that it can see, outermost first.
    pub ctes: Vec<&'a Cte>,
    pub relations: Vec<Relation<'a>>,
    pub outputs: Vec<Output<'a>>,
    /// Every expression and every part of one, subqueries' aside.
    pub expressions: Vec<(Clause, &'a Expr)>,
    /// Equalities between the columns of two of its relations.
    pub links: Vec<Link<'a>>,
    /// Columns of outer scopes that it, or a subquery of it, reads.
    pub borrowed: Vec<ColumnRef>,
    /// Every name in it, and in all that it reads, is resolved.
    pub understood: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its rows are the answer, or a branch of it.
    Result,
    /// A CTE or a subquery in FROM.
    Table,
    /// A subquery in an expression.
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clause {
    Select,
    On,
    Where,
    GroupBy,
    Having,
    OrderBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ColumnRef {
    pub scope: usize,
    pub relation: usize,
    pub field: usize,
}

pub(crate) struct Relation<'a> {
    pub factor: &'a TableFactor,
    /// Its alias, or else its name.
    pub qualifier: Option<&'a Ident>,
    /// Its place in the catalog, when it is a stored table or a view.
    pub table: Option<usize>,
    pub shape: Shape,
    pub join: JoinKind,
    /// The conditions that AND joins in its ON.
    pub conditions: Vec<&'a Expr>,
    /// Its fields that USING or NATURAL merged into an earlier relation's.
    pub merged: Vec<usize>,
    /// An outer join may fill it with NULLs.
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JoinKind {
    /// First in FROM, or after a comma.
    Listed,
    Inner,
    Cross,
    Left,
    /// RIGHT, FULL, APPLY and joins in parentheses, which no mend rearranges.
    Other,
}

/// The columns of a table or a query.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub fields: Vec<Field>,
    /// The sets of fields that identify a row. An empty set means that there is one row at most.
    pub keys: Vec<Vec<usize>>,
    /// The SELECT that produces it, when there is just one.
    pub scope: Option<usize>,
    /// It may have other columns than these.
    pub open: bool,
    pub borrowed: Vec<ColumnRef>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    pub origin: Option<ColumnId>,
    pub kind: Kind,
}

pub(crate) struct Output<'a> {
    pub name: String,
    pub aliased: bool,
    /// Absent for a column of `*`.
    pub expr: Option<&'a Expr>,
    pub column: Option<ColumnRef>,
}

#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub left: ColumnRef,
    pub right: ColumnRef,
    /// Absent for USING and NATURAL.
    pub expr: Option<&'a Expr>,
}

impl Link<'_> {
    pub fn touches(&self, relation: usize) -> bool {
        self.left.relation == relation || self.right.relation == relation
    }

    /// Its column in a relation that it touches, and then its other column.
    pub fn seen_from(&self, relation: usize) -> (ColumnRef, ColumnRef) {
        if self.left.relation == relation {
            (self.left, self.right)
        } else {
            (self.right, self.left)
        }
    }
}

impl<'a> Scope<'a> {
    /// Each only once, or a chain of aliases or of CTEs could double the list at every step.
    pub(super) fn borrow_each(&mut self, columns: impl IntoIterator<Item = ColumnRef>) {
        for column in columns {
            if !self.borrowed.contains(&column) {
                self.borrowed.push(column);
            }
        }
    }

    /// The places in the catalog of the stored tables and views in its FROM.
    pub fn tables(&self) -> Vec<usize> {
        self.relations.iter().filter_map(|it| it.table).collect()
    }

    /// The conditions that AND joins in WHERE.
    pub fn filters(&self) -> Vec<&'a Expr> {
        syntax::conjuncts(self.select.selection.as_ref())
    }

    /// Whether this very node is one of those.
    pub fn has_filter(&self, expr: &Expr) -> bool {
        self.filters().into_iter().any(|it| std::ptr::eq(it, expr))
    }

    /// Its filters, and the conditions of every ON.
    pub fn conditions(&self) -> Vec<&'a Expr> {
        self.relations
            .iter()
            .flat_map(|it| it.conditions.iter().copied())
            .chain(self.filters())
            .collect()
    }

    /// Those of its conditions that do not join.
    pub fn narrowing(&self) -> Vec<&'a Expr> {
        let joins = |it: &Expr| {
            let mut links = self.links.iter().filter_map(|link| link.expr);
            links.any(|link| std::ptr::eq(syntax::unnested(link), syntax::unnested(it)))
        };
        self.conditions().into_iter().filter(|it| !joins(it)).collect()
    }

    pub fn group_keys(&self) -> &'a [Expr] {
        syntax::group_keys(self.select)
    }

    pub fn sort_keys(&self) -> &'a [OrderByExpr] {
        self.query.map_or(&[], syntax::sort_keys)
    }

    /// How many rows it skips, and how many it then keeps.
    pub fn row_window(&self) -> Option<(usize, usize)> {
        syntax::row_window(self.query?)
    }

    pub fn aggregates(&self) -> impl Iterator<Item = (&'a Expr, Call<'a>)> + '_ {
        self.expressions.iter().filter_map(|(_, expr)| Some((*expr, syntax::aggregate(expr)?)))
    }

    pub fn is_grouped(&self) -> bool {
        !self.group_keys().is_empty()
            || matches!(self.select.group_by, GroupByExpr::All(_))
            || self.aggregates().next().is_some()
    }

    /// Whether GROUP BY is a plain list, with no ROLLUP, CUBE or ALL.
    pub fn groups_plainly(&self) -> bool {
        let is_set =
            |key: &Expr| matches!(key, Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_));
        matches!(&self.select.group_by, GroupByExpr::Expressions(keys, modifiers)
            if modifiers.is_empty() && !keys.iter().any(is_set))
    }

    pub fn is_distinct(&self) -> bool {
        matches!(self.select.distinct, Some(Distinct::Distinct))
    }

    /// Whether its relations could be joined in any order.
    pub fn joins_are_inner(&self) -> bool {
        self.relations
            .iter()
            .all(|it| matches!(it.join, JoinKind::Listed | JoinKind::Inner | JoinKind::Cross))
    }

    pub fn selects_all(&self) -> bool {
        self.outputs.iter().any(|it| it.expr.is_none())
    }

    /// The column of one of its relations that passes on a stored column.
    pub fn column_from(&self, relation: usize, origin: ColumnId) -> Option<ColumnRef> {
        let field = self.relations[relation]
            .shape
            .fields
            .iter()
            .position(|it| it.origin == Some(origin))?;
        Some(ColumnRef { scope: self.id, relation, field })
    }

    /// The same, where just one of its relations does.
    pub fn sole_column_from(&self, origin: ColumnId) -> Option<ColumnRef> {
        let mut columns = (0..self.relations.len()).filter_map(|it| self.column_from(it, origin));
        columns.next().filter(|_| columns.next().is_none())
    }

    pub fn columns(&self) -> impl Iterator<Item = (ColumnRef, &Field)> {
        self.relations.iter().enumerate().flat_map(move |(relation, it)| {
            let fields = it.shape.fields.iter().enumerate();
            fields.map(move |(field, it)| (ColumnRef { scope: self.id, relation, field }, it))
        })
    }
}
