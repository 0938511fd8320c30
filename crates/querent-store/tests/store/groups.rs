//! Transactions that meet in one process, and are committed together on SQLite.

use std::task::Poll;

use querent_store::{SourceRecord, Store, StoreError};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{Place, add, job, unnamed};

const WRITERS: usize = 60;

/// Every third fails halfway, where a trigger says `RAISE(action)`. Returns those that were saved.
async fn begin_turns(place: &Place, store: &Store, action: &str) -> Vec<String> {
    let shop = unnamed(store, "shop").await;
    place.execute(&format!(
        "CREATE TRIGGER doom BEFORE INSERT ON turns WHEN NEW.question LIKE 'doomed%' \
         BEGIN SELECT RAISE({action}, 'no'); END"
    ));
    let writers = (0..WRITERS).map(|number| {
        let (store, shop, file) = (store.clone(), shop.clone(), place.file());
        let question = format!("{} {number:02}", if number % 3 == 1 { "doomed" } else { "fine" });
        async move {
            store.begin_turn(&shop, None, &question, &json!({})).await.ok()?;
            let other = rusqlite::Connection::open(file).unwrap();
            let select = "SELECT question FROM turns WHERE question = ?1";
            Some(other.query_row(select, [question], |it| it.get(0)).unwrap())
        }
    });
    let mut saved =
        Vec::from_iter(JoinSet::from_iter(writers).join_all().await.into_iter().flatten());
    saved.sort();
    assert_eq!(place.query("SELECT title FROM conversations ORDER BY 1"), saved);
    saved
}

/// A frame of the log that ends a commit has the database's size in its header.
fn commits(place: &Place) -> usize {
    let log = std::fs::read(place.home().join("store.sqlite-wal")).unwrap();
    log[32..].chunks(24 + 4096).filter(|frame| frame[4..8] != [0; 4]).count()
}

#[tokio::test]
async fn writers_share_a_commit_and_one_that_fails_takes_no_other() {
    let place = Place::sqlite();
    let store = place.open().await;
    assert_eq!(begin_turns(&place, &store, "ABORT").await.len(), WRITERS / 3 * 2);
    assert!(commits(&place) < 10, "{}", commits(&place));
}

#[tokio::test]
async fn when_a_whole_group_is_undone_none_of_it_is_reported_saved() {
    let place = Place::sqlite();
    let store = place.open().await;
    assert!(begin_turns(&place, &store, "ROLLBACK").await.len() < WRITERS / 3 * 2);
    add(&store, "bank").await;
}

#[tokio::test]
async fn a_writer_that_is_dropped_leaves_all_or_nothing_and_takes_no_other() {
    let place = Place::sqlite();
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    let mut writers = JoinSet::new();
    for number in 0..WRITERS {
        let (kept, dropped, source) = (store.clone(), store.clone(), shop.clone());
        writers.spawn(async move { kept.enqueue(&source, &job("a", &number.to_string())).await });
        writers.spawn(async move {
            let (name, mut polls) = (format!("bank{number}"), 0);
            let mut adding = Box::pin(add(&dropped, &name));
            std::future::poll_fn(|context| {
                polls += 1;
                match polls > number % 12 {
                    true => Poll::Ready(Ok(())),
                    false => adding.as_mut().poll(context).map(|_| Ok(())),
                }
            })
            .await
        });
    }
    writers.join_all().await.into_iter().for_each(Result::unwrap);
    add(&store, "last").await;
    assert_eq!(place.query("SELECT key FROM jobs").len(), WRITERS);
    let added = place.query("SELECT name FROM sources WHERE is_registered = 1").len();
    assert!((2..WRITERS).contains(&added), "{added}");
    crate::assert_all_open(&store, added).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_process_that_never_stops_writing_lets_another_in() {
    async fn write_for_ever(store: Store, shop: SourceRecord) -> Result<(), StoreError> {
        loop {
            store.begin_turn(&shop, Some("monday"), "Why?", &json!({})).await?;
            store.remove_conversation(&shop.owner, "monday").await?;
        }
    }
    let place = Place::sqlite();
    let (busy, other) = (place.open().await, place.open().await);
    let shop = unnamed(&busy, "shop").await;
    let mut writers =
        JoinSet::from_iter((0..8).map(|_| write_for_ever(busy.clone(), shop.clone())));
    for number in 0..3 {
        unnamed(&busy, &format!("own{number}")).await;
        unnamed(&other, &format!("bank{number}")).await;
    }
    assert!(writers.try_join_next().is_none());
}
