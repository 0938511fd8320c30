//! Several candidates from a hosted model: asking for them, and ranking those that come.

use serde_json::{Value, json};

use super::Api;
use super::rejection::{Cause, Rejection};
use super::transcript::{Ending, Transcript};
use crate::{Candidate, Request};

/// High enough for the candidates to differ, and low enough for each to be sensible.
const TEMPERATURE: f64 = 0.7;
const MOST_CHOICES: usize = 16;
const CHOICE_NAMES: &[&str] =
    &["candidatecount", "candidate_count", "multiple candidates", "completion choice"];

#[derive(Clone, Copy)]
pub(super) struct Sampling {
    /// Of the request under way.
    wanted: usize,
    takes_choices: bool,
    takes_logprobs: bool,
}

impl Sampling {
    pub fn new(api: Api) -> Self {
        let is_offered = api != Api::Anthropic;
        Self { wanted: 1, takes_choices: is_offered, takes_logprobs: is_offered }
    }

    pub fn begin(&mut self, request: &Request) {
        self.wanted = request.candidates.clamp(1, MOST_CHOICES);
    }

    pub fn temperature(self) -> Value {
        if self.wanted > 1 { json!(TEMPERATURE) } else { json!(0) }
    }

    pub fn choices(self) -> usize {
        if self.takes_choices { self.wanted } else { 1 }
    }

    pub fn asks_for_logprobs(self) -> bool {
        self.takes_logprobs && self.wanted > 1
    }

    /// OpenAI forbids logprobs to some models, and llama.cpp reports either as its own failure.
    pub fn give_way(&mut self, rejection: &Rejection) -> bool {
        let names_choices = rejection.has_word("n") || rejection.mentions(CHOICE_NAMES);
        self.wanted > 1
            && matches!(rejection.cause(), Cause::Request | Cause::Forbidden | Cause::Server)
            && ((rejection.mentions(&["logprobs"]) && std::mem::take(&mut self.takes_logprobs))
                || (names_choices && std::mem::take(&mut self.takes_choices)))
    }
}

/// The likeliest first, where the server says which that is. A call to a tool comes alone, since the
/// conversation goes on from it.
pub(super) fn ranked(first: Candidate, others: Vec<Transcript>) -> Vec<Candidate> {
    if !first.tool_calls.is_empty() {
        return vec![first];
    }
    let is_an_answer = |it: &Transcript| {
        matches!(it.ending, Some(Ending::Finished | Ending::CutOff))
            && it.calls.is_empty()
            && !it.text.trim().is_empty()
            && !it.ran_out_while_reasoning()
    };
    let others = others.into_iter().filter(is_an_answer).map(|it| it.into_candidate(Vec::new()));
    let mut candidates = Vec::from_iter(std::iter::once(first).chain(others));
    if candidates.iter().all(|it| it.log_probability.is_some()) {
        let chance = |it: &Candidate| it.log_probability.unwrap_or_default();
        candidates.sort_by(|one, other| chance(other).total_cmp(&chance(one)));
    }
    candidates
}
