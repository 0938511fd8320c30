//! The chore that removes stored rows, traces and audit entries once they are old enough.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use querent_store::{Expiring, Store, StoreError};

use crate::App;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub(super) async fn run(app: &App) {
    let settings = &app.settings.observe;
    let terms = [
        (Expiring::Rows, settings.keep_rows),
        (Expiring::Checkpoints, settings.keep_rows),
        (Expiring::Traces, settings.keep_traces),
        (Expiring::Audit, settings.keep_audit),
    ];
    let shortest = terms.iter().map(|it| it.1).min().unwrap_or_default();
    loop {
        let mut pause = (shortest / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        for (what, term) in terms {
            let Ok(before) = Timestamp::now().checked_sub(term) else { continue };
            match expire(&app.store, what, before).await {
                Ok(0) => {}
                Ok(count) => tracing::info!(?what, count, "expired"),
                Err(error) => {
                    tracing::warn!(?what, %error, "not expired this time");
                    pause = pause.max(Duration::from_secs(10));
                }
            }
        }
        tokio::time::sleep(pause).await;
    }
}

async fn expire(store: &Store, what: Expiring, before: Timestamp) -> Result<u64, StoreError> {
    let mut count = 0;
    loop {
        let started = Instant::now();
        match store.expire(what, before).await? {
            0 => return Ok(count),
            batch => count += batch,
        }
        // SQLite has one writer, and the turns should have it most of the time.
        tokio::time::sleep(started.elapsed() * 2).await;
    }
}
