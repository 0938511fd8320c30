//! The model cache: from a model's name to a GGUF file on disk.
//!
//! A model appears in the cache by one rename, whole or not at all, so readers take no lock.
//! A cached model is never compared with the hub again: answers do not change behind the user's
//! back, and nothing touches the network.

mod conversion;
mod folder;
mod gguf_files;
mod name;
mod repository;
mod shelf;
mod workshop;

use std::path::PathBuf;

use tokio_util::sync::CancellationToken;

pub use name::LocalModel;

use crate::hub::{HubConfig, HubError, Patience};
use crate::{ModelError, Progress, Purpose, Reporter, embedded};
use name::HubModel;
use shelf::Shelf;

const PREFERRED_REPO: &str = "unsloth/Qwen3-4B-Instruct-2507-GGUF";
const PREFERRED_QUANTIZATION: &str = "Q4_K_M";
const FALLBACK_REPO: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
const EMBEDDING_REPO: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(Clone, Debug)]
pub struct Library {
    folder: PathBuf,
    hub: HubConfig,
    patience: Patience,
    purpose: Option<Purpose>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    /// As `--model` would name it.
    pub name: String,
    /// A GGUF file. Of a split model, the first part.
    pub path: PathBuf,
    /// All parts together.
    pub bytes: u64,
}

/// How far a cached file is trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    Size,
    Checksum,
}

impl Library {
    /// Creates nothing until a model is stored.
    pub fn new(folder: PathBuf, hub: HubConfig) -> Self {
        Self { folder, hub, patience: Patience::default(), purpose: None }
    }

    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// Refuses a safetensors model for another purpose, before it fetches or converts the weights.
    pub fn only_for(self, purpose: Purpose) -> Self {
        Self { purpose: Some(purpose), ..self }
    }

    /// The model from the cache, downloaded or converted first if need be.
    pub async fn obtain(
        &self,
        model: &LocalModel,
        report: Reporter,
        cancel: &CancellationToken,
    ) -> Result<Installed, ModelError> {
        match self.find(model) {
            Some(installed) => Ok(installed),
            None => until_cancelled(cancel, self.install(model, Check::Size, &report)).await,
        }
    }

    /// As [`Self::obtain`], but it replaces a cached file whose checksum has changed, and asks for
    /// the preferred default even when the fallback is cached.
    pub async fn pull(
        &self,
        model: &LocalModel,
        report: Reporter,
        cancel: &CancellationToken,
    ) -> Result<Installed, ModelError> {
        until_cancelled(cancel, self.install(model, Check::Checksum, &report)).await
    }

    /// The model, if it is ready to load.
    pub fn find(&self, model: &LocalModel) -> Option<Installed> {
        let cached = |model| repository::find(self, &model);
        match model {
            LocalModel::Default => cached(preferred().ok()?).or_else(|| cached(fallback().ok()?)),
            LocalModel::Hub { repo, quantization } => {
                cached(HubModel::new(repo, quantization.as_deref()).ok()?)
            }
            LocalModel::Path(path) => folder::find(self, path),
        }
    }

    /// Every model in the cache, by name.
    pub fn list(&self) -> Result<Vec<Installed>, ModelError> {
        let shelves = Shelf::all(&self.folder)?;
        let entries = shelves.iter().flat_map(Shelf::entries);
        let mut models: Vec<_> = entries.map(|entry| entry.installed()).collect();
        models.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(models)
    }

    async fn install(
        &self,
        model: &LocalModel,
        check: Check,
        report: &Reporter,
    ) -> Result<Installed, ModelError> {
        embedded::require()?;
        match model {
            LocalModel::Default => self.install_default(check, report).await,
            LocalModel::Hub { repo, quantization } => {
                let model = HubModel::new(repo, quantization.as_deref())?;
                repository::install(self, &model, check, report).await
            }
            LocalModel::Path(path) => folder::install(self, path, check, report).await,
        }
    }

    async fn install_default(
        &self,
        check: Check,
        report: &Reporter,
    ) -> Result<Installed, ModelError> {
        match repository::install(self, &preferred()?, check, report).await {
            Err(ModelError::Hub(HubError::Refused { status: status @ (403 | 404), .. })) => {
                report(Progress::Notice(format!(
                    "The hub does not give out {PREFERRED_REPO} (HTTP {status}), so \
                     {FALLBACK_REPO} stands in until `querent model pull local` gets it."
                )));
                repository::install(self, &fallback()?, check, report).await
            }
            outcome => outcome,
        }
    }
}

fn preferred() -> Result<HubModel, HubError> {
    HubModel::new(PREFERRED_REPO, Some(PREFERRED_QUANTIZATION))
}

fn fallback() -> Result<HubModel, HubError> {
    HubModel::new(FALLBACK_REPO, None)
}

/// Every step below is safe to drop at any await, so cancelling needs nothing else.
async fn until_cancelled(
    cancel: &CancellationToken,
    work: impl Future<Output = Result<Installed, ModelError>>,
) -> Result<Installed, ModelError> {
    tokio::select! {
        biased;
        () = cancel.cancelled() => Err(ModelError::Cancelled),
        outcome = Box::pin(work) => outcome,
    }
}
