//! One piece of work for one person. Dropping it stops the work, and hands it to the observer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use querent_agent::{
    CancellationToken, Database, Error, Event, Events, Status, without_password, words,
};

use crate::App;
use crate::error::ApiError;
use crate::identity::Identity;
use crate::observe::Activity;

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
        work.activity().source = Some(words::shortened(&without_password(source), 130));
        work
    }

    pub fn listening(
        app: &App,
        who: &Identity,
        action: &'static str,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let activity = Arc::new(Mutex::new(Activity::new(action)));
        let watched = Arc::clone(&activity);
        let events = Events::to(move |event| {
            watched.lock().unwrap_or_else(PoisonError::into_inner).hear(&event);
            listener(event);
        });
        let cancel = app.stopping.child_token();
        Self { app: app.clone(), who: who.clone(), events, cancel, activity }
    }

    pub fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The source as this person may see it.
    pub async fn open(&self, source: Option<&str>) -> Result<Arc<Database>, ApiError> {
        let sources = self.app.querent.sources();
        let opening = sources.served(&self.who.caller, source, &self.events, &self.cancel);
        let (name, database) = self.run(opening).await?;
        self.activity().source = Some(name);
        Ok(database)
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
