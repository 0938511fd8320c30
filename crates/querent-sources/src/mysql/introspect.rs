//! The tables of every database that the user may read, those of the URL's own first.

use std::collections::HashMap;

use querent_sql::catalog::{Catalog, Kind};
use querent_sql::{Dialect, Value};
use tokio_util::sync::CancellationToken;

use super::MysqlSource;
use crate::{SourceError, listing};

const NOT_SYSTEM: &str =
    "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')";
/// Their tables hold no rows of their own.
const VIRTUAL_ENGINES: &str = "'MRG_MyISAM', 'FEDERATED', 'CONNECT', 'SPIDER', 'OQGRAPH', 'SPHINX'";

pub(super) async fn catalog(
    source: &MysqlSource,
    cancel: &CancellationToken,
) -> Result<Catalog, SourceError> {
    let elsewhere = "NOT (CAST(table_schema AS BINARY) <=> CAST(DATABASE() AS BINARY))";
    let by_table = "CAST(table_schema AS BINARY), CAST(table_name AS BINARY)";
    let tables = format!(
        "SELECT table_schema, table_name, {elsewhere}, table_type = 'VIEW', table_type = 'SEQUENCE', \
         IF(table_type = 'VIEW', NULL, table_comment), table_rows, engine IN ({VIRTUAL_ENGINES}) \
         FROM information_schema.tables WHERE {NOT_SYSTEM}"
    );
    let columns = format!(
        "SELECT table_schema, table_name, IF(privileges LIKE '%select%', column_name, NULL), \
         column_type, data_type, is_nullable = 'YES', column_comment, \
         IF(data_type = 'enum', column_type, NULL) \
         FROM information_schema.columns WHERE {NOT_SYSTEM} \
         ORDER BY {elsewhere}, {by_table}, ordinal_position"
    );
    let keys = format!(
        "SELECT table_schema, table_name, constraint_name, \
         CASE WHEN referenced_table_name IS NOT NULL THEN 'f' WHEN constraint_name = 'PRIMARY' THEN 'p' \
         ELSE 'u' END AS kind, \
         column_name, referenced_table_schema, referenced_table_name, referenced_column_name \
         FROM information_schema.key_column_usage WHERE {NOT_SYSTEM} \
         ORDER BY {by_table}, kind, constraint_name, ordinal_position"
    );

    // MariaDB would join these listings by comparing every pair of rows.
    let name = |row: &[Value]| (row[0].to_string(), row[1].to_string());
    let tables = source.list(&tables, cancel).await?;
    let tables: HashMap<_, _> = tables.iter().map(|row| (name(row), &row[..])).collect();
    let joined = |row: &Vec<Value>| Some([&tables.get(&name(row))?[..7], &row[2..]].concat());
    let columns: Vec<_> = source.list(&columns, cancel).await?.iter().filter_map(joined).collect();
    let keys = source.list(&keys, cancel).await?;
    let name = source.pool.manager().to_string();
    let mut catalog = listing::catalog(Dialect::Mysql, &name, &columns, &keys, kind_of)?;
    let minds_case =
        source.list("SELECT @@lower_case_table_names", cancel).await? == [[Value::Integer(0)]];
    for table in &mut catalog.tables {
        let row = tables.get(&(table.schema.clone().unwrap_or_default(), table.name.clone()));
        table.is_virtual = row.is_some_and(|it| it[7] == Value::Integer(1));
        table.minds_case = minds_case;
    }
    Ok(catalog)
}

fn kind_of(name: &str) -> Kind {
    match name {
        "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "year" | "bit" => Kind::Integer,
        "float" | "double" => Kind::Real,
        "decimal" => Kind::Decimal,
        "date" => Kind::Date,
        "datetime" | "timestamp" => Kind::Timestamp,
        "char" | "varchar" | "enum" | "set" => Kind::Text,
        _ if name.ends_with("text") => Kind::Text,
        _ if name.ends_with("blob") || name.ends_with("binary") => Kind::Binary,
        _ => Kind::Unknown,
    }
}
