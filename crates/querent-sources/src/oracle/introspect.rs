//! What the data dictionary says of the tables, and of the user's own privileges.

use querent_sql::Value;
use querent_sql::catalog::Kind;

pub(super) const COLUMNS: &str = include_str!("columns.sql");
pub(super) const KEYS: &str = include_str!("keys.sql");
pub(super) const POWERS: &str = include_str!("powers.sql");
pub(super) const SYSTEM_PRIVILEGES: &str = "SELECT privilege FROM session_privs ORDER BY 1";
pub(super) const SCHEMA_PRIVILEGES: &str =
    "SELECT DISTINCT privilege FROM session_schema_privs ORDER BY 1";

/// The beginnings of the privileges that change no data. Any other counts as a power to write.
const HARMLESS: [&str; 5] =
    ["CREATE SESSION", "ALTER SESSION", "SET CONTAINER", "SELECT ", "READ "];
const MOST_NAMED: usize = 3;

pub(super) fn kind_of(type_name: &str) -> Kind {
    match type_name {
        "INTEGER" => Kind::Integer,
        "NUMBER" | "FLOAT" => Kind::Decimal,
        "BINARY_FLOAT" | "BINARY_DOUBLE" => Kind::Real,
        "BOOLEAN" => Kind::Boolean,
        // A DATE holds a time of day too.
        _ if type_name == "DATE" || type_name.starts_with("TIMESTAMP") => Kind::Timestamp,
        "CHAR" | "NCHAR" | "VARCHAR2" | "NVARCHAR2" | "CLOB" | "NCLOB" | "LONG" => Kind::Text,
        // Profiling does not fetch binary columns, and the driver cannot read every object.
        "RAW" | "LONG RAW" | "BLOB" | "BFILE" | "OBJECT" => Kind::Binary,
        _ => Kind::Unknown,
    }
}

/// From the one row of `POWERS`, and the names of the privileges that the session holds.
pub(super) fn powers(counts: &[Value], privileges: &[Value]) -> Vec<String> {
    let count = |place: usize| counts.get(place).and_then(Value::integer).filter(|it| *it > 0);
    let plural = |count: i128| if count == 1 { "" } else { "s" };
    let names = privileges.iter().filter_map(Value::text);
    let names: Vec<&str> =
        names.filter(|name| !HARMLESS.iter().any(|it| name.starts_with(it))).collect();
    let held = match names.split_at_checked(MOST_NAMED) {
        Some((first, rest @ [_, ..])) => {
            Some(format!("holds {} and {} more", first.join(", "), rest.len()))
        }
        _ => (!names.is_empty()).then(|| format!("holds {}", names.join(", "))),
    };
    let powers = [
        count(0).map(|it| format!("owns {it} table{}", plural(it))),
        count(1).map(|it| format!("may write to {it} table{} of other users", plural(it))),
        count(2).map(|it| format!("may run {it} stored program{}", plural(it))),
        held,
    ];
    powers.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use querent_sql::Dialect;
    use querent_sql::guard::Guard;

    use super::*;

    #[test]
    fn the_listings_parse_and_have_the_columns_that_their_readers_take() {
        for (sql, width) in
            [(COLUMNS, 13), (KEYS, 8), (POWERS, 3), (SYSTEM_PRIVILEGES, 1), (SCHEMA_PRIVILEGES, 1)]
        {
            let query = Guard::new(Dialect::Oracle).admit(sql).unwrap();
            assert_eq!(query.tree().body.as_select().unwrap().projection.len(), width);
        }
    }

    #[test]
    fn only_what_can_write_is_a_power() {
        let described = |counts: [i64; 3], names: &str| {
            let names: Vec<Value> = names.split(',').map(|it| Value::Text(it.into())).collect();
            powers(&counts.map(Value::Integer), &names).join("; ")
        };
        assert_eq!(described([0, 0, 0], "CREATE SESSION,READ ANY TABLE,SELECT ANY TABLE"), "");
        assert_eq!(
            described([1, 2, 0], "CREATE SESSION,CREATE TABLE"),
            "owns 1 table; may write to 2 tables of other users; holds CREATE TABLE"
        );
        assert_eq!(
            described([0, 0, 1], "ALTER SYSTEM,CREATE USER,DROP USER,GRANT ANY ROLE"),
            "may run 1 stored program; holds ALTER SYSTEM, CREATE USER, DROP USER and 1 more"
        );
    }
}
