//! The names and types of a source's tables, which are kept so that a change can be told.

use std::collections::HashMap;

use querent_sql::catalog::Catalog;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A notice names this many changes, and counts the rest.
const MOST_ANNOUNCED: usize = 5;

/// Stored, and part of the public JSON: add, never rename.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TableOutline {
    pub name: String,
    pub is_view: bool,
    pub comment: Option<String>,
    pub columns: Vec<ColumnOutline>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ColumnOutline {
    pub name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    pub comment: Option<String>,
}

pub(crate) fn of(catalog: &Catalog) -> Vec<TableOutline> {
    let tables = catalog.tables.iter().map(|table| {
        let columns = table.columns.iter().cloned().map(|column| ColumnOutline {
            name: column.name,
            declared_type: column.declared_type,
            comment: column.comment,
        });
        let (name, comment) = (table.full_name(), table.comment.clone());
        TableOutline { name, is_view: table.is_view, comment, columns: columns.collect() }
    });
    tables.collect()
}

pub(crate) fn changes(before: &[TableOutline], now: &[TableOutline]) -> Vec<String> {
    let mut unmatched: HashMap<&str, _> = before.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut changes = Vec::new();
    for table in now {
        match unmatched.remove(table.name.as_str()) {
            Some(earlier) => changes.extend(column_changes(earlier, table)),
            None => changes.push(format!("{} is new", table.name)),
        }
    }
    let gone = before.iter().filter(|it| unmatched.contains_key(it.name.as_str()));
    changes.extend(gone.map(|it| format!("{} is gone", it.name)));
    changes
}

fn column_changes(before: &TableOutline, now: &TableOutline) -> Vec<String> {
    let mut changes = Vec::new();
    for ColumnOutline { name, declared_type, .. } in &now.columns {
        match before.columns.iter().find(|it| it.name == *name) {
            None => changes.push(format!("{}.{name} is new", now.name)),
            Some(earlier) if earlier.declared_type != *declared_type => {
                changes.push(format!("{}.{name} is now {declared_type}", now.name));
            }
            Some(_) => {}
        }
    }
    let gone = before.columns.iter().filter(|it| now.columns.iter().all(|own| own.name != it.name));
    changes.extend(gone.map(|it| format!("{}.{} is gone", now.name, it.name)));
    changes
}

pub(crate) fn announced(source: &str, changes: &[String]) -> Option<String> {
    let (named, rest) = changes.split_at(changes.len().min(MOST_ANNOUNCED));
    let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
    (!named.is_empty())
        .then(|| format!("The schema of {source} changed: {}{more}.", named.join(", ")))
}
