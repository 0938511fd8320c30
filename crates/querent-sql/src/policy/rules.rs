//! Lays policies over a catalog: what holds for each of its tables.

use super::{Mask, Policy, PolicyError, TablePolicy, excerpt};
use crate::Dialect;
use crate::catalog::{Catalog, Table};

pub(super) struct Rules<'a> {
    pub is_hidden: bool,
    pub columns: Vec<Shown>,
    pub filters: Vec<Filter<'a>>,
}

pub(super) struct Filter<'a> {
    /// What it calls its table, which for an heir is the ancestor's name.
    pub table_name: &'a str,
    pub condition: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Whole,
    Masked(Mask),
    Not,
}

impl Shown {
    /// What tells no more than either does.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole, it) | (it, Self::Whole) => it,
            (Self::Not, _) | (_, Self::Not) => Self::Not,
            _ if self == other => self,
            _ if [self, other].contains(&Self::Masked(Mask::Null)) => Self::Masked(Mask::Null),
            _ => Self::Masked(Mask::Redact),
        }
    }
}

impl Rules<'_> {
    /// A view's own WHERE keeps rows back, just as a filter does.
    pub fn hides_rows(&self, table: &Table) -> bool {
        table.is_view || !self.filters.is_empty()
    }

    pub fn needs_stand_in(&self, table: &Table) -> bool {
        self.hides_rows(table) || self.columns.iter().any(|it| *it != Shown::Whole)
    }
}

/// A name that is missing is an error, since its table or column may live on under another.
pub(super) fn of<'a>(
    policies: &'a [Policy],
    catalog: &'a Catalog,
) -> Result<Vec<Rules<'a>>, PolicyError> {
    let unrestricted = |table: &Table| Rules {
        is_hidden: needs_grant(catalog, table),
        columns: vec![Shown::Whole; table.columns.len()],
        filters: Vec::new(),
    };
    let mut rules: Vec<Rules<'a>> = catalog.tables.iter().map(unrestricted).collect();
    // A view reads its tables whole, so one policy's grant must not undo what another keeps back.
    let grants = |policy: &Policy| {
        Vec::from_iter(policy.granted_views.iter().flat_map(|name| granted(catalog, name)))
    };
    let restricting =
        policies.iter().filter(|it| !it.hidden_tables.is_empty() || !it.tables.is_empty());
    let required = Vec::from_iter(restricting.map(grants));
    for place in policies.iter().flat_map(grants) {
        rules[place].is_hidden &= !required.iter().all(|it| it.contains(&place));
    }
    for policy in policies {
        for name in &policy.hidden_tables {
            for place in restricted(catalog, name)? {
                let family = with_heirs(catalog, place);
                let ancestors = other_ancestors(catalog, &family);
                family.into_iter().chain(ancestors).for_each(|it| rules[it].is_hidden = true);
            }
        }
        for (name, policy) in &policy.tables {
            for place in restricted(catalog, name)? {
                apply(policy, catalog, place, &mut rules)?;
            }
        }
    }
    for table in &mut rules {
        table.is_hidden |= table.columns.iter().all(|it| *it == Shown::Not);
    }
    Ok(rules)
}

/// A grant that has gone stale gives nothing away, so only a new policy is held to this.
pub(super) fn check_grants(policy: &Policy, catalog: &Catalog) -> Result<(), PolicyError> {
    for name in &policy.granted_views {
        match granted(catalog, name).first() {
            None => return Err(PolicyError::UnknownTable(excerpt(name))),
            Some(&place) if !needs_grant(catalog, &catalog.tables[place]) => {
                return Err(PolicyError::NotAView(excerpt(name)));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn apply<'a>(
    policy: &'a TablePolicy,
    catalog: &'a Catalog,
    place: usize,
    rules: &mut [Rules<'a>],
) -> Result<(), PolicyError> {
    let hidden = policy.hidden_columns.iter().map(|name| (name, Shown::Not));
    let masked = policy.masked_columns.iter().map(|(name, mask)| (name, Shown::Masked(*mask)));
    let columns: Vec<(&String, Shown)> = hidden.chain(masked).collect();
    let family = with_heirs(catalog, place);
    for &member in &family {
        let table = &catalog.tables[member];
        for (name, shown) in &columns {
            let column = table.column_named(name).ok_or_else(|| PolicyError::UnknownColumn {
                table: excerpt(table.full_name()),
                column: excerpt(name),
            })?;
            rules[member].columns[column] = rules[member].columns[column].and(*shown);
        }
        let table_name = catalog.tables[place].name.as_str();
        let filter = policy.row_filter.as_deref().map(|condition| Filter { table_name, condition });
        rules[member].filters.extend(filter);
    }
    for ancestor in other_ancestors(catalog, &family) {
        let shows = |name: &str| catalog.tables[ancestor].column_named(name).is_some();
        rules[ancestor].is_hidden |=
            policy.row_filter.is_some() || columns.iter().any(|(name, _)| shows(name));
    }
    Ok(())
}

/// Whether it may show what other tables hold.
fn needs_grant(catalog: &Catalog, table: &Table) -> bool {
    let is_an_index = match catalog.dialect {
        // Without a virtual table's module, SQLite does not know which tables hold its data.
        Dialect::Sqlite => catalog.left_out.iter().any(|owner| {
            table.name.strip_prefix(owner.as_str()).is_some_and(|rest| rest.starts_with('_'))
        }),
        Dialect::Duckdb => table.schema.as_ref().is_some_and(|it| it.starts_with("fts_")),
        _ => false,
    };
    table.is_view || table.is_virtual || is_an_index
}

/// A bare name restricts in every schema, so that a new table of that name frees no other.
fn restricted(catalog: &Catalog, name: &str) -> Result<Vec<usize>, PolicyError> {
    let places = named(catalog, name, |table| table.name.clone());
    if places.is_empty() { Err(PolicyError::UnknownTable(excerpt(name))) } else { Ok(places) }
}

fn granted(catalog: &Catalog, name: &str) -> Vec<usize> {
    named(catalog, name, Table::full_name)
}

/// The tables of that very name, or else of that name in another case.
fn named(catalog: &Catalog, name: &str, short_name: fn(&Table) -> String) -> Vec<usize> {
    let matching = |is_same: fn(&str, &str) -> bool| -> Vec<usize> {
        let is_named = |table: &Table| {
            let schema = table.schema.as_deref().unwrap_or("main");
            let file = table.database.as_ref().map(|it| format!("{it}.")).unwrap_or_default();
            is_same(name, &short_name(table))
                || is_same(name, &format!("{file}{schema}.{}", table.name))
        };
        (0..catalog.tables.len()).filter(|place| is_named(&catalog.tables[*place])).collect()
    };
    let exact = matching(|one, other| one == other);
    if exact.is_empty() { matching(str::eq_ignore_ascii_case) } else { exact }
}

fn inherits(heir: &Table, ancestor: &Table) -> bool {
    let mut ancestors = heir.ancestors.iter();
    ancestors
        .any(|(schema, name)| ancestor.schema.as_ref() == Some(schema) && ancestor.name == *name)
}

/// An heir's rows are its ancestor's too, so they are under the same rules.
fn with_heirs(catalog: &Catalog, place: usize) -> Vec<usize> {
    let is_heir = |it: &usize| inherits(&catalog.tables[*it], &catalog.tables[place]);
    [place].into_iter().chain((0..catalog.tables.len()).filter(is_heir)).collect()
}

/// The tables that show a family's rows without being under its rules.
fn other_ancestors(catalog: &Catalog, family: &[usize]) -> Vec<usize> {
    let is_ancestor = |place: &usize| {
        family.iter().any(|it| inherits(&catalog.tables[*it], &catalog.tables[*place]))
            && !family.contains(place)
    };
    (0..catalog.tables.len()).filter(is_ancestor).collect()
}
