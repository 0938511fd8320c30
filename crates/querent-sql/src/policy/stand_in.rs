//! The subquery that is read in place of a restricted table.

use super::rules::{Rules, Shown};
use super::{Mask, PREFIX};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::catalog::{Column, Kind, Table};

pub(super) struct StandIn {
    /// What follows its name and AS in a WITH clause.
    pub definition: String,
    pub hides_rows: bool,
}

/// What a stand-in, and so each filter, calls the real table.
pub(super) fn row_alias() -> String {
    format!("{PREFIX}_row")
}

impl StandIn {
    /// Each of the `conditions` is in parentheses.
    pub fn new(dialect: Dialect, table: &Table, rules: &Rules<'_>, conditions: &[String]) -> Self {
        let columns = table.columns.iter().zip(&rules.columns);
        let columns: Vec<String> =
            columns.filter_map(|(it, how)| item(dialect, it, *how)).collect();
        let from =
            format!("{} FROM {} {}", columns.join(", "), table.spelled(dialect), row_alias());
        let hides_rows = rules.hides_rows(table);
        let definition = match conditions {
            _ if !hides_rows => format!("(SELECT {from})"),
            [] => fenced(dialect, &format!("{from} WHERE 1 = 1"), columns.len()),
            _ => {
                let rows = format!("{from} WHERE {}", conditions.join(" AND "));
                fenced(dialect, &rows, columns.len())
            }
        };
        Self { definition, hides_rows }
    }
}

/// A planner may try the caller's conditions on a row before the filter, and an error would then
/// tell of that row. No condition can be moved past a limit on rows, as that could change the result.
fn fenced(dialect: Dialect, rows: &str, width: usize) -> String {
    match dialect {
        Sqlite => format!("(SELECT {rows} LIMIT -1 OFFSET 0)"),
        // The planner also tries them on the values in its statistics, unless it meets a union.
        Postgres => {
            let nulls = vec!["NULL"; width].join(", ");
            format!("(SELECT {rows} UNION ALL SELECT {nulls} WHERE false OFFSET 0)")
        }
        Mysql => format!("(SELECT {rows} LIMIT {})", u64::MAX),
        Duckdb => format!("MATERIALIZED (SELECT {rows} OFFSET 0)"),
        Mssql => format!("(SELECT TOP ({}) {rows})", i64::MAX),
        Oracle => format!("(SELECT {rows} AND ROWNUM >= 1)"),
    }
}

fn item(dialect: Dialect, column: &Column, shown: Shown) -> Option<String> {
    let name = dialect.spell(&column.name);
    let value = format!("{}.{name}", row_alias());
    match shown {
        Shown::Whole => Some(format!("{value} AS {name}")),
        Shown::Masked(mask) => {
            Some(format!("{} AS {name}", masked(dialect, mask, column.kind, &value)))
        }
        Shown::Not => None,
    }
}

fn masked(dialect: Dialect, mask: Mask, kind: Kind, value: &str) -> String {
    let text = match dialect {
        Sqlite | Postgres | Duckdb => format!("CAST({value} AS TEXT)"),
        // A cast would give it the connection's collation, which other columns may not mix with.
        Mysql => format!("CONCAT({value})"),
        Mssql => format!("CAST({value} AS NVARCHAR(MAX))"),
        Oracle => format!("TO_CHAR({value})"),
    };
    let (has_part, part) = match mask {
        // A bare NULL would lose the column's type.
        Mask::Null => return format!("CASE WHEN 1 = 0 THEN {value} END"),
        Mask::Last4 if kind != Kind::Binary => last_four(dialect, &text),
        Mask::Email if kind != Kind::Binary => domain(dialect, &text),
        _ => return format!("CASE WHEN {value} IS NOT NULL THEN '***' END"),
    };
    let shown = match dialect {
        Mysql | Mssql => format!("CONCAT('***', {part})"),
        _ => format!("'***' || {part}"),
    };
    format!("CASE WHEN {has_part} THEN {shown} WHEN {value} IS NOT NULL THEN '***' END")
}

/// Text of four characters or fewer would show whole.
fn last_four(dialect: Dialect, text: &str) -> (String, String) {
    let length = match dialect {
        Mysql => "CHAR_LENGTH",
        Mssql => "LEN",
        _ => "LENGTH",
    };
    let part = match dialect {
        Sqlite | Oracle => format!("SUBSTR({text}, -4)"),
        _ => format!("RIGHT({text}, 4)"),
    };
    (format!("{length}({text}) > 4"), part)
}

fn domain(dialect: Dialect, text: &str) -> (String, String) {
    let at = match dialect {
        Postgres => format!("STRPOS({text}, '@')"),
        Mssql => format!("CHARINDEX('@', {text})"),
        _ => format!("INSTR({text}, '@')"),
    };
    let part = match dialect {
        Mssql => format!("SUBSTRING({text}, {at}, 4000)"),
        _ => format!("SUBSTR({text}, {at})"),
    };
    (format!("{at} > 0"), part)
}
