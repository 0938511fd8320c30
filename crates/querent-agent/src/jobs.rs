//! Durable jobs: which kinds there are, and the calls that run and look after them.
//!
//! A job runs at least once, so running a handler twice must do no harm. A new kind is an entry in
//! `KINDS` and an arm in `handle`.

mod runner;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use querent_store::{JobRecord, JobState, Store};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

pub use runner::{JobOutcome, Runner, Until, WorkDone};

use crate::retrieval::job as index;
use crate::sources::Registration;
use crate::{Caller, Database, Error, Events, Querent, playbook};

/// A job of any other kind is left for the version that knows it.
const KINDS: &[&str] = &[playbook::JOB, index::KIND];

/// How long a job waits after its worker is killed.
const LEASE: Duration = Duration::from_secs(30);
/// How often an idle worker looks for jobs.
const POLL: Duration = Duration::from_secs(1);

async fn handle(
    querent: &Querent,
    registration: &Registration,
    job: &JobRecord,
    deadline: Option<Instant>,
    events: &Events,
    cancel: &CancellationToken,
) -> Result<JobOutcome, Error> {
    match job.kind.as_str() {
        playbook::JOB => playbook::run_job(registration, job).await,
        index::KIND => {
            index::run(querent.embeddings(), registration, job, deadline, events, cancel).await
        }
        _ => Ok(JobOutcome::Unfinished),
    }
}

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JobSummary {
    pub id: String,
    pub kind: String,
    /// Its name, or its location if it has none.
    pub source: String,
    pub state: JobState,
    /// Those that failed.
    pub attempts: u64,
    pub last_error: Option<String>,
    /// When it is due. While it is running, when its lease ends.
    pub run_at: Timestamp,
    pub created_at: Timestamp,
}

impl Querent {
    /// Runs the jobs that are due: one database's, or everybody's. A job that fails is announced
    /// and tried again later, so an `Err` is about the store. Creates no store.
    pub async fn work(
        &self,
        source: Option<(&Caller, &Database)>,
        until: Until,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<WorkDone, Error> {
        let (store, source) = loop {
            let found = match source {
                Some((caller, database)) => {
                    let scope = self.sources().scope(caller, database).await?;
                    scope.map(|it| (it.store, Some(it.record)))
                }
                None => self.sources().existing_store().await?.map(|it| (it.clone(), None)),
            };
            match found {
                Some(found) => break found,
                None if until == Until::Cancelled && runner::pause(POLL, cancel).await => {}
                None => return Ok(WorkDone::default()),
            }
        };
        let runner =
            Runner { store, kinds: KINDS, source, lease: LEASE, poll: POLL, until, events, cancel };
        let handler = |registration, job, cancel| async move {
            handle(self, &registration, &job, until.deadline(), events, &cancel).await
        };
        runner.run(handler).await
    }

    /// Those that wait, run or are dead, oldest first.
    pub async fn jobs(&self, caller: &Caller) -> Result<Vec<JobSummary>, Error> {
        let Some(store) = self.sources().existing_store().await? else { return Ok(Vec::new()) };
        let mut sources = store.sources(&caller.name).await?;
        sources.extend(store.unnamed_sources(&caller.name).await?);
        let summary = |job: JobRecord| {
            let source = sources.iter().find(|it| it.id == job.source_id)?.name.clone();
            let JobRecord { id, kind, state, attempts, last_error, run_at, created_at, .. } = job;
            Some(JobSummary { id, kind, source, state, attempts, last_error, run_at, created_at })
        };
        Ok(store.jobs(&caller.name).await?.into_iter().filter_map(summary).collect())
    }

    /// Makes the job due now, with all its attempts before it.
    pub async fn retry_job(&self, caller: &Caller, id: &str) -> Result<JobSummary, Error> {
        let (store, job) = self.job(caller, id).await?;
        if !store.retry_job(&caller.name, &job.id).await? {
            return Err(Error::JobRunning(job.id));
        }
        let (state, run_at) = (JobState::Waiting, Timestamp::now());
        Ok(JobSummary { state, attempts: 0, last_error: None, run_at, ..job })
    }

    pub async fn discard_job(&self, caller: &Caller, id: &str) -> Result<JobSummary, Error> {
        let (store, job) = self.job(caller, id).await?;
        store.discard_job(&caller.name, &job.id).await?;
        Ok(job)
    }

    async fn job(&self, caller: &Caller, id: &str) -> Result<(&Store, JobSummary), Error> {
        match self.jobs(caller).await?.into_iter().find(|it| it.id == id.trim()) {
            Some(job) => Ok((self.sources().store().await?, job)),
            None => Err(Error::UnknownJob(crate::without_password(id))),
        }
    }
}
