use jiff::{SignedDuration, Timestamp};
use querent_store::{
    AuditEntry, AuditFilter, Expiring, NewTrace, Observations, SourceRecord, Spending, Store,
    TraceFilter, UsageRecord,
};
use serde_json::{Value, json};

use crate::{CROWD, OWNER, Place, add, at_once};

on_both_engines!(
    a_batch_counts_once_and_only_its_audit_outlives_its_source,
    replicas_add_up_and_expire_side_by_side,
);

const SPENDING: Spending = Spending {
    turns: 1,
    model_calls: 2,
    input_tokens: 3,
    cached_input_tokens: 4,
    output_tokens: 5,
    estimated_calls: 6,
    unpriced_calls: 7,
    cost: 8,
};

fn batch(source: &SourceRecord, name: &str, size: usize) -> Observations {
    let ids = || (0..size).map(|it| format!("{name}x{it:04}"));
    let at = Timestamp::from_second(1000).unwrap();
    let entry = |id| AuditEntry {
        id,
        at,
        actor: Some(OWNER.into()),
        latency_ms: 1.25,
        status: Some(204),
        sql: Some("SELECT '\0'".into()),
        ..AuditEntry::default()
    };
    let trace = |answer_id| NewTrace {
        answer_id,
        owner: OWNER.into(),
        login: "Ann".into(),
        source_id: Some(source.id.clone()),
        turn_id: None,
        outcome: "answered",
        created_at: at,
        body: "{}".into(),
    };
    let usage =
        UsageRecord { owner: OWNER.into(), login: "Ann".into(), day: 9, spending: SPENDING };
    Observations {
        audit: ids().map(entry).collect(),
        traces: ids().map(trace).collect(),
        usage: vec![usage],
    }
}

async fn counts(store: &Store) -> (usize, usize) {
    let entries = store.audit(&AuditFilter::default(), 9999).await.unwrap();
    (entries.len(), store.traces::<Value>(&TraceFilter::default(), 9999).await.unwrap().len())
}

async fn a_batch_counts_once_and_only_its_audit_outlives_its_source(place: Place) {
    let store = place.open().await;
    let source = add(&store, "shop").await;
    let first = batch(&source, "a", 300);
    store.observe(&first).await.unwrap();
    store.observe(&first).await.unwrap();
    assert_eq!(counts(&store).await, (300, 300));
    assert_eq!(store.usage(None, Some("Ann"), 9, 9).await.unwrap(), first.usage);
    assert_eq!(store.spending(OWNER, 10).await.unwrap(), Spending::default());

    let (before, since) = (Some("ax0002".to_owned()), Some(first.audit[0].at));
    let filter = AuditFilter { actor: Some(OWNER.into()), before, since, ..AuditFilter::default() };
    let expected = AuditEntry { sql: Some("SELECT '\u{fffd}'".into()), ..first.audit[1].clone() };
    assert_eq!(store.audit(&filter, 1).await.unwrap(), [expected]);

    store.remove_source(&source).await.unwrap();
    store.observe(&batch(&source, "b", 1)).await.unwrap();
    assert_eq!(counts(&store).await, (301, 0));
    assert_eq!(store.spending(OWNER, 9).await.unwrap().cost, 16);
}

async fn replicas_add_up_and_expire_side_by_side(place: Place) {
    let store = place.open().await;
    let source = add(&store, "shop").await;
    let begin =
        async |name: &str| store.begin_turn(&source, Some(name), "Why?", &json!({})).await.unwrap();
    for number in 0..45 {
        let (turn, answer) = (begin("kept").await.turn, json!({"sql": "SELECT 1", "rows": [[1]]}));
        store.finish_turn(&turn, &format!("a{number}"), &answer, &json!({}), None).await.unwrap();
    }
    store.checkpoint(&begin("left").await.turn, 0, &json!("SELECT 2"), 1).await.unwrap();

    let kinds = [Expiring::Rows, Expiring::Checkpoints, Expiring::Traces, Expiring::Audit];
    at_once(&place, |store, number| {
        let batch = batch(&source, &number.to_string(), 200);
        async move { store.observe(&batch).await.unwrap() }
    })
    .await;
    assert_eq!(store.spending(OWNER, 9).await.unwrap().input_tokens, 3 * CROWD as u64);
    for kind in kinds {
        assert_eq!(store.expire(kind, Timestamp::UNIX_EPOCH).await.unwrap(), 0);
    }

    let later = Timestamp::now() + SignedDuration::from_secs(1);
    for (kind, count) in kinds.into_iter().zip([45, 1, 1200, 1200]) {
        let expired = at_once(&place, |store, _| async move {
            let mut sum = 0;
            while let batch @ 1.. = store.expire(kind, later).await.unwrap() {
                sum += batch;
            }
            sum
        });
        assert_eq!(expired.await.into_iter().sum::<u64>(), count, "{kind:?}");
    }
    let answer = store.turn_by_answer(OWNER, "a44").await.unwrap().unwrap().answer;
    assert_eq!(answer, Some(json!({"sql": "SELECT 1", "rows": [], "expired": true})));
    assert!(begin("left").await.replies.is_empty());
}
