//! Ways from one table to another along keys.

use crate::catalog::{Catalog, ColumnId, Relationship};

/// A search that finds more ways than this has no single answer anyway.
const MOST_PATHS: usize = 2000;

#[derive(Clone, Debug)]
pub(crate) struct Path<'a> {
    /// Both ends included.
    pub tables: Vec<usize>,
    pub steps: Vec<&'a Relationship>,
}

impl<'a> Path<'a> {
    /// The one step from a child to its parent.
    pub fn up(step: &'a Relationship) -> Self {
        Self { tables: vec![step.child, step.parent], steps: vec![step] }
    }

    pub fn end(&self) -> usize {
        self.tables[self.steps.len()]
    }

    /// The pairs of columns that step `at` equates: the nearer table's first.
    pub fn pairs(&self, at: usize) -> impl Iterator<Item = (ColumnId, ColumnId)> + '_ {
        let goes_up = self.steps[at].child == self.tables[at];
        self.steps[at]
            .pairs()
            .map(move |(child, parent)| if goes_up { (child, parent) } else { (parent, child) })
    }

    pub fn uses(&self, column: ColumnId) -> bool {
        self.steps.iter().flat_map(|it| it.pairs()).any(|(child, _)| child == column)
    }

    /// Whether each step leads to a parent, so that following it repeats no row.
    pub fn only_ascends(&self) -> bool {
        self.steps.iter().zip(&self.tables).all(|(step, from)| step.child == *from)
    }

    /// Whether it climbs to a shared parent and down again, which pairs rows that are only alike.
    pub fn has_peak(&self) -> bool {
        (1..self.steps.len()).any(|at| {
            self.steps[at - 1].parent == self.tables[at] && self.steps[at].parent == self.tables[at]
        })
    }

    pub fn describe(&self, catalog: &Catalog) -> String {
        let pairs = (0..self.steps.len()).flat_map(|at| self.pairs(at));
        let equalities: Vec<_> = pairs
            .map(|(a, b)| format!("{} = {}", catalog.name_of(a), catalog.name_of(b)))
            .collect();
        equalities.join(" and ")
    }
}

/// All the shortest paths from any of `starts` to a table that `is_goal`, of `most_steps` at most.
pub(crate) fn shortest<'a>(
    catalog: &'a Catalog,
    starts: &[usize],
    is_goal: impl Fn(usize) -> bool,
    most_steps: usize,
) -> Vec<Path<'a>> {
    let mut paths: Vec<Path<'a>> =
        starts.iter().map(|it| Path { tables: vec![*it], steps: Vec::new() }).collect();
    for _ in 0..most_steps {
        let mut longer = Vec::new();
        for path in &paths {
            for step in &catalog.relationships {
                let next = step
                    .across_from(path.end())
                    .filter(|it| !path.tables.contains(it) && !starts.contains(it));
                if let Some(next) = next.filter(|_| longer.len() < MOST_PATHS) {
                    longer.push(Path {
                        tables: [&path.tables[..], &[next]].concat(),
                        steps: [&path.steps[..], &[step]].concat(),
                    });
                }
            }
        }
        let mut arrived: Vec<Path<'a>> =
            longer.iter().filter(|it| is_goal(it.end())).cloned().collect();
        if arrived.iter().any(|it| !it.has_peak()) {
            arrived.retain(|it| !it.has_peak());
        }
        if !arrived.is_empty() {
            return arrived;
        }
        paths = longer;
    }
    Vec::new()
}

/// The only item, if there is exactly one.
pub(crate) fn sole<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// `column IN (SELECT …)`: the rows of a path's first table from which it leads to a row that
/// meets `condition`. Unlike a join, it repeats none of them.
pub(crate) fn reaching(
    catalog: &Catalog,
    path: &Path<'_>,
    column: &str,
    condition: &str,
) -> Option<String> {
    let spell = |id: ColumnId| catalog.dialect.spell(&catalog.column(id).name);
    let mut condition = condition.to_owned();
    for at in (0..path.steps.len()).rev() {
        let (near, far) = sole(path.pairs(at))?;
        let near = if at == 0 { column.to_owned() } else { spell(near) };
        let table = catalog.tables[far.table].spelled(catalog.dialect);
        condition = format!("{near} IN (SELECT {} FROM {table} WHERE {condition})", spell(far));
    }
    Some(condition)
}
