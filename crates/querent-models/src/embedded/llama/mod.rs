//! llama.cpp in this process. One thread owns the model and its context, and takes jobs in turn.

mod beam;
mod embedder;
mod encoder;
mod engine;
mod prefix_cache;
mod processor;
mod quantize;
mod sequences;
mod template;
mod weights;
mod worker;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use llama_cpp_2::llama_backend::LlamaBackend;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{EmbeddedConfig, EmbeddedError, EmbedderConfig};
use crate::{Model, ModelError, ModelInfo, Progress, Reply, Reporter, Request};
pub use embedder::load_embedder;
pub use processor::{InstructionSet, require, require_of};
pub use quantize::quantize;
use worker::Worker;

const HAS_GPU: bool = cfg!(any(feature = "cuda", feature = "metal", feature = "vulkan"));

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn runtime_error(cause: impl ToString) -> ModelError {
    EmbeddedError::Runtime(cause.to_string()).into()
}

/// llama.cpp's process-wide state, with its logging off.
pub fn backend() -> Result<&'static LlamaBackend, ModelError> {
    require()?;
    static BACKEND: OnceLock<Result<LlamaBackend, String>> = OnceLock::new();
    let backend = BACKEND.get_or_init(|| {
        let mut backend = LlamaBackend::init().map_err(|error| error.to_string())?;
        backend.void_logs();
        Ok(backend)
    });
    backend.as_ref().map_err(runtime_error)
}

/// What this build of llama.cpp computes with: vector instructions and devices.
pub fn capabilities() -> Vec<String> {
    if backend().is_err() {
        return Vec::new();
    }
    // SAFETY: llama.cpp returns a NUL-terminated static buffer, which is copied at once.
    #[allow(unsafe_code)]
    let summary = unsafe { std::ffi::CStr::from_ptr(llama_cpp_sys_2::llama_print_system_info()) }
        .to_string_lossy()
        .into_owned();
    let enabled = summary.split('|').filter_map(|entry| entry.trim().strip_suffix(" = 1"));
    enabled.map(|name| name.replace(" : ", " ")).collect()
}

struct Job {
    request: Request,
    report: Reporter,
    cancel: CancellationToken,
    reply: oneshot::Sender<Result<Reply, ModelError>>,
}

struct EmbeddedModel {
    info: ModelInfo,
    worker: Worker<Job>,
}

pub async fn load(
    config: EmbeddedConfig,
    report: Reporter,
    cancel: &CancellationToken,
) -> Result<Arc<dyn Model>, ModelError> {
    report(Progress::Loading);
    let (loaded, outcome) = oneshot::channel();
    let thread = std::thread::Builder::new().name("model".into()).stack_size(16 << 20);
    let worker = Worker::<Job>::spawn(thread, move |inbox| engine::serve(&config, loaded, &inbox))
        .map_err(runtime_error)?;
    let outcome = cancel.run_until_cancelled(outcome).await.ok_or(ModelError::Cancelled)?;
    let info = outcome.map_err(runtime_error)??;
    Ok(Arc::new(EmbeddedModel { info, worker }))
}

#[async_trait]
impl Model for EmbeddedModel {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn complete(
        &self,
        request: Request,
        report: Reporter,
        cancel: &CancellationToken,
    ) -> Result<Reply, ModelError> {
        // Dropping this future stops the job too.
        let stop = cancel.child_token();
        let _stop_on_drop = stop.clone().drop_guard();
        let (reply, outcome) = oneshot::channel();
        self.worker.send(Job { request, report, cancel: stop, reply });
        let outcome = cancel.run_until_cancelled(outcome).await.ok_or(ModelError::Cancelled)?;
        outcome.map_err(runtime_error)?
    }
}
