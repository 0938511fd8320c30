use std::fs;

use querent_store::{Store, StoreError, StoreSettings};

use crate::{
    OWNER, Place, add, assert_all_open, details, key, location, names, pointing_at, url_of,
};

on_both_engines!(
    the_key_is_made_on_first_need_and_stays_out_of_the_store,
    a_secret_opens_only_in_its_own_row,
    a_missing_key_blocks_only_what_needs_it,
    a_second_key_does_not_go_unnoticed,
    a_damaged_key_file_is_never_replaced,
);

async fn the_key_is_made_on_first_need_and_stays_out_of_the_store(place: Place) {
    let store = place.open().await;
    assert_eq!(names(&store).await, [""; 0]);
    assert!(!place.key_file().exists());
    add(&store, "shop").await;
    drop(store);

    let key = fs::read_to_string(place.key_file()).unwrap();
    assert_eq!(hex::decode(key.trim()).unwrap().len(), 32);
    let rows = place.query("SELECT key_id || sealed FROM secrets").concat();
    let file = fs::read(place.file()).unwrap_or_default();
    let stored = rows + &String::from_utf8_lossy(&file);
    for secret in ["hunter2", &hex::encode("hunter2"), &key[..16]] {
        assert!(!stored.contains(secret), "{secret}");
    }
    assert_all_open(&place.open_with(&[&key]).await, 1).await;
}

async fn a_secret_opens_only_in_its_own_row(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (add(&store, "shop").await, add(&store, "bank").await);
    let theirs = format!("SELECT sealed FROM secrets WHERE id = '{}'", bank.id);
    for sealed in [&theirs, "'00'", "'not hex'"] {
        place.execute(&format!("UPDATE secrets SET sealed = ({sealed}) WHERE id = '{}'", shop.id));
        for error in
            [store.location(&shop).await.unwrap_err(), store.rotate_key().await.unwrap_err()]
        {
            assert!(error.to_string().contains("`shop` was altered"), "{error}");
        }
    }
    assert_eq!(location(&store, &bank).await, url_of("bank"));
}

async fn a_missing_key_blocks_only_what_needs_it(place: Place) {
    let first = place.open_with(&[&key('a')]).await;
    let (shop, bank) = (add(&first, "shop").await, add(&first, "bank").await);

    let store = place.open().await;
    assert_eq!(names(&store).await, ["bank", "shop"]);
    assert_eq!(store.locked_secrets().await.unwrap(), 2);
    let error = store.location(&shop).await.unwrap_err().to_string();
    for part in [place.key_file().to_str().unwrap(), "QUERENT_STORE_KEY", "source edit shop"] {
        assert!(error.contains(part), "{error}");
    }
    let adding = store.add_source(OWNER, "zoo", &details("zoo")).await.unwrap_err();
    for error in [adding, store.rotate_key().await.unwrap_err()] {
        assert!(matches!(error, StoreError::OtherKeyInUse(_)), "{error}");
    }
    assert!(!place.key_file().exists());

    store.edit_source(&shop, &pointing_at("shop")).await.unwrap();
    store.remove_source(&bank).await.unwrap();
    add(&store, "zoo").await;
    assert_all_open(&store, 2).await;
    assert_eq!(store.locked_secrets().await.unwrap(), 0);
}

async fn a_second_key_does_not_go_unnoticed(place: Place) {
    let (first, second) =
        (place.open_with(&[&key('a')]).await, place.open_with(&[&key('b')]).await);
    let shop = add(&first, "shop").await;
    add(&first, "bank").await;
    second.edit_source(&shop, &pointing_at("shop")).await.unwrap();
    for store in [&first, &second] {
        assert_eq!(store.locked_secrets().await.unwrap(), 1);
        let error = store.add_source(OWNER, "zoo", &details("zoo")).await.unwrap_err();
        assert!(matches!(error, StoreError::OtherKeyInUse(_)), "{error}");
    }
    place.open_with(&[&key('a'), &key('b')]).await.rotate_key().await.unwrap();
    assert_all_open(&first, 2).await;
}

async fn a_damaged_key_file_is_never_replaced(place: Place) {
    let store = place.open().await;
    let shop = add(&store, "shop").await;
    let damaged = fs::read_to_string(place.key_file()).unwrap()[..60].to_owned();
    fs::write(place.key_file(), &damaged).unwrap();
    for error in [
        store.location(&shop).await.unwrap_err(),
        store.edit_source(&shop, &pointing_at("shop")).await.unwrap_err(),
        store.rotate_key().await.unwrap_err(),
    ] {
        assert!(error.to_string().contains("store.key does not hold valid keys"), "{error}");
        assert!(!format!("{error} {error:?}").contains(&damaged[..16]));
    }
    assert_eq!(names(&store).await, ["shop"]);
    assert_eq!(fs::read_to_string(place.key_file()).unwrap(), damaged);
}

#[tokio::test]
async fn a_malformed_key_is_refused_and_not_repeated() {
    let place = Place::sqlite();
    for keys in ["hunter2", ",", &format!("{},{}", key('a'), &key('a')[2..])] {
        let settings = StoreSettings { keys: Some(keys.into()), ..place.settings() };
        let error = Store::open(&settings).await.unwrap_err();
        let shown = format!("{error} {error:?} {settings:?}");
        assert!(shown.starts_with("QUERENT_STORE_KEY does not hold valid keys"), "{shown}");
        assert!(!shown.contains("hunter2") && !shown.contains("aaaaaaaa"), "{shown}");
    }
    assert!(!place.home().exists());
}
