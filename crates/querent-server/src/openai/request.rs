//! What a client sends. A parameter that only tunes a model is ignored, and one that would change
//! the shape of the reply is refused.

use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::error::ApiError;

#[derive(Deserialize, ToSchema)]
#[schema(as = OpenAiChatRequest)]
pub struct ChatRequest {
    /// A source. Any other name means the default source, where there is one.
    pub model: Option<String>,
    messages: Vec<Message>,
    /// The conversation to continue, or a name for a new one.
    pub chat_id: Option<String>,
    pub stream: Option<bool>,
    pub stream_options: Option<StreamOptions>,
    /// Only 1.
    n: Option<u64>,
    /// Only `auto` or `none`: no tool of the client's is ever called.
    tool_choice: Option<Value>,
    /// Only `{"type": "text"}`.
    response_format: Option<Value>,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = OpenAiCompletionRequest)]
pub struct CompletionRequest {
    /// A source. Any other name means the default source, where there is one.
    pub model: Option<String>,
    /// The question, or a list that holds only it.
    #[schema(value_type = String)]
    prompt: Value,
    /// The conversation to continue, or a name for a new one.
    pub chat_id: Option<String>,
    pub stream: Option<bool>,
    pub stream_options: Option<StreamOptions>,
    /// Only 1.
    n: Option<u64>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[schema(as = OpenAiStreamOptions)]
pub struct StreamOptions {
    pub include_usage: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[schema(as = OpenAiMessage)]
struct Message {
    role: Role,
    content: Option<Content>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = OpenAiRole)]
enum Role {
    System,
    Developer,
    User,
    Assistant,
    Tool,
    Function,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "give a string, or a list of parts")]
#[schema(as = OpenAiContent)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize, ToSchema)]
#[schema(as = OpenAiPart)]
struct Part {
    /// A picture, a sound or a file has none.
    text: Option<String>,
}

#[derive(Default)]
pub struct Dialogue {
    /// The system and developer messages.
    pub instructions: String,
    /// Oldest first.
    pub earlier: Vec<Round>,
    pub question: String,
}

pub struct Round {
    pub question: String,
    pub reply: String,
}

impl ChatRequest {
    pub fn check(&self) -> Result<(), ApiError> {
        check_count(self.n)?;
        if self.tool_choice.as_ref().is_some_and(|it| it != "auto" && it != "none") {
            return Err(unsupported("tool_choice", "Querent calls no tool of yours"));
        }
        if self.response_format.as_ref().is_some_and(|it| it["type"] != "text") {
            let reason = "the reply is Markdown, and /api/v1/ask gives JSON";
            return Err(unsupported("response_format", reason));
        }
        Ok(())
    }

    /// The last user message is the question, whatever comes after it.
    pub fn dialogue(&self) -> Result<Dialogue, ApiError> {
        let invalid = |message| ApiError::invalid(message).about("messages");
        let last = self.messages.iter().rposition(|it| it.role == Role::User);
        let last = last.ok_or_else(|| invalid("there is no user message. Ask in one"))?;
        if let Some(Content::Parts(parts)) = &self.messages[last].content
            && parts.iter().any(|it| it.text.is_none())
        {
            return Err(invalid("Querent reads only text. Ask without the picture, sound or file"));
        }
        let instructs = |it: &&Message| matches!(it.role, Role::System | Role::Developer);
        let instructions = self.messages.iter().filter(instructs).map(Message::text);
        let mut earlier: Vec<Round> = Vec::new();
        for message in &self.messages[..last] {
            match (message.role, earlier.last_mut()) {
                (Role::User, _) => {
                    earlier.push(Round { question: message.text(), reply: String::new() });
                }
                (Role::Assistant, Some(round)) => round.reply = message.text(),
                _ => {}
            }
        }
        Ok(Dialogue {
            instructions: Vec::from_iter(instructions).join("\n").trim().to_owned(),
            earlier,
            question: self.messages[last].text(),
        })
    }
}

impl CompletionRequest {
    pub fn dialogue(&self) -> Result<Dialogue, ApiError> {
        check_count(self.n)?;
        let prompt = match self.prompt.as_array().map(Vec::as_slice) {
            Some([only]) => only,
            _ => &self.prompt,
        };
        let invalid = || ApiError::invalid("give one question, as a string").about("prompt");
        let question = prompt.as_str().ok_or_else(invalid)?.to_owned();
        Ok(Dialogue { question, ..Dialogue::default() })
    }
}

impl Message {
    fn text(&self) -> String {
        match &self.content {
            Some(Content::Text(text)) => text.clone(),
            Some(Content::Parts(parts)) => {
                Vec::from_iter(parts.iter().filter_map(|it| it.text.as_deref())).join("\n")
            }
            None => String::new(),
        }
    }
}

fn check_count(choices: Option<u64>) -> Result<(), ApiError> {
    match choices {
        None | Some(1) => Ok(()),
        Some(_) => Err(unsupported("n", "a question gets one answer")),
    }
}

fn unsupported(parameter: &str, reason: &str) -> ApiError {
    let error = ApiError::invalid(format!("{reason}. Leave out `{parameter}`")).about(parameter);
    ApiError { code: "unsupported_parameter", ..error }
}
