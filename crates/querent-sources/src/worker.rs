//! A thread that owns a blocking connection, and takes jobs in turn.

use std::sync::mpsc;

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{SourceError, panics};

/// Engines recurse on deep queries.
const STACK_BYTES: usize = 8 << 20;

type Job<C> = Box<dyn FnOnce(&mut C) + Send>;

pub(crate) struct Worker<C> {
    jobs: mpsc::Sender<Job<C>>,
}

impl<C: 'static> Worker<C> {
    pub async fn start(
        name: &str,
        connect: impl FnOnce() -> Result<C, SourceError> + Send + 'static,
    ) -> Result<Self, SourceError> {
        let (jobs, inbox) = mpsc::channel::<Job<C>>();
        let (opened, outcome) = oneshot::channel();
        let serve = move || match connect() {
            Ok(mut connection) => {
                let _ = opened.send(Ok(()));
                inbox.iter().for_each(|job| job(&mut connection));
            }
            Err(error) => drop(opened.send(Err(error))),
        };
        let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
        thread.spawn(serve).map_err(SourceError::driver)?;
        outcome.await.map_err(SourceError::driver)??;
        Ok(Self { jobs })
    }

    /// `work` is given a token that fires when the call is cancelled or dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        cancel: &CancellationToken,
        work: impl FnOnce(&mut C, CancellationToken) -> Result<T, SourceError> + Send + 'static,
    ) -> Result<T, SourceError> {
        let stop = cancel.child_token();
        let _stop_on_drop = stop.clone().drop_guard();
        let (done, outcome) = oneshot::channel();
        let job: Job<C> = Box::new(move |connection| {
            let _ = done.send(match stop.is_cancelled() {
                true => Err(SourceError::Cancelled),
                false => panics::contained(|| work(connection, stop))
                    .map_err(SourceError::driver)
                    .flatten(),
            });
        });
        self.jobs.send(job).map_err(SourceError::driver)?;
        let outcome = cancel.run_until_cancelled(outcome).await.ok_or(SourceError::Cancelled)?;
        outcome.map_err(SourceError::driver)?
    }
}
