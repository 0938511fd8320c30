//! Ranking by words, stored values and relationships.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

#[tokio::test]
async fn names_match_whatever_their_case_inflection_and_joining() {
    let folder = Folder::with(MUSIC);
    let run = folder.run(None).await;
    for (words, table, columns) in [
        ("What are the salaries?", "employee", vec!["salary"]),
        ("Show the full names", "Customer", vec!["FullName"]),
        ("earliest birth date", "Customer", vec!["birthdate"]),
        ("year of birth", "Customer", vec!["birthdate"]),
        ("How much was refunded?", "refund", vec![]),
    ] {
        let report = run.find(words).await;
        assert_eq!(report.tables[0].name, table, "{words}");
        assert_eq!(report.tables[0].columns, columns, "{words}");
    }
    for words in ["What is the weather like?", "?!", "'", "天気 \u{0} İ"] {
        assert_eq!(names(&run.find(words).await), [""; 0], "{words}");
    }
}

#[tokio::test]
async fn a_stored_value_leads_to_its_table_however_it_is_spelled() {
    let folder = Folder::with(MUSIC);
    let run = folder.run(None).await;
    for (words, table, column, value) in [
        ("Who is in brazil?", "Customer", "country", "Brazil"),
        ("the Portuguese", "Customer", "country", "Portugal"),
        ("Who is in Portugl?", "Customer", "country", "Portugal"),
        ("any hiphop", "genre", "label", "Hip Hop/Rap"),
    ] {
        let report = run.find(words).await;
        assert_eq!((names(&report)[0], &*report.tables[0].columns[0]), (table, column), "{words}");
        let found = &report.values[0];
        assert_eq!((&*found.table, &*found.column, &*found.value), (table, column, value));
    }
}

#[tokio::test]
async fn the_tables_that_join_two_matches_stand_between_them() {
    let neighbours = filler("spare", 20).replace("INTEGER", "REFERENCES Customer");
    let folder = Folder::with(&(neighbours + MUSIC));
    let run = folder.run(None).await;
    let words = "Which genres do customers in Brazil like?";
    assert_eq!(
        names(&run.find(words).await)[..5],
        ["Customer", "invoice", "line", "track", "genre"]
    );
    let (cut, _) = run.search(Search { words, limit: 2, wait: LONG }).await;
    assert_eq!(names(&cut), ["Customer", "genre"]);
}

#[tokio::test]
async fn of_two_namesakes_the_one_beside_the_other_matches_wins() {
    let folder = Folder::with(
        "CREATE TABLE old_member (id INTEGER PRIMARY KEY);
         CREATE TABLE new_member (id INTEGER PRIMARY KEY);
         CREATE TABLE loan (who INTEGER REFERENCES new_member, fine REAL)",
    );
    let report = folder.run(None).await.find("fines by member").await;
    assert_eq!(names(&report)[2], "old_member");
}

#[tokio::test]
async fn a_caller_finds_no_table_or_value_that_is_left_out() {
    let folder = Folder::with(MUSIC);
    let mut run = folder.run(None).await;
    assert_eq!(run.find("customers in Brazil").await.values.len(), 1);
    run.caller.tables.exclude = vec!["customer".to_owned()];
    let report = run.find("customers in Brazil").await;
    assert!(report.tables.is_empty() && report.values.is_empty(), "{report:?}");
}

#[tokio::test]
async fn any_words_give_distinct_tables_in_order_and_within_the_limit() {
    let folder = Folder::with(MUSIC);
    let run = folder.run(Some(&Ideas::named("one"))).await;
    let words = "((customer|genre|paid|staff|Brazil|track|refunds|the|2024|\\PC{1,6}) ){0,8}x";
    let mut runner = TestRunner::deterministic();
    for _ in 0..200 {
        let (words, limit) = (words, 1..9_usize).new_tree(&mut runner).unwrap().current();
        let (report, _) = run.search(Search { words: &words, limit, wait: LONG }).await;
        let distinct: std::collections::HashSet<&str> = names(&report).into_iter().collect();
        assert!(distinct.len() == report.tables.len() && distinct.len() <= limit, "{words}");
        assert!(report.tables.is_sorted_by(|a, b| a.score >= b.score), "{words}");
        assert!(report.tables.iter().all(|it| it.score > 0.0 && it.score <= 1.0), "{words}");
        assert!(report.values.iter().all(|it| distinct.contains(&*it.table)), "{words}");
    }
}

#[tokio::test]
async fn a_value_that_every_table_holds_ranks_none_and_is_still_found() {
    let table =
        |name| format!("CREATE TABLE {name} (state TEXT); INSERT INTO {name} VALUES ('overdue');");
    let names_of_all = (0..510).map(|it| format!("t{it}")).chain(["parcel".to_owned()]);
    let folder = Folder::with(&names_of_all.map(table).collect::<String>());
    let report = folder.run(None).await.find("overdue parcels").await;
    assert_eq!((names(&report), report.values[0].value.as_str()), (vec!["parcel"], "overdue"));
}
