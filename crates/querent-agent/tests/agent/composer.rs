//! Queries that rules compose from a question, and their account of any query.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use querent_agent::{CancellationToken, Events};
use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::compose::{Account, Composed, account, compose};
use querent_sql::guard::Guard;
use querent_sql::plan::Term;
use querent_sql::question::Question;

use crate::Shop;
use crate::engines::shop_on;

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cases = include_str!("../cases/composed.sql").split("\n\n").skip(1);
    cases.map(|it| it.strip_prefix("-- ").unwrap().split_once('\n').unwrap())
}

fn read(text: &str, catalog: &Catalog) -> Question {
    Question::read(text, "2025-03-12T10:00:00+00:00[UTC]".parse().unwrap(), catalog)
}

fn composed(text: &str, catalog: &Catalog) -> Option<Composed> {
    compose(&read(text, catalog), catalog)
}

/// Sorted, and with numbers in one form.
async fn rows(shop: &Shop, sql: &str) -> Result<Vec<String>, String> {
    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let running = shop.querent.run_sql(&shop.caller, &shop.database, sql, None, &events, &cancel);
    let outcome = running.await.unwrap();
    let cell = |it: &querent_agent::Value| match it.number() {
        Some(number) => format!("{number:.2}"),
        None => it.to_string(),
    };
    let row = |cells: &Vec<_>| Vec::from_iter(cells.iter().map(cell)).join(", ");
    let mut rows = Vec::from_iter(outcome.result.rows.iter().map(row));
    rows.sort();
    outcome.message.map_or(Ok(rows), Err)
}

async fn cases_hold_on(shop: Shop) {
    let (sqlite, catalog, mut faults) = (Shop::open().await, shop.catalog().await, Vec::new());
    for (question, right) in cases() {
        let Some(Composed { sql, unread, .. }) = composed(question, &catalog) else {
            faults.push(format!("{question}\n  no query"));
            continue;
        };
        let (given, right) = (rows(&shop, &sql).await, rows(&sqlite, right).await.unwrap());
        if given.as_ref() != Ok(&right) || !unread.is_empty() {
            faults.push(format!("{question}\n  {sql}\n  {given:?}, not {right:?}; {unread:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[tokio::test]
async fn the_cases_hold_on_sqlite() {
    cases_hold_on(Shop::open().await).await;
}

#[tokio::test]
async fn the_cases_hold_on_the_other_engines() {
    for engine in ["postgres", "mysql", "duckdb"] {
        cases_hold_on(shop_on(engine, |_| ()).await).await;
    }
}

#[tokio::test]
async fn what_is_passed_over_or_assumed_is_told() {
    let catalog = Shop::open().await.catalog().await;
    let passed_over = composed("how many disloyal customers are there", &catalog).unwrap();
    assert_eq!(passed_over.unread, ["disloyal"]);
    assert_eq!(
        composed("revenue last month", &catalog).unwrap().assumptions,
        ["\"revenue\" is taken to go by invoice.total."]
    );
}

#[tokio::test]
async fn a_table_with_no_key_is_not_grouped_by_its_whole_row() {
    let shop = Shop::open().await;
    let composed = composed("Who is on duty 2 days after Monday?", &shop.catalog().await);
    assert!(composed.is_none_or(|it| !it.sql.contains("* HAVING")));
}

#[tokio::test]
async fn an_account_names_what_a_query_lacks_and_what_it_adds() {
    let catalog = Shop::open().await.catalog().await;
    let account_of = |question: &str, sql: &str| {
        let query = Guard::new(catalog.dialect).admit(sql).unwrap();
        account(&read(question, &catalog), &catalog, &query).unwrap()
    };
    let question = "What is the average price of products in the Tea category?";
    let whole = "SELECT AVG(price) FROM product p JOIN category c ON c.id = p.category_id \
        WHERE c.name = 'Tea'";
    assert_eq!(account_of(question, whole), Account::default());
    assert_eq!(account_of(question, &whole.replace("AVG", "SUM")).unmet, ["average"]);
    assert_eq!(account_of(question, "SELECT AVG(price) FROM product").unmet, ["tea", "category"]);
    assert_eq!(account_of(question, &format!("{whole} AND grams > 9")).unasked, ["product.grams"]);
}

#[test]
fn any_words_give_a_query_that_runs_or_none() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let shop = runtime.block_on(Shop::open());
    let catalog = runtime.block_on(shop.catalog());
    let odd = ["'", "\"it's\"", "é", "--", "1e999", "0", "-3", ",", ".", "%", "not", "each"];
    let words = Vec::from_iter(cases().flat_map(|it| it.0.split(' ')).chain(odd));
    let config = ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let queries = std::cell::Cell::new(0);
    let property = |words: Vec<&str>| {
        if let Some(Composed { sql, .. }) = composed(&words.join(" "), &catalog) {
            queries.set(queries.get() + 1);
            let outcome = runtime.block_on(shop.rows(&sql));
            prop_assert!(outcome.is_ok(), "{sql}: {outcome:?}");
        }
        Ok(())
    };
    let questions = prop::collection::vec(prop::sample::select(words), 0..12);
    TestRunner::new(config).run(&questions, property).unwrap();
    assert!(queries.get() > 100, "only {} questions gave a query", queries.get());
}

#[test]
fn an_amount_reads_its_discount() {
    let [price, quantity, discount] = [0, 1, 2].map(|column| ColumnId { table: 0, column });
    let amount = Term::Amount { price, quantity, discount: Some(discount) };
    assert_eq!(amount.columns(), [price, quantity, discount]);
}
