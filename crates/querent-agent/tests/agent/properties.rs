//! The cases, with their words shuffled about, must keep the checker's promises.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use querent_agent::{Dialect, guard_only};
use querent_testing::fuzz;

use crate::{Shop, cases};

const QUESTIONS: [&str; 4] = [
    "how many customers bought both Tea and Mocha in q1 2025",
    "the different products that are not in Brazil, including zero",
    "the lowest average of at least 2 last month",
    "Kunden in Lund",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

#[test]
fn a_mend_passes_the_guard_and_mending_again_changes_nothing() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (shop, cases) = (runtime.block_on(Shop::open()), cases());
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit() || c == '\'')
            && !word.contains(['(', ')', ','])
    };
    let names: Vec<&str> = cases.iter().flat_map(|it| it.sql.split(' ')).filter(is_name).collect();
    let mended = std::cell::Cell::new(0);

    let strategy = (
        any::<Index>(),
        any::<Index>(),
        prop::collection::vec(any::<(Index, Index)>(), 0..3),
        0..3u8,
    );
    let property = |(case, question, swaps, wrapping): (Index, Index, Vec<(Index, Index)>, u8)| {
        let case = case.get(&cases);
        let mut words: Vec<&str> = case.sql.split(' ').collect();
        let places: Vec<usize> = (0..words.len()).filter(|at| is_name(&words[*at])).collect();
        // A swap could make a recursion endless, and each run of it would wait for the timeout.
        if !case.sql.contains("RECURSIVE") {
            swaps.iter().for_each(|(place, name)| words[*place.get(&places)] = *name.get(&names));
        }
        let sql = match wrapping {
            0 => words.join(" "),
            1 => format!("WITH w AS ({}) SELECT * FROM w", words.join("\n  ")),
            _ => format!(
                "SELECT c.city FROM staff s JOIN customer c ON c.rep_id = s.id WHERE EXISTS ({})",
                words.join(" ")
            ),
        };
        let question = *question.get(&[
            case.question,
            None,
            Some(QUESTIONS[0]),
            Some(QUESTIONS[1]),
            Some(QUESTIONS[2]),
            Some(QUESTIONS[3]),
        ]);
        let report = runtime.block_on(shop.check(&sql, question));
        prop_assert!(
            report
                .findings
                .iter()
                .filter_map(|it| it.span)
                .all(|it| sql.get(it.start..it.end).is_some()),
            "{sql}"
        );
        if let Some(fixed) = report.fixed_sql {
            mended.set(mended.get() + 1);
            prop_assert!(guard_only(Dialect::Sqlite, &[], &fixed).allowed, "{fixed}");
            prop_assert_eq!(
                runtime.block_on(shop.check(&fixed, question)).fixed_sql,
                None,
                "{} {:?}",
                sql,
                question
            );
            let ran = runtime.block_on(shop.rows(&sql)).is_ok();
            prop_assert!(
                !ran || runtime.block_on(shop.rows(&fixed)).is_ok(),
                "{sql} became {fixed}"
            );
        }
        Ok(())
    };
    let rounds = fuzz::scaled(300);
    TestRunner::new(config(rounds as u32)).run(&strategy, property).unwrap();
    assert!(mended.get() > rounds / 7, "only {} queries were mended", mended.get());
}

#[test]
fn the_deepest_queries_that_the_guard_admits_are_checked() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let shop = runtime.block_on(Shop::open());
    let shapes: [fn(usize) -> String; 3] = [
        |size| {
            format!(
                "SELECT id FROM customer WHERE {}country = 'brazil'",
                "id + 1 > 0 AND ".repeat(size)
            )
        },
        |size| {
            format!(
                "{}SELECT id FROM customer WHERE country = 'brazil'",
                "SELECT id FROM staff UNION ".repeat(size)
            )
        },
        |size| {
            format!(
                "{}SELECT id FROM customer WHERE country = 'brazil'{}",
                "SELECT id FROM customer WHERE id IN (".repeat(size),
                ")".repeat(size)
            )
        },
    ];
    for shape in shapes {
        let sizes: Vec<usize> = (1..1000).collect();
        let largest =
            sizes.partition_point(|size| guard_only(Dialect::Sqlite, &[], &shape(*size)).allowed);
        assert!(
            largest < 999
                && runtime.block_on(shop.check(&shape(largest), None)).fixed_sql.is_some()
        );
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn what_is_extracted_was_in_the_reply(pieces in prop::collection::vec("SELECT |a| FROM t|;|```|sql|\n|'|é|</think>|--|`|\\[SQL\\]|DROP |:|/\\*", 0..14)) {
        let reply = pieces.concat();
        let sql = querent_agent::reply::extract(&reply, &querent_sql::guard::Guard::new(Dialect::Sqlite));
        prop_assert!(sql.is_none_or(|it| reply.contains(&it)));
    }
}
