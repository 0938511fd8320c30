use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use querent_store::KnowledgeRecord;
use serde_json::json;

use crate::{CROWD, Place, at_once, long_text, unnamed};

on_both_engines!(
    it_behaves_as_a_map_whose_version_rises_with_each_change,
    thousands_of_entries_and_long_keys_fit,
    changes_at_once_each_raise_the_version,
);

pub fn entry(kind: &str, key: &str, body: usize) -> KnowledgeRecord {
    let (kind, key, updated_at) = (kind.to_owned(), key.to_owned(), Default::default());
    KnowledgeRecord { kind, key, body: json!(body), origin: None, base: None, updated_at }
}

async fn it_behaves_as_a_map_whose_version_rises_with_each_change(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (unnamed(&store, "shop").await, unnamed(&store, "bank").await);
    let name = || ("a|ab", "b?|B");
    let content = (0..2_usize, proptest::option::of("x"), proptest::option::of("y"));
    let changes = (vec((name(), content), 0..4), vec(name(), 0..2));
    let (mut runner, mut expected, mut version) = (TestRunner::deterministic(), BTreeMap::new(), 0);
    for _ in 0..60 {
        let (put, remove) = changes.new_tree(&mut runner).unwrap().current();
        let before = expected.clone();
        expected.retain(|name, _| !remove.contains(name));
        let has_removed = expected != before;
        expected.extend(put.clone());
        let put = put.into_iter().map(|((kind, key), (body, origin, base))| KnowledgeRecord {
            origin,
            base,
            ..entry(&kind, &key, body)
        });
        store.change_knowledge(&shop, &Vec::from_iter(put), &remove).await.unwrap();

        let found = store.knowledge(&shop).await.unwrap().into_iter();
        let found = found.map(|it| json!([[it.kind, it.key], [it.body, it.origin, it.base]]));
        assert_eq!(json!(Vec::from_iter(found)), json!(Vec::from_iter(&expected)));
        version += i64::from(has_removed || expected != before);
        assert_eq!(store.knowledge_version(&shop).await.unwrap(), version);
    }
    assert!((20..60).contains(&version));
    assert_eq!(store.knowledge(&bank).await.unwrap(), []);
    assert_eq!(store.knowledge_version(&bank).await.unwrap(), 0);
}

async fn thousands_of_entries_and_long_keys_fit(place: Place) {
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    let mut entries = Vec::from_iter((0..2000).map(|it| entry("column", &format!("{it:04}"), it)));
    entries.push(entry("rule", &format!("\0{}", long_text()), 0));
    store.change_knowledge(&shop, &entries, &[]).await.unwrap();
    let found = store.knowledge(&shop).await.unwrap();
    assert!(found.iter().map(|it| &it.body).eq(entries.iter().map(|it| &it.body)));
    assert!(found[0].updated_at >= shop.created_at);

    let remove = Vec::from_iter(found[1..].iter().map(|it| (it.kind.clone(), it.key.clone())));
    store.change_knowledge(&shop, &[], &remove).await.unwrap();
    assert_eq!(store.knowledge(&shop).await.unwrap(), found[..1]);
}

async fn changes_at_once_each_raise_the_version(place: Place) {
    at_once(&place, async |store, number| {
        let put = [entry("term", "a", number), entry("term", "b", number)];
        store.change_knowledge(&unnamed(&store, "shop").await, &put, &[]).await.unwrap();
    })
    .await;
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    assert_eq!(store.knowledge_version(&shop).await.unwrap(), CROWD as i64);
    let found = store.knowledge(&shop).await.unwrap();
    assert_eq!(found[0].body, found[1].body);
}
