use std::time::Duration;

use querent_store::{Effect, FORMAT_VERSION, SourceDetails, Store, StoreError};
use serde_json::json;
use tokio::task::JoinSet;

use crate::{OWNER, Place, add, assert_all_open, details, job, key, location, names, unnamed};

/// A store of each format that has been released.
const STORES: [&str; FORMAT_VERSION as usize] =
    [include_str!("formats/1.sql"), include_str!("formats/2.sql"), include_str!("formats/3.sql")];

on_both_engines!(
    a_store_of_every_format_opens_whole,
    every_record_of_format_2_is_found_again,
    a_newer_store_is_refused_untouched,
    a_store_that_became_newer_takes_no_more_writes,
    another_programs_tables_are_refused_untouched,
    many_can_start_at_once,
);

fn load(place: &Place, script: &str) {
    match place.database {
        Some(_) => place.execute(script),
        None => place.execute(&script.replace("AS BYTEA", "AS BLOB")),
    }
}

async fn a_store_of_every_format_opens_whole(first: Place) {
    for script in STORES {
        let place = if first.database.is_some() { Place::postgres() } else { Place::sqlite() };
        load(&place, script);
        let store = place.open_with(&[&key('1')]).await;
        let source = store.source(OWNER, "CAFÉ").await.unwrap().unwrap();
        let expected = json!({
            "id": "019b0000-0000-7000-8000-000000000001",
            "owner": "ann",
            "name": "Café",
            "shown_location": "postgres://ann@db/shop",
            "engine": "postgres",
            "description": "The shop.",
            "options": {"tables": ["sale"]},
            "created_at": "2026-01-01T00:00:00.000001Z",
            "updated_at": "2026-01-02T00:00:00.000002Z",
            "is_registered": true,
        });
        assert_eq!(json!(source), expected);
        assert_eq!(location(&store, &source).await, "postgres://ann:pässword@db/shop");
        let schema = store.schema(&source).await.unwrap().unwrap();
        assert_eq!(schema.outline, json!({"sale": ["id", "total"]}));
        assert_eq!(schema.read_at.to_string(), "2026-01-03T00:00:00.000003Z");
        add(&store, "bank").await;
        assert_eq!(names(&store).await, ["bank", "Café"]);
        let begun = store.begin_turn(&source, None, "Why?", &json!({})).await.unwrap();
        assert_eq!((begun.turn.position, store.knowledge_version(&source).await.unwrap()), (1, 0));
    }
}

/// Each is looked up or written again by its key, which shows that the digests still agree.
async fn every_record_of_format_2_is_found_again(place: Place) {
    load(&place, STORES[1]);
    let store = place.open_with(&[&key('1')]).await;
    let till = unnamed(&store, "/data/till.csv").await;

    let begun = store.begin_turn(&till, Some("monday"), "Only 2024", &json!({})).await.unwrap();
    assert_eq!((&*begun.turn.id, begun.conversation_tokens), ("t2", 30));
    assert_eq!(begun.replies, ["SELECT 2"]);
    let turn = store.turn_by_answer(OWNER, "a1").await.unwrap().unwrap();
    assert_eq!(
        json!([
            turn.question, turn.request, turn.answer, turn.trail, turn.verdict, turn.created_at
        ]),
        json!(["How many?", {"hint": null}, {"rows": [[1]]}, {"sql": "SELECT 1"}, "right",
               "2026-01-04T00:00:00.000004Z"])
    );

    let entries = store.knowledge(&till).await.unwrap();
    let [entry] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!(
        json!([entry.kind, entry.key, entry.origin, entry.base, entry.body["definition"]]),
        json!(["term", "net", "terms.yaml", "b1", "Less refunds."])
    );
    store.change_knowledge(&till, &entries, &[]).await.unwrap();
    assert_eq!(store.knowledge_version(&till).await.unwrap(), 3);

    let preference = store.add_memory(OWNER, None, "Amounts in EUR", Some("local")).await.unwrap();
    assert_eq!((&*preference.id, preference.is_approved), ("m1", true));
    let fact = store.add_memory(OWNER, Some(&till), "Totals include tax", None).await.unwrap();
    assert_eq!((&*fact.id, fact.proposed_by.as_deref()), ("m2", Some("local")));

    store.learn(&till, "paid", "Again", &json!({}), "Why?", "a1").await.unwrap();
    store.score_lesson(OWNER, "l1", "a2", Effect::Harmed).await.unwrap();
    let [lesson] = store.lessons(OWNER, None).await.unwrap().try_into().unwrap();
    assert_eq!(
        json!([lesson.text, lesson.questions, lesson.learned, lesson.helped, lesson.harmed]),
        json!(["Count paid sales.", ["How many?"], 1, 0, 1])
    );

    let vector = ("h1".to_owned(), Some(b"abc".to_vec()));
    assert!(store.vectors(&till, "mini").await.unwrap().contains(&vector));
    let pending = store.pending_texts(&till, "mini", 9).await.unwrap();
    assert_eq!(pending, [("h2".to_owned(), "till.total".to_owned())]);
    assert_eq!(store.vector_version(&till).await.unwrap(), 7);

    store.enqueue(&till, &job("reflect", "a1")).await.unwrap();
    assert_eq!(store.jobs(OWNER).await.unwrap().len(), 1);
    let job = store.claim_job(&["reflect"], None, Duration::ZERO).await.unwrap().unwrap();
    assert_eq!((&*job.id, job.attempts, job.last_error.as_deref()), ("j1", 2, Some("no model")));

    let details = SourceDetails { shown_location: till.shown_location, ..details("till") };
    assert_eq!(store.add_source(OWNER, "till", &details).await.unwrap().id, "s2");
}

/// The bytes of a file. On a server, each table and the transaction that last defined it.
fn state(place: &Place) -> (Vec<(String, Vec<u8>)>, Option<String>) {
    let tables = "SELECT relname, xmin, pg_relation_size(oid) FROM pg_class \
                  WHERE relnamespace = 'querent'::regnamespace ORDER BY 1";
    (place.files(), place.database.as_ref().map(|it| it.execute(tables)))
}

async fn a_newer_store_is_refused_untouched(place: Place) {
    place.execute(STORES[0]);
    place.execute("INSERT INTO store_migrations VALUES (999, 0); DROP TABLE source_schemas");
    let before = state(&place);
    let refusal = place.refusal().await;
    assert!(refusal.contains("has format 999") && refusal.contains("Upgrade Querent"), "{refusal}");
    assert!(Store::open_if_present(&place.settings()).await.is_err());
    assert_eq!(state(&place), before);
}

async fn a_store_that_became_newer_takes_no_more_writes(place: Place) {
    let store = place.open().await;
    place.execute("INSERT INTO store_migrations VALUES (999, 0)");
    let error = store.add_source(OWNER, "shop", &details("shop")).await.unwrap_err();
    assert!(matches!(error, StoreError::Newer { version: 999, .. }), "{error}");
    assert_eq!(place.query("SELECT name FROM sources"), [""; 0]);
}

async fn another_programs_tables_are_refused_untouched(place: Place) {
    place.execute("CREATE TABLE recipes (name TEXT); INSERT INTO recipes VALUES ('soup')");
    let before = state(&place);
    let refusal = place.refusal().await;
    assert!(refusal.contains("is not a Querent store"), "{refusal}");
    assert_eq!(state(&place), before);
}

async fn many_can_start_at_once(place: Place) {
    let mut starts = JoinSet::new();
    for number in 0..8 {
        let settings = place.settings();
        starts.spawn(async move {
            add(&Store::open(&settings).await.unwrap(), &format!("source{number}")).await;
        });
    }
    starts.join_all().await;
    assert_all_open(&place.open().await, 8).await;
    let applied = place.query("SELECT CAST(COUNT(*) AS TEXT) FROM store_migrations");
    assert_eq!(applied, [FORMAT_VERSION.to_string()]);
    assert_eq!(std::fs::read_to_string(place.key_file()).unwrap().lines().count(), 1);
}
