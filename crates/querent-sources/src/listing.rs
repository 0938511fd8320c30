//! Builds a catalog from two listings, which each engine writes in its own SQL.
//!
//! The columns, one a row, with each table's together and in order:
//! `schema, table, needs_schema, is_view, is_left_out, table_comment, estimated_rows,
//! column, declared_type, type_name, nullable, comment, choices`.
//! Truths are booleans or 0 and 1. `type_name` goes to the engine's `kind_of`. `choices` is NULL, or
//! text in which an enum's labels stand in single quotes. A table that is left out needs no column.
//!
//! The keys, one column a row, with each key's together and in order:
//! `schema, table, key_name, kind, column, parent_schema, parent_table, parent_column`.
//! `kind` is `p` (primary), `u` (unique) or `f` (foreign).

use std::collections::HashMap;

use querent_sql::catalog::{Catalog, Column, Kind, Relationship, Table};
use querent_sql::{Dialect, Value};

use crate::{Limits, SourceError};

/// For an engine's own listings, which a schema of 10,000 tables stays well within.
pub(crate) const LIMITS: Limits =
    Limits { rows: usize::MAX, bytes: usize::MAX, time: std::time::Duration::from_secs(60) };

/// Planning can be slow too, as when an engine works out a subquery on the way.
pub(crate) const PLAN_LIMITS: Limits = Limits { time: std::time::Duration::from_secs(5), ..LIMITS };

/// `name` stands for the database in the error that says that it is empty.
pub(crate) fn catalog(
    dialect: Dialect,
    name: &str,
    columns: &[Vec<Value>],
    keys: &[Vec<Value>],
    kind_of: impl Fn(&str) -> Kind,
) -> Result<Catalog, SourceError> {
    let (mut tables, mut left_out) = (Vec::new(), Vec::new());
    for rows in columns.chunk_by(|one, other| one[..2] == other[..2]) {
        let first = &rows[0];
        let columns: Vec<Column> = rows.iter().filter_map(|row| column(row, &kind_of)).collect();
        let name = text(&first[1]).unwrap_or_default();
        if is_true(&first[4]) || columns.is_empty() {
            left_out.push(name);
            continue;
        }
        tables.push(Table {
            schema: text(&first[0]),
            name,
            needs_schema: is_true(&first[2]),
            is_view: is_true(&first[3]),
            comment: text(&first[5]),
            estimated_rows: first[6].number().filter(|it| *it >= 0.0).map(|it| it as u64),
            columns,
            ..Table::default()
        });
    }
    if tables.is_empty() {
        return Err(SourceError::NothingReadable(name.to_owned()));
    }
    let relationships = add_keys(&mut tables, keys);
    Ok(Catalog { dialect, tables, relationships, left_out })
}

fn column(row: &[Value], kind_of: impl Fn(&str) -> Kind) -> Option<Column> {
    let choices = text(&row[12]).as_deref().map(quoted_labels).unwrap_or_default();
    Some(Column {
        name: text(&row[7])?,
        declared_type: text(&row[8]).unwrap_or_default(),
        kind: kind_of(&text(&row[9]).unwrap_or_default()),
        nullable: is_true(&row[10]),
        comment: text(&row[11]),
        choices,
        ..Column::default()
    })
}

/// A key is dropped when one of its tables or columns is not listed, as the role may not read it.
fn add_keys(tables: &mut [Table], keys: &[Vec<Value>]) -> Vec<Relationship> {
    let name = |table: &Table| (table.schema.clone(), Some(table.name.clone()));
    let places: HashMap<_, usize> = tables.iter().map(name).zip(0..).collect();
    let mut relationships: Vec<Relationship> = Vec::new();
    for key in keys.chunk_by(|one, other| one[..4] == other[..4]) {
        let find = |schema: usize, table: usize, column: usize| {
            let place = *places.get(&(text(&key[0][schema]), text(&key[0][table])))?;
            let columns = key.iter().map(|row| tables[place].column_named(&text(&row[column])?));
            Some((place, columns.collect::<Option<Vec<usize>>>()?))
        };
        let Some((child, own)) = find(0, 1, 4) else { continue };
        match (text(&key[0][3]).as_deref(), find(5, 6, 7)) {
            (Some("p"), _) => tables[child].primary_key = own,
            (Some("u"), _) => tables[child].unique_keys.push(own),
            (_, Some((parent, theirs))) => {
                let columns = own.into_iter().zip(theirs).collect();
                let relationship = Relationship { child, parent, columns, declared: true };
                let mut own = relationships.iter().rev().take_while(|it| it.child == child);
                if !own.any(|it| *it == relationship) {
                    relationships.push(relationship);
                }
            }
            _ => {}
        }
    }
    relationships
}

/// Some MySQL versions list names as bytes.
fn text(cell: &Value) -> Option<String> {
    let text = match cell {
        Value::Null => return None,
        Value::Binary(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.to_string(),
    };
    Some(text).filter(|it| !it.is_empty())
}

fn is_true(cell: &Value) -> bool {
    *cell == Value::Boolean(true) || cell.number().is_some_and(|it| it != 0.0)
}

/// `a` and `it's`, from `enum('a','it''s')`.
fn quoted_labels(list: &str) -> Vec<String> {
    let (mut labels, mut characters) = (Vec::new(), list.chars().peekable());
    while characters.any(|it| it == '\'') {
        let mut label = String::new();
        while let Some(character) = characters.next() {
            if character == '\'' && characters.next_if_eq(&'\'').is_none() {
                break;
            }
            label.push(character);
        }
        labels.push(label);
    }
    labels
}
