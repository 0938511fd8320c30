//! Whatever the guard admits must be safe to handle recursively on an ordinary thread.

use std::ops::ControlFlow;
use std::thread;

use querent_sql::Dialect::{self, Duckdb, Mssql, Mysql, Postgres, Sqlite};
use querent_sql::guard::{Guard, RefusalKind};
use sqlparser::ast::{Spanned, visit_expressions};

use super::verdict;

/// A start, a piece to repeat, a middle, and a second piece to repeat as often.
const SHAPES: &[(Dialect, [&str; 4])] = &[
    (Sqlite, ["SELECT 1", "+1", "", ""]),
    (Sqlite, ["SELECT 1", "+1", " GLOB 'a'", ""]),
    (Sqlite, ["SELECT 1 WHERE a = 1", " OR a = 1", "", ""]),
    (Sqlite, ["SELECT 1, 2", " UNION SELECT 1, 2", "", ""]),
    (Sqlite, ["SELECT ", "(", "1", ")"]),
    (Sqlite, ["SELECT ", "abs(", "1", ")"]),
    (Sqlite, ["SELECT ", "- ", "1", ""]),
    (Sqlite, ["SELECT ", "CASE WHEN a THEN ", "1", " END"]),
    (Sqlite, ["SELECT ", "(SELECT ", "1", ")"]),
    (Sqlite, ["SELECT * FROM ", "(SELECT * FROM ", "t", ")"]),
    (Sqlite, ["SELECT * FROM ", "(t JOIN ", "t", ")"]),
    (Sqlite, ["", "WITH w AS (", "SELECT 1", ") SELECT 1"]),
    (Postgres, ["SELECT 1", "::int", "", ""]),
    (Postgres, ["SELECT 1::int", "[]", "", ""]),
    (Postgres, ["SELECT a", " IS NULL", "", ""]),
    (Postgres, ["SELECT * FROM t", " JOIN t", "", " ON a"]),
    (Mysql, ["SELECT 1", " DIV 1", "", ""]),
    (Duckdb, ["SELECT ", "[", "1", "]"]),
    (Duckdb, ["SELECT 1::", "STRUCT(a ", "int", ")[]"]),
    (Mssql, ["SELECT * FROM t", " PIVOT (SUM(a) FOR b IN (c)) p", "", ""]),
];

fn admit_and_handle(dialect: Dialect, sql: &str) -> bool {
    match Guard::new(dialect).admit(sql) {
        Ok(query) => {
            let tree = query.tree().clone();
            assert_eq!(&tree, query.tree());
            assert!(visit_expressions(&tree, |_| ControlFlow::<()>::Continue(())).is_continue());
            std::hint::black_box((tree.to_string(), format!("{tree:?}"), tree.span()));
            true
        }
        Err(refusal) => {
            assert_eq!(refusal.kind, RefusalKind::TooLarge, "{refusal}: {sql:.80}");
            false
        }
    }
}

#[test]
fn the_deepest_admitted_trees_fit_a_small_stack() {
    for (dialect, [start, opening, middle, closing]) in SHAPES {
        let admits = move |count: usize| {
            let sql = [start, &*opening.repeat(count), middle, &closing.repeat(count)].concat();
            admit_and_handle(*dialect, &sql)
        };
        let search = move || {
            assert!(!admits(90_000 / (opening.len() + closing.len())) && !admits(900), "{opening}");
            let counts: Vec<usize> = (1..256).collect();
            let most = counts.partition_point(|&count| admits(count));
            assert!(most >= 12, "{opening}");
        };
        thread::Builder::new().stack_size(2 << 20).spawn(search).unwrap().join().unwrap();
    }
}

#[test]
fn long_flat_queries_are_allowed_up_to_the_size_limit() {
    let list = |count| format!("SELECT a FROM t WHERE a IN (0{})", ", -1".repeat(count));
    assert_eq!(verdict(Sqlite, &list(20_000)), "allowed");
    assert_eq!(verdict(Sqlite, &list(25_000)), "too-large");

    let branches = " WHEN a = 1 AND b = 2 THEN 3".repeat(500);
    assert_eq!(verdict(Sqlite, &format!("SELECT CASE{branches} END FROM t")), "allowed");
}
