//! A process's one writing connection, which commits transactions in groups.
//!
//! Transactions take turns. The first sends a `COMMIT` to the back of the queue when it finishes, and
//! those that were waiting by then run as savepoints within it, so all share one wait for the disk.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ffi};
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use super::{explain, is_busy, without_waiting};
use crate::StoreError;
use crate::backend::Pending;

/// How often to ask for the file while another process writes to it.
const POLL: Duration = Duration::from_millis(1);
/// SQLite has no queue between processes, so one that has written for this long without a pause
const STRETCH: Duration = Duration::from_millis(500);
/// leaves the file alone for long enough that another's poll finds it free.
const PAUSE: Duration = Duration::from_millis(4);

pub(super) struct Writer(Arc<Mutex<Group>>);

struct Group {
    path: Arc<Path>,
    connection: Connection,
    /// The transactions that have finished, and wait for the disk.
    members: Vec<oneshot::Sender<Result<(), StoreError>>>,
    paused_at: Instant,
    freed_at: Instant,
}

/// One transaction's turn. Dropping it undoes what that has not finished, and nothing else.
pub(super) struct Lease {
    group: OwnedMutexGuard<Group>,
    is_finished: bool,
}

impl Writer {
    pub fn new(path: Arc<Path>, connection: Connection) -> Self {
        let (members, now) = (Vec::new(), Instant::now());
        let group = Group { path, connection, members, paused_at: now, freed_at: now };
        Self(Arc::new(Mutex::new(group)))
    }

    /// Waits without limit.
    pub async fn lease(&self) -> Result<Lease, StoreError> {
        let mut group = Arc::clone(&self.0).lock_owned().await;
        let started = match group.members.is_empty() {
            true => group.begin().await,
            false => group.run("SAVEPOINT member"),
        };
        started.map_err(|error| explain(&group.path, &error))?;
        Ok(Lease { group, is_finished: false })
    }
}

impl Lease {
    /// After some errors, such as a full disk, SQLite has rolled the whole group back.
    pub fn connection(&mut self) -> rusqlite::Result<&mut Connection> {
        match self.group.connection.is_autocommit() {
            true => Err(rolled_back()),
            false => Ok(&mut self.group.connection),
        }
    }

    /// Joins the group. The outcome comes once that is on the disk.
    pub fn finish(&mut self) -> rusqlite::Result<Pending> {
        self.connection()?;
        if self.group.members.is_empty() {
            let queue = Arc::clone(OwnedMutexGuard::mutex(&self.group));
            tokio::spawn(async move {
                let group = queue.lock_owned().await;
                tokio::task::spawn_blocking(move || commit(group));
            });
        } else {
            self.group.run("RELEASE member")?;
        }
        let (member, outcome) = oneshot::channel();
        self.group.members.push(member);
        self.is_finished = true;
        Ok(outcome)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let group = &mut *self.group;
        let undo = || group.run("ROLLBACK TO member").and_then(|()| group.run("RELEASE member"));
        if self.is_finished || (!group.members.is_empty() && undo().is_ok()) {
            return;
        }
        for member in group.end() {
            let _ = member.send(Err(explain(&group.path, &rolled_back())));
        }
    }
}

impl Group {
    fn run(&self, sql: &str) -> rusqlite::Result<()> {
        self.connection.prepare_cached(sql)?.execute([]).map(drop)
    }

    async fn begin(&mut self) -> rusqlite::Result<()> {
        if self.freed_at.elapsed() >= PAUSE {
            self.paused_at = Instant::now();
        } else if self.paused_at.elapsed() >= STRETCH {
            tokio::time::sleep(PAUSE).await;
            self.paused_at = Instant::now();
        }
        loop {
            let begin = |it: &mut Connection| it.prepare_cached("BEGIN IMMEDIATE")?.execute([]);
            match without_waiting(&mut self.connection, begin) {
                Err(error) if is_busy(&error) => {}
                outcome => return outcome.map(drop),
            }
            tokio::time::sleep(POLL).await;
            self.paused_at = Instant::now();
        }
    }

    /// Rolls back whatever is not committed, and returns those who wait to hear.
    fn end(&mut self) -> Vec<oneshot::Sender<Result<(), StoreError>>> {
        if !self.connection.is_autocommit() {
            let _ = self.run("ROLLBACK");
        }
        self.freed_at = Instant::now();
        std::mem::take(&mut self.members)
    }
}

fn commit(mut group: OwnedMutexGuard<Group>) {
    if group.members.is_empty() {
        return;
    }
    let outcome = group.run("COMMIT");
    let (members, path) = (group.end(), Arc::clone(&group.path));
    // First, so that a store that is dropped after its last commit is closed by then.
    drop(group);
    for member in members {
        let _ = member.send(outcome.as_ref().copied().map_err(|error| explain(&path, error)));
    }
}

fn rolled_back() -> rusqlite::Error {
    let cause = "a write failed so badly that those beside it were undone too".to_owned();
    rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_ABORT), Some(cause))
}
