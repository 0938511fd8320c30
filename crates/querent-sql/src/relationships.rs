//! Guesses at the keys that a database does not declare. The data then confirms or refutes each.

use std::collections::{HashMap, HashSet};

use crate::catalog::{Catalog, ColumnId, Kind, Relationship};
use crate::words;

/// So many of a column's distinct values are looked for in the parent.
const VALUES_TRIED: usize = 1000;
/// Real data has orphans.
const LEAST_OVERLAP: f64 = 0.9;
/// Fewer shared text values than this could be chance.
const LEAST_SHARED_VALUES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guess {
    pub child: ColumnId,
    pub parent: ColumnId,
}

impl Guess {
    /// Counts the child's values, and those of them that the parent has.
    pub fn probe(self, catalog: &Catalog) -> String {
        let dialect = catalog.dialect;
        let spelled = |id: ColumnId| {
            (catalog.tables[id.table].spelled(dialect), dialect.spell(&catalog.column(id).name))
        };
        let ((child, reference), (parent, key)) = (spelled(self.child), spelled(self.parent));
        let values =
            format!("DISTINCT {reference} AS v FROM {child} WHERE {reference} IS NOT NULL");
        format!(
            "SELECT COUNT(*), SUM(CASE WHEN c.v IN (SELECT {key} FROM {parent}) THEN 1 ELSE 0 END) FROM ({}) c",
            dialect.select_first(VALUES_TRIED, &values)
        )
    }

    pub fn is_confirmed_by(values: f64, found: f64) -> bool {
        values > 0.0 && found >= LEAST_OVERLAP * values
    }

    pub fn relationship(self) -> Relationship {
        let columns = vec![(self.child.column, self.parent.column)];
        Relationship {
            child: self.child.table,
            parent: self.parent.table,
            columns,
            declared: false,
        }
    }
}

/// At most one guess for each column that declares no reference.
pub fn guesses(catalog: &Catalog) -> Vec<Guess> {
    let mut references: HashSet<(ColumnId, ColumnId)> =
        catalog.relationships.iter().flat_map(Relationship::pairs).collect();
    let referring: HashSet<ColumnId> = references.iter().map(|it| it.0).collect();
    let entities: Vec<String> =
        catalog.tables.iter().map(|it| words::stems(&it.name).concat()).collect();
    let mut by_name: HashMap<String, Vec<ColumnId>> = HashMap::new();
    let mut by_value: HashMap<&str, Vec<ColumnId>> = HashMap::new();
    for key in candidate_keys(catalog) {
        for name in reference_names(catalog, key, referring.contains(&key)) {
            by_name.entry(name).or_default().push(key);
        }
        let values = catalog.profile(key).map(|it| &it.values);
        for value in values.filter(|it| it.len() >= LEAST_SHARED_VALUES).into_iter().flatten() {
            by_value.entry(&value.text).or_default().push(key);
        }
    }

    // An invoice's postcode is a copy of its customer's, and no second way to that customer.
    let joined: HashSet<(usize, usize)> =
        references.iter().map(|it| (it.0.table, it.1.table)).collect();
    let is_copy = |child: ColumnId, parent: &ColumnId| {
        joined.contains(&(child.table, parent.table)) && !catalog.is_primary_key(*parent)
    };

    let mut guesses: Vec<Guess> = Vec::new();
    for child in catalog.all_columns() {
        if catalog.tables[child.table].is_view || referring.contains(&child) {
            continue;
        }
        let parent = named_parent(catalog, &entities, &by_name, child)
            .or_else(|| overlapping_parent(catalog, &by_value, child));
        if let Some(parent) =
            parent.filter(|it| !references.contains(&(*it, child)) && !is_copy(child, it))
        {
            references.insert((child, parent));
            guesses.push(Guess { child, parent });
        }
    }
    guesses
}

fn candidate_keys(catalog: &Catalog) -> Vec<ColumnId> {
    let is_key = |id: &ColumnId| {
        let table = &catalog.tables[id.table];
        let name = &catalog.column(*id).name;
        let looks_like_one = words::names_an_id(name) || name.to_lowercase().ends_with("code");
        let is_unique = catalog
            .profile(*id)
            .is_some_and(|it| it.unique || table.unique_keys.contains(&vec![id.column]));
        !table.is_view && (catalog.is_primary_key(*id) || (is_unique && looks_like_one))
    };
    catalog.all_columns().filter(is_key).collect()
}

/// What a column that refers to this key would be called, with its words run together.
fn reference_names(catalog: &Catalog, key: ColumnId, is_reference: bool) -> Vec<String> {
    let table = &catalog.tables[key.table];
    let entity = words::stems(&table.name).concat();
    let own = words::stems(&catalog.column(key).name).concat();
    if matches!(own.as_str(), "id" | "key" | "pk" | "code" | "uid" | "uuid" | "no" | "number") {
        let last_word = words::stems(&table.name).pop().unwrap_or_default();
        let mut names = vec![format!("{entity}{own}"), format!("{last_word}{own}"), entity];
        names.dedup();
        return names;
    }
    // A unique `customer_id` in a table of profiles is itself a reference.
    let is_first = catalog.is_primary_key(key) || (table.primary_key.is_empty() && key.column == 0);
    if is_first && !is_reference { vec![own, entity] } else { Vec::new() }
}

/// `entities` has each table's name, with its words run together.
fn named_parent(
    catalog: &Catalog,
    entities: &[String],
    by_name: &HashMap<String, Vec<ColumnId>>,
    child: ColumnId,
) -> Option<ColumnId> {
    let stems = words::stems(&catalog.column(child).name);
    let is_number = |id: ColumnId| catalog.profile(id).is_some_and(|it| it.number_range.is_some());
    let whole = stems.concat();
    let named_after_its_table = |key: &ColumnId| whole.contains(&entities[key.table]);
    if named_after_its_table(&child) && catalog.is_primary_key(child) {
        return None;
    }
    // `billing_address_id` is tried whole, then as `address_id`.
    (0..stems.len().saturating_sub(1).max(1)).find_map(|skipped| {
        let keys = by_name.get(&stems.get(skipped..)?.concat())?.iter().copied();
        let fits = |key: &ColumnId| {
            *key != child
                && (key.table != child.table || skipped > 0)
                && is_number(*key) == is_number(child)
        };
        let mut keys: Vec<ColumnId> = keys.filter(fits).collect();
        if keys.len() > 1 {
            keys.retain(named_after_its_table);
        }
        (keys.len() == 1).then(|| keys[0])
    })
}

/// Text codes are distinctive enough to be matched by their values alone. Numbers are not.
fn overlapping_parent(
    catalog: &Catalog,
    by_value: &HashMap<&str, Vec<ColumnId>>,
    child: ColumnId,
) -> Option<ColumnId> {
    let profile = catalog.profile(child)?;
    let is_code = profile.stored_kind == Kind::Text
        && !profile.numbers_as_text
        && profile.date_format.is_none();
    if !is_code || profile.unique || profile.values.len() < LEAST_SHARED_VALUES {
        return None;
    }
    let covers = |key: &&ColumnId| {
        let holds = |text: &str| catalog.profile(**key).is_some_and(|it| it.holds(text));
        key.table != child.table
            && profile.values.iter().take(LEAST_SHARED_VALUES).all(|it| holds(&it.text))
    };
    let mut parents = by_value.get(profile.values[0].text.as_str())?.iter().filter(covers);
    parents.next().copied().filter(|_| parents.next().is_none())
}
