//! The six SQL dialects, and the rules in which they differ.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sqlparser::ast::Ident;
use sqlparser::dialect as grammar;

use crate::reserved::is_reserved;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Sqlite,
    Postgres,
    Mysql,
    Duckdb,
    Mssql,
    Oracle,
}

impl Dialect {
    pub const ALL: [Self; 6] =
        [Self::Sqlite, Self::Postgres, Self::Mysql, Self::Duckdb, Self::Mssql, Self::Oracle];

    pub fn grammar(self) -> &'static dyn grammar::Dialect {
        match self {
            Self::Sqlite => &grammar::SQLiteDialect {},
            Self::Postgres => &grammar::PostgreSqlDialect {},
            Self::Mysql => &grammar::MySqlDialect {},
            Self::Duckdb => &grammar::DuckDbDialect {},
            Self::Mssql => &grammar::MsSqlDialect {},
            Self::Oracle => &grammar::OracleDialect {},
        }
    }

    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sqlite => "sqlite",
            Self::Postgres => "postgres",
            Self::Mysql => "mysql",
            Self::Duckdb => "duckdb",
            Self::Mssql => "mssql",
            Self::Oracle => "oracle",
        }
    }

    /// The name that its makers write.
    pub fn product(self) -> &'static str {
        match self {
            Self::Sqlite => "SQLite",
            Self::Postgres => "PostgreSQL",
            Self::Mysql => "MySQL",
            Self::Duckdb => "DuckDB",
            Self::Mssql => "SQL Server",
            Self::Oracle => "Oracle",
        }
    }

    pub fn runs_on_a_server(self) -> bool {
        !matches!(self, Self::Sqlite | Self::Duckdb)
    }

    /// The name that an identifier stands for, once the engine has folded its case.
    pub fn folded(self, written: &Ident) -> String {
        match (self, written.quote_style) {
            (Self::Postgres, None) => written.value.to_ascii_lowercase(),
            (Self::Oracle, None) => written.value.to_uppercase(),
            _ => written.value.clone(),
        }
    }

    /// Whether an identifier in a query refers to a stored name.
    pub fn refers_to(self, written: &Ident, stored: &str) -> bool {
        match self {
            Self::Postgres | Self::Oracle => self.folded(written) == stored,
            Self::Sqlite | Self::Duckdb => written.value.eq_ignore_ascii_case(stored),
            Self::Mysql | Self::Mssql => {
                written.value.eq_ignore_ascii_case(stored)
                    || (!stored.is_ascii() && written.value.to_lowercase() == stored.to_lowercase())
            }
        }
    }

    /// A stored name as an identifier, quoted only where it must be.
    pub fn ident(self, stored: &str) -> Ident {
        let bare = Ident::new(stored);
        let is_word = stored.starts_with(|c: char| c.is_ascii_alphabetic())
            && stored.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_word && !is_reserved(self, stored) && self.refers_to(&bare, stored) {
            bare
        } else {
            self.quoted(stored)
        }
    }

    pub fn quoted(self, stored: &str) -> Ident {
        Ident::with_quote(if self == Self::Mysql { '`' } else { '"' }, stored)
    }

    /// A stored name as SQL text.
    pub fn spell(self, stored: &str) -> String {
        match self.ident(stored).quote_style {
            None => stored.to_owned(),
            Some(mark) => format!("{mark}{}{mark}", stored.replace(mark, &format!("{mark}{mark}"))),
        }
    }

    /// Text as a string literal.
    pub fn text_literal(self, text: &str) -> String {
        let text = text.replace('\'', "''");
        match self {
            Self::Mysql => format!("'{}'", text.replace('\\', "\\\\")),
            Self::Mssql if !text.is_ascii() => format!("N'{text}'"),
            _ => format!("'{text}'"),
        }
    }

    pub fn date_literal(self, date: jiff::civil::Date) -> String {
        match self {
            Self::Oracle => format!("DATE '{date}'"),
            _ => format!("'{date}'"),
        }
    }

    /// `SELECT` and `rest`, limited to its first rows.
    pub fn select_first(self, rows: usize, rest: &str) -> String {
        match (self, rest.strip_prefix("DISTINCT ")) {
            (Self::Mssql, Some(rest)) => format!("SELECT DISTINCT TOP {rows} {rest}"),
            (Self::Mssql, None) => format!("SELECT TOP {rows} {rest}"),
            (Self::Oracle, _) => format!("SELECT {rest} FETCH FIRST {rows} ROWS ONLY"),
            _ => format!("SELECT {rest} LIMIT {rows}"),
        }
    }

    /// Whether dividing two integers drops the fraction.
    pub fn truncates_division(self) -> bool {
        matches!(self, Self::Sqlite | Self::Postgres | Self::Mssql)
    }

    /// Whether NULL comes first when the query does not say.
    pub fn sorts_null_first(self, descending: bool) -> bool {
        match self {
            Self::Sqlite | Self::Mysql | Self::Mssql => !descending,
            Self::Postgres | Self::Oracle => descending,
            Self::Duckdb => false,
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("use one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
