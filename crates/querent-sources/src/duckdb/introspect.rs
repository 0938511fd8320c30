//! The tables of each file. The first file's main schema needs no naming.

use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use tokio_util::sync::CancellationToken;

use super::{DuckdbSource, engine};
use crate::{Source, SourceError, listing};

/// A listing has one field for where a table is, so this stands between the file and the schema.
const JOINT: char = '\u{1f}';

const COLUMNS: &str = "
    WITH relations AS (
      SELECT database_oid, table_oid, false AS is_view, comment, estimated_size FROM duckdb_tables()
      UNION ALL SELECT database_oid, view_oid, true, comment, NULL FROM duckdb_views()
    )
    SELECT database_name || chr(31) || schema_name, table_name,
      (database_name, schema_name) <> (current_database(), 'main') AS needs_schema,
      is_view, false, relations.comment, estimated_size, column_name, data_type, data_type,
      is_nullable, c.comment, CASE WHEN data_type LIKE 'ENUM(%)' THEN data_type END
    FROM duckdb_columns() c JOIN relations USING (database_oid, table_oid)
    WHERE NOT c.internal
    ORDER BY needs_schema, database_name, schema_name, table_name, column_index";

const KEYS: &str = "
    SELECT database_name || chr(31) || schema_name AS place, table_name, constraint_index,
      lower(constraint_type[1]), constraint_column_names[n],
      place, referenced_table, referenced_column_names[n]
    FROM (SELECT *, generate_subscripts(constraint_column_names, 1) AS n FROM duckdb_constraints())
    WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
    ORDER BY place, table_name, constraint_index, n";

pub(super) async fn catalog(
    source: &DuckdbSource,
    cancel: &CancellationToken,
) -> Result<Catalog, SourceError> {
    let (columns, keys) = (source.list(COLUMNS, cancel).await?, source.list(KEYS, cancel).await?);
    if columns.is_empty() {
        return Err(SourceError::Empty(source.identity()));
    }
    let mut catalog = listing::catalog(Dialect::Duckdb, "", &columns, &keys, engine::kind_of)?;
    for table in &mut catalog.tables {
        let place = table.schema.take().unwrap_or_default();
        let (file, schema) = place.split_once(JOINT).unwrap_or_default();
        table.has_row_id = !table.is_view;
        let is_one_of_several = source.files.len() > 1;
        (table.database, table.schema) = match (is_one_of_several, schema) {
            // Alone, such a schema's name would be ambiguous.
            _ if source.files.iter().any(|it| it.name.eq_ignore_ascii_case(schema)) => {
                (Some(file.to_owned()), Some(schema.to_owned()))
            }
            (false, _) => (None, Some(schema.to_owned())),
            (true, "main") => (None, Some(file.to_owned())),
            (true, _) => (Some(file.to_owned()), Some(schema.to_owned())),
        };
    }
    Ok(catalog)
}
