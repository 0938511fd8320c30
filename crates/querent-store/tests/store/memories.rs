use crate::{OWNER, Place, long_text, unnamed};

on_both_engines!(preferences_go_with_every_source, only_a_person_approves);

async fn preferences_go_with_every_source(place: Place) {
    let store = place.open().await;
    let (shop, bank, long) =
        (unnamed(&store, "shop").await, unnamed(&store, "bank").await, long_text());
    let preference = store.add_memory(OWNER, None, " In  EUR\n", None).await.unwrap();
    for (source, text) in [(&shop, "a\0b"), (&bank, &long), (&bank, "a\0b")] {
        store.add_memory(OWNER, Some(source), text, None).await.unwrap();
    }
    let texts = async |owner, source| {
        Vec::from_iter(store.memories(owner, source).await.unwrap().into_iter().map(|it| it.text))
    };
    assert_eq!(texts(OWNER, Some(&shop)).await, [" In  EUR\n", "a\u{fffd}b"]);
    assert_eq!(texts(OWNER, None).await, [" In  EUR\n", "a\u{fffd}b", &long, "a\u{fffd}b"]);
    assert_eq!(texts("bob", Some(&shop)).await, [""; 0]);

    store.remove_source(&bank).await.unwrap();
    for (owner, was_there) in [("bob", false), (OWNER, true), (OWNER, false)] {
        assert_eq!(store.forget_memory(owner, &preference.id).await.unwrap(), was_there);
    }
    assert_eq!(texts(OWNER, None).await, ["a\u{fffd}b"]);
}

async fn only_a_person_approves(place: Place) {
    let store = place.open().await;
    let add = async |text, model| store.add_memory(OWNER, None, text, model).await.unwrap();
    let proposed = add("In EUR", Some("local")).await;
    assert_eq!((proposed.is_approved, proposed.proposed_by.as_deref()), (false, Some("local")));
    assert_eq!(add("In EUR", Some("other")).await, proposed);
    let stated = add("In EUR", None).await;
    assert_eq!((&stated.id, stated.is_approved), (&proposed.id, true));
    assert_eq!(add("In EUR", Some("local")).await, stated);

    let second = add("No decimals", Some("local")).await;
    assert!(!store.approve_memory("bob", &second.id).await.unwrap());
    assert_eq!(store.memories(OWNER, None).await.unwrap(), [stated, second.clone()]);
    assert!(store.approve_memory(OWNER, &second.id).await.unwrap());
    assert!(store.memories(OWNER, None).await.unwrap()[1].is_approved);
}
