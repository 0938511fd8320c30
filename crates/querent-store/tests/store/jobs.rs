use std::time::Duration;

use jiff::Timestamp;
use querent_store::{JobRecord, JobState, NewJob, Store};
use serde_json::json;

use crate::{OWNER, Place, at_once, job, long_text, unnamed};

on_both_engines!(
    jobs_are_claimed_by_kind_and_source_in_order,
    a_job_enqueued_while_it_runs_runs_again,
    failures_back_off_and_then_wait_for_a_person,
    a_lapsed_lease_is_a_failure_and_fences_its_holder,
    no_job_has_two_holders,
    an_idle_worker_writes_nothing,
);

const HOUR: Duration = Duration::from_secs(3600);
const TIME_PASSES: &str = "UPDATE jobs SET run_at = 0";

async fn claim(store: &Store) -> Option<JobRecord> {
    store.claim_job(&["index"], None, HOUR).await.unwrap()
}

async fn enqueue(store: &Store, key: &str) {
    store.enqueue(&unnamed(store, "shop").await, &job("index", key)).await.unwrap();
}

async fn only(store: &Store) -> JobRecord {
    let [job] = store.jobs(OWNER).await.unwrap().try_into().unwrap();
    job
}

async fn jobs_are_claimed_by_kind_and_source_in_order(place: Place) {
    let (store, long) = (place.open().await, long_text());
    let bank = store.unnamed_source("bob", "bank", "sqlite").await.unwrap();
    store.enqueue(&bank, &job("newer", &long)).await.unwrap();
    for key in ["b", "a", "b"] {
        enqueue(&store, key).await;
    }
    store.enqueue(&bank, &job("index", "b")).await.unwrap();
    assert_eq!(store.claim_job(&[], None, HOUR).await.unwrap(), None);

    let banks = store.claim_job(&["reflect", "index"], Some(&bank), HOUR).await.unwrap().unwrap();
    assert_eq!((&*banks.owner, &*banks.kind, &banks.payload), ("bob", "index", &json!("b")));
    let first = claim(&store).await.unwrap();
    assert_eq!((&*first.key, first.state, first.attempts), ("b", JobState::Running, 0));
    assert!(store.release_job(&first).await.unwrap());
    for key in ["a", "b"] {
        let job = claim(&store).await.unwrap();
        assert_eq!((&*job.key, job.attempts), (key, 0));
        assert!(store.complete_job(&job).await.unwrap());
    }
    assert_eq!(claim(&store).await, None);
    assert_eq!(store.jobs(OWNER).await.unwrap(), []);
    assert_eq!(store.jobs("bob").await.unwrap()[0].state, JobState::Waiting);
}

async fn a_job_enqueued_while_it_runs_runs_again(place: Place) {
    let store = place.open().await;
    enqueue(&store, "").await;
    let first = claim(&store).await.unwrap();
    let again = NewJob { payload: json!("newer"), ..job("index", "") };
    store.enqueue(&unnamed(&store, "shop").await, &again).await.unwrap();
    assert_eq!(claim(&store).await, None);
    assert!(store.complete_job(&first).await.unwrap());

    let second = claim(&store).await.unwrap();
    assert_eq!(second.payload, "newer");
    store.complete_job(&second).await.unwrap();
    assert_eq!(store.jobs(OWNER).await.unwrap(), []);
}

async fn failures_back_off_and_then_wait_for_a_person(place: Place) {
    let store = place.open().await;
    enqueue(&store, "").await;
    for (attempts, seconds) in (1..).zip([10, 40, 160, 640, 0]) {
        place.execute(TIME_PASSES);
        let (job, before) = (claim(&store).await.unwrap(), Timestamp::now().as_second());
        assert!(store.fail_job(&job, &format!("no\0model {}", long_text())).await.unwrap());
        let failed = only(&store).await;
        let failed_at = failed.run_at.as_second() - seconds;
        assert!((before..=Timestamp::now().as_second()).contains(&failed_at));
        assert_eq!((failed.attempts, failed.state == JobState::Dead), (attempts, attempts == 5));
        enqueue(&store, "").await;
        assert_eq!(only(&store).await, failed);
    }
    place.execute(TIME_PASSES);
    assert_eq!(claim(&store).await, None);
    let JobRecord { id, last_error: Some(error), .. } = only(&store).await else { panic!() };
    assert!(error.starts_with("no\u{fffd}model") && error.ends_with('…'));

    assert!(!store.retry_job("bob", &id).await.unwrap());
    assert!(store.retry_job(OWNER, &id).await.unwrap());
    let job = claim(&store).await.unwrap();
    assert_eq!((job.attempts, &job.last_error), (0, &None));
    assert!(!store.retry_job(OWNER, &id).await.unwrap());
    assert!(!store.discard_job("bob", &id).await.unwrap());
    assert!(store.discard_job(OWNER, &id).await.unwrap());
    assert!(!store.extend_lease(&job, HOUR).await.unwrap());
}

async fn a_lapsed_lease_is_a_failure_and_fences_its_holder(place: Place) {
    let store = place.open().await;
    enqueue(&store, "poison").await;
    let lost = claim(&store).await.unwrap();
    place.execute(TIME_PASSES);
    assert!(store.extend_lease(&lost, HOUR).await.unwrap());
    assert_eq!(claim(&store).await, None);

    for attempts in 1..5 {
        place.execute(TIME_PASSES);
        let held = claim(&store).await.unwrap();
        assert_eq!(held.attempts, attempts);
        assert!(!store.extend_lease(&lost, HOUR).await.unwrap());
        assert!(!store.release_job(&lost).await.unwrap());
        assert!(!store.fail_job(&lost, "late").await.unwrap());
        assert!(!store.complete_job(&lost).await.unwrap());
        assert_eq!(only(&store).await, held);
    }
    place.execute(TIME_PASSES);
    enqueue(&store, "next").await;
    assert_eq!(claim(&store).await.unwrap().key, "next");
    let dead = store.jobs(OWNER).await.unwrap().remove(0);
    assert_eq!((dead.state, dead.attempts), (JobState::Dead, 5));
    assert!(dead.last_error.unwrap().contains("lease ran out"));
}

async fn no_job_has_two_holders(place: Place) {
    let (store, keys) = (place.open().await, Vec::from_iter((0..40).map(|it| format!("{it:02}"))));
    for key in &keys {
        enqueue(&store, key).await;
    }
    let claimed = at_once(&place, async |store, _| {
        let mut keys = Vec::new();
        while let Some(job) = claim(&store).await {
            keys.push(job.key);
        }
        keys
    });
    let mut claimed = claimed.await.concat();
    claimed.sort();
    assert_eq!(claimed, keys);
}

async fn an_idle_worker_writes_nothing(place: Place) {
    let store = place.open().await;
    enqueue(&store, "").await;
    claim(&store).await.unwrap();
    // From here on, a write transaction fails as it begins.
    place.execute("INSERT INTO store_migrations VALUES (999, 0)");
    assert_eq!(claim(&store).await, None);
    place.execute(TIME_PASSES);
    store.claim_job(&["index"], None, HOUR).await.unwrap_err();
}
