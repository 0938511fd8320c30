//! The job runner, with handlers that the tests write.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use querent_agent::jobs::{JobOutcome, Runner, Until, WorkDone};
use querent_agent::{CancellationToken, Error, Event, Events, Registration};
use querent_store::{JobState, NewJob};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::Shop;

const MOMENT: Duration = Duration::from_millis(5);

struct Queue {
    shop: Shop,
    scope: Registration,
    events: Events,
    cancel: CancellationToken,
}

impl Queue {
    async fn of(keys: &[&str]) -> (Self, UnboundedReceiver<Event>) {
        let shop = Shop::open().await;
        let scope = shop.querent.sources().writable_scope(&shop.caller, &shop.database).await;
        let (events, inbox) = Events::channel();
        let queue = Self { scope: scope.unwrap(), shop, events, cancel: CancellationToken::new() };
        for key in keys {
            queue.add(key).await;
        }
        (queue, inbox)
    }

    async fn add(&self, key: &str) {
        let job = NewJob { kind: "chore".into(), key: key.into(), payload: ().into() };
        self.scope.store.enqueue(&self.scope.record, &job).await.unwrap();
    }

    fn runner(&self, until: Until) -> Runner<'_> {
        Runner {
            store: self.scope.store.clone(),
            kinds: &["chore"],
            source: None,
            lease: Duration::from_secs(3600),
            poll: MOMENT,
            until,
            events: &self.events,
            cancel: &self.cancel,
        }
    }

    async fn left(&self) -> Vec<(String, JobState, u64)> {
        let jobs = self.scope.store.jobs(&self.scope.record.owner).await.unwrap();
        jobs.into_iter().map(|it| (it.key, it.state, it.attempts)).collect()
    }

    /// Behind the store's back.
    fn execute(&self, sql: &str) {
        let path = self.shop.querent.settings().store.home.join("store.sqlite");
        rusqlite::Connection::open(path).unwrap().execute_batch(sql).unwrap();
    }
}

fn waiting(key: &str, attempts: u64) -> (String, JobState, u64) {
    (key.to_owned(), JobState::Waiting, attempts)
}

async fn notice(inbox: &mut UnboundedReceiver<Event>) -> String {
    match inbox.recv().await {
        Some(Event::Notice(line)) => line,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn no_job_keeps_the_others_from_running() {
    let (queue, mut inbox) = Queue::of(&["stuck", "failing", "panicking", "easy"]).await;
    queue.execute("UPDATE jobs SET attempts = 4 WHERE key = 'panicking'");
    let runs = Mutex::new(Vec::new());
    let runner = queue.runner(Until::Idle);
    let work = runner.run(async |_, job, _| {
        runs.lock().unwrap().push(job.key.clone());
        match job.key.as_str() {
            "stuck" => Ok(JobOutcome::Unfinished),
            "failing" => Err(Error::NoTables),
            "panicking" => panic!("on purpose"),
            _ => Ok(JobOutcome::Done),
        }
    });
    assert_eq!(work.await.unwrap(), WorkDone { done: 1, unfinished: 1, failed: 2 });
    assert_eq!(*runs.lock().unwrap(), ["stuck", "failing", "panicking", "easy"]);
    let dead = ("panicking".to_owned(), JobState::Dead, 5);
    assert_eq!(queue.left().await, [waiting("stuck", 0), waiting("failing", 1), dead]);
    let (first, second) = (notice(&mut inbox).await, notice(&mut inbox).await);
    assert!(first.contains("failed: no table matches") && first.contains("tried again"), "{first}");
    assert!(second.contains("querent job retry"), "{second}");
}

#[tokio::test]
async fn cancelling_puts_the_job_back_with_no_attempt_counted() {
    let (queue, _) = Queue::of(&["first", "second"]).await;
    let runner = queue.runner(Until::Idle);
    let work = runner.run(async |_, job, stop| {
        assert_eq!(job.key, "first");
        queue.cancel.cancel();
        stop.cancelled().await;
        Err(Error::Cancelled)
    });
    assert!(matches!(work.await, Err(Error::Cancelled)));
    assert_eq!(queue.left().await, [waiting("first", 0), waiting("second", 0)]);
}

#[tokio::test]
async fn nothing_starts_after_the_deadline() {
    let (queue, _) = Queue::of(&["late"]).await;
    let runner = queue.runner(Until::Deadline(Instant::now()));
    assert_eq!(
        runner.run(async |_, _, _| Ok(JobOutcome::Done)).await.unwrap(),
        WorkDone::default()
    );
    assert_eq!(queue.left().await, [waiting("late", 0)]);
}

#[tokio::test]
async fn a_lease_is_renewed_and_its_loss_stops_the_job() {
    let (queue, _) = Queue::of(&["long"]).await;
    let runner = Runner { lease: MOMENT * 20, ..queue.runner(Until::Idle) };
    let work = runner.run(async |Registration { store, .. }, job, stop| {
        while store.jobs(&job.owner).await?[0].run_at == job.run_at {
            tokio::time::sleep(MOMENT).await;
        }
        assert!(!stop.is_cancelled());
        store.discard_job(&job.owner, &job.id).await?;
        stop.cancelled().await;
        Err(Error::Cancelled)
    });
    assert_eq!(work.await.unwrap(), WorkDone { unfinished: 1, ..WorkDone::default() });
}

#[tokio::test]
async fn a_worker_outlasts_its_store_and_takes_later_jobs() {
    let (queue, mut inbox) = Queue::of(&[]).await;
    queue.execute("ALTER TABLE jobs RENAME TO away");
    let runner = queue.runner(Until::Cancelled);
    let work = runner.run(async |_, _, _| {
        queue.cancel.cancel();
        Ok(JobOutcome::Done)
    });
    let (work, ()) = tokio::join!(work, async {
        assert!(notice(&mut inbox).await.starts_with("Waiting for the store"));
        queue.execute("ALTER TABLE away RENAME TO jobs");
        queue.add("later").await;
    });
    assert_eq!(work.unwrap().done, 1);
    assert_eq!(queue.left().await, []);
}

#[tokio::test]
async fn work_creates_no_store_and_leaves_an_unknown_kind_alone() {
    fn for_any_thread<T: Send>(work: T) -> T {
        work
    }
    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let (empty, (queue, _)) = (Shop::open().await, Queue::of(&["newer"]).await);
    for shop in [&empty, &queue.shop] {
        for source in [None, Some((&shop.caller, &shop.database))] {
            let work = for_any_thread(shop.querent.work(source, Until::Idle, &events, &cancel));
            assert_eq!(work.await.unwrap(), WorkDone::default());
        }
    }
    assert!(!empty.querent.settings().store.home.exists());
    assert_eq!(queue.left().await, [waiting("newer", 0)]);
}
