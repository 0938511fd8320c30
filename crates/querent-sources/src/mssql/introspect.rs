//! What the catalog views say of the tables, and of the login's own permissions.

use querent_sql::Value;
use querent_sql::catalog::Kind;

pub(super) const COLUMNS: &str = include_str!("columns.sql");
pub(super) const KEYS: &str = include_str!("keys.sql");
pub(super) const POWERS: &str = include_str!("powers.sql");

pub(super) fn kind_of(type_name: &str) -> Kind {
    match type_name {
        "bit" => Kind::Boolean,
        "tinyint" | "smallint" | "int" | "bigint" => Kind::Integer,
        "real" | "float" => Kind::Real,
        "decimal" | "numeric" | "money" | "smallmoney" => Kind::Decimal,
        "date" => Kind::Date,
        "datetime" | "smalldatetime" | "datetime2" | "datetimeoffset" => Kind::Timestamp,
        "char" | "varchar" | "nchar" | "nvarchar" | "text" | "ntext" | "uniqueidentifier" => {
            Kind::Text
        }
        // `timestamp` is the old name of `rowversion`, and holds no time.
        "binary" | "varbinary" | "image" | "timestamp" | "clr" => Kind::Binary,
        _ => Kind::Unknown,
    }
}

/// From the one row of `POWERS`.
pub(super) fn powers(row: &[Value]) -> Vec<String> {
    let count = |place: usize| row.get(place).and_then(Value::integer).filter(|it| *it > 0);
    let plural = |count: i128| if count == 1 { "" } else { "s" };
    let powers = [
        count(0).map(|_| "controls the whole server".to_owned()),
        count(1).map(|_| "may create tables".to_owned()),
        count(2).map(|it| format!("may write to {it} table{}", plural(it))),
        count(3).map(|it| format!("may run {it} stored procedure{}", plural(it))),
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
        for (sql, width) in [(COLUMNS, 13), (KEYS, 8), (POWERS, 4)] {
            let query = Guard::new(Dialect::Mssql).admit(sql).unwrap();
            assert_eq!(query.tree().body.as_select().unwrap().projection.len(), width);
        }
    }
}
