//! What every model offers, embedded or hosted.

use std::ops::AddAssign;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::{Echo, ModelError, Tool, ToolCall};

#[async_trait]
pub trait Model: Send + Sync {
    fn info(&self) -> &ModelInfo;

    async fn complete(
        &self,
        request: Request,
        report: Reporter,
        cancel: &CancellationToken,
    ) -> Result<Reply, ModelError>;
}

#[derive(Clone, Debug)]
pub struct ModelInfo {
    /// As `--model` would name it.
    pub name: String,
    /// Whether it runs in this process. Only then do constraints and `reply_start` apply.
    pub embedded: bool,
    /// False for a model that continues text and takes a [`Prompt::Completion`].
    pub chats: bool,
    /// Prompt and reply together. Hosted servers do not tell.
    pub context_tokens: Option<usize>,
}

#[derive(Clone)]
pub struct Request {
    pub prompt: Prompt,
    /// Words put in the model's mouth. Candidates include them.
    pub reply_start: String,
    /// For the visible reply. A hosted client adds room for a model's reasoning.
    pub max_tokens: usize,
    /// How many replies to look for. A hosted model samples them, so they may repeat.
    pub candidates: usize,
    pub constraint: Option<Arc<dyn Constraint>>,
    pub guesser: Option<Arc<dyn Guesser>>,
    /// A model that takes none, such as the embedded one, answers without them.
    pub tools: Vec<Tool>,
    /// False keeps the definitions, which earlier calls and the prompt cache need.
    pub may_call_tools: bool,
}

impl Request {
    /// For one reply, with no constraint and no tools.
    pub fn new(prompt: Prompt, max_tokens: usize) -> Self {
        Self {
            prompt,
            reply_start: String::new(),
            max_tokens,
            candidates: 1,
            constraint: None,
            guesser: None,
            tools: Vec::new(),
            may_call_tools: true,
        }
    }
}

/// A prompt in two parts. The `stable` one recurs from request to request, so it is cached.
#[derive(Clone, Debug)]
pub enum Prompt {
    Chat { stable: Vec<Message>, rest: Vec<Message> },
    Completion { stable: String, rest: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// The call of which a [`Role::Tool`] message is the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<ToolCall>,
}

impl Message {
    pub(crate) fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into(), tool_calls: Vec::new(), answers: None }
    }

    pub fn system(content: impl Into<String>) -> Self {
        Self::new(Role::System, content)
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self::new(Role::User, content)
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self::new(Role::Assistant, content)
    }

    /// The assistant's turn, as a candidate gave it. A result for each call must come next.
    pub fn calling(text: impl Into<String>, calls: Vec<ToolCall>) -> Self {
        Self { tool_calls: calls, ..Self::assistant(text) }
    }

    pub fn tool_result(call: &ToolCall, text: impl Into<String>) -> Self {
        let answers = Some(ToolCall { echo: Echo::default(), ..call.clone() });
        Self { answers, ..Self::new(Role::Tool, text) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

/// Limits what a model may write. It keeps no state, so that one serves many candidates.
pub trait Constraint: Send + Sync {
    /// Judges the reply so far, which may stop in the middle of a word. If it stops in the middle
    /// of a character, it ends in U+FFFD.
    fn judge(&self, reply: &str) -> Verdict;

    /// Whether the model may end its reply here.
    fn may_end(&self, reply: &str) -> bool;
}

/// Foresees a reply. The embedded model reads a guess in one batch and keeps as much of it as it
/// would have written, so a guess changes the time that a reply takes, and not its words.
pub trait Guesser: Send + Sync {
    /// What likely follows the reply so far. A wrong token costs a third of what a right one saves.
    fn guess(&self, reply: &str) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Continue,
    Complete,
    Reject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The likeliest first. Never empty.
    pub candidates: Vec<Candidate>,
    #[serde(default)]
    pub usage: Usage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    /// Without any reasoning that the server sent apart from it.
    pub text: String,
    pub log_probability: Option<f32>,
    /// It stopped at the length limit.
    pub cut_off: bool,
    /// Empty unless the request had tools and allowed calls.
    pub tool_calls: Vec<ToolCall>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    /// Reasoning included.
    pub output_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens += other.input_tokens;
        self.cached_input_tokens += other.cached_input_tokens;
        self.output_tokens += other.output_tokens;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// One line that the user should see, and that stays on the screen.
    Notice(String),
    Downloading {
        file: String,
        done_bytes: u64,
        total_bytes: u64,
    },
    Converting {
        done_bytes: u64,
        total_bytes: u64,
    },
    Quantizing,
    Loading,
    ReadingPrompt {
        done_tokens: usize,
        total_tokens: usize,
    },
    /// The next piece of the reply.
    Text(String),
}

pub type Reporter = Arc<dyn Fn(Progress) + Send + Sync>;
