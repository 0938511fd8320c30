//! How much of tool calling a server takes, and how to give way when it takes less.
//!
//! Each adaptation takes something away from the request, so a run of them always ends.

use super::Api;
use super::rejection::{Cause, Rejection};
use crate::Request;

/// Needed only where the status points elsewhere: OpenRouter says 404, and llama.cpp 500.
const TOOLS: &[&str] = &[
    "tools", "tool use", "tool_use", "tool call", "tool_call", "tool choice", "tool_choice",
    "function call", "roles must alternate",
];
const ECHO: &[&str] =
    &["signature", "thinking", "reasoning_content", "reasoning_details", "extra_content"];
/// The server knows tools, but could not read what its model wrote this time.
const GARBLED_CALL: &[&str] =
    &["tool_use_failed", "parsing tool call", "parse tool call", "malformed_function_call"];

#[derive(Clone, Copy)]
pub(super) struct ToolSupport {
    /// Whether this request defines its tools.
    pub sent: bool,
    /// Whether this request has earlier calls in the protocol's own form, rather than as text.
    pub native_history: bool,
    /// False for a model that takes tools only with its reasoning turned off.
    pub with_reasoning: bool,
    forbids_calls: bool,
    obeys_choice: bool,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Untried,
    /// Any later rejection is of one request, not of tools.
    Accepted,
    Refused,
}

impl ToolSupport {
    pub fn new(api: Api) -> Self {
        Self {
            sent: false,
            native_history: false,
            with_reasoning: true,
            forbids_calls: false,
            // Ollama ignores `tool_choice`.
            obeys_choice: api != Api::Ollama,
            standing: Standing::Untried,
        }
    }

    /// Starts afresh, with only what has been learnt about the server.
    pub fn begin(&mut self, request: &Request) {
        self.forbids_calls = !request.may_call_tools;
        self.sent = !request.tools.is_empty()
            && self.standing != Standing::Refused
            && (request.may_call_tools || self.obeys_choice);
        self.native_history = self.sent;
    }

    pub fn succeeded(&mut self) {
        if self.sent {
            self.standing = Standing::Accepted;
        }
    }

    pub fn allows_calls(&self) -> bool {
        self.sent && !self.forbids_calls
    }

    /// A signature holds only for the model and the prompt that it came from. Text needs none.
    pub fn drop_echo(&mut self, rejection: &Rejection) -> bool {
        rejection.cause() == Cause::Request
            && rejection.mentions(ECHO)
            && std::mem::take(&mut self.native_history)
    }

    /// The last resort, since no list could hold every server's words for "no tools here".
    pub fn give_way(&mut self, rejection: &Rejection) -> bool {
        let may_be_tools = match rejection.cause() {
            Cause::Request => true,
            Cause::Model | Cause::Route | Cause::Server => rejection.mentions(TOOLS),
            _ => false,
        };
        if !self.sent || !may_be_tools {
            return false;
        }
        if rejection.mentions(&["reasoning_effort"]) && std::mem::take(&mut self.with_reasoning) {
            return true;
        }
        if self.forbids_calls && rejection.mentions(&["tool_choice", "tool choice"]) {
            return self.give_up_choice();
        }
        if self.standing == Standing::Untried && !rejection.mentions(GARBLED_CALL) {
            self.standing = Standing::Refused;
        }
        self.withhold()
    }

    /// From now on, calls are forbidden by leaving the tools out. False if they already are.
    pub fn give_up_choice(&mut self) -> bool {
        self.obeys_choice &= !self.sent;
        self.withhold()
    }

    fn withhold(&mut self) -> bool {
        self.native_history = false;
        std::mem::take(&mut self.sent)
    }

    /// What the user has lost by the adaptations since `before`.
    pub fn loss_since(&self, before: &Self) -> Option<&'static str> {
        if self.standing == Standing::Refused && before.sent {
            Some("This model takes no tools, so it answers without them.")
        } else if before.allows_calls() && !self.sent {
            Some("The model server rejected a request with tools, and answered it without them.")
        } else if self.sent && before.with_reasoning && !self.with_reasoning {
            Some("This model takes tools only with its reasoning turned off, so it is off.")
        } else {
            None
        }
    }
}
