//! One piece of work for one person. Dropping it stops the work, and hands it to the observer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use querent_agent::spans::{FinishedSpan, Tracing};
use querent_agent::{CancellationToken, Database, Error, Event, Events, Status};

use crate::error::ApiError;
use crate::identity::Identity;
use crate::limits::Ticket;
use crate::observe::Activity;
use crate::{App, failures};

pub struct Work {
    pub app: App,
    pub who: Identity,
    pub events: Events,
    pub cancel: CancellationToken,
    activity: Arc<Mutex<Activity>>,
}

impl Work {
    /// `action` is what the audit log calls it.
    pub fn new(app: &App, who: &Identity, action: &'static str) -> Self {
        Self::listening(app, who, action, drop)
    }

    /// For work on a source that is not opened through `open`.
    pub fn about(app: &App, who: &Identity, action: &'static str, source: &str) -> Self {
        let work = Self::new(app, who, action);
        work.activity().source = Some(failures::shown(source));
        work
    }

    pub fn listening(
        app: &App,
        who: &Identity,
        action: &'static str,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let mut activity = Activity::new(action);
        activity.keeps_content = app.observer.tracing == Tracing::Content;
        let activity = Arc::new(Mutex::new(activity));
        let watched = Arc::clone(&activity);
        let events = Events::to(move |event| {
            let event = watched.lock().unwrap_or_else(PoisonError::into_inner).hear(event);
            event.into_iter().for_each(&listener);
        });
        let events = events.traced(app.observer.tracing);
        let cancel = app.stopping.child_token();
        Self { app: app.clone(), who: who.clone(), events, cancel, activity }
    }

    pub fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The source as this person may see it.
    pub async fn open(&self, source: Option<&str>) -> Result<Arc<Database>, ApiError> {
        let (sources, started) = (self.app.querent.sources(), Instant::now());
        let opening = sources.served(&self.who.caller, source, &self.events, &self.cancel);
        let (name, database) = self.run(opening).await?;
        let mut activity = self.activity();
        activity.source = Some(name);
        activity.add(FinishedSpan::stage("open", started, "ok"));
        Ok(database)
    }

    /// For work that may call the model.
    pub async fn admit(&self) -> Result<Ticket, ApiError> {
        let admission = self.app.limits.admit(&self.app, &self.who).await;
        match &admission {
            Ok(_) => self.activity().admit(),
            Err(error) => self.activity().outcome = error.code,
        }
        admission
    }

    /// `queued` is told how many are ahead.
    pub async fn wait_for_model(
        &self,
        ticket: &mut Ticket,
        queued: impl Fn(u64),
    ) -> Result<(), Error> {
        let started = Instant::now();
        let served = self.cancel.run_until_cancelled(ticket.wait(queued)).await;
        if ticket.has_queue() {
            let outcome = served.map_or("cancelled", |()| "ok");
            self.activity().add(FinishedSpan::stage("queue", started, outcome));
        }
        served.ok_or(Error::Cancelled)
    }

    /// Notes how a facade call ends. One that is dropped counts as cancelled.
    pub async fn run<T>(
        &self,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, ApiError> {
        self.activity().outcome = "cancelled";
        let outcome = Box::pin(call).await.map_err(ApiError::from);
        self.activity().outcome = outcome.as_ref().map_or_else(|error| error.code, |_| "ok");
        outcome
    }

    pub fn ended(&self, status: Status) {
        self.activity().outcome = match status {
            Status::Answered => "answered",
            Status::NeedsClarification => "needs_clarification",
            Status::Unanswerable => "unanswerable",
            Status::Refused => "refused",
            Status::Failed => "failed",
        };
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.cancel.cancel();
        let activity = std::mem::replace(&mut *self.activity(), Activity::new(""));
        self.app.observer.record(&self.app, &self.who, activity);
    }
}
