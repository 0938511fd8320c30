//! The ways to name a model that runs in this process.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::{EMBEDDING_REPO, folder};
use crate::ModelError;
use crate::hub::{HubError, Repo};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalModel {
    /// `local`
    Default,
    /// `hf:OWNER/REPO`, or `hf:OWNER/REPO:Q8_0`
    Hub { repo: String, quantization: Option<String> },
    /// A GGUF file, or a folder that holds a safetensors or GGUF model.
    Path(PathBuf),
}

impl LocalModel {
    /// What `local` means as an embedding model.
    pub fn default_embedder() -> Self {
        Self::Hub { repo: EMBEDDING_REPO.to_owned(), quantization: None }
    }

    /// Tells models apart without loading them. A hub model's is the same on every machine, and
    /// a path's changes with its files.
    pub fn identity(&self) -> String {
        match self {
            Self::Default => "local".to_owned(),
            Self::Hub { repo, quantization: None } => format!("hf:{repo}"),
            Self::Hub { repo, quantization: Some(name) } => format!("hf:{repo}:{name}"),
            Self::Path(path) => folder::identity(path),
        }
    }
}

/// Whatever is neither `local` nor starts with `hf:` is a path.
impl FromStr for LocalModel {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self, ModelError> {
        if text == "local" {
            return Ok(Self::Default);
        }
        let Some(name) = text.strip_prefix("hf:") else {
            return Ok(Self::Path(text.into()));
        };
        let HubModel { repo, quantization } = match name.split_once(':') {
            Some((repo, quantization)) => HubModel::new(repo, Some(quantization))?,
            None => HubModel::new(name, None)?,
        };
        Ok(Self::Hub { repo: repo.to_string(), quantization })
    }
}

/// A model on the hub whose name has been checked.
pub(super) struct HubModel {
    pub repo: Repo,
    /// In upper case.
    pub quantization: Option<String>,
}

impl HubModel {
    pub fn new(repo: &str, quantization: Option<&str>) -> Result<Self, HubError> {
        if let Some(invalid) = quantization.filter(|text| !Repo::is_valid_part(text)) {
            return Err(HubError::BadName { name: format!("hf:{repo}:{invalid}") });
        }
        let quantization = quantization.map(str::to_ascii_uppercase);
        Ok(Self { repo: Repo::parse(repo)?, quantization })
    }

    /// The name without a quantization.
    pub fn source(&self) -> String {
        format!("hf:{}", self.repo)
    }
}

impl fmt::Display for HubModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.quantization {
            Some(quantization) => write!(formatter, "{}:{quantization}", self.source()),
            None => formatter.write_str(&self.source()),
        }
    }
}
