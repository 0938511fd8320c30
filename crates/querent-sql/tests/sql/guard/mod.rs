//! The guard's verdicts.
//!
//! In `allowed.sql` and `refused.sql` each line is a case. A line that starts with `--` names the
//! dialects of the cases below it and, after a colon, the code of their refusal.

mod limits;
mod properties;

use querent_sql::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use querent_sql::guard::{Guard, Refusal, harmless_functions, is_harmless_function};

fn verdict(dialect: Dialect, sql: &str) -> &'static str {
    Guard::new(dialect).admit(sql).map_or_else(|refusal| refusal.kind.code(), |_| "allowed")
}

fn refusal(dialect: Dialect, sql: &str) -> Refusal {
    Guard::new(dialect).admit(sql).unwrap_err()
}

/// Each case's dialect, SQL and expected verdict.
fn cases(file: &'static str) -> Vec<(Dialect, &'static str, &'static str)> {
    let mut cases = Vec::new();
    let (mut dialects, mut expected) = ("", "");
    for line in file.lines() {
        match line.strip_prefix("-- ") {
            Some(header) => {
                (dialects, expected) = header.split_once(": ").unwrap_or((header, "allowed"))
            }
            None => cases
                .extend(dialects.split(' ').map(|name| (name.parse().unwrap(), line, expected))),
        }
    }
    cases
}

fn assert_verdicts(cases: &[(Dialect, &str, &str)]) {
    let wrong: Vec<String> = cases
        .iter()
        .filter(|(dialect, sql, expected)| verdict(*dialect, sql) != *expected)
        .map(|(dialect, sql, expected)| {
            let found = Guard::new(*dialect).admit(sql).err().map(|refusal| refusal.message);
            format!("{dialect}: {sql}\n  expected {expected}, got {found:?}")
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn acceptance_cases_hold() {
    let mut wrong = Vec::new();
    for line in include_str!("../../cases/guard.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let dialect = case["dialect"].as_str().unwrap().parse().unwrap();
        let refusal = Guard::new(dialect).admit(case["sql"].as_str().unwrap()).err();
        if refusal.is_none() != (case["expect"] == "allow") {
            wrong.push(format!("{line}\n  {refusal:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_syntax_is_allowed() {
    assert_verdicts(&cases(include_str!("allowed.sql")));
}

#[test]
fn each_refusal_has_the_right_code() {
    assert_verdicts(&cases(include_str!("refused.sql")));
}

#[test]
fn line_breaks_and_invisible_characters_are_read_as_the_engine_reads_them() {
    let after_return = "SELECT 1 -- note\r, purge(1)";
    assert_verdicts(&[
        (Postgres, after_return, "unknown-function"),
        (Duckdb, after_return, "unknown-function"),
        (Sqlite, after_return, "allowed"),
        (Mysql, after_return, "allowed"),
        (Mssql, after_return, "syntax"),
        (Oracle, after_return, "syntax"),
        (Mssql, "SELECT 1 -- note\r\nFROM t", "allowed"),
        (Mysql, "SELECT 1 --\x01'\n, SLEEP(1) -- '", "unknown-function"),
        (Mysql, "SELECT 1 --\u{a0}, SLEEP(1)", "syntax"),
        (Postgres, "SELECT E'a'\n'\\' AS a, ', pg_sleep(1) --'", "syntax"),
        (Duckdb, "SELECT E'a'\n'\\'', getenv('x') --'", "syntax"),
        (Sqlite, "SELECT 'a\0'", "syntax"),
        (Duckdb, "FROM\u{200b}t", "syntax"),
        (Sqlite, "SELECT '\u{a0}' AS \"\u{200b}\" -- \u{feff}", "allowed"),
    ]);
}

#[test]
fn the_statement_leaves_out_semicolons_and_the_sql_keeps_them() {
    let sql = " ;\n SELECT 'é;' /* ; */ FROM t ; ; -- done";
    let query = Guard::new(Mssql).admit(sql).unwrap();
    assert_eq!(query.sql(), sql);
    assert_eq!(query.statement(), "SELECT 'é;' /* ; */ FROM t");
    assert_eq!(query.tree().to_string(), "SELECT 'é;' FROM t");
    assert!(query.tree_is_exact());
}

#[test]
fn a_rewritten_tree_says_so_and_the_original_runs() {
    let sql = "PIVOT t ON a USING sum(b)";
    let query = Guard::new(Duckdb).admit(sql).unwrap();
    assert!(!query.tree_is_exact());
    assert_eq!(query.statement(), sql);
}

#[test]
fn a_function_can_be_allowed_by_name() {
    let sql = "SELECT 'é',\n /* é */ App.Margin(a) FROM t";
    let refusal = refusal(Postgres, sql);
    assert_eq!(refusal.span.unwrap().text(sql), "App.Margin");
    assert!(refusal.hint.unwrap().ends_with("--allow-function app.margin"));

    let admits = |name: &str, sql| Guard::new(Postgres).allowing([name.into()]).admit(sql).is_ok();
    assert!(admits("app.margin", sql));
    assert!(admits("MARGIN", sql));
    assert!(!admits("other.margin", sql));
    assert!(!admits("margin", "SELECT margin(pg_sleep(1))"));
}

#[test]
fn a_syntax_error_points_at_its_token() {
    let sql = "SELECT a\nFROM t WHERE (b = 1 ORDER BY a";
    let refusal = refusal(Sqlite, sql);
    assert_eq!(refusal.message, "syntax error at `ORDER`: expected )");
    assert_eq!(refusal.span.unwrap().text(sql), "ORDER");
}

#[test]
fn a_message_quotes_only_a_short_piece() {
    let long = "\x1b".repeat(5_000);
    for sql in [format!("SELECT \"{long}\"(1)"), format!("SELECT 1 a '{long}'")] {
        let Refusal { message, hint, .. } = refusal(Postgres, &sql);
        let text = message + &hint.unwrap();
        assert!(text.len() < 300 && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn the_allow_lists_are_lower_case_and_looked_up_in_any_case() {
    for dialect in Dialect::ALL {
        for name in harmless_functions(dialect) {
            assert_eq!(name, name.to_lowercase());
            assert!(is_harmless_function(dialect, &name.to_uppercase()), "{dialect}: {name}");
        }
        assert!(!is_harmless_function(dialect, "sleep"));
    }
}

#[test]
fn a_name_that_sql_server_would_join_across_lines_is_refused() {
    assert_eq!(verdict(Mssql, "SELECT * FROM sys.[sql_\\\nlogins]"), "syntax");
}

#[test]
fn a_deep_query_is_parsed_wherever_the_stack_happens_to_end() {
    let is_admitted = |depth: usize| {
        let opening = "SELECT a FROM t WHERE a IN (".repeat(depth);
        let sql = format!("{opening}SELECT a FROM t{}", ")".repeat(depth));
        Guard::new(Dialect::Sqlite).admit(&sql).is_ok()
    };
    let deepest = (1..100).take_while(|it| is_admitted(*it)).last().unwrap();
    for extra in (0..256 << 10).step_by(16 << 10) {
        let thread = std::thread::Builder::new().stack_size((2 << 20) + extra);
        assert!(thread.spawn(move || is_admitted(deepest)).unwrap().join().unwrap());
    }
}
