//! A reply as it arrives, in terms that both protocols share.

use serde_json::Value;

use super::rejection::Rejection;
use crate::Usage;

#[derive(Default)]
pub(super) struct Transcript {
    pub text: String,
    /// The model's own words for why it declines.
    pub refusal: String,
    pub ending: Option<Ending>,
    pub usage: Usage,
    /// Whether anything so far had the shape of the protocol.
    pub recognized: bool,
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
        self.ending == Some(Ending::CutOff) && answer.is_empty()
    }
}

/// Ignores counts so absurd that adding them up could overflow.
pub(super) fn token_count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|&count| count <= u64::from(u32::MAX))
}
