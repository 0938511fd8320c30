//! One worker's way from texts to vectors.

use std::num::NonZeroU32;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::{LlamaContextParams, LlamaPoolingType};
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2 as sys;

use super::{EmbeddedError, HAS_GPU, backend, weights};
use crate::convert::prefix_key;
use crate::{ModelError, TextKind};

/// llama.cpp sets aside a logit for every token of the batch and every word: 122 kB a token for BERT.
const MAX_TEXT_TOKENS: usize = 512;
/// Far more than [`MAX_TEXT_TOKENS`] take, and little enough to split at once.
const MAX_TEXT_BYTES: usize = 16 << 10;
/// Attention is computed between all the tokens of a batch, so a larger one is slower.
const BATCH_TOKENS: usize = if HAS_GPU { MAX_TEXT_TOKENS } else { 128 };
const BATCH_TEXTS: usize = 32;
/// From this many tokens on, llama.cpp's flash attention works in tiles and saves a third of the
/// time. Below, it costs a third more.
const FLASH_TOKENS: usize = 64;

pub(super) fn embedding_error(cause: impl ToString) -> ModelError {
    EmbeddedError::Embedding(cause.to_string()).into()
}

pub(super) fn readable_part(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

pub(super) struct Encoder<'model> {
    model: &'model LlamaModel,
    /// Each is made for its first batch, so that a worker that gets none takes no memory.
    short_context: Option<LlamaContext<'model>>,
    flash_context: Option<LlamaContext<'model>>,
    max_tokens: usize,
    spells_out_hangul: bool,
}

impl<'model> Encoder<'model> {
    pub fn new(model: &'model LlamaModel) -> Self {
        let says = |key, value| model.meta_val_str(key).is_ok_and(|found| found == value);
        let keeps_accents = says("tokenizer.ggml.normalizer.strip_accents", "false")
            || says("tokenizer.ggml.normalizer.lowercase", "false");
        Self {
            model,
            short_context: None,
            flash_context: None,
            max_tokens: (model.n_ctx_train() as usize).clamp(1, MAX_TEXT_TOKENS),
            spells_out_hangul: says("tokenizer.ggml.model", "bert") && !keeps_accents,
        }
    }

    pub fn embed(
        &mut self,
        texts: &[String],
        kind: TextKind,
        is_abandoned: impl Fn() -> bool,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        let prefix = self.model.meta_val_str(prefix_key(kind)).unwrap_or_default();
        let sequences: Vec<_> = texts.iter().map(|text| self.tokenize(&prefix, text)).collect();
        let mut vectors = Vec::with_capacity(texts.len());
        while vectors.len() < sequences.len() {
            if is_abandoned() {
                return Err(ModelError::Cancelled);
            }
            vectors.extend(self.encode(first_batch(&sequences[vectors.len()..]))?);
        }
        Ok(vectors)
    }

    fn tokenize(&self, prefix: &str, text: &str) -> Vec<LlamaToken> {
        let mut text = format!("{prefix}{text}");
        if self.spells_out_hangul && !text.is_ascii() {
            text = spell_out_hangul(&text);
        }
        let vocabulary = self.model.vocab();
        let mut tokens = vocabulary.tokenize(text.as_bytes(), true, false);
        if tokens.is_empty() {
            tokens.push(vocabulary.eos());
        }
        if tokens.len() > self.max_tokens {
            // The last token stays, since it marks the end.
            tokens.drain(self.max_tokens - 1..tokens.len() - 1);
        }
        tokens
    }

    fn encode(&mut self, sequences: &[Vec<LlamaToken>]) -> Result<Vec<Vec<f32>>, ModelError> {
        let length = sequences.iter().map(Vec::len).sum();
        let longest = self.max_tokens.max(BATCH_TOKENS);
        let (slot, capacity, attention) = match length < FLASH_TOKENS {
            true => (&mut self.short_context, FLASH_TOKENS, sys::LLAMA_FLASH_ATTN_TYPE_DISABLED),
            false => (&mut self.flash_context, longest, sys::LLAMA_FLASH_ATTN_TYPE_AUTO),
        };
        let context = match slot {
            Some(context) => context,
            None => slot.insert(new_context(self.model, capacity, attention)?),
        };
        let mut batch = LlamaBatch::new(length, 1);
        for (id, tokens) in (0..).zip(sequences) {
            batch.add_sequence(tokens, id, true).map_err(embedding_error)?;
        }
        // An embedding model that was made from a chat model remembers the last batch.
        context.clear_kv_cache();
        context.decode(&mut batch).map_err(embedding_error)?;
        let vector = |id| normalized(context.embeddings_seq_ith(id).map_err(embedding_error)?);
        (0..sequences.len() as i32).map(vector).collect()
    }
}

fn new_context(
    model: &LlamaModel,
    tokens: usize,
    attention: sys::llama_flash_attn_type,
) -> Result<LlamaContext<'_>, ModelError> {
    let pooling = match weights::names_pooling(model) {
        true => LlamaPoolingType::Unspecified,
        false => LlamaPoolingType::Mean,
    };
    // llama.cpp aborts the process unless the tokens divide evenly among the sequences.
    let tokens = tokens.next_multiple_of(BATCH_TEXTS);
    let parameters = LlamaContextParams::default()
        .with_embeddings(true)
        .with_pooling_type(pooling)
        .with_n_ctx(NonZeroU32::new(tokens as u32))
        .with_n_batch(tokens as u32)
        .with_n_ubatch(tokens as u32)
        .with_n_seq_max(BATCH_TEXTS as u32)
        .with_kv_unified(true)
        .with_flash_attention_policy(attention)
        .with_n_threads(1)
        .with_n_threads_batch(1);
    model.new_context(backend()?, parameters).map_err(|_| embedding_error("not enough memory"))
}

/// As many as fit, and at least one.
fn first_batch(sequences: &[Vec<LlamaToken>]) -> &[Vec<LlamaToken>] {
    let mut tokens = 0;
    let fitting = sequences.iter().take(BATCH_TEXTS).take_while(|sequence| {
        tokens += sequence.len();
        tokens <= BATCH_TOKENS
    });
    &sequences[..fitting.count().max(1)]
}

fn normalized(vector: &[f32]) -> Result<Vec<f32>, ModelError> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !length.is_normal() {
        return Err(embedding_error("its vectors are zero or not finite"));
    }
    Ok(vector.iter().map(|value| value / length).collect())
}

/// Stripping accents splits a Korean syllable into its letters, of which llama.cpp keeps only the
/// first. This is Unicode's arithmetic for all of them.
fn spell_out_hangul(text: &str) -> String {
    const VOWELS: u32 = 21;
    const FINALS: u32 = 28;
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if !('가'..='힣').contains(&character) {
            spelled.push(character);
            continue;
        }
        let index = u32::from(character) - u32::from('가');
        let (first, vowel, last) =
            (index / FINALS / VOWELS, index / FINALS % VOWELS, index % FINALS);
        let letters = [0x1100 + first, 0x1161 + vowel, 0x11A7 + last];
        let count = if last == 0 { 2 } else { 3 };
        spelled.extend(letters.into_iter().take(count).filter_map(char::from_u32));
    }
    spelled
}
