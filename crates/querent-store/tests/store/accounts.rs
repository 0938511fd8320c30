use std::time::Duration;

use jiff::Timestamp;
use querent_store::{ApiKeyRecord, Store, StoreError, UserOrigin, UserRecord};

use crate::{CROWD, Place, at_once, details};

const HOUR: Duration = Duration::from_secs(3600);

on_both_engines!(
    replicas_at_once_leave_one_admin_and_one_account_for_a_person,
    attempts_are_all_counted_and_a_replaced_password_starts_no_session,
    a_purge_takes_one_users_rows,
);

async fn user(store: &Store, name: &str) -> UserRecord {
    store.add_user(UserRecord::new(name), Some("hash")).await.unwrap()
}

async fn admins(store: &Store) -> usize {
    store.users().await.unwrap().iter().filter(|it| it.is_admin).count()
}

async fn replicas_at_once_leave_one_admin_and_one_account_for_a_person(place: Place) {
    let store = place.open().await;
    let users =
        at_once(&place, |store, number| async move { user(&store, &format!("u{number}")).await })
            .await;
    assert_eq!(admins(&store).await, 1);

    for user in &users {
        store.edit_user(&user.id, |it| it.is_admin = true).await.unwrap();
    }
    let demotions = at_once(&place, |store, number| {
        let id = users[number].id.clone();
        async move { store.edit_user(&id, |it| it.is_admin = false).await }
    });
    let refusals = Vec::from_iter(demotions.await.into_iter().filter_map(Result::err));
    assert!(matches!(refusals[..], [StoreError::LastAdmin(_)]), "{refusals:?}");
    assert_eq!(admins(&store).await, 1);

    let met = at_once(&place, |store, _| async move {
        let origin = UserOrigin { issuer: "issuer".into(), subject: "1".into() };
        store.meet_user(UserRecord::new("U0"), &origin).await.unwrap()
    })
    .await;
    assert!(met[0].name.starts_with("U0-") && met.iter().all(|it| *it == met[0]));
}

async fn attempts_are_all_counted_and_a_replaced_password_starts_no_session(place: Place) {
    let store = place.open().await;
    let id = user(&store, "ann").await.id;
    let attempt =
        |store: Store, _| async move { store.count_attempt("Ann", HOUR).await.unwrap().0 };
    assert_eq!(at_once(&place, attempt).await.into_iter().max(), Some(CROWD as u64));

    for session in ["kept", "ended"] {
        store.start_session(&id, session, Some("hash"), HOUR).await.unwrap().unwrap();
    }
    assert_eq!(store.count_attempt("ann", HOUR).await.unwrap().0, 1);
    store.set_password_hash(&id, Some("new"), Some("kept")).await.unwrap();
    assert!(store.start_session(&id, "late", Some("hash"), HOUR).await.unwrap().is_none());
    for (session, is_there) in [("kept", true), ("ended", false), ("late", false)] {
        assert_eq!(store.session(session).await.unwrap().is_some(), is_there, "{session}");
    }
}

async fn a_purge_takes_one_users_rows(place: Place) {
    let store = place.open().await;
    let (ann, bob) = (user(&store, "ann").await.id, user(&store, "bob").await.id);
    for id in [&ann, &bob] {
        let key = ApiKeyRecord {
            id: id.clone(),
            name: String::new(),
            prefix: String::new(),
            is_open_webui: false,
            created_at: Timestamp::now(),
            expires_at: None,
            used_at: None,
        };
        store.add_api_key(id, id, &key).await.unwrap();
        store.start_session(id, id, Some("hash"), HOUR).await.unwrap();
        store.add_source(id, "shop", &details("shop")).await.unwrap();
    }
    store.bar_user(&bob).await.unwrap();
    assert!(store.api_key_by_hash(&bob).await.unwrap().is_none());
    for _ in 0..2 {
        store.purge_user(&bob).await.unwrap();
    }
    for table in ["sources", "secrets", "api_keys", "sessions"] {
        assert_eq!(place.query(&format!("SELECT owner FROM {table}")), [ann.as_str()], "{table}");
    }
    assert_eq!(store.api_keys(None).await.unwrap()[0].1.name, "ann");
    assert_eq!(store.removed_users().await.unwrap()[0].0, bob);
}
