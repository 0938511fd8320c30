//! What every embedding model offers, embedded or hosted.

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::ModelError;

#[async_trait]
pub trait Embedder: Send + Sync {
    /// Vectors can be compared only if their models have the same identity.
    fn identity(&self) -> &str;

    /// One vector of length 1 for each text, in order. A text that is too long is cut.
    async fn embed(
        &self,
        texts: &[String],
        kind: TextKind,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<f32>>, ModelError>;
}

/// Some models embed what is looked for differently from what is looked through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    Query,
    Document,
}
