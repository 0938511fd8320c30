//! The functions and types that a restricted caller may name.

use sqlparser::ast::{Ident, ObjectName};

use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use crate::guard::is_harmless_function;

/// Types that are built in, and that the parser takes for a user's own.
pub(super) const TYPES: &str = "binary_double binary_float bit bitstring box bpchar cidr circle
    citext daterange geography geometry hstore inet int1 int4range int8range jsonpath line logical
    lseg macaddr money name nchar nclob number numrange nvarchar2 oid path point polygon raw
    timestamp_ms timestamp_ns timestamp_s tsrange tstzrange uinteger varchar2 vector xml";

/// Those on the guard's list that tell of the catalog, sizes or settings, or read an index. `*`
/// stands for any ending.
fn revealing(dialect: Dialect) -> &'static str {
    match dialect {
        Sqlite => "pragma_*",
        Postgres => {
            "col_description current_schemas current_setting format_type has_* obj_description pg_*
            to_reg*"
        }
        Mysql => "",
        Duckdb => "current_schemas duckdb_* match_bm25 pragma_*",
        Mssql => {
            "col_* collationproperty columnproperty containstable database* db_* freetexttable
            has_perms_by_name ident_* index* is_member is_rolemember is_srvrolemember object*
            schema_* serverproperty stats_date suser_* type* user_*"
        }
        Oracle => "cursor scn_to_timestamp sys_context table timestamp_to_scn userenv",
    }
}

pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

pub(super) fn is_revealing(dialect: Dialect, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    revealing(dialect).split_ascii_whitespace().any(|entry| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == entry,
    })
}

/// For a name that is already folded.
pub(super) fn may_call(dialect: Dialect, name: &str) -> bool {
    !name.contains(char::is_uppercase)
        && is_harmless_function(dialect, name)
        && !is_revealing(dialect, name)
}

/// The columns that a function in FROM surely has, if it makes its rows from its arguments alone.
/// `alias` names the one column of some.
pub(super) fn table_columns(name: &ObjectName, alias: Option<&str>) -> Option<Vec<String>> {
    let name = match &name.0[..] {
        [only] => only.as_ident().map(|it: &Ident| it.value.to_ascii_lowercase())?,
        _ => return None,
    };
    let columns = match name.as_str() {
        "generate_series"
        | "generate_subscripts"
        | "json_object_keys"
        | "jsonb_object_keys"
        | "jsonb_path_query"
        | "regexp_matches"
        | "regexp_split_to_table"
        | "string_to_table" => {
            vec![alias.unwrap_or(&name)]
        }
        "json_each" | "json_each_text" | "jsonb_each" | "jsonb_each_text" => vec!["key", "value"],
        "json_array_elements"
        | "json_array_elements_text"
        | "jsonb_array_elements"
        | "jsonb_array_elements_text" => vec!["value"],
        "json_to_record" | "json_to_recordset" | "json_tree" | "jsonb_to_record"
        | "jsonb_to_recordset" | "jsonb_tree" | "openjson" | "range" | "string_split"
        | "unnest" => Vec::new(),
        _ => return None,
    };
    Some(columns.into_iter().map(str::to_owned).collect())
}
