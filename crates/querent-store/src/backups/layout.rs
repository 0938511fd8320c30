//! The store's tables, found by running the migrations in memory. So a new one needs nothing here.

use rusqlite::Connection;

use crate::StoreError;
use crate::migrations::MIGRATIONS;

pub(super) struct Table {
    pub name: String,
    /// Quoted.
    pub columns: Vec<String>,
    /// Those of them that hold text or bytes.
    pub long_columns: Vec<String>,
    /// Those that the migrations put there.
    pub first_rows: u64,
    parents: Vec<String>,
}

/// Each comes after those that it refers to.
pub(super) fn tables() -> Result<Vec<Table>, StoreError> {
    let mut left = described().map_err(|error| StoreError::Failed {
        store: "in memory".to_owned(),
        cause: error.to_string(),
    })?;
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let is_left = |parent: &String| left.iter().any(|it| it.name == *parent);
        let free = left.iter().position(|it| !it.parents.iter().any(is_left));
        ordered.push(left.remove(free.unwrap_or(0)));
    }
    Ok(ordered)
}

fn described() -> rusqlite::Result<Vec<Table>> {
    let model = Connection::open_in_memory()?;
    MIGRATIONS.iter().try_for_each(|script| model.execute_batch(script))?;
    let names = |sql: &str, table: &str| -> rusqlite::Result<Vec<String>> {
        model.prepare(sql)?.query_map([table], |row| row.get(0))?.collect()
    };
    let columns = r#"SELECT '"' || name || '"' FROM pragma_table_info(?1)"#;
    let parents = r#"SELECT "table" FROM pragma_foreign_key_list(?1) WHERE "table" <> ?1"#;
    let table = |name: String| {
        let count = format!("SELECT COUNT(*) FROM {name}");
        Ok(Table {
            columns: names(columns, &name)?,
            long_columns: names(&format!("{columns} WHERE type IN ('TEXT', 'BYTEA')"), &name)?,
            first_rows: model.query_row(&count, [], |row| row.get::<_, u32>(0))?.into(),
            parents: names(parents, &name)?,
            name,
        })
    };
    let listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> ?1";
    names(listing, "store_migrations")?.into_iter().map(table).collect()
}
