//! Writes a plan as one SELECT.

use std::cell::Cell;

use super::expressions::Scope;
use super::joins::{Joiner, Tree};
use super::{Filter, Plan, Term};
use crate::{Dialect, words};

pub(crate) struct Writer<'a> {
    pub(super) joiner: &'a Joiner<'a>,
    names_results: bool,
    /// Over all that it has written: the tables joined, and the joins that were a matter of chance.
    pub joins: Cell<usize>,
    pub chances: Cell<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(joiner: &'a Joiner<'a>, names_results: bool) -> Self {
        Self { joiner, names_results, joins: Cell::new(0), chances: Cell::new(0) }
    }

    pub fn select(&self, plan: &Plan) -> Option<String> {
        self.write(plan, self.names_results)
    }

    pub(super) fn write(&self, plan: &Plan, names_results: bool) -> Option<String> {
        let shown =
            plan.outputs.iter().chain(&plan.groups).chain(plan.order.iter().map(|it| &it.term));
        let mut read = Vec::from_iter(shown.flat_map(Term::tables));
        let spans =
            |it: &&Filter| it.is_on_groups() || it.tables().windows(2).any(|it| it[0] != it[1]);
        read.extend(plan.filters.iter().filter(spans).flat_map(Filter::tables));
        let filtered = Vec::from_iter(plan.filters.iter().flat_map(Filter::tables));
        let tree = self.joiner.tree(&[&read[..], &filtered, &plan.related].concat(), &plan.via)?;
        let (joined, filters) = self.joined(plan, &tree, &read)?;
        self.joins.update(|it| it + joined.len() - 1);
        self.chances.update(|it| it + usize::from(tree.is_ambiguous) + usize::from(tree.has_peak));

        let scope =
            Scope { writer: self, aliases: self.aliases(&joined), plan, tree: &tree, joined };
        let conditions = |on_groups: bool| {
            let own = filters.iter().filter(|it| it.is_on_groups() == on_groups);
            own.map(|it| scope.condition(it)).collect::<Option<Vec<_>>>()
        };
        let order = plan
            .order
            .iter()
            .map(|it| Some(scope.term(&it.term)? + if it.descending { " DESC" } else { "" }));
        let order = order.collect::<Option<Vec<_>>>()?;
        let keys = self.group_keys(plan);
        // A whole row stands for a table with no key or label, and is nothing to group by.
        if keys.iter().any(|it| matches!(it, Term::Row(_))) {
            return None;
        }
        let source = scope.source()
            + &clause("WHERE", &conditions(false)?, " AND ")
            + &clause("GROUP BY", &scope.terms(&keys)?, ", ")
            + &clause("HAVING", &conditions(true)?, " AND ");
        if let (Some(limit), false) = (plan.limit, plan.within.is_empty()) {
            let (names, within) = (scope.names().join(", "), scope.terms(&plan.within)?.join(", "));
            return Some(format!(
                "SELECT {names} FROM (SELECT {}, RANK() OVER (PARTITION BY {within} ORDER BY {}) AS place{source}) ranked WHERE place <= {limit}",
                scope.outputs(|_| true)?,
                order.join(", ")
            ));
        }
        let outputs = scope.outputs(|it| names_results && it.column().is_none())?;
        let distinct = if plan.distinct { "DISTINCT " } else { "" };
        let rest = format!("{distinct}{outputs}{source}{}", clause("ORDER BY", &order, ", "));
        Some(match plan.limit {
            Some(rows) => self.joiner.catalog.dialect.select_first(rows, &rest),
            None => format!("SELECT {rest}"),
        })
    }

    /// The tables of FROM, and the filters. Children that only filter become subqueries.
    fn joined(
        &self,
        plan: &Plan,
        tree: &Tree<'_>,
        read: &[usize],
    ) -> Option<(Vec<usize>, Vec<Filter>)> {
        let mut needed = Vec::from_iter(read.iter().flat_map(|it| tree.lineage(*it)));
        let is_child = |table: &usize| tree.above(*table).is_some_and(|it| it.0.child == *table);
        let branches = Vec::from_iter(tree.tables.iter().map(|table| {
            tree.lineage(*table).filter(|it| !needed.contains(it) && is_child(it)).last()
        }));
        let branch_of = |table: &usize| branches[tree.tables.iter().position(|it| it == table)?];
        let filters_of = |branch: Option<usize>| {
            let own =
                plan.filters.iter().filter(|it| it.tables().first().and_then(branch_of) == branch);
            Vec::from_iter(own.cloned())
        };

        let mut filters = filters_of(None);
        for branch in tree.tables.iter().filter(|it| branch_of(it) == Some(**it)) {
            let related = plan.related.iter().filter(|it| branch_of(it) == Some(*branch)).copied();
            let [(reference, key)] = Vec::from_iter(tree.above(*branch)?.0.pairs())[..] else {
                return None;
            };
            let rows = Plan {
                related: related.collect(),
                filters: filters_of(Some(*branch)),
                via: plan.via.clone(),
                ..Plan::of([Term::Column(reference)])
            };
            self.joins.update(|it| it + 1);
            filters.push(Filter::among(key, rows));
        }
        needed.extend(filters.iter().flat_map(Filter::tables).flat_map(|it| tree.lineage(it)));
        Some((tree.tables.iter().copied().filter(|it| needed.contains(it)).collect(), filters))
    }

    /// The groups, and each shown column that the engine cannot tell is the same throughout one.
    fn group_keys(&self, plan: &Plan) -> Vec<Term> {
        let catalog = self.joiner.catalog;
        let knows_keys =
            matches!(catalog.dialect, Dialect::Sqlite | Dialect::Postgres | Dialect::Mysql);
        let follows = |term: &Term| {
            let mut keys = plan.groups.iter().filter_map(Term::column);
            keys.any(|it| {
                it.table == term.table() && catalog.tables[it.table].primary_key == [it.column]
            })
        };
        let mut keys = plan.groups.clone();
        for term in plan.outputs.iter().chain(plan.order.iter().map(|it| &it.term)) {
            if !(keys.is_empty()
                || term.is_aggregate()
                || keys.contains(term)
                || knows_keys && follows(term))
            {
                keys.push(term.clone());
            }
        }
        keys
    }

    /// A table's initial, or else more of its name. A lone table has none.
    fn aliases(&self, tables: &[usize]) -> Vec<String> {
        let catalog = self.joiner.catalog;
        let mut aliases: Vec<String> = Vec::new();
        for table in tables.iter().filter(|_| tables.len() > 1) {
            let name = words::split(&catalog.tables[*table].name);
            let initials = name.iter().filter_map(|it| it.get(..1).map(str::to_owned));
            let start = name.first().and_then(|it| it.get(..2)).map(str::to_owned);
            let is_free = |it: &String| {
                !aliases.contains(it)
                    && Dialect::Sqlite.spell(it) == *it
                    && !["as", "at", "by", "do", "if", "of", "to"].contains(&it.as_str())
            };
            let alias = initials.chain(start).find(is_free);
            aliases.push(alias.unwrap_or_else(|| format!("t{}", aliases.len() + 1)));
        }
        aliases
    }
}

fn clause(keyword: &str, items: &[String], separator: &str) -> String {
    if items.is_empty() { String::new() } else { format!(" {keyword} {}", items.join(separator)) }
}
