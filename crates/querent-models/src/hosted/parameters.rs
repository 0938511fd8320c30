//! The optional parts of a request, and how to give way when a server rejects one.
//!
//! Each adaptation takes something away for good, so a run of them always ends.

use super::Api;
use super::rejection::{Cause, Rejection};
use super::sampling::Sampling;
use super::tool_support::ToolSupport;

/// Tokens added to the reply's limit, because reasoning counts against it.
pub(super) const REASONING_ROOM: usize = 8_192;
/// For the second try of a model that was still reasoning when the room ran out.
pub(super) const LARGE_REASONING_ROOM: usize = 32_768;
const SMALL_REASONING_ROOM: usize = 2_048;

const LIMIT_NAMES: &[&str] =
    &["max_tokens", "max_completion_tokens", "max_new_tokens", "maxoutputtokens", "output tokens"];
const UNSUPPORTED: &[&str] = &[
    "unsupported", "not supported", "unrecognized", "unknown", "unexpected", "not permitted",
    "not allowed", "deprecated",
];
const SYSTEM_ROLE: &[&str] = &["system", "developer instruction", "roles must alternate"];

#[derive(Clone, Copy)]
pub(super) struct Parameters {
    pub temperature: bool,
    pub stream: bool,
    pub stream_options: bool,
    pub system_role: bool,
    pub cache_control: bool,
    pub limit_field: Option<LimitField>,
    /// The other name for the limit, until it has been tried.
    spare_limit_field: Option<LimitField>,
    /// The most room for reasoning that the server allows, whatever the prompt.
    pub max_room: usize,
    pub tools: ToolSupport,
    pub sampling: Sampling,
    api: Api,
}

#[derive(Clone, Copy)]
pub(super) enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

impl LimitField {
    pub fn name(self) -> &'static str {
        match self {
            Self::MaxTokens => "max_tokens",
            Self::MaxCompletionTokens => "max_completion_tokens",
        }
    }
}

impl Parameters {
    pub fn new(api: Api, is_vendor: bool) -> Self {
        // OpenAI's reasoning models need the new name, which other servers may silently ignore.
        let (first, second) = if api == Api::OpenAi && is_vendor {
            (LimitField::MaxCompletionTokens, LimitField::MaxTokens)
        } else {
            (LimitField::MaxTokens, LimitField::MaxCompletionTokens)
        };
        Self {
            temperature: true,
            stream: true,
            stream_options: api != Api::Anthropic,
            system_role: true,
            cache_control: api == Api::Anthropic,
            limit_field: Some(first),
            spare_limit_field: Some(second),
            max_room: LARGE_REASONING_ROOM,
            tools: ToolSupport::new(api),
            sampling: Sampling::new(api),
            api,
        }
    }

    /// Changes what the server complains of. False if sending again would be no use.
    pub fn adapt(&mut self, rejection: &Rejection, room: &mut usize) -> bool {
        self.tools.drop_echo(rejection)
            || self.sampling.give_way(rejection)
            || self.adapt_options(rejection, room)
            || self.tools.give_way(rejection)
    }

    fn adapt_options(&mut self, rejection: &Rejection, room: &mut usize) -> bool {
        let names_limit = rejection.mentions(LIMIT_NAMES);
        match rejection.cause() {
            Cause::Request => {
                (names_limit && self.adapt_limit(rejection, room)) || self.drop_option(rejection)
            }
            // Servers count the unused room against the context, the rate limit or the credit.
            Cause::Context if names_limit || rejection.mentions(&["requested", "completion"]) => {
                self.limit_field.is_some() && shrink(room)
            }
            Cause::Credit if names_limit => shrink(room),
            // llama.cpp reports what a chat template raises as a failure of its own.
            Cause::Server if rejection.mentions(&["system role", "roles must alternate"]) => {
                std::mem::take(&mut self.system_role)
            }
            _ => false,
        }
    }

    fn adapt_limit(&mut self, rejection: &Rejection, room: &mut usize) -> bool {
        if self.limit_field.is_none() {
            return false;
        }
        if !rejection.mentions(UNSUPPORTED) && shrink(room) {
            self.max_room = *room;
            return true;
        }
        if self.api == Api::Anthropic {
            return false;
        }
        self.limit_field = self.spare_limit_field.take();
        true
    }

    fn drop_option(&mut self, rejection: &Rejection) -> bool {
        let options = [
            (&mut self.temperature, &["temperature"][..]),
            (&mut self.stream_options, &["stream_options", "include_usage"]),
            (&mut self.cache_control, &["cache_control"]),
            (&mut self.system_role, SYSTEM_ROLE),
            (&mut self.stream, &[" stream", "'stream", "\"stream", "`stream", "streaming"]),
        ];
        options.into_iter().any(|(sent, names)| rejection.mentions(names) && std::mem::take(sent))
    }
}

fn shrink(room: &mut usize) -> bool {
    let steps = [REASONING_ROOM, SMALL_REASONING_ROOM, 0];
    let Some(smaller) = steps.into_iter().find(|step| step < room) else { return false };
    *room = smaller;
    true
}
