//! The bounds on uploads and exports, which take room on the disk.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;

use crate::App;
use crate::error::ApiError;
use crate::identity::Identity;

const MOST_AT_ONCE: usize = 16;
const MOST_FOR_ONE: usize = 4;
const SOON: Duration = Duration::from_secs(5);

/// The caller of each transfer that is under way.
#[derive(Default)]
pub struct Transfers(Mutex<Vec<String>>);

/// One upload's or export's place, until it is dropped.
pub struct Transfer {
    app: App,
    caller: String,
}

impl Transfer {
    pub fn begin(app: &App, who: &Identity) -> Result<Self, ApiError> {
        let (mut callers, caller) = (app.transfers.callers(), who.caller.name.clone());
        if callers.iter().filter(|it| **it == caller).count() >= MOST_FOR_ONE {
            let message =
                format!("you have {MOST_FOR_ONE} uploads and exports under way. Let one end first");
            let error = ApiError::new(StatusCode::TOO_MANY_REQUESTS, "too_many_transfers", message);
            return Err(error.retry_after(SOON));
        }
        if callers.len() >= MOST_AT_ONCE {
            let message = "the server is busy with other uploads and exports. Try again shortly";
            let error = ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "overloaded", message);
            return Err(error.retry_after(SOON));
        }
        callers.push(caller.clone());
        Ok(Self { app: app.clone(), caller })
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        let mut callers = self.app.transfers.callers();
        if let Some(place) = callers.iter().position(|it| *it == self.caller) {
            callers.swap_remove(place);
        }
    }
}

impl Transfers {
    fn callers(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
