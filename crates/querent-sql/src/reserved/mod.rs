//! Words that must be quoted to serve as names. Quoting others would cost tokens and readability.

use std::collections::HashSet;
use std::sync::LazyLock;

use sqlparser::keywords::ALL_KEYWORDS;

use crate::Dialect;

/// Those that SQLite does not take as a bare name everywhere, and those that our parser does not.
const COMMON: &str = include_str!("common.txt");

static RESERVED: LazyLock<[HashSet<&str>; 6]> = LazyLock::new(|| {
    Dialect::ALL.map(|dialect| {
        let own = match dialect {
            Dialect::Sqlite => "",
            Dialect::Postgres => include_str!("postgres.txt"),
            Dialect::Mysql => include_str!("mysql.txt"),
            Dialect::Duckdb => include_str!("duckdb.txt"),
            Dialect::Mssql => include_str!("mssql.txt"),
            Dialect::Oracle => include_str!("oracle.txt"),
        };
        COMMON.split_whitespace().chain(own.split_whitespace()).collect()
    })
});

pub(crate) fn is_reserved(dialect: Dialect, word: &str) -> bool {
    // No server has confirmed these two lists, so any keyword at all is quoted as well.
    let is_unconfirmed = matches!(dialect, Dialect::Mssql | Dialect::Oracle);
    RESERVED[dialect as usize].contains(word.to_ascii_lowercase().as_str())
        || (is_unconfirmed
            && ALL_KEYWORDS.binary_search(&word.to_ascii_uppercase().as_str()).is_ok())
}
