//! What a model must know of each dialect, where models most often write another's.

use querent_sql::Dialect;

/// The first note is the one that a small model gets, as each token costs it time.
pub(super) fn notes(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Sqlite => &[],
        Dialect::Postgres => &[
            "Take parts of dates with EXTRACT(YEAR FROM x) or DATE_TRUNC('month', x).",
            "Dividing integers drops the fraction: multiply by 1.0 first. ROUND(x, 2) needs a NUMERIC.",
            "= and LIKE mind letter case; ILIKE does not. DESC puts NULL first unless you add NULLS LAST.",
            "Keep the double quotes on names that have them below.",
        ],
        Dialect::Mysql => &[
            "Take parts of dates with YEAR(x), MONTH(x) or DATE_FORMAT(x, '%Y-%m').",
            "Quote names with backticks, and join text with CONCAT.",
            "There is no FULL JOIN, NULLS LAST, ILIKE or FILTER, and no LIMIT inside IN (…).",
        ],
        Dialect::Duckdb => &[
            "Take parts of dates with year(x), month(x) or date_trunc('month', x).",
            "The format comes second in strftime(x, '%Y-%m'). Days between are date_diff('day', a, b).",
            "= and LIKE mind letter case; ILIKE does not. Read only the tables below, and no files.",
        ],
        Dialect::Mssql => &[
            "Limit rows with SELECT TOP n, never LIMIT. Take parts of dates with YEAR(x) and MONTH(x).",
            "Dividing integers drops the fraction, and so does AVG of integers: multiply by 1.0 first.",
            "Use DATEADD(day, n, x), DATEDIFF(day, a, b), CONCAT, LEN and STRING_AGG.",
            "There is no TRUE or FALSE: compare a bit with 1, and select a condition through CASE.",
            "GROUP BY takes no alias or position, and each subquery in FROM needs an alias.",
        ],
        Dialect::Oracle => &[
            "Limit rows with FETCH FIRST n ROWS ONLY, never LIMIT. Write dates as DATE '2024-01-31'.",
            "A DATE has a time of day: use TRUNC(x), EXTRACT(YEAR FROM x) and ADD_MONTHS.",
            "Join text with ||. The empty string is NULL. Write MOD(a, b), not %.",
            "Write no AS before a table's alias, and FROM dual where there is no table.",
            "Select a condition through CASE, and repeat expressions in GROUP BY.",
        ],
    }
}
