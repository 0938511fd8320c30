//! Rates, budgets, and the queue before the embedded model.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use querent_agent::Settings;

use crate::error::ApiError;
use crate::identity::Identity;
use crate::{App, ServerSettings, StartError};

#[derive(Clone)]
pub struct LimitSettings {
    /// Of any body but an upload.
    pub body_bytes: usize,
    pub upload_bytes: u64,
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self { body_bytes: 1 << 20, upload_bytes: 100 << 20 }
    }
}

pub(crate) struct Limits {}

/// A place in the queue, and then at the model, until it is dropped.
pub(crate) struct Ticket {}

impl Limits {
    pub fn new(_: &ServerSettings, _: &Settings) -> Result<Self, StartError> {
        Ok(Self {})
    }

    /// For work that may call the model.
    pub async fn admit(&self, _: &App, _: &Identity) -> Result<Ticket, ApiError> {
        Ok(Ticket {})
    }
}

impl Ticket {
    /// `queued` is told how many are ahead.
    pub async fn wait(&mut self, _queued: impl Fn(u64)) {}
}

pub(crate) async fn pace(State(_): State<App>, request: Request, next: Next) -> Response {
    next.run(request).await
}
