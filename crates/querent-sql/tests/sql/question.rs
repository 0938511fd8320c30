use proptest::prelude::*;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::question::Question;

fn read(text: &str) -> Question {
    let catalog = Catalog {
        dialect: Dialect::Sqlite,
        tables: Vec::new(),
        relationships: Vec::new(),
        left_out: Vec::new(),
    };
    Question::read(
        text,
        "2025-03-12T23:30:00-07:00[America/Los_Angeles]".parse().unwrap(),
        &catalog,
    )
}

#[test]
fn periods_become_ranges_of_days() {
    for (text, expected) in [
        ("sales last month", "2025-02-01 to 2025-02-28"),
        ("last month's sales", "2025-02-01 to 2025-02-28"),
        ("orders today", "2025-03-12"),
        ("orders yesterday", "2025-03-11"),
        ("last week", "2025-03-03 to 2025-03-09"),
        ("revenue last quarter", "2024-10-01 to 2024-12-31"),
        ("revenue ytd", "2025-01-01 to 2025-03-12"),
        ("in the last 30 days", "2025-02-11 to 2025-03-12"),
        ("revenue in Q1 2025", "2025-01-01 to 2025-03-31"),
        ("the third quarter of 2024", "2024-07-01 to 2024-09-30"),
        ("in feb 97", "1997-02-01 to 1997-02-28"),
        ("sales for q3 24", "2024-07-01 to 2024-09-30"),
        ("2024 h2", "2024-07-01 to 2024-12-31"),
        ("in February 2024", "2024-02-01 to 2024-02-29"),
        ("on 28 feb 2025", "2025-02-28"),
        ("on March 3rd, 2024", "2024-03-03"),
        ("on 2024-05-06", "2024-05-06"),
        ("in november", "2024-11-01 to 2024-11-30"),
        ("since 1 july 2024", "2024-07-01 onwards"),
        ("before 2020", "up to 2019-12-31"),
        ("in 2020 or later", "2020-01-01 onwards"),
        ("between March and May 2023", "2023-03-01 to 2023-05-31"),
        ("from 2020 to 2022", "2020-01-01 to 2022-12-31"),
    ] {
        let periods: Vec<String> = read(text).periods.iter().map(ToString::to_string).collect();
        assert_eq!(periods, [expected], "{text}");
    }
}

#[test]
fn two_open_periods_keep_their_own_directions() {
    let periods = read("opened after 2013 or before 2008").periods;
    assert_eq!(
        Vec::from_iter(periods.iter().map(ToString::to_string)),
        ["2014-01-01 onwards", "up to 2007-12-31"]
    );
}

#[test]
fn words_that_only_look_like_periods_are_left_alone() {
    for text in
        ["May I see the last name of Jan?", "more than 2000 tracks", "on 03/04/2025", "31 february"]
    {
        assert_eq!(read(text).periods, [], "{text}");
    }
}

#[test]
fn numbers_are_read_in_digits_and_in_words() {
    let numbers = read("top five over 1,200.50 or 3k or 2 million in 2024").numbers;
    assert_eq!(numbers.iter().map(|it| it.value).collect::<Vec<_>>(), [5.0, 1200.5, 3000.0, 2e6]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn a_period_never_ends_before_it_starts(
        words in prop::collection::vec("last|next|9999|31|0|q4|h2|2024|feb|may|of|and|between|to|or|after|days|years|ago|quarter|30th|é|'", 0..9),
    ) {
        for period in read(&words.join(" ")).periods {
            prop_assert!(period.start.zip(period.end).is_none_or(|(start, end)| start < end), "{period:?}");
        }
    }
}
