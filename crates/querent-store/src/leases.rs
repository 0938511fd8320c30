//! The job queue, as a worker sees it. A job runs at least once, and has one holder at a time.
//!
//! Each method that takes a claimed job returns whether the caller still held it. If not, nothing
//! was changed.

use std::time::Duration;

use jiff::Timestamp;
use uuid::Uuid;

use crate::backend::{Cell, cells, placeholders};
use crate::jobs::{COLUMNS, record};
use crate::text::plain;
use crate::time::after;
use crate::{JobRecord, JobState, SourceRecord, Store, StoreError};

/// A job is dead after this many failures.
const MOST_ATTEMPTS: u64 = 5;
/// Each later wait is four times the last, so the attempts span 14 minutes.
const FIRST_WAIT: Duration = Duration::from_secs(10);
const ERROR_CHARACTERS: usize = 2000;
const LAPSED: &str = "its worker stopped without a word, and its lease ran out";

/// Job `$1`, while the caller holds lease `$2`.
const HELD: &str = "id = $1 AND lease = $2";

impl Store {
    /// The job of those kinds that has been due longest. Writes nothing when none is due.
    pub async fn claim_job(
        &self,
        kinds: &[&str],
        source: Option<&SourceRecord>,
        lease: Duration,
    ) -> Result<Option<JobRecord>, StoreError> {
        if kinds.is_empty() {
            return Ok(None);
        }
        let of_source = source.map(|_| format!("AND source_id = ${}", kinds.len() + 2));
        let due = format!(
            "SELECT {COLUMNS} FROM jobs WHERE state <> 'dead' AND run_at <= $1 AND kind IN ({}) {} \
             ORDER BY run_at LIMIT 1",
            placeholders(2, kinds.len()),
            of_source.unwrap_or_default()
        );
        let parameters = || {
            let names = kinds.iter().copied().chain(source.map(|it| it.id.as_str()));
            Vec::from_iter([Timestamp::now().into()].into_iter().chain(names.map(Cell::from)))
        };
        if self.read().await?.first(&due, parameters()).await?.is_none() {
            return Ok(None);
        }

        let transaction = self.write().await?;
        let due = format!("{due} {}", transaction.row_locks().update_if_free);
        let update = format!(
            "UPDATE jobs SET state = $2, lease = $3, run_at = $4, attempts = $5, last_error = $6, \
             runs_again = 0 WHERE id = $1 RETURNING {COLUMNS}"
        );
        let mut claimed = None;
        // Each round claims a job or buries one.
        while claimed.is_none()
            && let Some(row) = transaction.first(&due, parameters()).await?
        {
            let mut job = record(row)?;
            if job.state == JobState::Running {
                (job.attempts, job.last_error) = (job.attempts + 1, Some(LAPSED.to_owned()));
            }
            let (state, token, run_at) = match job.attempts < MOST_ATTEMPTS {
                true => (JobState::Running, Some(Uuid::now_v7().to_string()), after(lease)),
                false => (JobState::Dead, None, Timestamp::now()),
            };
            let values = cells![job.id, state.name(), token, run_at, job.attempts, job.last_error];
            let job = record(transaction.one(&update, values).await?)?;
            claimed = (state == JobState::Running).then_some(job);
        }
        transaction.commit().await?;
        Ok(claimed)
    }

    /// The lease then ends that long from now.
    pub async fn extend_lease(&self, job: &JobRecord, lease: Duration) -> Result<bool, StoreError> {
        let update = format!("UPDATE jobs SET run_at = $3 WHERE {HELD}");
        self.change(&update, cells![&job.id, job.lease.as_ref(), after(lease)]).await
    }

    /// Removes the job, unless it was enqueued again while it ran.
    pub async fn complete_job(&self, job: &JobRecord) -> Result<bool, StoreError> {
        let transaction = self.write().await?;
        let delete = format!("DELETE FROM jobs WHERE {HELD} AND runs_again = 0");
        let mut changed = transaction.execute(&delete, cells![&job.id, job.lease.as_ref()]).await?;
        if changed == 0 {
            let renew = format!(
                "UPDATE jobs SET state = 'waiting', lease = NULL, run_at = $3, attempts = 0, \
                 last_error = NULL WHERE {HELD}"
            );
            let parameters = cells![&job.id, job.lease.as_ref(), Timestamp::now()];
            changed = transaction.execute(&renew, parameters).await?;
        }
        transaction.commit().await?;
        Ok(changed > 0)
    }

    /// Puts it back behind the jobs that are due, and counts no attempt.
    pub async fn release_job(&self, job: &JobRecord) -> Result<bool, StoreError> {
        let update =
            format!("UPDATE jobs SET state = 'waiting', lease = NULL, run_at = $3 WHERE {HELD}");
        self.change(&update, cells![&job.id, job.lease.as_ref(), Timestamp::now()]).await
    }

    /// The error is stored in the clear, so it must hold no secret.
    pub async fn fail_job(&self, job: &JobRecord, error: &str) -> Result<bool, StoreError> {
        let (state, wait) = match job.is_last_attempt() {
            true => (JobState::Dead, Duration::ZERO),
            false => (JobState::Waiting, FIRST_WAIT * 4_u32.pow(job.attempts as u32)),
        };
        let mut kept: String = plain(error).chars().take(ERROR_CHARACTERS).collect();
        kept.extend(error.chars().nth(ERROR_CHARACTERS).map(|_| '…'));
        let update = format!(
            "UPDATE jobs SET state = $3, lease = NULL, run_at = $4, attempts = attempts + 1, \
             last_error = $5 WHERE {HELD}"
        );
        let parameters = cells![&job.id, job.lease.as_ref(), state.name(), after(wait), kept];
        self.change(&update, parameters).await
    }
}

impl JobRecord {
    /// Whether one more failure makes it dead.
    pub fn is_last_attempt(&self) -> bool {
        self.attempts + 1 >= MOST_ATTEMPTS
    }
}
