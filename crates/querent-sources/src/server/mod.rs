//! What the engines that run on a server share: addresses, TLS settings, and stopping work there.

mod address;
mod allowed_hosts;
mod confinement;
mod tls;

use std::time::Duration;

use deadpool::managed::{Manager, Object, Pool, PoolError};
use tokio_util::sync::CancellationToken;

pub(crate) use address::may_hold_a_password;
pub use address::{Address, with_absolute_paths, without_password};
pub use allowed_hosts::{AllowedHosts, HostRule};
pub(crate) use tls::{SslMode, TlsSettings};

use crate::SourceError;

/// Connections to one database at a time.
pub(crate) const POOL_SIZE: usize = 8;
/// For asking a server to stop a query, and for its own timeout to be heard before ours fires.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

/// Short of the query's own time, so that a lock is told from slowness.
pub(crate) fn lock_wait(time: Duration) -> Duration {
    (time / 2).min(Duration::from_secs(10))
}

/// What to do with a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    /// Have the engine read it, and no more.
    Prepare,
    Run,
    /// Run one of our own, such as a listing, which need not be a query that can be prepared.
    Inquire,
}

/// Connects once, so that a bad address fails here.
pub(crate) async fn pool<M>(manager: M) -> Result<Pool<M>, SourceError>
where
    M: Manager<Error = SourceError>,
{
    let pool = Pool::builder(manager).max_size(POOL_SIZE).build();
    let pool = pool.map_err(SourceError::driver)?;
    drop(pool.get().await.map_err(not_lent)?);
    Ok(pool)
}

pub(crate) async fn borrowed<M>(
    pool: &Pool<M>,
    stop: &CancellationToken,
) -> Result<Object<M>, SourceError>
where
    M: Manager<Error = SourceError>,
{
    stop.run_until_cancelled(pool.get()).await.ok_or(SourceError::Cancelled)?.map_err(not_lent)
}

fn not_lent(error: PoolError<SourceError>) -> SourceError {
    match error {
        PoolError::Backend(error) => error,
        other => SourceError::driver(other),
    }
}

/// Runs `work` as a task of its own, which outlives a dropped call long enough to tell the server.
/// Its token fires when the call is cancelled or dropped.
pub(crate) async fn supervised<T, Work>(
    cancel: &CancellationToken,
    work: impl FnOnce(CancellationToken) -> Work,
) -> Result<T, SourceError>
where
    T: Send + 'static,
    Work: Future<Output = Result<T, SourceError>> + Send + 'static,
{
    let stop = cancel.child_token();
    let _stop_on_drop = stop.clone().drop_guard();
    tokio::spawn(work(stop)).await.map_err(SourceError::driver)?
}

/// Gives up on `work` when `stop` fires, or `patience` after `time` has passed.
pub(crate) async fn within<T>(
    time: Duration,
    patience: Duration,
    stop: &CancellationToken,
    work: impl Future<Output = T>,
) -> Result<T, SourceError> {
    let timed = stop.run_until_cancelled(tokio::time::timeout(time + patience, work));
    timed.await.ok_or(SourceError::Cancelled)?.map_err(|_| SourceError::Timeout(time))
}

/// The innermost cause, which is the one that says what happened.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |it| it.source()).last().unwrap_or(error);
    let text = innermost.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
