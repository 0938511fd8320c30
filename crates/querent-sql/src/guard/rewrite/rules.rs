//! The rewrites that a pattern can express, applied in order.

use super::pattern::{QUOTED, Rule};
use crate::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};

const ALL: &[Dialect] = &Dialect::ALL;

const fn rule(
    dialects: &'static [Dialect],
    pattern: &'static str,
    replacement: &'static str,
) -> Rule {
    Rule { dialects, pattern, replacement }
}

/// The parser takes `TABLE t` for a table with an alias, or skips tokens after it.
pub(super) const MISREAD: &[Rule] = &[rule(
    &[Postgres, Mysql, Duckdb],
    "(|)|union|intersect|except|all|distinct|<start> « table » ~,|)|from|<end>",
    "SELECT * FROM",
)];

pub(super) const UNKNOWN: &[Rule] = &[
    // Names that only the parser reserves
    rule(ALL, "« trim|sort|cluster|distribute|struct » ~(|by|<literal>", QUOTED),
    rule(&[Sqlite, Postgres, Mysql, Duckdb], "« top|view » ~(|<literal>", QUOTED),
    rule(&[Sqlite], "« interval|lateral » ~(|<literal>", QUOTED),
    rule(&[Postgres, Duckdb], "select|,|(|where|and|or|by « interval|exclude » ,|)|=|from", QUOTED),
    // Windows and aggregates
    rule(ALL, "« exclude group|ties » )", ""),
    rule(ALL, "« exclude current|no row|others » )", ""),
    rule(&[Mysql, Oracle], ") « from first|last » over|ignore|respect", ""),
    rule(&[Duckdb, Mssql], "« ignore|respect nulls » )", ""),
    rule(&[Duckdb], ") filter « ( » ~where", "( WHERE"),
    rule(&[Mysql], "separator <literal> « limit <literal> » )", ""),
    rule(&[Oracle], ") « keep ( dense_rank first|last » order", "WITHIN GROUP ("),
    rule(&[Oracle], "« on overflow error|truncate <literal>? with|without? count? » )", ""),
    // Grouping, ordering and limits
    rule(&[Postgres], "group by « distinct|all »", ""),
    rule(&[Mssql], "« with rollup|cube » ~as|(", ""),
    rule(&[Mssql], "« grouping sets » (", "GROUPING"),
    rule(&[Mssql], "(|, « ( ) » ,|)", "NULL"),
    rule(&[Mysql], "group by <names> « asc|desc »", ""),
    rule(&[Postgres], "fetch first|next « ( <literal> +|-|*? <literal>? ) » row|rows", ""),
    rule(&[Oracle], "order « siblings » by", ""),
    rule(&[Oracle], "select « unique »", "DISTINCT"),
    rule(&[Duckdb], "limit <literal> « %|percent » <end>|)|offset", ""),
    rule(&[Postgres], "« for read only »", ""),
    // Subqueries and WITH
    rule(&[Sqlite], "as « not? materialized » (", ""),
    // The parser knows a subquery only by SELECT or WITH.
    rule(&[Duckdb], "( « from »", "WITH unused AS ( SELECT NULL ) FROM"),
    rule(
        &[Postgres, Oracle],
        ") « search depth|breadth first by <names> asc|desc? set <name> »",
        "",
    ),
    rule(&[Postgres, Oracle], "set <name> « to <literal>|true default <literal>|false »", ""),
    rule(&[Postgres], ") « cycle <names> set <name> using <name> »", ""),
    rule(&[Oracle], ") « cycle <names> set <name> »", ""),
    rule(&[Mysql], ") « cycle <names> restrict »", ""),
    rule(&[Duckdb], "« using key <options> » as", ""),
    // Operators
    rule(&[Postgres, Duckdb], "between « symmetric|asymmetric »", ""),
    rule(&[Sqlite, Postgres, Duckdb], "« isnull » ~(", "IS NULL"),
    rule(&[Sqlite], "« not glob|match »", "NOT LIKE"),
    rule(&[Duckdb], "« not? in » [", "="),
    rule(&[Duckdb], "« not? in » <name>|<literal>", "="),
    rule(&[Postgres, Oracle], "« at local »", ""),
    rule(&[Postgres], "(|, « variadic »", ""),
    rule(&[Postgres], "« collation for » (", "pg_collation_for"),
    rule(&[Postgres], "is not? « document »", "NULL"),
    rule(&[Postgres, Duckdb], "like|ilike « all|some » (", "ANY"),
    rule(&[Mysql], "« sounds like »", "="),
    rule(&[Mysql], "« mod » ~(", "*"),
    rule(&[Mysql], "« ! »", "NOT"),
    rule(&[Duckdb], "« * * »", "*"),
    rule(&[Duckdb], "« ^@ »", "="),
    rule(&[Duckdb], "« glob » <literal>", "LIKE"),
    rule(&[Mssql], "« ! <|> »", "="),
    rule(&[Oracle], "« ^ = »", "="),
    // Arguments that are keywords
    rule(ALL, "trim ( « leading|trailing|both from »", ""),
    rule(
        &[Mysql],
        "« year_month|day_hour|day_minute|day_second|day_microsecond|hour_minute|hour_second » ~(",
        "DAY",
    ),
    rule(
        &[Mysql],
        "« hour_microsecond|minute_second|minute_microsecond|second_microsecond » ~(",
        "DAY",
    ),
    rule(&[Mysql], "« character set <name> » )|collate|path", ""),
    rule(&[Mysql], "« charset <name> » )|collate|path", ""),
    rule(&[Mysql], "<literal> « using <name> » )", ""),
    rule(&[Mysql], "select|, « interval » ( <name>|<literal> ,", "GREATEST"),
    rule(&[Sqlite], "as « unsigned big » int", ""),
    rule(&[Postgres], "xmlelement|xmlpi ( « name »", ""),
    rule(&[Postgres], "« similar » <literal> escape", "LIKE"),
    rule(&[Oracle], "with « local » time zone", ""),
    rule(&[Mssql], "« using <literal> » )", ""),
    rule(&[Mssql], "« parse|try_parse » (", "CAST"),
    rule(&[Mssql], "« geography|geometry|hierarchyid :: »", ""),
    rule(&[Oracle], "« default <literal>|null on conversion error »", ""),
    rule(&[Oracle], "« using char_cs|nchar_cs » )", ""),
    rule(&[Oracle], ") « day|year <options>? to second|month <options>? »", ""),
    rule(&[Oracle], "extract ( « timezone_hour|timezone_minute » from", "HOUR"),
    // JSON
    rule(&[Postgres, Mysql, Oracle], "« null|error|true|false on empty|error »", ""),
    rule(&[Postgres, Mysql, Oracle], "« default <literal> on empty|error »", ""),
    rule(
        &[Postgres, Mssql, Oracle],
        "« with|without conditional|unconditional? array? wrapper »",
        "",
    ),
    rule(&[Postgres, Mysql, Oracle], "« format json » ,|)|path", ""),
    rule(&[Oracle], "(|, « key » <literal> value", ""),
    rule(&[Postgres, Oracle], "<literal> « value » ~,|)|from|<end>", ","),
    rule(&[Oracle], "json_table ( <name> , <literal> « , » columns", ""),
    // Lists and stars
    rule(&[Duckdb], "(|, « lambda <names> :|= »", ""),
    rule(&[Duckdb], "« # » <literal>", ""),
    rule(&[Duckdb], "[ « :: »", ""),
    rule(&[Postgres, Duckdb], ") « . * »", ""),
    rule(&[Duckdb], "(|, « * » columns (", ""),
    rule(&[Duckdb], "* « rename <options> »", ""),
    rule(&[Duckdb], "select|, * « not? like|ilike <literal> »", ""),
    rule(&[Duckdb], "« into name <name>|<literal> value|values <names>|<literal> »", ""),
    // Tables and joins
    rule(&[Postgres], "« rows from » (", "UNNEST"),
    rule(&[Postgres], ") « as » ( <name> <name>", "AS unnamed"),
    rule(&[Sqlite], "« cross » join", ""),
    rule(&[Postgres], "using <options> « as <name> »", ""),
    rule(&[Duckdb], "« asof » join|left|right|full|inner", ""),
    rule(&[Duckdb], "« positional » join", "CROSS"),
    rule(&[Duckdb], ") « repeatable <options> »", ""),
    rule(&[Duckdb], "« using sample <literal> %|percent|rows? <options>? »", ""),
    rule(&[Duckdb], "« using sample reservoir|bernoulli|system <options> »", ""),
    rule(&[Duckdb], "« tablesample <literal> %|percent|rows? <options>? »", ""),
    rule(&[Duckdb], "« tablesample reservoir|bernoulli|system? <options> »", ""),
    rule(&[Mssql], "inner|left|right|full|outer « hash|loop|merge » join", ""),
    rule(&[Mssql, Mysql], "« for system_time all »", ""),
    rule(&[Mssql, Mysql], "« for system_time between|from <literal> and|to <literal> »", ""),
    rule(&[Mssql], "« for system_time contained in <options> »", ""),
    rule(&[Mysql], "« for system_time as of timestamp? <literal> »", ""),
    rule(&[Oracle], "<name> « partition|subpartition <options> »", ""),
    rule(&[Oracle], "« partition by <options> » left|right", ""),
    rule(&[Oracle], "<name> « sample block? <options> seed? <options>? »", ""),
    // Query hints
    rule(&[Mssql], "(|, « use hint <options> »", ""),
    rule(&[Mssql], "« option <options> » <end>", ""),
];
