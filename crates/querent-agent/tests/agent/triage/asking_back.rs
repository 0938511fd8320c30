use querent_agent::triage::{self, Clarification};
use querent_sql::catalog::Catalog;

use super::{SHOP, catalog_of, no_tables, read};

const PHOENIXES: &str = "
    CREATE TABLE band (name TEXT);
    INSERT INTO band VALUES ('Phoenix'), ('Muse');
    CREATE TABLE venue (seats INT, city TEXT);
    INSERT INTO venue VALUES (90, 'Phoenix'), (50, 'Leeds'), (20, 'Leeds');
    CREATE TABLE fan (home_city TEXT);
    INSERT INTO fan VALUES ('Leeds'), ('York');";

fn asked(text: &str, catalog: &Catalog, context: &[&str]) -> Option<Clarification> {
    triage::ambiguity(&read(text, catalog), catalog, context)
}

#[test]
fn a_ranking_with_no_measure_offers_the_measures() {
    let found = asked("Who are our best customers?", &SHOP, &[]).unwrap();
    assert_eq!(found.question, "By what should the customers be ranked?");
    for choice in [
        "Which 10 customers have the highest sum of invoice total?",
        "Which 10 customers have the most invoices?",
    ] {
        assert!(found.choices.iter().any(|it| it == choice), "{found:?}");
    }
}

#[test]
fn choices_keep_the_count_the_direction_and_the_filter() {
    for (question, choice) in [
        ("top 3 customers in 2024 please", "Which 3 customers have the most invoices in 2024?"),
        ("worst customer in Brazil", "Which customer in Brazil has the fewest invoices?"),
    ] {
        let found = asked(question, &SHOP, &[]).unwrap();
        assert!(found.choices.iter().any(|it| it == choice), "{found:?}");
    }
}

#[test]
fn a_measure_a_rating_or_the_context_settles_a_ranking() {
    assert_eq!(asked("top customers by revenue", &SHOP, &[]), None);
    assert_eq!(asked("best products", &SHOP, &[]), None, "reviews have stars");
    assert_eq!(asked("best customers", &SHOP, &["Our best customers spend over 100"]), None);
    assert_eq!(asked("top 5 customers", &SHOP, &["invoice total per customer"]), None);
}

#[test]
fn a_value_of_two_kinds_offers_both() {
    let found = asked("Revenue for Phoenix?", &catalog_of(PHOENIXES), &[]).unwrap();
    assert_eq!(found.question, "Does \"Phoenix\" mean the band or the venue city?");
    assert_eq!(
        found.choices,
        ["Revenue for the band Phoenix?", "Revenue for the venue city Phoenix?"]
    );
}

#[test]
fn a_value_is_settled_by_a_name_by_the_context_or_by_being_of_one_kind() {
    let catalog = catalog_of(PHOENIXES);
    assert_eq!(asked("How many seats in Phoenix?", &catalog, &[]), None);
    assert_eq!(asked("Revenue for Phoenix?", &catalog, &["List the bands"]), None);
    assert_eq!(asked("Revenue for Leeds?", &catalog, &[]), None);
}

#[test]
fn rewordings_stay_near_the_question() {
    let offered = triage::rewordings(&read("How happy are customers in Brazil?", &SHOP), &SHOP);
    assert_eq!(offered[0], "How many customers have the country Brazil?");
    assert!(offered.iter().all(|it| it.contains("customer")), "{offered:?}");

    let offered = triage::rewordings(&read("Is the price of products fair?", &SHOP), &SHOP);
    assert_eq!(offered[0], "Which 5 products have the highest price?");
}

#[test]
fn rewordings_never_repeat_the_question() {
    let catalog = catalog_of("CREATE TABLE note (body TEXT)");
    let question = read("how many notes are there", &catalog);
    assert_eq!(triage::rewordings(&question, &catalog), ["Show 10 notes.", "List all notes."]);
    assert!(triage::rewordings(&question, &no_tables()).is_empty());
}
