use querent_store::Effect::{Harmed, Helped};
use querent_store::{LessonRecord, Store};
use serde_json::json;

use crate::{CROWD, OWNER, Place, at_once, long_text, unnamed};

on_both_engines!(
    duplicates_merge_and_each_answer_counts_once,
    an_answer_has_one_effect,
    a_retired_lesson_stays_retired,
    lessons_at_once_lose_no_count,
);

async fn learn(store: &Store, key: &str, question: &str, answer: &str) -> LessonRecord {
    let (shop, text) = (unnamed(store, "shop").await, format!("From {answer}"));
    store.learn(&shop, key, &text, &json!(answer), question, answer).await.unwrap()
}

async fn duplicates_merge_and_each_answer_counts_once(place: Place) {
    let (store, key) = (place.open().await, format!("\0{}", long_text()));
    for number in 0..10 {
        learn(&store, &key, &format!("q{number}"), &format!("a{number}")).await;
    }
    let merged = learn(&store, &key, "q5", "last").await;
    assert_eq!((merged.learned, &*merged.text, &merged.body), (11, "From last", &json!("last")));
    assert_eq!(merged.questions, ["q2", "q3", "q4", "q6", "q7", "q8", "q9", "q5"]);
    assert_eq!(learn(&store, &key, "q0", "a0").await, merged);

    let bank = unnamed(&store, "bank").await;
    let banks = store.learn(&bank, &key, "a\0b", &json!({}), "a\0b", "a0").await.unwrap();
    assert_eq!((banks.learned, &*banks.questions[0]), (1, "a\0b"));
    assert_eq!(store.lessons(OWNER, None).await.unwrap(), [merged, banks.clone()]);
    assert_eq!(store.lessons(OWNER, Some(&bank)).await.unwrap(), [banks]);
    assert_eq!(store.lessons("bob", Some(&bank)).await.unwrap(), []);
}

async fn an_answer_has_one_effect(place: Place) {
    let store = place.open().await;
    let id = learn(&store, "paid", "q", "a1").await.id;
    for (answer, effect, expected) in [
        ("a1", Helped, (1, 0)),
        ("a1", Helped, (1, 0)),
        ("a2", Helped, (2, 0)),
        ("a1", Harmed, (1, 1)),
        ("a1", Helped, (2, 0)),
    ] {
        let lesson = store.score_lesson(OWNER, &id, answer, effect).await.unwrap().unwrap();
        assert_eq!(((lesson.helped, lesson.harmed), lesson.learned), (expected, 1));
    }
    assert_eq!(store.score_lesson("bob", &id, "a3", Harmed).await.unwrap(), None);
    assert_eq!(store.lessons(OWNER, None).await.unwrap()[0].harmed, 0);
}

async fn a_retired_lesson_stays_retired(place: Place) {
    let store = place.open().await;
    let id = learn(&store, "paid", "q", "a1").await.id;
    assert!(store.retire_lesson(OWNER, &id, true).await.unwrap());
    assert!(!store.retire_lesson("bob", &id, false).await.unwrap());
    assert!(learn(&store, "paid", "q", "a2").await.is_retired);
    store.retire_lesson(OWNER, &id, false).await.unwrap();
    assert!(!learn(&store, "paid", "q", "a2").await.is_retired);

    assert!(!store.forget_lesson("bob", &id).await.unwrap());
    assert!(store.forget_lesson(OWNER, &id).await.unwrap());
    assert_eq!(store.score_lesson(OWNER, &id, "a1", Helped).await.unwrap(), None);
    assert_eq!(learn(&store, "paid", "q", "a1").await.learned, 1);
}

async fn lessons_at_once_lose_no_count(place: Place) {
    at_once(&place, async |store, number| {
        let id = learn(&store, "paid", &format!("q{number}"), &format!("a{number}")).await.id;
        store.score_lesson(OWNER, &id, "shared", [Helped, Harmed][number % 2]).await.unwrap();
    })
    .await;
    let lessons = place.open().await.lessons(OWNER, None).await.unwrap();
    let [lesson] = &lessons[..] else { panic!("{lessons:?}") };
    assert_eq!((lesson.learned as usize, lesson.questions.len()), (CROWD, CROWD));
    assert_eq!(lesson.helped + lesson.harmed, 1);
}
