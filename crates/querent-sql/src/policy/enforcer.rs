//! Rewrites queries for one caller and one catalog, and checks its own work.

use std::ops::ControlFlow;

use sqlparser::ast::{Ident, ObjectName, Query, SetExpr, TableFactor, Visitor, With};

use super::edits::{self, Edit};
use super::stand_in::StandIn;
use super::walk::Walk;
use super::{
    Denial, PREFIX, PolicyError, Restrictions, excerpt, filter, functions, permitted, rules,
    vetting,
};
use crate::Dialect;
use crate::catalog::{Catalog, Table};
use crate::guard::{Guard, ReadOnlyQuery};
use crate::syntax::{address, visit};

pub struct Enforcer {
    whole: Catalog,
    permitted: Catalog,
    guard: Guard,
    /// For each table of the whole catalog. A hidden one has none.
    readings: Vec<Option<Reading>>,
}

struct Reading {
    permitted_place: usize,
    stand_in: Option<StandIn>,
}

/// A query that reads only what the caller may. Its text holds the filters, so never show it.
#[derive(Clone, Debug)]
pub struct Rewritten {
    pub query: ReadOnlyQuery,
    /// Whether it leaves out some rows of a table that it reads.
    pub hides_rows: bool,
    /// Each one's name and definition.
    stand_ins: Vec<(String, String)>,
    /// What we wrote, and what the caller had written there.
    originals: Vec<(String, String)>,
}

impl Rewritten {
    /// Whether it reads any table that a rule applies to.
    pub fn has_stand_ins(&self) -> bool {
        !self.stand_ins.is_empty()
    }

    /// A column's name or an engine's message, in the caller's own words. `None` when it quotes a
    /// part that the caller did not write.
    pub fn restored(&self, text: &str) -> Option<String> {
        let originals = self.originals.iter();
        let text =
            originals.fold(text.to_owned(), |text, (ours, theirs)| text.replace(ours, theirs));
        (!text.to_lowercase().contains(PREFIX)).then_some(text)
    }
}

impl Enforcer {
    pub(super) fn new(
        restrictions: &Restrictions,
        whole: Catalog,
        guard: Guard,
    ) -> Result<Self, PolicyError> {
        let rules = rules::of(&restrictions.policies, &whole)?;
        let (mut readings, mut shown) = (Vec::new(), 0);
        for (table, rules) in whole.tables.iter().zip(&rules) {
            let conditions = rules.filters.iter().map(|it| {
                filter::condition(it, table, &whole, &guard, &restrictions.attributes).map_err(
                    |cause| PolicyError::Filter { table: excerpt(table.full_name()), cause },
                )
            });
            let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
            readings.push((!rules.is_hidden).then(|| {
                Reading {
                    permitted_place: shown,
                    stand_in: rules
                        .needs_stand_in(table)
                        .then(|| StandIn::new(whole.dialect, table, rules, &conditions)),
                }
            }));
            shown += usize::from(!rules.is_hidden);
        }
        let permitted = permitted::catalog(&whole, &rules);
        Ok(Self { whole, permitted, guard, readings })
    }

    pub fn permitted(&self) -> &Catalog {
        &self.permitted
    }

    pub fn rewrite(&self, query: &ReadOnlyQuery) -> Result<Rewritten, Denial> {
        // A function that the operator allowed could read any table.
        let query = Guard::new(self.whole.dialect).admit(query.statement()).map_err(|refusal| {
            refusal.span.map_or(Denial::Unenforceable, |it| Denial::of(it.text(query.statement())))
        })?;
        if !query.tree_is_exact() {
            return Err(Denial::Unsupported("syntax that Querent reads only in part".to_owned()));
        }
        vetting::check(query.tree(), &self.permitted)?;
        let Walk { mut edits, stand_ins, mut originals, hides_rows, .. } =
            Walk::over(self, &query)?;

        if !stand_ins.is_empty() {
            let ours = definitions(&stand_ins);
            edits.push(match first_with(query.tree()).and_then(|it| it.cte_tables.first()) {
                Some(cte) => {
                    let span = edits::span_of(query.sql(), &cte.alias.name, &cte.alias.name);
                    Edit::insertion(span.ok_or(Denial::Unenforceable)?.start, format!("{ours}, "))
                }
                None => Edit::insertion(0, format!("WITH {ours}\n")),
            });
        }
        let text = edits::applied(query.sql(), edits).ok_or(Denial::Unenforceable)?;
        let query = self.guard.admit(&text).map_err(|_| Denial::Unenforceable)?;
        if !query.tree_is_exact() || !self.reads_only_permitted(query.tree(), stand_ins.len()) {
            return Err(Denial::Unenforceable);
        }
        // A name with its alias must be put back before the name alone is.
        originals.sort_by_key(|(ours, _)| std::cmp::Reverse(ours.len()));
        Ok(Rewritten { query, hides_rows, stand_ins, originals })
    }

    /// The policy's part of a rewritten query alone, to tell whose fault an error is.
    pub fn own_part(&self, rewritten: &Rewritten) -> Option<ReadOnlyQuery> {
        let names: Vec<&str> = rewritten.stand_ins.iter().map(|(name, _)| name.as_str()).collect();
        let ours = definitions(&rewritten.stand_ins);
        self.guard.admit(&format!("WITH {ours} SELECT 1 AS one FROM {}", names.join(", "))).ok()
    }

    /// The permitted table that the engine would take a name for, and its stand-in.
    pub(super) fn table(&self, name: &[&Ident]) -> Option<(&Table, Option<&StandIn>)> {
        let dialect = self.whole.dialect;
        let matching = |is_same: &dyn Fn(&Table, &Ident, &str) -> bool| -> Vec<usize> {
            let is_named = |table: &Table| is_called(table, name, |a, b| is_same(table, a, b));
            self.whole
                .tables
                .iter()
                .enumerate()
                .filter(|it| is_named(it.1))
                .map(|it| it.0)
                .collect()
        };
        let mut places = matching(&|table, written, stored| {
            dialect.refers_to(written, stored) && (!table.minds_case || written.value == stored)
        });
        if places.len() > 1 {
            places = matching(&|_, written, stored| dialect.folded(written) == stored);
        }
        let [place] = places[..] else { return None };
        let reading = self.readings[place].as_ref()?;
        Some((&self.permitted.tables[reading.permitted_place], reading.stand_in.as_ref()))
    }

    /// The table of one row, unless a real one has taken its name.
    pub(super) fn is_dual(&self, name: &[&Ident]) -> bool {
        let is_dual = |name: &str| name.eq_ignore_ascii_case("dual");
        matches!(self.whole.dialect, Dialect::Mysql | Dialect::Oracle)
            && matches!(name, [only] if only.quote_style.is_none() && is_dual(&only.value))
            && !self.whole.tables.iter().any(|it| is_dual(&it.name))
    }

    /// A second opinion, from the text that will run and with no notion of scope.
    fn reads_only_permitted(&self, query: &Query, stand_ins: usize) -> bool {
        let ours = first_with(query)
            .iter()
            .flat_map(|it| &it.cte_tables)
            .take(stand_ins)
            .map(|it| address(&*it.query))
            .collect();
        let mut audit = Audit { enforcer: self, ours, inside: None, call: None };
        visit::walk(query, &mut audit).is_continue()
    }
}

fn definitions(stand_ins: &[(String, String)]) -> String {
    let defined = stand_ins.iter().map(|(name, definition)| format!("{name} AS {definition}"));
    defined.collect::<Vec<_>>().join(", ")
}

/// The WITH that a query starts with, in parentheses or not. A second could not go before it.
fn first_with(query: &Query) -> Option<&With> {
    match (&query.with, &*query.body) {
        (None, SetExpr::Query(inner)) => first_with(inner),
        (with, _) => with.as_ref(),
    }
}

/// A database's name that the catalog does not have could be that of another database.
fn is_called(table: &Table, name: &[&Ident], is_same: impl Fn(&Ident, &str) -> bool) -> bool {
    let schema = table.schema.as_deref().unwrap_or("main");
    match (name, &table.database) {
        ([own], _) => !table.needs_schema && is_same(own, &table.name),
        ([written, own], None) => is_same(own, &table.name) && is_same(written, schema),
        ([file, written, own], Some(database)) => {
            is_same(own, &table.name) && is_same(written, schema) && is_same(file, database)
        }
        _ => false,
    }
}

/// Breaks at any table outside the stand-ins that a rule applies to, or that we do not know.
struct Audit<'a> {
    enforcer: &'a Enforcer,
    ours: Vec<usize>,
    inside: Option<usize>,
    /// The name of the table function that is being visited.
    call: Option<usize>,
}

impl Visitor for Audit<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.inside = self.inside.or(Some(address(query)).filter(|it| self.ours.contains(it)));
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.inside.take_if(|it| *it == address(query));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } =
            factor
        {
            self.call = Some(address(name));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        let parts: Vec<&Ident> = name.0.iter().filter_map(|it| it.as_ident()).collect();
        let is_allowed = match &parts[..] {
            _ if self.inside.is_some() => true,
            _ if self.call == Some(address(name)) => functions::table_columns(name, None).is_some(),
            [only] if only.value.starts_with(PREFIX) => true,
            parts => {
                matches!(self.enforcer.table(parts), Some((_, None)))
                    || self.enforcer.is_dual(parts)
            }
        };
        if is_allowed { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
