//! The `index` job, which makes the vectors that searches have asked for.

use std::time::Instant;

use querent_models::{Embedder, TextKind};
use querent_store::{JobRecord, NewJob};
use tokio_util::sync::CancellationToken;

use super::meaning::PATIENCE;
use super::vector::Vector;
use crate::jobs::JobOutcome;
use crate::sources::Registration;
use crate::{Embeddings, Error, Event, Events};

pub const KIND: &str = "index";
/// Texts between two looks at the clock, and two writes to the store.
pub(super) const BATCH: usize = 64;

/// Its key is the identity of the model whose vectors are wanted.
pub(super) async fn enqueue(scope: &Registration, model: &str) -> Result<(), Error> {
    let job =
        NewJob { kind: KIND.to_owned(), key: model.to_owned(), payload: serde_json::json!({}) };
    Ok(scope.store.enqueue(&scope.record, &job).await?)
}

pub(crate) async fn run(
    embeddings: &Embeddings,
    Registration { store, record }: &Registration,
    job: &JobRecord,
    deadline: Option<Instant>,
    events: &Events,
    cancel: &CancellationToken,
) -> Result<JobOutcome, Error> {
    let (model, mut done) = (&job.key, 0);
    loop {
        let (keys, texts): (Vec<String>, Vec<String>) =
            store.pending_texts(record, model, BATCH).await?.into_iter().unzip();
        if texts.is_empty() {
            return Ok(JobOutcome::Done);
        }
        if done > 0 && deadline.is_some_and(|it| Instant::now() >= it) {
            return Ok(JobOutcome::Unfinished);
        }
        if embeddings.identity().is_some_and(|own| own != *model) {
            events.send(Event::Notice(format!(
                "The index of {} waits for a worker whose --embedding-model is {model}.",
                record.name
            )));
            return Ok(JobOutcome::Unfinished);
        }
        let Some(embedder) = embeddings.obtain(events, cancel).await? else {
            return Ok(JobOutcome::Unfinished);
        };
        events.send(Event::Indexing { done, total: None });
        let embedding = embed(&*embedder, &texts, cancel);
        let vectors = match deadline {
            None => embedding.await?,
            Some(deadline) => {
                let end = deadline.max(Instant::now()) + PATIENCE;
                let Ok(vectors) = tokio::time::timeout_at(end.into(), embedding).await else {
                    return Ok(JobOutcome::Unfinished);
                };
                vectors?
            }
        };
        let stored: Vec<_> = keys.into_iter().zip(vectors.iter().map(Vector::to_bytes)).collect();
        store.put_vectors(record, model, &stored).await?;
        done += texts.len();
    }
}

pub(super) async fn embed(
    embedder: &dyn Embedder,
    texts: &[String],
    cancel: &CancellationToken,
) -> Result<Vec<Vector>, Error> {
    let exact = embedder.embed(texts, TextKind::Document, cancel).await?;
    Ok(exact.iter().map(|it| Vector::of(it)).collect())
}
