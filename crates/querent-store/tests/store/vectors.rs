use querent_store::{SourceRecord, Store};

use crate::{Place, unnamed};

on_both_engines!(
    texts_wait_in_order_until_they_have_vectors,
    another_model_starts_afresh,
    thousands_keep_their_own_vectors,
);

fn texts(hashes: &[&str]) -> Vec<(String, String)> {
    hashes.iter().map(|it| (it.to_string(), format!("text of {it}"))).collect()
}

async fn sorted(
    store: &Store,
    source: &SourceRecord,
    model: &str,
) -> Vec<(String, Option<Vec<u8>>)> {
    let mut vectors = store.vectors(source, model).await.unwrap();
    vectors.sort();
    vectors
}

async fn texts_wait_in_order_until_they_have_vectors(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (unnamed(&store, "shop").await, unnamed(&store, "bank").await);
    let version = async || store.vector_version(&shop).await.unwrap();
    assert!(!store.want_vectors(&shop, "mini", &texts(&["z", "a", "z"])).await.unwrap());
    assert!(!store.want_vectors(&shop, "mini", &texts(&["m", "a"])).await.unwrap());
    store.want_vectors(&bank, "mini", &[("z".into(), "a\0b".into())]).await.unwrap();
    assert_eq!(store.pending_texts(&shop, "mini", 9).await.unwrap(), texts(&["z", "a", "m"]));
    assert_eq!(store.pending_texts(&shop, "mini", 1).await.unwrap(), texts(&["z"]));
    assert_eq!(version().await, 2);

    let bytes = vec![0, 255, b'1', 0];
    let vectors = [("z".into(), bytes.clone()), ("unwanted".into(), vec![1])];
    store.put_vectors(&shop, "mini", &vectors).await.unwrap();
    store.want_vectors(&shop, "mini", &texts(&["z"])).await.unwrap();
    assert_eq!(version().await, 3);
    store.drop_vectors(&shop, &["a".into()]).await.unwrap();
    assert_eq!(version().await, 4);
    assert_eq!(
        sorted(&store, &shop, "mini").await,
        [("m".into(), None), ("z".into(), Some(bytes))]
    );
    assert_eq!(store.pending_texts(&shop, "mini", 9).await.unwrap(), texts(&["m"]));
    assert_eq!(sorted(&store, &bank, "mini").await, [("z".into(), None)]);
    assert_eq!(sorted(&store, &SourceRecord { owner: "bob".into(), ..bank }, "mini").await, []);
}

async fn another_model_starts_afresh(place: Place) {
    let store = place.open().await;
    let (shop, vectors) = (unnamed(&store, "shop").await, [("a".to_owned(), vec![1])]);
    store.want_vectors(&shop, "mini", &texts(&["a", "b"])).await.unwrap();
    store.put_vectors(&shop, "mini", &vectors).await.unwrap();
    assert_eq!(sorted(&store, &shop, "large").await, []);

    assert!(store.want_vectors(&shop, "large", &texts(&["a"])).await.unwrap());
    store.put_vectors(&shop, "mini", &vectors).await.unwrap();
    assert_eq!(sorted(&store, &shop, "large").await, [("a".into(), None)]);
    assert_eq!(store.pending_texts(&shop, "mini", 9).await.unwrap(), []);
    assert_eq!(store.vector_version(&shop).await.unwrap(), 3);
}

async fn thousands_keep_their_own_vectors(place: Place) {
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    let hashes = Vec::from_iter((0..2000).map(|it| format!("{it:05}")));
    let texts = Vec::from_iter(hashes.iter().rev().map(|it| (it.clone(), it.clone())));
    store.want_vectors(&shop, "mini", &texts).await.unwrap();
    assert_eq!(store.pending_texts(&shop, "mini", usize::MAX).await.unwrap(), texts);

    let vectors = Vec::from_iter(hashes.iter().map(|it| (it.clone(), it.clone().into_bytes())));
    store.put_vectors(&shop, "mini", &vectors).await.unwrap();
    store.drop_vectors(&shop, &hashes[..600]).await.unwrap();
    let expected = vectors.into_iter().skip(600).map(|(hash, vector)| (hash, Some(vector)));
    assert!(sorted(&store, &shop, "mini").await.into_iter().eq(expected));
}
