use std::sync::Mutex;
use std::time::Duration;

use querent_sources::profile::{Plan, enrich};
use querent_sql::catalog::Catalog;
use tokio_util::sync::CancellationToken;

use crate::Scratch;

const SHOP: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, country TEXT, joined TEXT, points TEXT, zip TEXT);
    INSERT INTO customers VALUES (1, 'Chile', '31/01/2024', '9', '01234'), (2, 'Chile', '02/03/2024', '10', '20000'),
      (3, NULL, NULL, '', '30000');
    CREATE TABLE teams (id INTEGER PRIMARY KEY);
    INSERT INTO teams VALUES (1), (2);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, billing_customer_id INT, team_id INT, quantity INT);
    INSERT INTO orders VALUES (1, 1, 70, 1), (2, 1, 80, 2), (3, 3, 1, 3);";

/// The catalog, and the tables that had to be read for it.
async fn profiled(scratch: &Scratch, seconds: u64, focus: &str) -> (Catalog, Vec<String>) {
    let (source, cancel) = (scratch.open().await.unwrap(), CancellationToken::new());
    let mut catalog = source.introspect(&cancel).await.unwrap();
    let read = Mutex::new(Vec::new());
    let report = |table: &str| read.lock().unwrap().push(table.to_owned());
    let folder = scratch.folder.path().join("profiles");
    let plan =
        Plan { folder: &folder, budget: Duration::from_secs(seconds), focus, report: &report };
    enrich(&*source, &mut catalog, &plan, &cancel).await.unwrap();
    (catalog, read.into_inner().unwrap())
}

#[tokio::test]
async fn it_learns_nulls_values_and_formats() {
    let (catalog, _) = profiled(&Scratch::with(SHOP), 600, "").await;
    let profile = catalog.tables[0].profile.as_ref().unwrap();
    let [id, country, joined, points, zip] = &profile.columns[..] else { panic!() };
    assert!(profile.complete && profile.rows == 3 && id.unique);
    assert!(country.nulls == 1 && country.holds("Chile") && !country.holds("chile"));
    assert_eq!(joined.date_format.unwrap().pattern(), "DD/MM/YYYY");
    assert_eq!(joined.date_range.unwrap().1.to_string(), "2024-03-02");
    assert!(points.numbers_as_text && !zip.numbers_as_text);
}

#[tokio::test]
async fn a_relationship_needs_both_a_name_and_overlapping_values() {
    let (catalog, _) = profiled(&Scratch::with(SHOP), 600, "").await;
    let pairs = catalog.relationships.iter().flat_map(|it| it.pairs());
    let found: Vec<_> =
        pairs.map(|(child, parent)| (catalog.name_of(child), catalog.name_of(parent))).collect();
    assert_eq!(found, [("orders.billing_customer_id".to_owned(), "customers.id".to_owned())]);
}

#[tokio::test]
async fn it_is_cached_until_the_data_changes_and_starts_with_the_question() {
    let scratch = Scratch::with(SHOP);
    assert_eq!(profiled(&scratch, 600, "each order").await.1, ["orders", "customers", "teams"]);
    let (catalog, read) = profiled(&scratch, 600, "").await;
    assert!(read.is_empty() && catalog.relationships.len() == 1);

    scratch
        .writer()
        .execute_batch("INSERT INTO customers (country) VALUES ('Peru'); CREATE TABLE more (n)")
        .unwrap();
    let (stale, read) = profiled(&scratch, 0, "").await;
    assert!(
        read.is_empty()
            && stale.tables[0].profile.is_some()
            && !stale.tables[0].is_fully_profiled()
    );
    let (fresh, _) = profiled(&scratch, 600, "").await;
    assert!(fresh.tables[0].column_profile(1).unwrap().holds("Peru"));
}

#[tokio::test]
async fn a_damaged_cache_is_rebuilt() {
    let scratch = Scratch::with(SHOP);
    profiled(&scratch, 600, "").await;
    for file in std::fs::read_dir(scratch.folder.path().join("profiles")).unwrap() {
        std::fs::write(file.unwrap().path(), "{\"version\":").unwrap();
    }
    assert_eq!(profiled(&scratch, 600, "").await.1.len(), 3);
}

#[tokio::test]
async fn a_large_table_is_sampled_from_end_to_end_and_proves_no_key() {
    let scratch = Scratch::with(
        "CREATE TABLE event (n INT);
         WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 150000) INSERT INTO event SELECT n FROM r",
    );
    let table = profiled(&scratch, 600, "").await.0.tables.remove(0);
    assert!(!table.is_fully_profiled() && table.keys().is_empty());
    assert_eq!(table.profile.as_ref().unwrap().table_rows, Some(150_000));
    assert_eq!(table.column_profile(0).unwrap().number_range, Some((1.0, 150_000.0)));
}
