//! What a build without llama.cpp has in its place.

use std::path::Path;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{EmbeddedConfig, EmbeddedError, EmbedderConfig};
use crate::{Embedder, Model, ModelError, Reporter};

pub fn require() -> Result<(), ModelError> {
    Err(EmbeddedError::NotBuiltIn.into())
}

pub fn capabilities() -> Vec<String> {
    Vec::new()
}

pub async fn load(
    _: EmbeddedConfig,
    _: Reporter,
    _: &CancellationToken,
) -> Result<Arc<dyn Model>, ModelError> {
    Err(EmbeddedError::NotBuiltIn.into())
}

pub async fn load_embedder(
    _: EmbedderConfig,
    _: &CancellationToken,
) -> Result<Arc<dyn Embedder>, ModelError> {
    Err(EmbeddedError::NotBuiltIn.into())
}

pub fn quantize(_: &Path, _: &Path, _: u32) -> Result<(), ModelError> {
    require()
}
