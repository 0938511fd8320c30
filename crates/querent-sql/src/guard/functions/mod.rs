//! Which functions a query may call.
//!
//! The lists hold built-ins that compute a value from their arguments, the clock or the catalog.
//! Anything that writes, waits, locks, runs SQL, or touches files, the network or secrets is left
//! out, and so is everything a user defined. A call to a new built-in is refused until it is added.

use std::collections::HashSet;
use std::sync::OnceLock;

use sqlparser::ast::Ident;

use super::Guard;
use super::refusal::{Refusal, RefusalKind};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::words::excerpt;

/// T-SQL calls these on XML, spatial and hierarchy columns, as `column.method(…)`.
const TRANSACT_METHODS: &str = include_str!("mssql-methods.txt");

/// PostgreSQL's administrative functions, which a query can spell as if they were columns.
const SYSTEM_PREFIXES: &str = "pg_ dblink binary_upgrade_ brin_summarize brin_desummarize gin_clean
    txid_current query_to_ cursor_to_ table_to_xml schema_to_xml database_to_xml";
const SYSTEM_FUNCTIONS: &str = "nextval currval setval setseed set_config ts_stat ts_rewrite
    crosstab lo_close lo_creat lo_create lo_export lo_get lo_import lo_open lo_tell lo_tell64
    lo_unlink loread lowrite http http_get http_head http_delete";

/// Oracle's supplied packages, whose functions need no parentheses.
const PACKAGE_PREFIXES: &str = "dbms_ utl_ owa_ apex_ ctx_ wwv_";

/// Whether a function is on the built-in allow list, in any letter case.
pub fn is_harmless_function(dialect: Dialect, name: &str) -> bool {
    static SETS: [OnceLock<HashSet<&str>>; Dialect::ALL.len()] = [const { OnceLock::new() }; _];
    SETS[dialect as usize]
        .get_or_init(|| harmless_functions(dialect).collect())
        .contains(name.to_ascii_lowercase().as_str())
}

/// The built-in allow list, in lower case. A function in an Oracle package is `package.name`.
pub fn harmless_functions(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let lists: &[&str] = match dialect {
        Sqlite => &[include_str!("sqlite.txt")],
        Postgres => &[include_str!("postgres.txt")],
        Mysql => &[include_str!("mysql.txt")],
        Duckdb => &[include_str!("duckdb.txt")],
        Mssql => &[include_str!("mssql.txt"), TRANSACT_METHODS],
        Oracle => &[include_str!("oracle.txt")],
    };
    [include_str!("common.txt")].into_iter().chain(lists.iter().copied()).flat_map(names)
}

fn names(list: &str) -> impl Iterator<Item = &str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
}

/// Why this function may not be called, if it may not.
pub(super) fn refusal(guard: &Guard, name: &[&Ident]) -> Option<Refusal> {
    let parts: Vec<String> = name.iter().map(|part| part.value.to_lowercase()).collect();
    let whole = parts.join(".");
    let is_allowed = |allowed: &String| *allowed == whole || parts.last() == Some(allowed);
    if guard.allowed_functions.iter().any(is_allowed) || is_built_in(guard.dialect, name) {
        return None;
    }
    let (engine, shown) = (guard.dialect.product(), excerpt(&whole));
    // The hint may be pasted into a shell.
    let is_plain = shown.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    let argument = if is_plain { shown.as_str() } else { "NAME" };
    Some(Refusal::new(
        RefusalKind::UnknownFunction,
        format!("the function `{shown}` is not known to be harmless in {engine}"),
        format!("use a built-in, or if this one only reads, pass --allow-function {argument}"),
    ))
}

fn is_built_in(dialect: Dialect, name: &[&Ident]) -> bool {
    if !name.iter().all(|part| is_plain_spelling(dialect, part)) {
        return false;
    }
    let parts: Vec<String> = name.iter().map(|part| part.value.to_ascii_lowercase()).collect();
    let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
    match (dialect, parts.as_slice()) {
        // In DuckDB `x.lower()` is `lower(x)`, so the qualifier is most often a column.
        (_, [function])
        | (Duckdb, [.., function])
        | (Sqlite, [_, function])
        | (Postgres, ["pg_catalog", function]) => is_harmless_function(dialect, function),
        (Mssql, [.., qualifier, method]) => {
            !matches!(*qualifier, "dbo" | "") && names(TRANSACT_METHODS).any(|name| name == *method)
        }
        (Oracle, ["sys", rest @ ..] | rest) => is_harmless_function(dialect, &rest.join(".")),
        _ => false,
    }
}

/// Quotes keep a name's case in PostgreSQL and Oracle, where `"Lower"` is not the built-in.
fn is_plain_spelling(dialect: Dialect, part: &Ident) -> bool {
    part.quote_style.is_none()
        || match dialect {
            Postgres => !part.value.contains(char::is_uppercase),
            Oracle => !part.value.contains(|c: char| c.is_lowercase() || c == '.'),
            _ => true,
        }
}

/// Why this column may not be read, if its name shows it to be a call.
pub(super) fn hidden_call_refusal(guard: &Guard, name: &[&Ident]) -> Option<Refusal> {
    let (last, qualifiers) = name.split_last()?;
    match guard.dialect {
        // `FROM unnest(…) f` makes `f.pg_sleep` mean `pg_sleep(f)`.
        Postgres if !qualifiers.is_empty() && is_system_function(&last.value) => {
            refusal(guard, &[last])
        }
        Oracle if qualifiers.iter().any(|part| has_prefix(&part.value, PACKAGE_PREFIXES)) => {
            refusal(guard, name)
        }
        _ => None,
    }
}

pub(super) fn is_system_function(name: &str) -> bool {
    has_prefix(name, SYSTEM_PREFIXES)
        || names(SYSTEM_FUNCTIONS).any(|function| function.eq_ignore_ascii_case(name))
}

fn has_prefix(name: &str, prefixes: &str) -> bool {
    let name = name.to_ascii_lowercase();
    names(prefixes).any(|prefix| name.starts_with(prefix))
}
