//! The job queue, as those who add to it and look after it see it.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::backend::{Row, Transaction, cells};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

pub(crate) const COLUMNS: &str = "id, owner, source_id, kind, key, payload, state, attempts, \
     last_error, run_at, created_at, lease";

#[derive(Clone, Debug, PartialEq)]
pub struct NewJob {
    pub kind: String,
    /// A source has one job of each kind and key.
    pub key: String,
    pub payload: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobRecord {
    pub id: String,
    pub owner: String,
    pub source_id: String,
    pub kind: String,
    pub key: String,
    pub payload: Value,
    pub state: JobState,
    /// Those that failed.
    pub attempts: u64,
    pub last_error: Option<String>,
    /// When it is due. While it is running, when its lease ends.
    pub run_at: Timestamp,
    pub created_at: Timestamp,
    /// New with each claim, so that a holder who was given up for lost can change nothing.
    pub(crate) lease: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Waiting,
    Running,
    /// It failed too often, and waits for a person.
    Dead,
}

impl JobState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Dead => "dead",
        }
    }
}

impl Store {
    /// If the job is there already it takes the new payload, and keeps its failures and its time.
    /// One that is running runs again afterwards.
    pub async fn enqueue(&self, source: &SourceRecord, job: &NewJob) -> Result<(), StoreError> {
        let transaction = self.write_for(source).await?;
        insert(&transaction, &source.owner, &source.id, job).await?;
        transaction.commit().await
    }

    /// Oldest first. A job that is done is gone.
    pub async fn jobs(&self, owner: &str) -> Result<Vec<JobRecord>, StoreError> {
        let select = format!("SELECT {COLUMNS} FROM jobs WHERE owner = $1 ORDER BY created_at, id");
        self.read().await?.query(&select, cells![owner]).await?.into_iter().map(record).collect()
    }

    pub async fn has_dead_job(&self, source_id: &str, kind: &str) -> Result<bool, StoreError> {
        let select = "SELECT id FROM jobs WHERE source_id = $1 AND kind = $2 AND state = 'dead'";
        Ok(self.read().await?.first(select, cells![source_id, kind]).await?.is_some())
    }

    /// Makes it due now, with no failures. Returns false if there is none, or it is running.
    pub async fn retry_job(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let update = "UPDATE jobs SET state = 'waiting', lease = NULL, attempts = 0, \
             last_error = NULL, run_at = $3 \
             WHERE owner = $1 AND id = $2 AND (state <> 'running' OR run_at <= $3)";
        self.change(update, cells![owner, plain(id), Timestamp::now()]).await
    }

    /// Returns whether there was one. Its holder, if any, loses the lease.
    pub async fn discard_job(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        self.change("DELETE FROM jobs WHERE owner = $1 AND id = $2", cells![owner, plain(id)]).await
    }
}

pub(crate) async fn insert(
    transaction: &Transaction,
    owner: &str,
    source_id: &str,
    job: &NewJob,
) -> Result<(), StoreError> {
    // A claim clears `runs_again`, so it counts only when it was set during a run.
    let upsert = format!(
        "INSERT INTO jobs ({COLUMNS}, runs_again, digest) \
         VALUES ($1, $2, $3, $4, $5, $6, 'waiting', 0, NULL, $7, $7, NULL, 0, $8) \
         ON CONFLICT (source_id, digest) DO UPDATE SET payload = excluded.payload, runs_again = 1"
    );
    let NewJob { kind, key, payload } = job;
    let (id, now, digest) = (Uuid::now_v7().to_string(), Timestamp::now(), digest(&[kind, key]));
    let parameters = cells![id, owner, source_id, kind, plain(key), payload, now, digest];
    transaction.execute(&upsert, parameters).await.map(drop)
}

pub(crate) fn record(mut row: Row) -> Result<JobRecord, StoreError> {
    Ok(JobRecord {
        id: row.text()?,
        owner: row.text()?,
        source_id: row.text()?,
        kind: row.text()?,
        key: row.text()?,
        payload: row.json()?,
        state: state(&row.text()?)?,
        attempts: row.count()?,
        last_error: row.optional(Row::text)?,
        run_at: row.time()?,
        created_at: row.time()?,
        lease: row.optional(Row::text)?,
    })
}

fn state(name: &str) -> Result<JobState, StoreError> {
    let known = [JobState::Waiting, JobState::Running, JobState::Dead];
    let state = known.into_iter().find(|it| it.name() == name);
    state.ok_or_else(|| StoreError::Damaged("a job is in no known state".to_owned()))
}
