//! A library with an empty cache and a hub of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use querent_models::hub::{HubConfig, Patience};
use querent_models::library::{Installed, Library};
use querent_models::{ModelError, Progress, Reporter};
use querent_testing::hub::MockHub;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::tiny_model::Files;

pub struct Setup {
    pub hub: MockHub,
    pub config: HubConfig,
    pub patience: Patience,
    pub folder: TempDir,
    pub progress: Arc<Mutex<Vec<Progress>>>,
}

impl Setup {
    pub async fn new() -> Self {
        let hub = MockHub::start().await;
        Self {
            config: HubConfig { endpoint: hub.endpoint.clone(), token: None, offline: false },
            hub,
            patience: Patience { first_pause: Duration::from_millis(1), ..Patience::default() },
            folder: TempDir::new().unwrap(),
            progress: Arc::default(),
        }
    }

    pub fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub fn library(&self) -> Library {
        Library::new(self.cache(), self.config.clone()).with_patience(self.patience)
    }

    pub fn reporter(&self) -> Reporter {
        let progress = Arc::clone(&self.progress);
        Arc::new(move |event| progress.lock().unwrap().push(event))
    }

    pub async fn obtain(&self, name: &str) -> Result<Installed, ModelError> {
        self.library().obtain(&name.parse()?, self.reporter(), &CancellationToken::new()).await
    }

    pub async fn pull(&self, name: &str) -> Result<Installed, ModelError> {
        self.library().pull(&name.parse()?, self.reporter(), &CancellationToken::new()).await
    }

    /// Starts to obtain the model, and cancels at the first event that `is_moment` accepts.
    pub async fn cancel_at(&self, name: &str, is_moment: fn(&Progress) -> bool) {
        let cancel = CancellationToken::new();
        let trigger = cancel.clone();
        let report: Reporter = Arc::new(move |event| {
            if is_moment(&event) {
                trigger.cancel();
            }
        });
        let outcome = self.library().obtain(&name.parse().unwrap(), report, &cancel).await;
        assert!(matches!(outcome, Err(ModelError::Cancelled)), "{outcome:?}");
    }

    #[track_caller]
    pub fn assert_fails(&self, outcome: Result<Installed, ModelError>, words: &str) {
        let message = outcome.expect_err(words).to_string();
        assert!(message.contains(words), "{message:?} does not say {words:?}");
        assert_eq!(self.library().list().unwrap(), []);
    }

    /// Those since the last call.
    pub fn notices(&self) -> Vec<String> {
        let events = std::mem::take(&mut *self.progress.lock().unwrap());
        let text = |event| if let Progress::Notice(text) = event { Some(text) } else { None };
        events.into_iter().filter_map(text).collect()
    }

    /// The names of all files in the cache, sorted.
    pub fn cached_files(&self) -> Vec<String> {
        let mut names = file_names(&self.cache());
        names.sort();
        names
    }
}

fn file_names(path: &Path) -> Vec<String> {
    if path.is_file() {
        return vec![path.file_name().unwrap().to_str().unwrap().to_owned()];
    }
    let children = fs::read_dir(path).into_iter().flatten();
    children.flat_map(|child| file_names(&child.unwrap().path())).collect()
}

/// Files of 600 kB each that only start as GGUF does.
pub fn gguf_files(names: &[&str]) -> Files {
    let content = |name: &str| {
        let mut bytes = format!("GGUF {name} ").into_bytes().repeat(100_000);
        bytes.truncate(600_000);
        bytes
    };
    names.iter().map(|&name| (name.to_owned(), content(name))).collect()
}
