//! The guard's scan, as it serves those who read SQL that may not run.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use querent_sql::Dialect::{Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite};
use querent_sql::guard::lexemes;

#[test]
fn quotes_and_comments_follow_the_dialect() {
    for (dialect, sql, expected) in [
        (Sqlite, "[it's] = 'a''b' -- c", "QuotedName it's, Mark =, Text a'b"),
        (Sqlite, ":a 1x 'b", "Mark :, Word a, Number 1x, Unread 'b"),
        (Postgres, r"E'a\'b' /* /* c */ d */ $é$e$é$", r"Word E, Text a\'b, Text e"),
        (Mysql, "`a``b` # it's", "QuotedName a`b"),
        (Oracle, "q'[it's]' a", "Word q, Text [it's], Word a"),
    ] {
        let read = lexemes(dialect, sql).into_iter().filter(|it| !it.is_blank());
        let read = Vec::from_iter(read.map(|it| format!("{:?} {}", it.kind, it.unquoted())));
        assert_eq!(read.join(", "), expected);
    }
}

#[test]
fn nothing_of_any_text_is_lost() {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let characters = Vec::from_iter("''\"`[]$\\-/*#:&eqU1.é \n\0".chars());
    let texts = prop::collection::vec(prop::sample::select(characters), 0..16);
    let property = |characters: Vec<char>| {
        let sql = String::from_iter(characters);
        for dialect in [Duckdb, Mssql, Mysql, Oracle, Postgres, Sqlite] {
            let read = lexemes(dialect, &sql);
            prop_assert_eq!(&String::from_iter(read.iter().map(|it| it.text)), &sql);
            prop_assert!(read.iter().all(|it| it.unquoted().len() <= it.text.len()));
        }
        Ok(())
    };
    TestRunner::new(config).run(&texts, property).unwrap();
}
