//! Table names that lead out of the database's own data: to credentials, files or other servers.

use sqlparser::ast::Ident;

use super::refusal::{Refusal, RefusalKind};
use super::{Guard, clauses, functions};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::words::excerpt;

/// Catalogs that hold passwords, keys, server files or raw storage. An entry without a schema
/// matches in every schema, and `*` at the start or end of a name stands for anything.
fn private_catalogs(dialect: Dialect) -> &'static str {
    match dialect {
        Sqlite => "fsdir sqlite_dbdata sqlite_dbpage sqlite_dbptr sqlite_stmt zipfile",
        Postgres => {
            "pg_authid pg_shadow pg_user_mapping pg_user_mappings pg_subscription pg_foreign_server
            pg_foreign_data_wrapper pg_db_role_setting pg_hba_file_rules pg_ident_file_mappings
            pg_file_settings pg_largeobject pg_statistic pg_statistic_ext_data pg_stat_wal_receiver
            pg_toast.* _pg_* user_mapping_options foreign_server_options
            foreign_data_wrapper_options"
        }
        Mysql => "mysql.* global_priv information_schema.user_attributes",
        Duckdb => {
            "duckdb_secrets duckdb_settings duckdb_logs pg_settings pg_authid pg_shadow
            pg_user_mapping pg_user_mappings pg_subscription mysql.user mysql.global_priv"
        }
        Mssql => {
            "sql_logins syslogins sysxlogins sysxlgns syslnklgns sysowners sysobjvalues sysusers
            sysoledbusers sysremotelogins sysservers sys.servers sys.credentials sys.linked_logins
            sys.remote_logins sys.database_credentials sys.database_scoped_credentials
            sys.master_key_passwords sys.symmetric_keys sys.asymmetric_keys sys.key_encryptions
            sys.crypt_properties sys.column_encryption_key_values sys.external_data_sources
            sysjobsteps"
        }
        Oracle => {
            "user$ link$ user_history$ default_pwd$ sys.*$ x$* ku$* sys.exu* dba_users cdb_users
            dba_users_with_defpwd cdb_users_with_defpwd dba_db_links cdb_db_links all_db_links
            user_db_links dba_credentials cdb_credentials all_credentials user_credentials
            dba_scheduler_credentials scheduler$_credential v$pwfile_users v_$pwfile_users
            gv$pwfile_users v$diag_trace_file_contents"
        }
    }
}

/// The tables in MySQL's own schema that are plain reference data.
const PUBLIC_CATALOGS: &str = "mysql.time_zone* mysql.help_*";

/// DuckDB reads `FROM sales.csv` as a file when it has no such table.
const FILE_EXTENSIONS: &str = "arrow arrows avro csv db ddb duckdb fgb geojson gpkg gz json jsonl
    lance ndjson parquet shp sqlite tsv vortex xlsx zst";

pub(super) fn refusal(guard: &Guard, name: &[&Ident]) -> Option<Refusal> {
    let dialect = guard.dialect;
    // T-SQL ignores spaces at the end of a quoted name.
    let parts: Vec<String> = name.iter().map(|part| part.value.trim_end().to_lowercase()).collect();
    let (table, qualifiers) = parts.split_last()?;
    let schema = qualifiers.last().map_or("", String::as_str);
    let forbidden = |reason: &str| {
        let message = format!("`{}` {reason}", excerpt(&parts.join(".")));
        let hint = "query only the database's own tables";
        Some(Refusal::new(RefusalKind::Forbidden, message, hint))
    };

    if is_listed(private_catalogs(dialect), schema, table)
        && !is_listed(PUBLIC_CATALOGS, schema, table)
    {
        return forbidden("can reveal credentials or server files, so it may not be read");
    }
    match dialect {
        Duckdb if is_file(name, table) => forbidden("names a file, and a query may not read files"),
        Mssql if parts.len() > 3 => Some(clauses::other_server()),
        // These may fold wide and accented letters, so `ｓql_logins` could reach the catalog.
        Mssql | Oracle if !table.is_ascii() || !schema.is_ascii() => {
            let [schema, table] = [schema, table].map(|s| deunicode::deunicode(s).to_lowercase());
            is_listed(private_catalogs(dialect), &schema, &table)
                .then(|| forbidden("is too close to the name of a catalog of credentials"))?
        }
        // A pragma runs when it is read as a table, even with no parentheses.
        Sqlite if table.starts_with("pragma_") => functions::refusal(guard, name),
        _ => None,
    }
}

fn is_listed(list: &str, schema: &str, table: &str) -> bool {
    let matches = |pattern: &str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => table.ends_with(end),
        (_, Some(start)) => table.starts_with(start),
        _ => table == pattern,
    };
    list.split_ascii_whitespace().any(|entry| match entry.split_once('.') {
        Some((entry_schema, pattern)) => entry_schema == schema && matches(pattern),
        None => matches(entry),
    })
}

fn is_file(name: &[&Ident], table: &str) -> bool {
    let is_path = |part: &&Ident| {
        part.quote_style == Some('\'') || part.value.contains(['/', '\\', '.', ':', '?', '*'])
    };
    name.iter().any(is_path)
        || (name.len() > 1 && FILE_EXTENSIONS.split_ascii_whitespace().any(|end| end == table))
}
