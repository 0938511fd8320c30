use querent_store::{BegunTurn, NewJob, SourceRecord, Store, StoreError, TurnRecord};
use serde_json::json;

use crate::{CROWD, OWNER, Place, at_once, job, long_text, unnamed};

on_both_engines!(
    a_conversation_is_read_back_in_order,
    an_interrupted_turn_resumes_with_its_replies,
    a_lone_turn_resumes_for_a_day,
    a_turn_finished_twice_keeps_both_answers,
    an_answer_and_its_job_are_saved_together,
    turns_at_once_are_all_kept,
    a_name_belongs_to_one_owner_and_source,
    each_verdict_is_replaced_once,
    no_text_or_figure_loses_a_turn,
);

async fn begin(store: &Store, source: &SourceRecord, name: Option<&str>, text: &str) -> BegunTurn {
    store.begin_turn(source, name, text, &json!({"question": text})).await.unwrap()
}

async fn finish(store: &Store, turn: &TurnRecord, id: &str) {
    store.finish_turn(turn, id, &json!({"id": id}), &json!(id), None).await.unwrap();
}

async fn a_conversation_is_read_back_in_order(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (unnamed(&store, "shop").await, unnamed(&store, "bank").await);
    let lone = begin(&store, &bank, None, "Alone?").await.turn;
    for number in 1..=3 {
        let begun = begin(&store, &shop, Some("monday"), &format!("Question {number}")).await;
        assert_eq!((begun.turn.position, begun.conversation_tokens), (number, (number - 1) * 10));
        store.checkpoint(&begun.turn, 0, &json!("reply"), 10).await.unwrap();
        finish(&store, &begun.turn, &format!("a{number}")).await;
    }
    let last = begin(&store, &shop, Some("monday"), "Unfinished").await.turn;

    let store = place.open().await;
    let monday = store.conversation(OWNER, "monday").await.unwrap().unwrap();
    assert_eq!((&*monday.title, monday.turns, monday.tokens), ("Question 1", 4, 30));
    let turns = store.turns(OWNER, &monday.id, 2).await.unwrap();
    assert_eq!(turns, [store.turn_by_answer(OWNER, "a3").await.unwrap().unwrap(), last]);
    assert_eq!((&turns[0].answer, turns[0].tokens), (&Some(json!({"id": "a3"})), 10));
    assert_eq!(turns[0].request, json!({"question": "Question 3"}));
    assert_eq!(store.trails(OWNER, &monday.id, 2).await.unwrap(), ["a2", "a3"]);
    assert_eq!(store.turns(OWNER, &monday.id, usize::MAX).await.unwrap().len(), 4);
    assert_eq!(place.query("SELECT reply FROM checkpoints"), [""; 0]);

    let names = async |source, limit| {
        let found = store.conversations(OWNER, source, limit).await.unwrap();
        Vec::from_iter(found.into_iter().map(|it| it.name))
    };
    assert_eq!(names(None, 9).await, ["monday", &lone.conversation_id]);
    assert_eq!(names(None, 1).await, ["monday"]);
    assert_eq!(names(Some(&bank), 9).await, [lone.conversation_name]);
}

async fn an_interrupted_turn_resumes_with_its_replies(place: Place) {
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    let turn = begin(&store, &shop, Some("monday"), "Why?").await.turn;
    for sequence in 0..12 {
        store.checkpoint(&turn, sequence, &json!(sequence), 1).await.unwrap();
    }
    let resumed = begin(&place.open().await, &shop, Some("monday"), "Why?").await;
    assert_eq!(resumed.turn, TurnRecord { tokens: 12, ..turn.clone() });
    assert_eq!(resumed.replies, Vec::from_iter(0..12));

    store.checkpoint(&turn, 1, &json!("other"), 5).await.unwrap();
    let resumed = begin(&store, &shop, Some("monday"), "Why?").await;
    assert_eq!((json!(resumed.replies), resumed.conversation_tokens), (json!([0, "other"]), 17));

    assert_eq!(begin(&store, &shop, Some("monday"), "How?").await.turn.position, 2);
    let later = begin(&store, &shop, Some("monday"), "Why?").await;
    assert_eq!((later.turn.position, later.replies), (3, vec![]));
    finish(&store, &later.turn, "a1").await;
    assert_eq!(begin(&store, &shop, Some("monday"), "Why?").await.turn.position, 4);
}

async fn a_lone_turn_resumes_for_a_day(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (unnamed(&store, "shop").await, unnamed(&store, "bank").await);
    let named = begin(&store, &shop, Some("monday"), "Why?").await.turn;
    let first = begin(&store, &shop, None, "Why?").await.turn;
    assert_ne!(first.id, named.id);
    assert_ne!(begin(&store, &bank, None, "Why?").await.turn.id, first.id);
    assert_ne!(begin(&store, &shop, None, "How?").await.turn.id, first.id);

    let hours =
        |count: i64| format!("UPDATE turns SET created_at = created_at - {count} * 3600000000");
    place.execute(&hours(23));
    assert_eq!(begin(&store, &shop, None, "Why?").await.turn.id, first.id);
    place.execute(&hours(2));
    let second = begin(&store, &shop, None, "Why?").await.turn;
    assert_ne!(second.conversation_id, first.conversation_id);

    finish(&store, &second, "a1").await;
    let follow_up = begin(&store, &shop, Some(&second.conversation_name), "Why?").await.turn;
    assert_eq!((&follow_up.conversation_id, follow_up.position), (&second.conversation_id, 2));
    assert_ne!(
        begin(&store, &shop, None, "Why?").await.turn.conversation_id,
        second.conversation_id
    );
}

async fn a_turn_finished_twice_keeps_both_answers(place: Place) {
    let store = place.open().await;
    let turn = begin(&store, &unnamed(&store, "shop").await, None, "Why?").await.turn;
    finish(&store, &turn, "a1").await;
    store.checkpoint(&turn, 0, &json!("late"), 7).await.unwrap();
    assert_eq!(place.query("SELECT reply FROM checkpoints"), [""; 0]);
    for id in ["a2", "a1", "a2"] {
        finish(&store, &turn, id).await;
    }
    assert_eq!(store.trails(OWNER, &turn.conversation_id, 9).await.unwrap(), ["a1", "a2"]);
    let twin = store.turn_by_answer(OWNER, "a2").await.unwrap().unwrap();
    assert_eq!((twin.position, twin.question, twin.request), (2, turn.question, turn.request));
    let conversation = store.conversation(OWNER, &turn.conversation_name).await.unwrap().unwrap();
    assert_eq!((conversation.turns, conversation.tokens), (2, 7));
}

async fn an_answer_and_its_job_are_saved_together(place: Place) {
    let store = place.open().await;
    let shop = unnamed(&store, "shop").await;
    let turn = begin(&store, &shop, None, "Why?").await.turn;
    store.checkpoint(&turn, 0, &json!("reply"), 1).await.unwrap();
    let save =
        async |job: NewJob| store.finish_turn(&turn, "a1", &json!(1), &json!(2), Some(&job)).await;

    save(job("un\0storable", "a1")).await.unwrap_err();
    assert_eq!(begin(&store, &shop, None, "Why?").await.replies, ["reply"]);
    save(job("reflect", "a1")).await.unwrap();
    assert_eq!(place.query("SELECT kind || ' ' || answer_id FROM jobs, turns"), ["reflect a1"]);
}

async fn turns_at_once_are_all_kept(place: Place) {
    at_once(&place, async |store, number| {
        let shop = unnamed(&store, "shop").await;
        let turn = begin(&store, &shop, Some("monday"), &format!("Why {}?", number % 2)).await.turn;
        store.checkpoint(&turn, 0, &json!(number), 1).await.unwrap();
        let (id, job) = (format!("a{number}"), job("index", ""));
        store.finish_turn(&turn, &id, &json!(1), &json!(number), Some(&job)).await.unwrap();
    })
    .await;
    let store = place.open().await;
    let monday = store.conversation(OWNER, "monday").await.unwrap().unwrap();
    let mut trails = store.trails(OWNER, &monday.id, 99).await.unwrap();
    trails.sort_by_key(|it| it.as_u64());
    assert_eq!(trails, Vec::from_iter(0..CROWD));
    assert_eq!((monday.turns, monday.tokens), (CROWD as u64, CROWD as u64));
    assert_eq!(store.jobs(OWNER).await.unwrap().len(), 1);
}

async fn a_name_belongs_to_one_owner_and_source(place: Place) {
    let store = place.open().await;
    let (shop, bank) = (unnamed(&store, "shop").await, unnamed(&store, "bank").await);
    let turn = begin(&store, &shop, Some("monday"), "Why?").await.turn;
    finish(&store, &turn, "a1").await;
    let error = store.begin_turn(&bank, Some("monday"), "Why?", &json!({})).await.unwrap_err();
    assert!(error.to_string().contains("`monday` is about another source, shop."), "{error}");

    assert_eq!(store.conversation("bob", "monday").await.unwrap(), None);
    assert_eq!(store.conversations("bob", Some(&shop), 9).await.unwrap(), []);
    assert_eq!(store.turns("bob", &turn.conversation_id, 9).await.unwrap(), []);
    assert!(store.trails("bob", &turn.conversation_id, 9).await.unwrap().is_empty());
    assert_eq!(store.turn_by_answer("bob", "a1").await.unwrap(), None);
    assert!(!store.remove_conversation("bob", "monday").await.unwrap());
    let bobs = store.unnamed_source("bob", "shop", "sqlite").await.unwrap();
    assert_eq!(begin(&store, &bobs, Some("monday"), "Why?").await.turn.position, 1);

    assert!(store.remove_conversation(OWNER, "monday").await.unwrap());
    assert_eq!(place.query("SELECT owner FROM turns"), ["bob"]);
    for error in [
        store.checkpoint(&turn, 0, &json!(1), 1).await.unwrap_err(),
        store.finish_turn(&turn, "a2", &json!(1), &json!(1), None).await.unwrap_err(),
        store.set_verdict(&turn, &json!(1)).await.unwrap_err(),
    ] {
        assert!(matches!(error, StoreError::ConversationRemoved(_)), "{error}");
    }
}

async fn each_verdict_is_replaced_once(place: Place) {
    let store = place.open().await;
    let turn = begin(&store, &unnamed(&store, "shop").await, None, "Why?").await.turn;
    finish(&store, &turn, "a1").await;
    let mut verdicts = at_once(&place, async |store, number| {
        let turn = store.turn_by_answer(OWNER, "a1").await.unwrap().unwrap();
        store.set_verdict(&turn, &json!(number)).await.unwrap()
    })
    .await;
    verdicts.push(store.turn_by_answer(OWNER, "a1").await.unwrap().unwrap().verdict);
    verdicts.sort_by_key(|it| it.as_ref().map(|it| it.as_u64()));
    let expected = [None].into_iter().chain((0..CROWD).map(|it| Some(json!(it))));
    assert_eq!(verdicts, Vec::from_iter(expected));
}

async fn no_text_or_figure_loses_a_turn(place: Place) {
    let store = place.open().await;
    let (shop, text) = (unnamed(&store, "shop").await, format!("$1 '\0 {}", long_text()));
    let turn = begin(&store, &shop, Some(&text), &text).await.turn;
    for sequence in 0..3 {
        store.checkpoint(&turn, sequence, &json!(text), u64::MAX).await.unwrap();
    }
    assert_eq!(begin(&store, &shop, Some(&text), &text).await.replies, [text.as_str(); 3]);
    store.finish_turn(&turn, "a1", &json!(text), &json!(text), None).await.unwrap();

    let saved = store.turn_by_answer(OWNER, "a1").await.unwrap().unwrap();
    assert_eq!(saved.question, text.replace('\0', "\u{fffd}"));
    assert_eq!((&saved.request["question"], saved.answer), (&json!(text), Some(json!(text))));
    assert!(store.conversation(OWNER, &saved.conversation_name).await.unwrap().is_some());
}
