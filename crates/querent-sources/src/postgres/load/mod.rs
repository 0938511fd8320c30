//! Copying a SQLite file to a schema of its own, so that its questions can be asked of PostgreSQL.
//!
//! This is the one place where Querent writes to a user's server. It only creates, in one
//! transaction: a schema that is there already is either the same copy, or an error.

mod reading;

use std::io::Cursor;
use std::path::Path;
use std::pin::pin;

use futures_util::SinkExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use querent_sql::catalog::{Catalog, Table};
use querent_sql::words;
use tokio::sync::mpsc;
use tokio_postgres::Transaction;

use super::Connector;
use crate::SourceError;
use crate::server::{Address, root_cause};

const LONGEST_NAME: usize = 63;
const MARK_OF_SCHEMA: &str =
    "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = $1::text";

pub struct Loaded {
    pub schema: String,
    /// With the schema as its search path, and with its password.
    pub url: String,
}

pub async fn load(
    file: &Path,
    catalog: &Catalog,
    name: &str,
    url: &str,
    report: &(dyn Fn(String) + Sync),
) -> Result<Loaded, SourceError> {
    let plain = |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '_' };
    let schema = String::from_iter(name.chars().map(plain).take(LONGEST_NAME));
    let connector = Connector::new(url)?;
    let loaded = Loaded { url: searching(url, &schema)?, schema };
    let (schema, address) = (&loaded.schema, connector.to_string());
    let failed = |error: tokio_postgres::Error| SourceError::NotLoaded {
        address: address.clone(),
        cause: error.as_db_error().map_or_else(|| root_cause(&error), |it| it.message().to_owned()),
    };

    let mark = format!("Querent's copy of the SQLite file {}", reading::digest(file).await?);
    let mut client = connector.connect().await?;
    if let Some(row) = client.query_opt(MARK_OF_SCHEMA, &[schema]).await.map_err(failed)? {
        if row.try_get::<_, Option<String>>(0).map_err(failed)? != Some(mark) {
            return Err(SourceError::SchemaTaken { address, schema: schema.clone() });
        }
        report(format!("Using the copy that is in the schema {schema} of {address}."));
        return Ok(loaded);
    }

    report(format!("Copying the data to the new schema {schema} of {address}."));
    let transaction = client.transaction().await.map_err(failed)?;
    let name = quoted(schema);
    let creation = format!("CREATE SCHEMA {name}; COMMENT ON SCHEMA {name} IS $${mark}$$");
    transaction.batch_execute(&creation).await.map_err(failed)?;
    for table in &catalog.tables {
        copy(&transaction, file, &name, table, &failed).await?;
    }
    let left_out = add_keys(&transaction, catalog, &name).await.map_err(failed)?;
    transaction.commit().await.map_err(failed)?;
    if left_out > 0 {
        report(format!("PostgreSQL did not take {} of it.", words::counted(left_out, "key")));
    }
    Ok(loaded)
}

async fn copy(
    transaction: &Transaction<'_>,
    file: &Path,
    schema: &str,
    table: &Table,
    failed: &(impl Fn(tokio_postgres::Error) -> SourceError + Sync),
) -> Result<(), SourceError> {
    let (name, types) = (name_of(schema, table), reading::types(file, table).await?);
    let columns = table.columns.iter().zip(types);
    let columns = Vec::from_iter(columns.map(|(it, kind)| format!("{} {kind}", quoted(&it.name))));
    let creation = format!("CREATE TABLE {name} ({})", columns.join(", "));
    transaction.batch_execute(&creation).await.map_err(failed)?;

    let statement = format!("COPY {name} FROM STDIN");
    let mut sink = pin!(transaction.copy_in(statement.as_str()).await.map_err(failed)?);
    let (sender, mut chunks) = mpsc::channel::<Vec<u8>>(4);
    let writing = async {
        while let Some(chunk) = chunks.recv().await {
            sink.send(Cursor::new(chunk)).await.map_err(failed)?;
        }
        Ok::<_, SourceError>(())
    };
    tokio::try_join!(reading::rows(file, table, sender), writing)?;
    sink.finish().await.map_err(failed)?;
    transaction.batch_execute(&format!("ANALYZE {name}")).await.map_err(failed)
}

/// Returns how many were refused. SQLite lets a key be NULL, or refer to a column of another type.
async fn add_keys(
    transaction: &Transaction<'_>,
    catalog: &Catalog,
    schema: &str,
) -> Result<u64, tokio_postgres::Error> {
    let list = |table: &Table, columns: &[usize]| {
        Vec::from_iter(columns.iter().map(|it| quoted(&table.columns[*it].name))).join(", ")
    };
    let mut keys = Vec::new();
    for table in &catalog.tables {
        let primary = Some(("PRIMARY KEY", &table.primary_key)).filter(|it| !it.1.is_empty());
        for (kind, key) in
            primary.into_iter().chain(table.unique_keys.iter().map(|it| ("UNIQUE", it)))
        {
            keys.push((table, format!("{kind} ({})", list(table, key))));
        }
    }
    for relationship in &catalog.relationships {
        let (child, parent) =
            (&catalog.tables[relationship.child], &catalog.tables[relationship.parent]);
        let (from, to): (Vec<usize>, Vec<usize>) = relationship.columns.iter().copied().unzip();
        let (from, to, parent) = (list(child, &from), list(parent, &to), name_of(schema, parent));
        // SQLite does not enforce references unless it is told to, so rows may break them.
        keys.push((child, format!("FOREIGN KEY ({from}) REFERENCES {parent} ({to}) NOT VALID")));
    }
    let mut refused = 0;
    for (table, key) in keys {
        let name = name_of(schema, table);
        let adding = format!("SAVEPOINT one_key; ALTER TABLE {name} ADD {key}; RELEASE one_key");
        if transaction.batch_execute(&adding).await.is_err() {
            transaction.batch_execute("ROLLBACK TO one_key; RELEASE one_key").await?;
            refused += 1;
        }
    }
    Ok(refused)
}

fn name_of(schema: &str, table: &Table) -> String {
    format!("{schema}.{}", quoted(&table.name))
}

/// In lower case, so that a name needs quotes in no more queries than it did in SQLite.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.to_ascii_lowercase().replace('"', "\"\""))
}

fn searching(url: &str, schema: &str) -> Result<String, SourceError> {
    let given = Address::parse(url)?.take("options").unwrap_or_default();
    let options = format!("{given} -csearch_path={schema}");
    let encoded = utf8_percent_encode(&options, NON_ALPHANUMERIC).to_string();
    let with = |separator: char| format!("{}{separator}options={encoded}", url.trim());
    // A password may hold a question mark, so only the parser knows whether parameters have begun.
    let parsed = Address::parse(&with('?')).ok().and_then(|mut it| it.take("options"));
    Ok(with(if parsed == Some(options) { '?' } else { '&' }))
}
