use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use querent_store::{SourceChange, SourceDetails, StoreError};
use serde_json::json;

use crate::{OWNER, Place, add, details, location, names, pointing_at, url_of};

on_both_engines!(
    a_source_is_there_after_reopening,
    names_ignore_case_and_belong_to_an_owner,
    an_edit_changes_only_what_it_names,
    a_refused_edit_changes_nothing,
    a_schema_lasts_until_the_source_points_elsewhere,
    removing_a_source_takes_all_its_rows,
    any_text_comes_back_as_it_was,
    a_nul_character_is_refused,
);

async fn a_source_is_there_after_reopening(place: Place) {
    let added = add(&place.open().await, "shop").await;
    assert_eq!((&*added.owner, &*added.name, &*added.engine), ("ann", "shop", "postgres"));
    assert_eq!((&*added.shown_location, &*added.description), ("postgres://ann@db/shop", "Sales."));
    assert_eq!(added.options, json!({"tables": ["sale"]}));
    assert_eq!(added.created_at, added.updated_at);

    let store = place.open().await;
    assert_eq!(store.source(OWNER, "shop").await.unwrap().as_ref(), Some(&added));
    assert_eq!(store.source(OWNER, "other").await.unwrap(), None);
    assert_eq!(location(&store, &added).await, url_of("shop"));
}

async fn names_ignore_case_and_belong_to_an_owner(place: Place) {
    let store = place.open().await;
    for name in ["Zoo", "École", "bank"] {
        add(&store, name).await;
    }
    let error = store.add_source(OWNER, "éCOLE", &details("other")).await.unwrap_err();
    assert!(error.to_string().starts_with("a source named `éCOLE` exists already"), "{error}");
    assert_eq!(store.source(OWNER, "ÉCOLE").await.unwrap().unwrap().name, "École");

    assert_eq!(store.source("bob", "zoo").await.unwrap(), None);
    let bobs = store.add_source("bob", "zoo", &details("bobs")).await.unwrap();
    assert_eq!(store.sources("bob").await.unwrap(), [bobs]);
    assert_eq!(names(&store).await, ["bank", "Zoo", "École"]);
}

async fn an_edit_changes_only_what_it_names(place: Place) {
    let store = place.open().await;
    let first = add(&store, "shop").await;
    let renaming = SourceChange { name: Some("Store".into()), ..SourceChange::default() };
    let renamed = store.edit_source(&first, &renaming).await.unwrap();
    assert_eq!((&*renamed.name, &*renamed.description), ("Store", "Sales."));
    assert_eq!(location(&store, &renamed).await, url_of("shop"));

    // Made from the stale record, which must not bring the old name back.
    let (description, options) = (Some(String::new()), Some(json!(null)));
    let change = SourceChange { description, options, ..pointing_at("moved") };
    let edited = store.edit_source(&first, &change).await.unwrap();
    assert_eq!((&*edited.name, &*edited.description), ("Store", ""));
    assert_eq!(
        (&*edited.shown_location, &edited.options),
        ("postgres://ann@db/moved", &json!(null))
    );
    assert_eq!((&edited.id, edited.created_at), (&first.id, first.created_at));
    assert!(edited.updated_at > first.updated_at);
    assert_eq!(location(&store, &edited).await, url_of("moved"));
    assert_eq!(store.source(OWNER, "store").await.unwrap(), Some(edited));
    assert_eq!(store.source(OWNER, "shop").await.unwrap(), None);
}

async fn a_refused_edit_changes_nothing(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (add(&store, "shop").await, add(&store, "bank").await);
    let change = SourceChange { name: Some("BANK".into()), ..pointing_at("moved") };
    let error = store.edit_source(&shop, &change).await.unwrap_err();
    assert!(matches!(&error, StoreError::NameTaken(name) if name == "BANK"), "{error}");
    assert_eq!(store.sources(OWNER).await.unwrap(), [bank.clone(), shop.clone()]);
    assert_eq!(location(&store, &shop).await, url_of("shop"));
    assert_eq!(store.edit_source(&bank, &change).await.unwrap().name, "BANK");
}

async fn a_schema_lasts_until_the_source_points_elsewhere(place: Place) {
    let store = place.open().await;
    let shop = add(&store, "shop").await;
    assert_eq!(store.schema(&shop).await.unwrap(), None);
    store.record_schema(&shop, &json!({"sale": ["id"]})).await.unwrap();
    store.record_schema(&shop, &json!({"sale": ["id", "a\0b"]})).await.unwrap();

    store.edit_source(&shop, &pointing_at("shop")).await.unwrap();
    let recorded = store.schema(&shop).await.unwrap().unwrap();
    assert_eq!(recorded.outline, json!({"sale": ["id", "a\0b"]}));
    assert!(recorded.read_at > shop.created_at);

    store.edit_source(&shop, &pointing_at("moved")).await.unwrap();
    assert_eq!(store.schema(&shop).await.unwrap(), None);
}

async fn removing_a_source_takes_all_its_rows(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (add(&store, "shop").await, add(&store, "bank").await);
    for source in [&shop, &bank] {
        store.record_schema(source, &json!([])).await.unwrap();
    }
    store.remove_source(&shop).await.unwrap();
    assert_eq!(names(&store).await, ["bank"]);
    for table in ["secrets", "source_schemas"] {
        let rows = place.query(&format!("SELECT owner || ' ' || source_id FROM {table}"));
        assert_eq!(rows, [format!("ann {}", bank.id)]);
    }

    store.remove_source(&shop).await.unwrap();
    for error in [
        store.location(&shop).await.unwrap_err(),
        store.edit_source(&shop, &pointing_at("moved")).await.unwrap_err(),
        store.record_schema(&shop, &json!([])).await.unwrap_err(),
    ] {
        assert!(error.to_string().starts_with("the source `shop` has been removed"), "{error}");
    }
}

async fn any_text_comes_back_as_it_was(place: Place) {
    let store = place.open().await;
    let mut runner = TestRunner::deterministic();
    let texts = ("([^\0]|['$?%\\\\1]){0,20}", any::<String>(), "(?s).{0,40}");
    for number in 0..30 {
        let (text, option, secret) = texts.new_tree(&mut runner).unwrap().current();
        let (name, options) = (format!("{text}/{number}"), json!({&option: option}));
        let given = SourceDetails {
            location: secret.clone().into(),
            shown_location: text.clone(),
            engine: text.clone(),
            description: text.clone(),
            options: options.clone(),
        };
        store.add_source(&text, &name, &given).await.unwrap();
        let found = store.source(&text, &name).await.unwrap().unwrap();
        assert_eq!(location(&store, &found).await, secret);
        assert_eq!((found.name, found.description, found.options), (name, text, options));
    }
}

async fn a_nul_character_is_refused(place: Place) {
    let store = place.open().await;
    let error = store.add_source(OWNER, "a\0b", &details("shop")).await.unwrap_err();
    assert!(matches!(error, StoreError::NulInText), "{error}");
    assert_eq!(names(&store).await, [""; 0]);
}
