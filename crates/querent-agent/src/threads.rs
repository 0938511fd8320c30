//! Keeps one caller's work, or its panic, from holding up the others of a server.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Caller;

/// Fewer than any engine has connections, so that slow queries leave some for other people.
const QUERIES_OF_ONE_PERSON: usize = 6;

/// For work that computes long between its waits. The thread's other tasks move to another.
pub(crate) async fn aside<T>(work: impl Future<Output = T>) -> T {
    let mut work = Box::pin(work);
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => {
            poll_fn(|context| tokio::task::block_in_place(|| work.as_mut().poll(context))).await
        }
        _ => work.await,
    }
}

/// Whether or not an earlier holder panicked.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The queries that each person has running on one database.
#[derive(Default)]
pub(crate) struct Permits(Mutex<HashMap<String, Weak<Semaphore>>>);

impl Permits {
    /// Waits while they have too many. The operator has the database alone, and never waits.
    pub async fn take(&self, caller: &Caller) -> Option<OwnedSemaphorePermit> {
        caller.person.as_ref()?;
        self.of(&caller.name).acquire_owned().await.ok()
    }

    fn of(&self, name: &str) -> Arc<Semaphore> {
        let mut permits = locked(&self.0);
        permits.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            let own = Arc::new(Semaphore::new(QUERIES_OF_ONE_PERSON));
            permits.retain(|_, it| it.strong_count() > 0);
            permits.insert(name.to_owned(), Arc::downgrade(&own));
            own
        })
    }
}
