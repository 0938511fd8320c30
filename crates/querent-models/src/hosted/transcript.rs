//! A reply as it arrives, in terms that both protocols share.

use serde_json::{Map, Value};

use super::rejection::Rejection;
use crate::{Candidate, ToolCall, Usage};

const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_CALLS: usize = 128;

#[derive(Default)]
pub(super) struct Transcript {
    pub text: String,
    /// The model's own words for why it declines.
    pub refusal: String,
    pub ending: Option<Ending>,
    pub usage: Usage,
    /// Whether anything so far had the shape of the protocol.
    pub recognized: bool,
    pub calls: Vec<PartialCall>,
    /// Fields of the message that must go back with its calls.
    pub message_echo: Map<String, Value>,
    /// Anthropic's blocks of thinking and text since the last call.
    pub blocks: Vec<Value>,
    pub log_probability: Option<f32>,
    /// One for each choice that was asked for after the first.
    pub others: Vec<Transcript>,
}

pub(super) struct PartialCall {
    /// What later pieces of the call refer to it by.
    pub index: Option<u64>,
    pub call: ToolCall,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Finished,
    CutOff,
    Filtered,
}

/// Whether more of the stream is worth reading.
#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    More,
    Done,
}

/// Adds one event, or a whole reply that was not streamed, to a transcript.
pub(super) type Reader = fn(&Value, &mut Transcript) -> Result<Flow, Rejection>;

impl Transcript {
    pub fn expecting(choices: usize) -> Self {
        Self { others: (1..choices).map(|_| Self::default()).collect(), ..Self::default() }
    }

    pub fn into_candidate(self, tool_calls: Vec<ToolCall>) -> Candidate {
        let cut_off = self.ending == Some(Ending::CutOff);
        let log_probability = self.log_probability.filter(|it| it.is_finite());
        Candidate { text: self.text, log_probability, cut_off, tool_calls }
    }

    /// Takes a string, or a list of blocks of which only the text is kept.
    pub fn push_content(&mut self, content: &Value) {
        match content {
            Value::String(text) => self.text.push_str(text),
            Value::Array(blocks) => {
                let blocks = blocks.iter().filter(|block| block["type"] == "text");
                self.text.extend(blocks.filter_map(|block| block["text"].as_str()));
            }
            _ => {}
        }
    }

    pub fn ran_out_while_reasoning(&self) -> bool {
        // A server without a reasoning parser leaves the reasoning in the text.
        let text = self.text.trim();
        let answer = match text.strip_prefix("<think>") {
            Some(rest) => rest.split_once("</think>").map_or("", |(_, answer)| answer),
            None => text,
        };
        self.ending == Some(Ending::CutOff) && answer.is_empty() && self.calls.is_empty()
    }

    pub fn is_too_large(&self) -> bool {
        let size =
            |it: &PartialCall| it.call.id.len() + it.call.name.len() + it.call.arguments.len();
        self.calls.len() > MAX_CALLS
            || self.others.iter().any(Self::is_too_large)
            || self.text.len() + self.calls.iter().map(size).sum::<usize>() > MAX_TEXT_BYTES
    }

    /// `earlier` counts the calls in the prompt, so that an id made up here is not among theirs.
    pub fn take_calls(&mut self, earlier: usize) -> Vec<ToolCall> {
        let mut blocks = self.calls.iter().flat_map(|it| &it.call.echo.blocks);
        let has_thinking = blocks.any(|block| block["type"] != "text");
        let mut calls: Vec<ToolCall> = Vec::new();
        for PartialCall { mut call, .. } in self.calls.drain(..) {
            if call.id.is_empty() || calls.iter().any(|other| other.id == call.id) {
                // Mistral's chat templates insist on nine letters and digits.
                call.id = format!("call{:05}", earlier + calls.len());
            }
            if call.arguments.trim().is_empty() {
                call.arguments = "{}".to_owned();
            }
            if !has_thinking {
                call.echo.blocks.clear();
            }
            call.echo.message = std::mem::take(&mut self.message_echo);
            calls.push(call);
        }
        calls
    }
}

pub(super) fn append_text(field: &mut Value, more: &str) {
    match field {
        Value::String(text) => text.push_str(more),
        _ => *field = more.into(),
    }
}

/// Ignores counts so absurd that adding them up could overflow.
pub(super) fn token_count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|&count| count <= u64::from(u32::MAX))
}
