use querent_store::StoreError;
use serde_json::json;

use crate::{OWNER, Place, add, at_once, details, job, location, names, unnamed, url_of};

on_both_engines!(
    it_needs_no_key_and_is_in_no_list_of_names,
    many_who_ask_at_once_get_one,
    registering_it_keeps_its_state,
    removing_a_source_takes_every_kind_of_record,
);

const SHOP: &str = "postgres://ann@db/shop";

async fn it_needs_no_key_and_is_in_no_list_of_names(place: Place) {
    let store = place.open().await;
    assert_eq!(store.source_at(OWNER, "demo").await.unwrap(), None);
    let demo = unnamed(&store, "demo").await;
    assert_eq!((&*demo.name, &*demo.shown_location, demo.is_registered), ("demo", "demo", false));
    assert!(!place.key_file().exists());

    assert_eq!(unnamed(&store, "demo").await, demo);
    assert_eq!(store.source_at(OWNER, "demo").await.unwrap().as_ref(), Some(&demo));
    assert_eq!(store.source_by_id(&demo.id).await.unwrap().as_ref(), Some(&demo));
    assert_eq!(store.source(OWNER, "demo").await.unwrap(), None);
    assert_eq!(names(&store).await, [""; 0]);

    let capitals = unnamed(&store, "DEMO").await;
    assert_eq!(store.source_at("bob", "demo").await.unwrap(), None);
    assert_ne!(store.unnamed_source("bob", "demo", "sqlite").await.unwrap().id, demo.id);
    assert_eq!(store.unnamed_sources(OWNER).await.unwrap(), [demo, capitals]);
}

async fn many_who_ask_at_once_get_one(place: Place) {
    let sources = at_once(&place, async |store, _| unnamed(&store, SHOP).await).await;
    assert!(sources.iter().all(|it| it.id == sources[0].id));
}

async fn registering_it_keeps_its_state(place: Place) {
    let store = place.open().await;
    let before = unnamed(&store, SHOP).await;
    store.add_memory(OWNER, Some(&before), "Totals include tax", None).await.unwrap();
    add(&store, "bank").await;
    let error = store.add_source(OWNER, "BANK", &details("shop")).await.unwrap_err();
    assert!(matches!(error, StoreError::NameTaken(_)), "{error}");
    assert_eq!(store.source_by_id(&before.id).await.unwrap().as_ref(), Some(&before));

    let shop = add(&store, "shop").await;
    assert_eq!((&shop.id, &*shop.name, shop.is_registered), (&before.id, "shop", true));
    assert_eq!((&*shop.engine, &*shop.description), ("postgres", "Sales."));
    assert_eq!(location(&store, &shop).await, url_of("shop"));
    assert_eq!(store.memories(OWNER, Some(&shop)).await.unwrap().len(), 1);
    assert_eq!(store.unnamed_sources(OWNER).await.unwrap(), []);

    let second = store.add_source(OWNER, "again", &details("shop")).await.unwrap();
    assert_ne!(second.id, shop.id);
    assert_eq!(unnamed(&store, SHOP).await, shop);
}

async fn removing_a_source_takes_every_kind_of_record(place: Place) {
    let store = place.open().await;
    let (gone, kept) = (unnamed(&store, "gone").await, unnamed(&store, "kept").await);
    let texts = [("hash".to_owned(), "text".to_owned())];
    for source in [&gone, &kept] {
        let turn = store.begin_turn(source, None, "Why?", &json!({})).await.unwrap().turn;
        store.checkpoint(&turn, 0, &json!("reply"), 1).await.unwrap();
        let entry = crate::knowledge::entry("term", "net", 1);
        store.change_knowledge(source, &[entry], &[]).await.unwrap();
        store.add_memory(OWNER, Some(source), "A fact", None).await.unwrap();
        store.learn(source, "key", "A lesson", &json!({}), "Why?", "a1").await.unwrap();
        store.want_vectors(source, "mini", &texts).await.unwrap();
        store.enqueue(source, &job("index", "")).await.unwrap();
    }
    store.remove_source(&gone).await.unwrap();
    let tables = "conversations turns checkpoints knowledge memories lessons lesson_answers \
                  vectors jobs";
    for table in tables.split(' ') {
        assert_eq!(place.query(&format!("SELECT owner FROM {table}")), [OWNER], "{table}");
    }
    for error in [
        store.begin_turn(&gone, None, "Why?", &json!({})).await.unwrap_err(),
        store.change_knowledge(&gone, &[], &[]).await.unwrap_err(),
        store.add_memory(OWNER, Some(&gone), "A fact", None).await.unwrap_err(),
        store.learn(&gone, "key", "A lesson", &json!({}), "Why?", "a2").await.unwrap_err(),
        store.want_vectors(&gone, "mini", &texts).await.unwrap_err(),
        store.enqueue(&gone, &job("index", "")).await.unwrap_err(),
    ] {
        assert!(matches!(error, StoreError::Removed(_)), "{error}");
    }
}
