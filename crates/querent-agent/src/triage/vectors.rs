//! Keeps the vectors of a schema's words between questions.

use std::collections::HashMap;

use async_trait::async_trait;
use querent_models::{Embedder, ModelError, TextKind};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

/// Some 30 MB of MiniLM's vectors. When it is full, it starts again.
const MOST_TEXTS: usize = 20_000;

#[derive(Default)]
pub struct WordVectors {
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    identity: String,
    vectors: HashMap<String, Vec<f32>>,
}

impl WordVectors {
    /// The same embedder, asked only once for each document. Queries pass through.
    pub fn over<'a>(&'a self, embedder: &'a dyn Embedder) -> impl Embedder + 'a {
        Remembering { known: &self.known, embedder }
    }
}

struct Remembering<'a> {
    known: &'a Mutex<Known>,
    embedder: &'a dyn Embedder,
}

#[async_trait]
impl Embedder for Remembering<'_> {
    fn identity(&self) -> &str {
        self.embedder.identity()
    }

    async fn embed(
        &self,
        texts: &[String],
        kind: TextKind,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        if kind == TextKind::Query {
            return self.embedder.embed(texts, kind, cancel).await;
        }
        let mut known =
            cancel.run_until_cancelled(self.known.lock()).await.ok_or(ModelError::Cancelled)?;
        if known.identity != self.identity() || known.vectors.len() > MOST_TEXTS {
            *known = Known { identity: self.identity().to_owned(), ..Known::default() };
        }
        let new: Vec<String> =
            texts.iter().filter(|it| !known.vectors.contains_key(*it)).cloned().collect();
        if !new.is_empty() {
            let vectors = self.embedder.embed(&new, kind, cancel).await?;
            known.vectors.extend(new.into_iter().zip(vectors));
        }
        Ok(texts.iter().filter_map(|it| known.vectors.get(it).cloned()).collect())
    }
}
