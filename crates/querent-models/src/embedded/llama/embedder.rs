//! An embedding model in this process.
//!
//! llama.cpp's threads spin while they wait for each other, which is ruinous on a busy machine. So
//! each worker has a context of one thread, and the workers share the texts and the weights. The
//! price is that one text never uses a second core.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use llama_cpp_2::model::LlamaModel;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::encoder::{self, Encoder, embedding_error};
use super::worker::Worker;
use super::{EmbedderConfig, HAS_GPU, cores, weights};
use crate::{Embedder, ModelError, Purpose, TextKind};

/// Each takes up to 50 MB with the default model.
const MAX_WORKERS: usize = 8;
/// What a worker takes at once, and so about the longest that a query waits behind an index.
const SHARE_BYTES: usize = 1024;
const SHARE_TEXTS: usize = 64;
const STACK_BYTES: usize = 16 << 20;

type Vectors = Result<Vec<Vec<f32>>, ModelError>;

struct Job {
    texts: Vec<String>,
    kind: TextKind,
    reply: oneshot::Sender<Vectors>,
}

struct EmbeddedEmbedder {
    identity: String,
    workers: usize,
    /// The first, which starts the others and waits for them.
    worker: Worker<Job>,
}

pub async fn load_embedder(
    config: EmbedderConfig,
    cancel: &CancellationToken,
) -> Result<Arc<dyn Embedder>, ModelError> {
    let most = if HAS_GPU { 1 } else { MAX_WORKERS };
    let workers = config.threads.unwrap_or_else(cores).clamp(1, most);
    let identity = config.identity.clone();
    let (loaded, outcome) = oneshot::channel();
    let worker =
        Worker::spawn(worker_thread(), move |inbox| serve(&config, workers, loaded, inbox))
            .map_err(embedding_error)?;
    let outcome = cancel.run_until_cancelled(outcome).await.ok_or(ModelError::Cancelled)?;
    outcome.map_err(embedding_error)??;
    Ok(Arc::new(EmbeddedEmbedder { identity, workers, worker }))
}

fn worker_thread() -> thread::Builder {
    thread::Builder::new().name("embedder".into()).stack_size(STACK_BYTES)
}

fn serve(
    config: &EmbedderConfig,
    workers: usize,
    loaded: oneshot::Sender<Result<(), ModelError>>,
    inbox: mpsc::Receiver<Job>,
) {
    let model = match weights::load(&config.name, &config.gguf, Purpose::Embedding) {
        Ok(model) => model,
        Err(error) => return drop(loaded.send(Err(error))),
    };
    let _ = loaded.send(Ok(()));
    let inbox = Mutex::new(inbox);
    thread::scope(|scope| {
        for _ in 1..workers {
            // Where the system has no more threads to give, fewer do the work.
            let _ = worker_thread().spawn_scoped(scope, || work(&model, &inbox));
        }
        work(&model, &inbox);
    });
}

fn work(model: &LlamaModel, inbox: &Mutex<mpsc::Receiver<Job>>) {
    let next_job = || inbox.lock().ok()?.recv().ok();
    let mut encoder = Encoder::new(model);
    while let Some(Job { texts, kind, reply }) = next_job() {
        let outcome = encoder.embed(&texts, kind, || reply.is_closed());
        let _ = reply.send(outcome);
    }
}

/// Runs of texts that are each a moment's work.
fn shares(texts: &[String]) -> Vec<&[String]> {
    let (mut shares, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (end, text) in (1..).zip(texts) {
        bytes += text.len();
        if bytes >= SHARE_BYTES || end - start == SHARE_TEXTS || end == texts.len() {
            shares.push(&texts[start..end]);
            (start, bytes) = (end, 0);
        }
    }
    shares
}

impl EmbeddedEmbedder {
    /// Dropping this future stops the job too.
    async fn embed_share(&self, texts: &[String], kind: TextKind) -> Vectors {
        let texts = texts.iter().map(|text| encoder::readable_part(text).to_owned()).collect();
        let (reply, outcome) = oneshot::channel();
        self.worker.send(Job { texts, kind, reply });
        outcome.await.map_err(embedding_error)?
    }
}

#[async_trait]
impl Embedder for EmbeddedEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(&self, texts: &[String], kind: TextKind, cancel: &CancellationToken) -> Vectors {
        let shares: Vec<_> =
            shares(texts).into_iter().map(|share| self.embed_share(share, kind)).collect();
        // Only one share waits in the queue, so that other calls get their turn.
        let vectors = stream::iter(shares).buffered(self.workers + 1).try_concat();
        cancel.run_until_cancelled(vectors).await.ok_or(ModelError::Cancelled)?
    }
}
