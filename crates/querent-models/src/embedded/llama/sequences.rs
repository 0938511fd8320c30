//! The beams' share of the model's memory: a sequence for each, branching off the prompt's.

use std::collections::VecDeque;
use std::ops::Range;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::token::LlamaToken;

use super::runtime_error;
use crate::ModelError;

pub(super) const MAX_WIDTH: usize = 8;
/// The prompt's, and two sets for the beams: each batch copies from one set to the other.
pub(super) const SEQUENCES: u32 = 1 + 2 * MAX_WIDTH as u32;

/// Where a beam's memory is, and the logits of its last token.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub sequence: i32,
    pub logits_at: i32,
}

pub(super) struct Sequences {
    /// Of the beams' next token.
    position: usize,
    batches: usize,
    /// Guessed tokens that the model has read, and that no beam has taken yet.
    ahead: VecDeque<LlamaToken>,
}

impl Sequences {
    pub fn after(prompt_tokens: usize) -> Self {
        Self { position: prompt_tokens, batches: 0, ahead: VecDeque::new() }
    }

    /// Has the model read each beam's new token, unless it was guessed. A lone beam may bring a guess.
    pub fn advance(
        &mut self,
        context: &mut LlamaContext,
        beams: &mut [(&mut Place, LlamaToken)],
        guess: Vec<LlamaToken>,
    ) -> Result<(), ModelError> {
        let position = self.position;
        self.position += 1;
        if let [(place, token)] = beams
            && self.ahead.pop_front_if(|it| it == token).is_some()
        {
            place.logits_at += 1;
            return Ok(());
        }

        let mut batch = LlamaBatch::new(beams.len() + guess.len(), 1);
        let end = (!self.ahead.is_empty()).then_some(position as u32);
        for ((place, token), sequence) in beams.iter_mut().zip(set(self.batches)) {
            context
                .copy_kv_cache_seq(place.sequence, sequence, None, end)
                .map_err(runtime_error)?;
            **place = Place { sequence, logits_at: batch.n_tokens() };
            for (position, token) in (position..).zip([&*token].into_iter().chain(&guess)) {
                batch.add(*token, position as i32, &[sequence], true).map_err(runtime_error)?;
            }
        }
        self.batches += 1;
        self.ahead = guess.into();
        clear(context, set(self.batches))?;
        context.decode(&mut batch).map_err(runtime_error)
    }

    pub fn forget(self, context: &mut LlamaContext) -> Result<(), ModelError> {
        clear(context, 1..SEQUENCES as i32)
    }
}

fn set(batch: usize) -> Range<i32> {
    let first = 1 + (batch % 2 * MAX_WIDTH) as i32;
    first..first + MAX_WIDTH as i32
}

fn clear(context: &mut LlamaContext, mut sequences: Range<i32>) -> Result<(), ModelError> {
    let forget = |it: i32| context.clear_kv_cache_seq(Some(it as u32), None, None).map(drop);
    sequences.try_for_each(forget).map_err(runtime_error)
}
