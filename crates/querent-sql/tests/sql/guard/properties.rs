//! What must hold for any text at all.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use querent_sql::Dialect;
use querent_sql::guard::Guard;

use super::{cases, verdict};

const FRAGMENTS: &[&str] = &[
    "SELECT ", " FROM ", " TABLE ", " PIVOT ", " ON ", " FOR ", " IN ", " INTO ", " END ", "DROP ",
    "purge(1)", "a", "e", "q", "x", "U&", "0", "1", "é", "客", " ", "\n", "\r", "\u{a0}", "'",
    "\"", "`", "\\", "$", "$$", "--", "#", "/*", "*/", "/*!", "(", ")", "[", "]", "{", "}", ",",
    ".", ";", ":", "@", "*", "%",
];

fn dialect() -> impl Strategy<Value = Dialect> {
    select(Dialect::ALL.to_vec())
}

fn awkward_text() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..12).prop_map(|fragments| fragments.concat())
}

fn allowed_case() -> impl Strategy<Value = (Dialect, &'static str, &'static str)> {
    select(cases(include_str!("allowed.sql")))
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn nothing_panics_and_spans_lie_in_the_text(
        (dialect, sql, _) in allowed_case(),
        cut in any::<prop::sample::Index>(),
        text in awkward_text(),
    ) {
        let (start, end) = sql.split_at(sql.floor_char_boundary(cut.index(sql.len())));
        for sql in [format!("{start}{text}{end}"), format!("{start}{text}"), text] {
            match Guard::new(dialect).admit(&sql) {
                Ok(query) => prop_assert!(sql.contains(query.statement())),
                Err(refusal) => {
                    prop_assert!(refusal.span.is_none_or(|at| sql.get(at.start..at.end).is_some()));
                }
            }
        }
    }

    #[test]
    fn text_in_a_string_never_changes_the_verdict(dialect in dialect(), text in awkward_text()) {
        let literal = dialect.text_literal(&text);
        prop_assert_eq!(verdict(dialect, &format!("SELECT {literal} FROM t")), "allowed");
        let call = format!("SELECT {literal}, purge(1), {literal} FROM t");
        prop_assert_eq!(verdict(dialect, &call), "unknown-function");
    }

    #[test]
    fn a_second_statement_is_always_refused(
        (dialect, sql, _) in allowed_case(),
        second in select(&["SELECT 1", "DELETE FROM t", "END", "x"][..]),
    ) {
        // The empty comment closes any that the first statement left open.
        prop_assert_eq!(verdict(dialect, &format!("{sql} /**/\n; {second}")), "not-read-only");
    }
}
