//! The loop that claims jobs, holds their leases and records how they ended.

use std::collections::HashSet;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use querent_store::{JobRecord, SourceRecord, Store, StoreError};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::sources::Registration;
use crate::{Error, Event, Events};

/// Polls that a worker sits out after a round that left only unfinished jobs.
const POLLS_WHEN_STUCK: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// No job is due.
    Idle,
    /// The same, or that moment. No job starts after it, and one that is running is told of it.
    Deadline(Instant),
    /// Waits for more jobs, and outlasts a store that is away. Cancellation is then no error.
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobOutcome {
    Done,
    /// It can get no further for now, and goes back in the queue with no attempt counted.
    Unfinished,
}

/// Counts of runs. Public JSON: add, never rename.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct WorkDone {
    pub done: u64,
    pub unfinished: u64,
    pub failed: u64,
}

pub struct Runner<'a> {
    pub store: Store,
    pub kinds: &'a [&'a str],
    /// Every source of every owner, when absent.
    pub source: Option<SourceRecord>,
    /// Renewed each third of it.
    pub lease: Duration,
    pub poll: Duration,
    pub until: Until,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

impl Until {
    pub fn deadline(self) -> Option<Instant> {
        if let Self::Deadline(deadline) = self { Some(deadline) } else { None }
    }
}

impl Runner<'_> {
    /// The handler's token is cancelled with the runner's, and when the lease is lost.
    pub async fn run<Run: Future<Output = Result<JobOutcome, Error>>>(
        &self,
        handler: impl Fn(Registration, JobRecord, CancellationToken) -> Run,
    ) -> Result<WorkDone, Error> {
        let (mut work, mut complaint) = (WorkDone::default(), None);
        loop {
            let unfinished = work.unfinished;
            match self.round(&handler, &mut work).await {
                Ok(()) => complaint = None,
                Err(error @ StoreError::Newer { .. }) => return Err(error.into()),
                Err(error) if self.until != Until::Cancelled => return Err(error.into()),
                Err(error) => {
                    let line = format!("Waiting for the store: {error}.");
                    if complaint.replace(line.clone()).as_ref() != Some(&line) {
                        self.events.send(Event::Notice(line));
                    }
                }
            }
            let polls = if work.unfinished > unfinished { POLLS_WHEN_STUCK } else { 1 };
            match self.until {
                Until::Cancelled if pause(self.poll * polls, self.cancel).await => {}
                Until::Cancelled => return Ok(work),
                _ if self.cancel.is_cancelled() => return Err(Error::Cancelled),
                _ => return Ok(work),
            }
        }
    }

    /// Until no job is due but those that this round left unfinished.
    async fn round<Run: Future<Output = Result<JobOutcome, Error>>>(
        &self,
        handler: &impl Fn(Registration, JobRecord, CancellationToken) -> Run,
        work: &mut WorkDone,
    ) -> Result<(), StoreError> {
        let mut unfinished = HashSet::new();
        while !self.cancel.is_cancelled()
            && self.until.deadline().is_none_or(|it| Instant::now() < it)
            && let Some(job) =
                self.store.claim_job(self.kinds, self.source.as_ref(), self.lease).await?
        {
            // A released job goes to the back, so all that was due has had its turn.
            if unfinished.contains(&job.id) {
                return self.store.release_job(&job).await.map(drop);
            }
            let Some(record) = self.store.source_by_id(&job.source_id).await? else { continue };
            let (source, stop) = (record.name.clone(), self.cancel.child_token());
            let record = record.used_by(&job.owner);
            let registration = Registration { store: self.store.clone(), record };
            let outcome = tokio::select! {
                outcome = caught(handler(registration, job.clone(), stop.clone())) => outcome,
                never = self.hold(&job, &stop) => never,
            };
            match outcome {
                Ok(JobOutcome::Done) => {
                    self.store.complete_job(&job).await?;
                    work.done += 1;
                }
                Err(error) if !stop.is_cancelled() => {
                    if self.store.fail_job(&job, &error).await? {
                        self.events.send(Event::Notice(failure(&job, &source, &error)));
                    }
                    work.failed += 1;
                }
                Ok(JobOutcome::Unfinished) | Err(_) => {
                    self.store.release_job(&job).await?;
                    work.unfinished += 1;
                    unfinished.insert(job.id);
                }
            }
        }
        Ok(())
    }

    /// Never returns. A renewal that fails is tried again, since the lease may still be good.
    async fn hold<T>(&self, job: &JobRecord, stop: &CancellationToken) -> T {
        loop {
            tokio::time::sleep(self.lease / 3).await;
            if let Ok(false) = self.store.extend_lease(job, self.lease).await {
                stop.cancel();
                return std::future::pending().await;
            }
        }
    }
}

/// Returns false if it was cancelled.
pub(super) async fn pause(time: Duration, cancel: &CancellationToken) -> bool {
    cancel.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
}

/// A job that panics must not take the worker, or the answer before it, down too.
async fn caught(
    run: impl Future<Output = Result<JobOutcome, Error>>,
) -> Result<JobOutcome, String> {
    let mut run = pin!(run);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| run.as_mut().poll(context))) {
        Ok(polled) => polled.map_err(|error| error.to_string()),
        Err(_) => Poll::Ready(Err("it met a fault in Querent. Please report that".to_owned())),
    })
    .await
}

fn failure(job: &JobRecord, source: &str, error: &str) -> String {
    let next = match job.is_last_attempt() {
        true => format!("That was its last try, until `querent job retry {}`", job.id),
        false => "It will be tried again".to_owned(),
    };
    format!("The {} job of {source} failed: {error}. {next}.", job.kind)
}
