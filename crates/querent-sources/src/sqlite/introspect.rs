//! Reads a SQLite file's tables, columns and keys.

use std::collections::{HashMap, HashSet};

use querent_sql::Dialect;
use querent_sql::catalog::{Catalog, Column, Kind, Relationship, Table};
use rusqlite::{Connection, Row};

use super::MAIN;
use super::connection::ReadOnlyConnection;
use crate::{SourceError, schemas};

pub(super) fn catalog(connection: &ReadOnlyConnection) -> Result<Catalog, SourceError> {
    let sqlite = &connection.sqlite;
    let explain = |error| connection.explain(error);
    let (mut tables, mut left_out) = (Vec::new(), Vec::new());
    for file in &connection.files {
        for (name, kind, without_row_id) in listed(sqlite, &file.name).map_err(explain)? {
            if kind == "shadow"
                || name.starts_with("sqlite_")
                || name.contains(char::REPLACEMENT_CHARACTER)
            {
                left_out.push(name);
                continue;
            }
            let (is_view, has_row_id) = (kind == "view", kind != "view" && !without_row_id);
            let schema = (connection.files.len() > 1).then(|| file.name.clone());
            let mut table = Table { schema, name, is_view, has_row_id, ..Table::default() };
            table.is_virtual = kind == "virtual";
            match describe(sqlite, &mut table).map_err(explain) {
                Ok(()) => tables.push(table),
                // A broken view, or a virtual table of a module that we lack.
                Err(SourceError::Query(_)) => left_out.push(table.name),
                Err(error) => return Err(error),
            }
        }
    }
    if tables.is_empty() {
        return Err(SourceError::Empty(schemas::identity(&connection.files)));
    }
    // A bare name means the first file that has it.
    let mut seen = HashSet::new();
    tables.iter_mut().for_each(|it| it.needs_schema = !seen.insert(it.name.to_ascii_lowercase()));
    let places =
        tables.iter().map(|it| (schema_of(it), it.name.to_ascii_lowercase())).zip(0..).collect();
    let mut relationships = Vec::new();
    for child in 0..tables.len() {
        relationships.extend(references(sqlite, &tables, &places, child).map_err(explain)?);
    }
    Ok(Catalog { dialect: Dialect::Sqlite, tables, relationships, left_out })
}

/// Each table's name, its kind and whether it lacks a row id, in the order of their making.
fn listed(sqlite: &Connection, schema: &str) -> rusqlite::Result<Vec<(String, String, bool)>> {
    let name = |row: &Row<'_>| -> rusqlite::Result<String> {
        Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned())
    };
    // Joined in SQL, the pragma would go through every table for each one.
    let listing = "SELECT name, type, wr FROM pragma_table_list WHERE schema = ?2";
    let kinds =
        all(sqlite, listing, ["", schema], |row| Ok((name(row)?, (row.get(1)?, row.get(2)?))))?;
    let mut kinds: HashMap<String, (String, bool)> = kinds.into_iter().collect();
    let listing = format!(
        "SELECT name FROM {}.sqlite_schema WHERE type IN (?1, ?2) ORDER BY rowid",
        Dialect::Sqlite.spell(schema)
    );
    let names = all(sqlite, &listing, ["table", "view"], name)?;
    let found = names.iter().filter_map(|it| kinds.remove_entry(it));
    Ok(found.map(|(name, (kind, without_row_id))| (name, kind, without_row_id)).collect())
}

fn schema_of(table: &Table) -> &str {
    table.schema.as_deref().unwrap_or(MAIN)
}

fn describe(sqlite: &Connection, table: &mut Table) -> rusqlite::Result<()> {
    let listing =
        r#"SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?1, ?2) WHERE hidden <> 1"#;
    let columns = all(sqlite, listing, [&table.name, schema_of(table)], |row| {
        let (declared_type, not_null, key_place): (String, bool, i64) =
            (row.get(1)?, row.get(2)?, row.get(3)?);
        let (kind, nullable) = (kind_of(&declared_type), !not_null && key_place == 0);
        Ok((
            Column { name: row.get(0)?, declared_type, kind, nullable, ..Column::default() },
            key_place,
        ))
    })?;
    table.primary_key = (0..columns.len()).filter(|at| columns[*at].1 > 0).collect();
    table.primary_key.sort_by_key(|at| columns[*at].1);
    table.columns = columns.into_iter().map(|(column, _)| column).collect();

    let listing = r#"SELECT name FROM pragma_index_list(?1, ?2) WHERE "unique" AND NOT partial AND origin <> 'pk'"#;
    for index in
        all(sqlite, listing, [&table.name, schema_of(table)], |row| row.get::<_, String>(0))?
    {
        let listing = "SELECT name FROM pragma_index_info(?1, ?2)";
        let names = all(sqlite, listing, [&index, schema_of(table)], |row| {
            row.get::<_, Option<String>>(0)
        })?;
        // An index on an expression has no name there, and is no key to us.
        let key: Option<Vec<usize>> =
            names.into_iter().map(|name| table.column_named(&name?)).collect();
        table.unique_keys.extend(key);
    }
    Ok(())
}

/// SQLite lets a key refer to a table or a column that does not exist. Those are dropped.
fn references(
    sqlite: &Connection,
    tables: &[Table],
    places: &HashMap<(&str, String), usize>,
    child: usize,
) -> rusqlite::Result<Vec<Relationship>> {
    let listing = r#"SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?1, ?2) ORDER BY id DESC, seq"#;
    let pairs: Vec<(i64, String, String, Option<String>)> =
        all(sqlite, listing, [&tables[child].name, schema_of(&tables[child])], |row| {
            Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?))
        })?;
    let mut relationships = Vec::new();
    for key in pairs.chunk_by(|one, other| one.0 == other.0) {
        let name = (schema_of(&tables[child]), key[0].1.to_ascii_lowercase());
        let Some(&parent) = places.get(&name) else { continue };
        let columns = key.iter().enumerate().map(|(place, (_, _, from, to))| {
            let target = match to {
                Some(name) => tables[parent].column_named(name),
                None => tables[parent].primary_key.get(place).copied(),
            };
            Some((tables[child].column_named(from)?, target?))
        });
        let Some(columns) = columns.collect() else { continue };
        let relationship = Relationship { child, parent, columns, declared: true };
        if !relationships.contains(&relationship) {
            relationships.push(relationship);
        }
    }
    Ok(relationships)
}

fn all<T>(
    sqlite: &Connection,
    sql: &str,
    name_and_schema: [&str; 2],
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    sqlite.prepare_cached(sql)?.query_map(name_and_schema, read)?.collect()
}

/// SQLite's rules of affinity, after the names that people give to dates and truth values.
pub(super) fn kind_of(declared_type: &str) -> Kind {
    const FAMILIES: [(&[&str], Kind); 8] = [
        (&["DATETIME", "TIMESTAMP"], Kind::Timestamp),
        (&["DATE"], Kind::Date),
        (&["BOOL"], Kind::Boolean),
        (&["INT"], Kind::Integer),
        (&["CHAR", "CLOB", "TEXT", "STRING"], Kind::Text),
        (&["BLOB", "BINARY"], Kind::Binary),
        (&["REAL", "FLOA", "DOUB"], Kind::Real),
        (&["NUM", "DEC", "MONEY"], Kind::Decimal),
    ];
    let name = declared_type.to_ascii_uppercase();
    let family = FAMILIES.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part)));
    family.map_or(Kind::Unknown, |(_, kind)| *kind)
}
