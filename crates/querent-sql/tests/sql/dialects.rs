//! The binder's rules for case, quoting and aliases, on a catalog with no database behind it.

use std::sync::Arc;

use querent_sql::Dialect::{self, Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use querent_sql::catalog::{Catalog, Column, Table};
use querent_sql::check::{Checked, Inspection, Step, Subject};
use querent_sql::guard::Guard;

fn checked(dialect: Dialect, sql: &str) -> Checked {
    let table = |name: &str, columns: &[&str]| Table {
        name: name.to_owned(),
        columns: columns
            .iter()
            .map(|it| Column { name: it.to_string(), ..Column::default() })
            .collect(),
        ..Table::default()
    };
    let tables = vec![
        table("Sales", &["Amount", "region"]),
        table("plain", &["n", "born"]),
        table("LOUD", &["N"]),
    ];
    let catalog =
        Arc::new(Catalog { dialect, tables, relationships: Vec::new(), left_out: Vec::new() });
    let guard = Guard::new(dialect);
    let query = guard.admit(sql).unwrap();
    let mut inspection =
        Inspection::checking(Subject { catalog, guard, question: None, clock: None }, query);
    loop {
        match inspection.advance() {
            Step::Probe(probes) => {
                probes.iter().for_each(|it| inspection.record(it, Ok(Vec::new())))
            }
            Step::Done(checked) => return checked,
        }
    }
}

#[test]
fn names_resolve_by_each_dialects_rules() {
    for (dialect, sql, is_sound) in [
        (Sqlite, "SELECT \"AMOUNT\" FROM [sales]", true),
        (Duckdb, "SELECT \"amount\" + 1 AS a, a + 1 FROM sales", true),
        (Mysql, "SELECT `amount` AS a FROM Sales HAVING a > 1", true),
        (Mssql, "SELECT DATEPART(quarter, [BORN]) FROM PLAIN", true),
        (Postgres, "SELECT N, \"Amount\" FROM Plain CROSS JOIN \"Sales\"", true),
        (Oracle, "SELECT n, SYSDATE FROM loud WHERE ROWNUM < 2", true),
        (Sqlite, "SELECT n AS a FROM plain WHERE a > 1", true),
        (Postgres, "SELECT n AS a FROM plain WHERE a > 1", false),
        (Mssql, "SELECT n AS a FROM plain GROUP BY a", false),
        (Postgres, "SELECT \"N\" FROM plain", false),
        (Oracle, "SELECT 1 FROM plain", false),
        (Postgres, "WITH \"W\" AS (SELECT 1 AS one) SELECT one FROM W", false),
    ] {
        let findings = checked(dialect, sql).findings;
        assert_eq!(findings.is_empty(), is_sound, "{dialect}: {sql}: {findings:?}");
    }
}

#[test]
fn a_mend_quotes_what_the_engine_would_fold() {
    let mended = checked(Postgres, "SELECT Amount FROM Sales").query;
    assert_eq!(mended.sql(), "SELECT \"Amount\" FROM \"Sales\"");
}

#[test]
fn syntax_that_only_the_guard_reads_is_marked_unchecked() {
    let findings = checked(Duckdb, "PIVOT Sales ON region USING sum(Amount)").findings;
    assert_eq!(findings.iter().map(|it| it.code).collect::<Vec<_>>(), ["unchecked"]);
}
