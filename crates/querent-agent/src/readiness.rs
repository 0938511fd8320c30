//! Whether the model can answer yet, for someone who did not start its download.

use std::sync::{Arc, Mutex, MutexGuard};

use querent_models::Progress;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::threads::locked;
use crate::{Error, Event, Events, Querent};

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Readiness {
    /// As `--model` gives it, without a file's folder.
    pub name: String,
    pub state: ModelState,
    /// Bytes of the step under way, where it has a measure.
    pub done: Option<u64>,
    pub total: Option<u64>,
    /// Why it failed.
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelState {
    /// It is on this machine, or on a server that is taken to be up.
    Ready,
    /// The first question will download it.
    #[default]
    Absent,
    Downloading,
    Preparing,
    Failed,
}

/// How far the load under way has come, or how the last one failed.
#[derive(Clone, Default)]
pub(crate) struct Loading(Arc<Mutex<Option<Readiness>>>);

/// A load that is dropped is no longer under way.
struct UnderWay<'a>(&'a Loading);

impl Loading {
    pub async fn watch<T, Load: Future<Output = Result<T, Error>>>(
        &self,
        events: &Events,
        load: impl FnOnce(Events) -> Load,
    ) -> Result<T, Error> {
        let under_way = UnderWay(self);
        self.reach(ModelState::Preparing, None);
        let (loading, listener) = (self.clone(), events.clone());
        let outcome = load(Events::to(move |event| {
            if let Event::Model(progress) = &event {
                loading.hear(progress);
            }
            listener.send(event);
        }))
        .await;
        drop(under_way);
        if let Some(error) = outcome.as_ref().err().filter(|it| it.is_about_the_model()) {
            let (state, message) = (ModelState::Failed, Some(error.to_string()));
            *self.lock() = Some(Readiness { state, message, ..Readiness::default() });
        }
        outcome
    }

    fn hear(&self, progress: &Progress) {
        // A conversion's thread may outlive a load that was cancelled.
        if self.lock().is_none() {
            return;
        }
        match *progress {
            Progress::Downloading { done_bytes, total_bytes, .. } => {
                self.reach(ModelState::Downloading, Some((done_bytes, total_bytes)));
            }
            Progress::Converting { done_bytes, total_bytes } => {
                self.reach(ModelState::Preparing, Some((done_bytes, total_bytes)));
            }
            _ => self.reach(ModelState::Preparing, None),
        }
    }

    fn reach(&self, state: ModelState, measure: Option<(u64, u64)>) {
        let (done, total) = measure.unzip();
        *self.lock() = Some(Readiness { state, done, total, ..Readiness::default() });
    }

    fn lock(&self) -> MutexGuard<'_, Option<Readiness>> {
        locked(&self.0)
    }
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}

impl Querent {
    pub fn readiness(&self) -> Readiness {
        let (models, choice) = (self.models(), &self.settings().model.choice);
        let loading = models.loading.lock().clone();
        let readiness = loading.unwrap_or_else(|| {
            let is_here = choice.is_hosted() || models.find(choice).is_some();
            let state = if is_here { ModelState::Ready } else { ModelState::Absent };
            Readiness { state, ..Readiness::default() }
        });
        let path = std::path::Path::new(choice.name());
        let name = match path.file_name().filter(|_| path.exists()) {
            Some(file) => file.to_string_lossy().into_owned(),
            None => choice.name().to_owned(),
        };
        Readiness { name, ..readiness }
    }

    /// Downloads and loads what the first question would.
    pub async fn prepare(&self, events: &Events, cancel: &CancellationToken) -> Result<(), Error> {
        self.models().get(events, cancel).await?;
        if !self.settings().model.choice.is_hosted() {
            self.embeddings().obtain(events, cancel).await?;
        }
        Ok(())
    }
}
