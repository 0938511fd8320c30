//! What the store said a moment ago, so that a busy client costs a few reads a second.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::OnceCell;

use crate::error::ApiError;

const KEPT_FOR: Duration = Duration::from_millis(250);
const MOST_ENTRIES: usize = 4096;

/// Follows a change that takes access away. Afterwards no server remembers what was before it.
pub async fn outlast() {
    tokio::time::sleep(KEPT_FOR).await;
}

pub struct Recent<T>(Mutex<Entries<T>>);

struct Entries<T> {
    /// Every entry was read after this, and all go together.
    since: Instant,
    by_name: HashMap<String, Arc<OnceCell<T>>>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::new(Entries { since: Instant::now(), by_name: HashMap::new() }))
    }
}

impl<T: Clone> Recent<T> {
    /// Those who ask at once share one read. A failure is not kept.
    pub async fn get<F: Future<Output = Result<T, ApiError>>>(
        &self,
        name: &str,
        read: impl FnOnce() -> F,
    ) -> Result<T, ApiError> {
        let cell = {
            let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if entries.since.elapsed() > KEPT_FOR || entries.by_name.len() >= MOST_ENTRIES {
                *entries = Entries { since: Instant::now(), by_name: HashMap::new() };
            }
            Arc::clone(entries.by_name.entry(name.to_owned()).or_default())
        };
        // Boxed, so that the requests that read nothing stay small.
        cell.get_or_try_init(|| Box::pin(read())).await.cloned()
    }
}
