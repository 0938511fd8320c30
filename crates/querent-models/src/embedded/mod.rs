//! Models that run in this process. Without the `embedded` feature, each call says that there are none.

#[cfg(not(feature = "embedded"))]
mod absent;
#[cfg(feature = "embedded")]
mod llama;

use std::path::PathBuf;

use crate::Purpose;
#[cfg(not(feature = "embedded"))]
pub use absent::{capabilities, load, load_embedder, quantize, require};
#[cfg(feature = "embedded")]
pub use llama::{
    InstructionSet, backend, capabilities, load, load_embedder, quantize, require, require_of,
};

#[derive(Clone, Debug)]
pub struct EmbeddedConfig {
    pub name: String,
    pub gguf: PathBuf,
    /// The model's own context is used where that is smaller.
    pub context_tokens: usize,
    /// All cores when absent.
    pub threads: Option<usize>,
    pub prefix_folder: PathBuf,
    pub prefix_cache_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct EmbedderConfig {
    /// As `--embedding-model` would name it.
    pub name: String,
    pub identity: String,
    pub gguf: PathBuf,
    /// All cores when absent.
    pub threads: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum EmbeddedError {
    #[error(
        "this build of Querent has no embedded model. Name a hosted one, such as --model \
         ollama:NAME, or install Querent with its default features"
    )]
    NotBuiltIn,
    #[error(
        "this processor lacks {missing}, which the embedded model needs. Name a hosted one, such \
         as --model ollama:NAME, or build Querent on this machine with `make build`"
    )]
    OldProcessor { missing: String },
    #[error(
        "cannot load the model in {path}: the file is damaged or of a kind that llama.cpp does \
         not read. {repair}, or name another {}",
        wanted.option()
    )]
    Unloadable { path: PathBuf, repair: String, wanted: Purpose },
    #[error(
        "not enough memory for a context of {tokens} tokens. Lower --context-tokens, or name a \
         smaller --model"
    )]
    NoMemory { tokens: usize },
    #[error("the model's chat template does not work ({0}). Name another --model")]
    Template(String),
    #[error("llama.cpp failed ({0}). Run `querent doctor`, or name another --model")]
    Runtime(String),
    #[error(
        "the embedding model failed ({0}). Run `querent doctor`, or name another --embedding-model"
    )]
    Embedding(String),
    #[error("{}", wanted.mismatch())]
    WrongPurpose { wanted: Purpose },
}
