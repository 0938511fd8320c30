use std::fs;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use querent_store::{KeyPlace, Rotation, Store, StoreError, StoreSettings};

use crate::{Place, add, assert_all_open, key};

on_both_engines!(
    the_old_key_opens_nothing_afterwards,
    given_keys_change_over_only_at_a_rotation,
    a_rotation_may_stop_at_any_step,
    sources_added_during_rotations_are_not_lost,
);

async fn the_old_key_opens_nothing_afterwards(place: Place) {
    let (store, running_elsewhere) = (place.open().await, place.open().await);
    let shop = add(&store, "shop").await;
    add(&running_elsewhere, "bank").await;
    let old = fs::read_to_string(place.key_file()).unwrap();

    let rotation = store.rotate_key().await.unwrap();
    assert_eq!(rotation, Rotation { secrets: 2, key_place: KeyPlace::File(place.key_file()) });
    let keys = fs::read_to_string(place.key_file()).unwrap();
    let (new, kept) = keys.split_once('\n').unwrap();
    assert_eq!(kept, old);

    add(&running_elsewhere, "zoo").await;
    assert_all_open(&running_elsewhere, 3).await;
    assert_all_open(&place.open_with(&[new]).await, 3).await;
    let error = place.open_with(&[&old]).await.location(&shop).await.unwrap_err();
    assert!(matches!(error, StoreError::MissingKey { .. }), "{error}");
}

async fn given_keys_change_over_only_at_a_rotation(place: Place) {
    let (old, new) = (key('a'), key('B'));
    let not_restarted = place.open_with(&[&old]).await;
    add(&not_restarted, "shop").await;
    let restarted = place.open_with(&[&new, &format!(" {old}")]).await;
    add(&restarted, "bank").await;
    assert_all_open(&not_restarted, 2).await;

    let rotation = restarted.rotate_key().await.unwrap();
    assert_eq!(rotation, Rotation { secrets: 2, key_place: KeyPlace::Environment });
    assert_all_open(&place.open_with(&[&new]).await, 2).await;
    assert_eq!(not_restarted.locked_secrets().await.unwrap(), 2);
    assert!(!place.key_file().exists());
}

/// Drops `work` when it has waited `steps` times. As with a kill, none of its later code runs.
async fn stopped_after<T>(mut steps: usize, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|context| match work.as_mut().poll(context) {
        Poll::Pending if steps == 0 => Poll::Ready(None),
        outcome => {
            steps = steps.saturating_sub(1);
            outcome.map(Some)
        }
    })
    .await
}

async fn a_rotation_may_stop_at_any_step(place: Place) {
    let store = place.open().await;
    for name in ["shop", "bank", "zoo"] {
        add(&store, name).await;
    }
    let first_key = place.keys_in_use();
    for steps in 0.. {
        let rotation = stopped_after(steps, store.rotate_key()).await;
        assert_all_open(&store, 3).await;
        assert_eq!(place.keys_in_use().len(), 1);
        if let Some(rotation) = rotation {
            assert_eq!(rotation.unwrap().secrets, 3);
            break;
        }
    }
    assert_ne!(place.keys_in_use(), first_key);
}

async fn sources_added_during_rotations_are_not_lost(place: Place) {
    let (adder, rotator) = (place.open().await, place.open().await);
    let adding = async {
        for number in 0..20 {
            add(&adder, &format!("source{number}")).await;
            assert_all_open(&adder, number + 1).await;
        }
    };
    let rotating = async {
        for _ in 0..20 {
            rotator.rotate_key().await.unwrap();
        }
    };
    tokio::join!(adding, rotating);
    let keys = fs::read_to_string(place.key_file()).unwrap();
    assert_all_open(&place.open_with(&[keys.lines().next().unwrap()]).await, 20).await;
}

#[tokio::test]
async fn two_stores_can_share_a_key_file() {
    let place = Place::postgres();
    let settings = StoreSettings { url: None, ..place.settings() };
    let stores = [place.open().await, Store::open(&settings).await.unwrap()];
    tokio::join!(add(&stores[0], "shop"), add(&stores[1], "shop"));
    for _ in 0..5 {
        tokio::try_join!(stores[0].rotate_key(), stores[1].rotate_key()).unwrap();
        tokio::join!(assert_all_open(&stores[0], 1), assert_all_open(&stores[1], 1));
    }
}
