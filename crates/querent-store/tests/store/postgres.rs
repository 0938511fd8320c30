use querent_store::{FORMAT_VERSION, Store, StoreSettings};
use querent_testing::{PASSWORD, eventually};

use crate::{Place, add, assert_all_open, key};

fn settings(place: &Place, url: String) -> StoreSettings {
    StoreSettings { url: Some(url.into()), ..place.settings() }
}

#[tokio::test]
async fn it_keeps_to_its_schema() {
    let place = Place::postgres();
    let database = place.database.as_ref().unwrap();
    database.execute("CREATE TABLE sources (name text); INSERT INTO sources VALUES ('theirs')");
    let store = place.open_with(&[&key('a')]).await;
    add(&store, "shop").await;

    let tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'";
    assert_eq!(database.execute(tables), "sources");
    assert_eq!(database.execute("SELECT name FROM public.sources"), "theirs");
    assert_eq!(database.execute("SELECT name FROM querent.sources"), "shop");
    assert!(!place.home().exists());
    let shown = format!("{} (format {FORMAT_VERSION})", database.url_as("admin"));
    assert_eq!(store.describe(), shown);
    assert!(!format!("{store:?}").contains(PASSWORD));
}

#[tokio::test]
async fn owning_the_schema_is_enough() {
    let place = Place::postgres();
    let database = place.database.as_ref().unwrap();
    database.execute("CREATE ROLE keeper LOGIN PASSWORD 'hunter2'");
    let settings = settings(&place, database.url_as("keeper:hunter2"));
    let error = Store::open(&settings).await.unwrap_err().to_string();
    assert!(error.contains("permission denied") && error.contains("owns the schema"), "{error}");

    database.execute("CREATE SCHEMA querent AUTHORIZATION keeper");
    let store = Store::open(&settings).await.unwrap();
    add(&store, "shop").await;
    assert_all_open(&store, 1).await;
}

#[tokio::test]
async fn commits_wait_for_the_disk_whatever_the_default() {
    let place = Place::postgres();
    drop(place.open().await);
    let name = place.query("SELECT current_database()").concat();
    place.execute(&format!(
        "ALTER DATABASE {name} SET synchronous_commit = off; \
         ALTER TABLE sources ADD setting text DEFAULT current_setting('synchronous_commit')"
    ));
    add(&place.open().await, "shop").await;
    assert_eq!(place.query("SELECT setting FROM sources"), ["local"]);
}

#[tokio::test]
async fn a_bad_url_is_explained_without_its_password() {
    let place = Place::postgres();
    let wrong = place.database.as_ref().unwrap().url_as("admin:hunter2");
    for (url, expected) in [
        (wrong.clone(), "refused the login"),
        (wrong.replace("postgres://", "mysql://"), "--store takes a PostgreSQL URL"),
        ("password=hunter2".to_owned(), "--store takes a PostgreSQL URL"),
    ] {
        let error = Store::open_if_present(&settings(&place, url)).await.unwrap_err();
        let shown = format!("{error} {error:?}");
        assert!(shown.contains(expected) && !shown.contains("hunter2"), "{shown}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_connection_is_replaced() {
    let place = Place::postgres();
    let store = place.open().await;
    add(&store, "shop").await;
    let ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity \
                  WHERE datname = current_database() AND pid <> pg_backend_pid()";
    eventually("the store's connections end", || place.query(ending).is_empty());
    add(&store, "bank").await;
    assert_all_open(&store, 2).await;
}
