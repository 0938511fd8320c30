//! The model's thread: loads it, and reads each prompt from where its memory already reaches.

use std::num::NonZeroU32;
use std::sync::mpsc;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use tokio::sync::oneshot;

use super::prefix_cache::PrefixCache;
use super::sequences::SEQUENCES;
use super::template::{Template, Tokens, shared_length};
use super::{
    EmbeddedConfig, EmbeddedError, HAS_GPU, Job, backend, beam, cores, runtime_error, weights,
};
use crate::{ModelError, ModelInfo, Progress, Purpose, Reply, Usage};

/// Tokens read between two looks at the cancel flag: about a second on two cores.
const CHUNK_TOKENS: usize = if HAS_GPU { 512 } else { 64 };
/// Room for a repair or several candidates, so that a context seldom grows twice.
const SPARE_TOKENS: usize = 1024;

pub(super) fn serve(
    config: &EmbeddedConfig,
    loaded: oneshot::Sender<Result<ModelInfo, ModelError>>,
    inbox: &mpsc::Receiver<Job>,
) {
    let model = match weights::load(&config.name, &config.gguf, Purpose::Chat) {
        Ok(model) => model,
        Err(error) => return drop(loaded.send(Err(error))),
    };
    let mut engine = match Engine::new(&model, config) {
        Ok(engine) => engine,
        Err(error) => return drop(loaded.send(Err(error))),
    };
    let _ = loaded.send(Ok(ModelInfo {
        name: config.name.clone(),
        embedded: true,
        chats: engine.template.chats(),
        context_tokens: Some(engine.context_tokens),
    }));
    for job in inbox {
        let outcome = engine.answer(&job);
        let _ = job.reply.send(outcome);
    }
}

fn new_context(
    model: &LlamaModel,
    tokens: usize,
    threads: i32,
) -> Result<LlamaContext<'_>, ModelError> {
    let attention = match HAS_GPU {
        true => llama_cpp_sys_2::LLAMA_FLASH_ATTN_TYPE_AUTO,
        // On a processor, flash attention makes each written token markedly slower.
        false => llama_cpp_sys_2::LLAMA_FLASH_ATTN_TYPE_DISABLED,
    };
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(tokens as u32))
        .with_n_batch(CHUNK_TOKENS as u32)
        .with_n_ubatch(CHUNK_TOKENS as u32)
        .with_n_seq_max(SEQUENCES)
        // Sequences can share a prefix only in a unified cache.
        .with_kv_unified(true)
        .with_flash_attention_policy(attention)
        .with_n_threads(threads)
        .with_n_threads_batch(threads);
    Ok(model.new_context(backend()?, parameters).map_err(|_| EmbeddedError::NoMemory { tokens })?)
}

struct Engine<'model> {
    model: &'model LlamaModel,
    context: LlamaContext<'model>,
    /// The most that the context may grow to.
    context_tokens: usize,
    threads: i32,
    template: Template<'model>,
    disk: PrefixCache,
    /// What sequence 0 holds. Candidates branch off it, and leave it as it is.
    remembered: Vec<LlamaToken>,
}

impl<'model> Engine<'model> {
    fn new(model: &'model LlamaModel, config: &EmbeddedConfig) -> Result<Self, ModelError> {
        let context_tokens = config.context_tokens.min(model.n_ctx_train() as usize);
        let threads = i32::try_from(config.threads.unwrap_or_else(cores)).map_err(runtime_error)?;
        let context = new_context(model, CHUNK_TOKENS, threads)?;
        let (template, disk) = (Template::of(model)?, PrefixCache::new(config));
        Ok(Self { model, context, context_tokens, threads, template, disk, remembered: Vec::new() })
    }

    /// The context grows with the prompts, since all of it is cleared and held in memory.
    fn reserve(&mut self, tokens: usize) -> Result<(), ModelError> {
        if tokens > self.context.n_ctx() as usize {
            let size = (tokens + SPARE_TOKENS).min(self.context_tokens);
            // The old one goes first, so that the two are never in memory together.
            self.context = new_context(self.model, CHUNK_TOKENS, self.threads)?;
            self.remembered.clear();
            self.context = new_context(self.model, size, self.threads)?;
        }
        Ok(())
    }

    fn answer(&mut self, job: &Job) -> Result<Reply, ModelError> {
        let request = &job.request;
        let tokens = self.template.tokenize(&request.prompt, &request.reply_start)?;
        let taken = tokens.all.len() + request.guesser.as_ref().map_or(0, |_| beam::GUESSED_TOKENS);
        let room = self.context_tokens.saturating_sub(taken);
        if room < request.max_tokens || tokens.all.is_empty() {
            let detail = format!(
                "{} tokens, and {} for the reply, do not fit in {}",
                tokens.all.len(),
                request.max_tokens,
                self.context_tokens
            );
            return Err(ModelError::PromptTooLong { detail });
        }

        let width = request.candidates.min(room / request.max_tokens.max(1));
        self.reserve(taken + width * request.max_tokens)?;
        let cached = self.recall(&tokens);
        if cached < tokens.stable {
            self.read(&tokens.all, tokens.stable, job)?;
            self.disk.save(&self.context, &self.remembered);
        }
        let logits_at = self.read(&tokens.all, tokens.all.len(), job)?;

        let start = beam::Start { position: tokens.all.len(), logits_at, width };
        let (candidates, output_tokens) = beam::search(self.model, &mut self.context, start, job)?;
        let input_tokens = tokens.all.len() as u64;
        let usage = Usage { input_tokens, cached_input_tokens: cached as u64, output_tokens };
        Ok(Reply { candidates, usage })
    }

    /// Leaves in memory as much of the prompt as memory or disk has, and says how much that is.
    fn recall(&mut self, tokens: &Tokens) -> usize {
        // The last token is always read, for its logits.
        let kept = shared_length(&self.remembered, &tokens.all).min(tokens.all.len() - 1);
        let stable = &tokens.all[..tokens.stable];
        if kept < stable.len() && self.disk.holds(stable) {
            let restored = self.disk.restore(&mut self.context, stable);
            self.remembered = if restored { stable.to_vec() } else { Vec::new() };
        } else if self.context.clear_kv_cache_seq(Some(0), Some(kept as u32), None) == Ok(true) {
            self.remembered.truncate(kept);
        } else {
            // A recurrent model cannot forget just the end.
            self.context.clear_kv_cache();
            self.remembered.clear();
        }
        self.remembered.len()
    }

    /// Reads the prompt up to `end`, and returns where the last token's logits are.
    fn read(&mut self, prompt: &[LlamaToken], end: usize, job: &Job) -> Result<i32, ModelError> {
        let mut batch = LlamaBatch::new(CHUNK_TOKENS, 1);
        for chunk in prompt[self.remembered.len()..end].chunks(CHUNK_TOKENS) {
            if job.cancel.is_cancelled() {
                return Err(ModelError::Cancelled);
            }
            let done_tokens = self.remembered.len();
            (job.report)(Progress::ReadingPrompt { done_tokens, total_tokens: prompt.len() });
            batch.clear();
            for (position, token) in (done_tokens..).zip(chunk) {
                let is_last = position + 1 == prompt.len();
                batch.add(*token, position as i32, &[0], is_last).map_err(runtime_error)?;
            }
            self.context.decode(&mut batch).map_err(runtime_error)?;
            self.remembered.extend_from_slice(chunk);
        }
        Ok(batch.n_tokens() - 1)
    }
}
