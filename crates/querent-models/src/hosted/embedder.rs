//! OpenAI's embeddings API, which OpenRouter, Voyage and Ollama copy.
//!
//! No `encoding_format` is sent: Voyage refuses `float`, and it is what all of them default to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::endpoint::Endpoint;
use super::exchange::{Exchange, Failure};
use super::rejection::{Cause, Rejection};
use super::retry::Retries;
use super::{Api, HostedConfig, HostedError, Purpose, vectors};
use crate::{Embedder, ModelError, Reporter, TextKind};

// A token is at least a byte, so limits on bytes keep within those on tokens.
/// OpenAI takes 8,192 tokens in a text, and cuts none itself.
const MAX_TEXT_BYTES: usize = 8_000;
/// Voyage's larger models take 120,000 tokens in a request, and OpenAI 300,000.
const MAX_BATCH_BYTES: usize = 100_000;
/// Voyage takes 1,000 and OpenAI 2,048, but a reply holds up to 100 kB for each.
const MAX_BATCH_TEXTS: usize = 64;
/// Every model reads this much, so a server that does not is complaining of something else.
const SHORT_TEXT_BYTES: usize = 128;
/// OpenAI and Voyage refuse an empty text.
const BLANK: &str = "(blank)";

const TOO_MUCH: &[&str] =
    &["batch", "too large", "too long", "too many tokens", "tokens per request", "input length"];

pub(super) struct HostedEmbedder {
    identity: String,
    endpoint: Endpoint,
    timeout: Duration,
    max_retries: u32,
    /// Voyage's vectors are comparable with and without it, so it is no part of the identity.
    sends_input_type: AtomicBool,
    /// Known once the server has answered.
    dimensions: OnceLock<usize>,
}

#[async_trait]
impl Embedder for HostedEmbedder {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(
        &self,
        texts: &[String],
        kind: TextKind,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        tokio::select! {
            biased;
            () = cancel.cancelled() => Err(ModelError::Cancelled),
            vectors = self.embed_all(texts, kind) => vectors.map_err(of_embedder),
        }
    }
}

impl HostedEmbedder {
    pub fn new(config: &HostedConfig) -> Result<Self, ModelError> {
        if config.api == Api::Anthropic {
            return Err(of_embedder(HostedError::NoEmbeddings));
        }
        let endpoint = Endpoint::new(config, Purpose::Embedding).map_err(of_embedder)?;
        Ok(Self {
            identity: format!("{} at {}", endpoint.model, endpoint.shown_url()),
            sends_input_type: AtomicBool::new(endpoint.model.to_lowercase().contains("voyage")),
            endpoint,
            timeout: config.timeout,
            max_retries: config.max_retries,
            dimensions: OnceLock::new(),
        })
    }

    async fn embed_all(
        &self,
        texts: &[String],
        kind: TextKind,
    ) -> Result<Vec<Vec<f32>>, HostedError> {
        let mut vectors = Vec::with_capacity(texts.len());
        let mut waiting = batches(texts);
        waiting.reverse();
        while let Some(mut batch) = waiting.pop() {
            let rejection = match self.send(&batch, kind).await {
                Ok(more) => {
                    vectors.extend(more);
                    continue;
                }
                Err(Failure::Rejected(rejection)) => rejection,
                Err(Failure::Error(error)) => return Err(error),
            };
            // For a server with lower limits, the batch is halved, and then the text.
            match batch[..] {
                [_, _, ..] if is_too_much(&rejection) => {
                    let second_half = batch.split_off(batch.len() / 2);
                    waiting.extend([second_half, batch]);
                }
                [text] if is_too_much(&rejection) && text.len() > SHORT_TEXT_BYTES => {
                    waiting.push(vec![cut(text, text.len() / 2)]);
                }
                _ => return Err(rejection.to_error(&self.endpoint)),
            }
        }
        Ok(vectors)
    }

    async fn send(&self, batch: &[&str], kind: TextKind) -> Result<Vec<Vec<f32>>, Failure> {
        let endpoint = &self.endpoint;
        let exchange = Exchange { endpoint, timeout: self.timeout };
        // Nobody watches an index being built.
        let report: Reporter = Arc::new(|_| ());
        let mut retries = Retries::new(endpoint, self.max_retries, &report);
        loop {
            let mut body = json!({ "model": endpoint.model, "input": batch });
            let is_typed = self.sends_input_type.load(Ordering::Relaxed);
            if is_typed {
                body["input_type"] = json!(match kind {
                    TextKind::Query => "query",
                    TextKind::Document => "document",
                });
            }
            match exchange.document(&body).await {
                Ok(reply) => {
                    return vectors::read(&reply, batch.len(), &self.dimensions).map_err(
                        |detail| {
                            HostedError::BadVectors { url: endpoint.shown_url(), detail }.into()
                        },
                    );
                }
                Err(Failure::Rejected(it)) if is_too_much(&it) => {
                    return Err(Failure::Rejected(it));
                }
                Err(Failure::Rejected(it)) if is_typed && it.mentions(&["input_type"]) => {
                    self.sends_input_type.store(false, Ordering::Relaxed);
                }
                Err(failure) => retries.wait(failure, self.dimensions.get().is_some()).await?,
            }
        }
    }
}

fn batches(texts: &[String]) -> Vec<Vec<&str>> {
    let mut batches: Vec<Vec<&str>> = Vec::new();
    let mut bytes = 0;
    for text in texts.iter().map(|text| cut(text, MAX_TEXT_BYTES)) {
        bytes += text.len();
        match batches.last_mut() {
            Some(last) if last.len() < MAX_BATCH_TEXTS && bytes <= MAX_BATCH_BYTES => {
                last.push(text)
            }
            _ => {
                bytes = text.len();
                batches.push(vec![text]);
            }
        }
    }
    batches
}

fn cut(text: &str, max_bytes: usize) -> &str {
    let text = text.trim();
    if text.is_empty() { BLANK } else { &text[..text.floor_char_boundary(max_bytes)] }
}

fn is_too_much(rejection: &Rejection) -> bool {
    match rejection.cause() {
        Cause::Context => true,
        // llama.cpp reports a long text as a failure of its own.
        Cause::Request | Cause::Server => rejection.mentions(TOO_MUCH),
        _ => false,
    }
}

fn of_embedder(error: HostedError) -> ModelError {
    HostedError::Embedding(Box::new(error)).into()
}
