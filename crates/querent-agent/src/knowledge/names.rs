//! Finds the tables and columns that entries name: in any letter case, with or without a schema.

use std::collections::HashMap;

use querent_sql::catalog::{Catalog, ColumnId, Relationship, Table};
use querent_sql::check::Finding;
use querent_sql::words;

use super::entry::Target;

/// Below this, two names are no longer worth suggesting for each other.
const NEAR_LIKENESS: f64 = 0.5;
const MOST_LISTED: usize = 12;

pub(super) struct Names<'a> {
    pub catalog: &'a Catalog,
    /// By name in lower case.
    tables: HashMap<String, Vec<usize>>,
}

/// Why a name fits nothing. Putting that in words takes a search, which is left until it is wanted.
pub(super) enum Miss {
    Table(String),
    Ambiguous(String, Vec<usize>),
    Column(usize, String),
    /// The columns at one end of a relationship are of several tables.
    Scattered,
}

impl<'a> Names<'a> {
    pub fn of(catalog: &'a Catalog) -> Self {
        let mut tables: HashMap<_, Vec<_>> = HashMap::new();
        for (place, table) in catalog.tables.iter().enumerate() {
            tables.entry(table.name.to_lowercase()).or_default().push(place);
        }
        Self { catalog, tables }
    }

    pub fn table(&self, written: &str) -> Result<usize, Miss> {
        let (tables, name) = (&self.catalog.tables, last_part(written));
        let named = |name: &str| self.tables.get(&name.to_lowercase()).into_iter().flatten();
        let mut found: Vec<usize> = named(written).chain(named(&name)).copied().collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|it| fits(written, &tables[*it]));
        let preferences: [&dyn Fn(&usize) -> bool; 3] = [
            &|it| tables[*it].full_name().eq_ignore_ascii_case(written),
            &|it| tables[*it].name == name,
            &|it| !tables[*it].needs_schema,
        ];
        for is_preferred in preferences {
            if found.iter().any(is_preferred) {
                found.retain(is_preferred);
            }
        }
        match found[..] {
            [] => Err(Miss::Table(written.to_owned())),
            [only] => Ok(only),
            _ => Err(Miss::Ambiguous(written.to_owned(), found)),
        }
    }

    pub fn column(&self, table: usize, written: &str) -> Result<usize, Miss> {
        column_of(&self.catalog.tables[table], written)
            .ok_or_else(|| Miss::Column(table, written.to_owned()))
    }

    pub fn target(&self, target: &Target) -> Result<(usize, Option<usize>), Miss> {
        let table = self.table(&target.table)?;
        Ok((table, target.column.as_ref().map(|it| self.column(table, it)).transpose()?))
    }

    /// `TABLE.COLUMN`, where either name may itself hold a dot.
    pub fn qualified(&self, written: &str) -> Result<ColumnId, Miss> {
        let mut miss = None;
        for (dot, _) in written.rmatch_indices('.') {
            let found = self.table(&written[..dot]).and_then(|table| {
                Ok(ColumnId { table, column: self.column(table, &written[dot + 1..])? })
            });
            match found {
                Ok(id) => return Ok(id),
                Err(own @ Miss::Column(..)) => miss = Some(own),
                Err(own) => miss = miss.or(Some(own)),
            }
        }
        Err(miss.unwrap_or_else(|| Miss::Table(written.to_owned())))
    }

    /// `TABLE` or `TABLE.COLUMN`.
    pub fn table_or_column(&self, written: &str) -> Result<(usize, Option<usize>), Miss> {
        match self.table(written) {
            Err(Miss::Table(_)) => self.qualified(written).map(|it| (it.table, Some(it.column))),
            found => found.map(|table| (table, None)),
        }
    }

    pub fn relationship(&self, from: &[String], to: &[String]) -> Result<Relationship, Miss> {
        let end = |written: &[String]| {
            let ids: Vec<_> =
                written.iter().map(|it| self.qualified(it)).collect::<Result<_, _>>()?;
            let table = ids.first().map(|it| it.table);
            let table = table.filter(|table| ids.iter().all(|it| it.table == *table));
            Ok((table.ok_or(Miss::Scattered)?, ids.into_iter().map(|it| it.column)))
        };
        let ((child, references), (parent, keys)) = (end(from)?, end(to)?);
        Ok(Relationship { child, parent, columns: references.zip(keys).collect(), declared: true })
    }

    /// As the database spells it.
    pub fn spelled(&self, (table, column): (usize, Option<usize>)) -> Target {
        let table = &self.catalog.tables[table];
        Target { table: table.full_name(), column: column.map(|it| table.columns[it].name.clone()) }
    }

    pub fn finding(&self, miss: &Miss) -> Finding {
        let tables = &self.catalog.tables;
        match miss {
            Miss::Table(written) => {
                let real: Vec<_> = tables.iter().map(Table::full_name).collect();
                Finding::error("unknown-table", format!("there is no table {written}"))
                    .hint(suggestion(written, &real, "tables"))
            }
            Miss::Ambiguous(written, found) => {
                let real: Vec<_> =
                    found.iter().take(MOST_LISTED).map(|it| tables[*it].full_name()).collect();
                Finding::error("ambiguous-table", format!("several tables are called {written}"))
                    .hint(format!("write {}", words::listed(&real, "or")))
            }
            Miss::Column(table, written) => {
                let table = &tables[*table];
                let real: Vec<_> = table.columns.iter().map(|it| it.name.clone()).collect();
                let message = format!("{} has no column {written}", table.full_name());
                Finding::error("unknown-column", message)
                    .hint(suggestion(written, &real, "columns"))
            }
            Miss::Scattered => {
                Finding::error("invalid-relationship", "one end names several tables")
                    .hint("give each pair of tables a relationship of its own")
            }
        }
    }
}

/// A schema that is written must be the table's, if the table has one.
pub(super) fn fits(written: &str, table: &Table) -> bool {
    let is_same = |one: &str, other: &str| one.to_lowercase() == other.to_lowercase();
    let parts = parts(written);
    let real = [Some(&table.name), table.schema.as_ref(), table.database.as_ref()];
    is_same(written, &table.name)
        || parts.iter().rev().zip(real).all(|(part, real)| real.is_none_or(|it| is_same(part, it)))
}

pub(super) fn column_of(table: &Table, written: &str) -> Option<usize> {
    let find = |name: &str| {
        let name_in_lower_case = name.to_lowercase();
        let loosely =
            || table.columns.iter().position(|it| it.name.to_lowercase() == name_in_lower_case);
        table.column_named(name).or_else(loosely)
    };
    find(written).or_else(|| find(written.trim_matches(['"', '`', '[', ']', ' '])))
}

pub(super) fn last_part(written: &str) -> String {
    parts(written).pop().unwrap_or_default()
}

/// Split at the dots that no quotes enclose, and without the quotes.
fn parts(written: &str) -> Vec<String> {
    let (mut parts, mut part, mut closer) = (Vec::new(), String::new(), None);
    for character in written.chars() {
        match (closer, character) {
            (Some(it), _) if it == character => closer = None,
            (None, '"' | '`') => closer = Some(character),
            (None, '[') if part.is_empty() => closer = Some(']'),
            (None, '.') => parts.push(std::mem::take(&mut part)),
            _ => part.push(character),
        }
    }
    parts.push(part);
    parts
}

pub(super) fn nearest<'a>(
    written: &str,
    real: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let folded = words::fold(written);
    let score = |name: &str| {
        let likeness = |name: &str| words::likeness(&folded, &words::fold(name));
        likeness(name).max(likeness(&last_part(name)))
    };
    let scored = real.into_iter().map(|it| (score(it), it)).filter(|it| it.0 >= NEAR_LIKENESS);
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|it| it.1)
}

fn suggestion(written: &str, real: &[String], noun: &str) -> String {
    let near = |written: &str| nearest(written, real.iter().map(String::as_str));
    match near(&last_part(written)).or_else(|| near(written)) {
        Some(name) => format!("did you mean {name}?"),
        None => {
            let some = &real[..real.len().min(MOST_LISTED)];
            format!("the {noun} include {}", words::listed(some, "and"))
        }
    }
}
