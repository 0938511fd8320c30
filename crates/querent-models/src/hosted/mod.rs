//! Models behind an HTTP API: OpenAI's chat completions and embeddings, which many servers copy,
//! and Anthropic's Messages.
//!
//! No table says what each model accepts, because it would be stale within a month. The client
//! asks for what it wants and adapts to what the server rejects, at the cost of a few rejected
//! requests the first time.

mod anthropic;
mod body;
mod client;
mod embedder;
mod endpoint;
mod error;
mod exchange;
mod openai;
mod openai_calls;
mod parameters;
mod redact;
mod rejection;
mod retry;
mod sampling;
mod tool_support;
mod transcript;
mod vectors;

use std::sync::Arc;
use std::time::Duration;

use secrecy::SecretString;

use crate::{Embedder, Model, ModelError, Purpose};
pub use error::HostedError;

pub struct HostedConfig {
    pub api: Api,
    /// As the server knows it.
    pub model: String,
    /// As `--model` spelled it.
    pub name: String,
    pub base_url: Option<String>,
    pub api_key: Option<SecretString>,
    /// The longest silence from the server. A whole reply may take twenty times as long.
    pub timeout: Duration,
    /// How often to send a request again after a failure that may pass.
    pub max_retries: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenAi,
    /// OpenAI's protocol, with Ollama's address and advice.
    Ollama,
    Anthropic,
}

impl Api {
    pub fn default_base_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Ollama => "http://127.0.0.1:11434/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
        }
    }
}

/// Checks the settings. Nothing is sent until the first request.
pub fn connect(config: HostedConfig) -> Result<Arc<dyn Model>, ModelError> {
    Ok(Arc::new(client::HostedModel::new(config)?))
}

/// As [`connect`], for a model that embeds.
pub fn connect_embedder(config: HostedConfig) -> Result<Arc<dyn Embedder>, ModelError> {
    Ok(Arc::new(embedder::HostedEmbedder::new(&config)?))
}
