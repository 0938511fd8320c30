//! A model call as a span, with the tokens that it used however it ended.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use querent_models::hosted::HostedError;
use querent_models::{
    Candidate, Message, Model, ModelError, Progress, Prompt, Reply, Reporter, Request, ToolCall,
};
use serde_json::{Value, json};

use super::{Detail, OpenSpan};
use crate::prompt::{tokens_in, tokens_in_prompt};
use crate::view::View;

/// A server may report any figure, and sums must not overflow.
const MOST_TOKENS: u64 = u32::MAX as u64;

#[derive(Clone, Debug, Default)]
pub struct ModelCall {
    /// As `--model` would name it.
    pub model: String,
    pub is_embedded: bool,
    pub input_tokens: u64,
    /// A part of the input.
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
    /// The server reported no tokens, so they are judged by the text that went and came.
    pub is_estimated: bool,
}

/// Until a reply says better, the span holds the estimate, which is reported if it is dropped.
struct OpenCall<'a> {
    open: OpenSpan<'a>,
    streamed_tokens: Arc<AtomicUsize>,
}

pub(crate) async fn complete(
    view: &View<'_>,
    model: &dyn Model,
    purpose: &'static str,
    request: Request,
    report: Reporter,
) -> Result<Reply, ModelError> {
    let mut open = view.span(purpose, || {
        Detail::Model(ModelCall {
            model: model.info().name.clone(),
            is_embedded: model.info().embedded,
            input_tokens: tokens_in_prompt(&request.prompt) as u64,
            is_estimated: true,
            ..ModelCall::default()
        })
    });
    if let Some(span) = open.with_content() {
        span.input = Some(input_messages(&request.prompt).to_string());
    }
    let mut call = OpenCall { open, streamed_tokens: Arc::default() };
    let streamed = Arc::clone(&call.streamed_tokens);
    let counting: Reporter = Arc::new(move |progress| {
        if let Progress::Text(text) = &progress {
            streamed.fetch_add(tokens_in(text), Ordering::Relaxed);
        }
        report(progress);
    });
    let result = model.complete(request, counting, view.cancel).await;
    call.end(&result);
    result
}

impl OpenCall<'_> {
    fn usage(&mut self) -> Option<&mut ModelCall> {
        match &mut self.open.span.as_mut()?.detail {
            Detail::Model(call) => Some(call),
            _ => None,
        }
    }

    fn end(&mut self, result: &Result<Reply, ModelError>) {
        self.open.note(result);
        if let (Some(span), Ok(reply)) = (self.open.with_content(), result) {
            span.output = Some(Value::from_iter(reply.candidates.iter().map(output)).to_string());
        }
        let Some(call) = self.usage() else { return };
        match result {
            Ok(Reply { usage, .. }) if usage.input_tokens > 0 => {
                call.input_tokens = usage.input_tokens.min(MOST_TOKENS);
                call.cached_input_tokens = usage.cached_input_tokens.min(call.input_tokens);
                call.output_tokens = usage.output_tokens.min(MOST_TOKENS);
                call.is_estimated = false;
            }
            Ok(reply) => call.output_tokens = reply.candidates.iter().map(size).sum(),
            Err(error) if was_turned_away(error) => {
                (call.input_tokens, call.is_estimated) = (0, false);
            }
            Err(_) => {}
        }
    }
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        let streamed = self.streamed_tokens.load(Ordering::Relaxed) as u64;
        if let Some(call) = self.usage().filter(|it| it.is_estimated && it.output_tokens == 0) {
            call.output_tokens = streamed;
        }
    }
}

/// No model read the prompt, and an outage should not use up people's budgets.
fn was_turned_away(error: &ModelError) -> bool {
    use HostedError::*;
    matches!(
        error,
        ModelError::PromptTooLong { .. }
            | ModelError::Hosted(
                Unreachable { .. }
                    | Tls { .. }
                    | MissingKey { .. }
                    | WrongKey { .. }
                    | Forbidden { .. }
                    | UnknownModel { .. }
                    | OutOfCredit { .. }
                    | RateLimited { .. }
                    | WaitTooLong { .. }
            )
    )
}

fn size(candidate: &Candidate) -> u64 {
    let calls = candidate.tool_calls.iter().map(|it| tokens_in(&it.arguments));
    (tokens_in(&candidate.text) + calls.sum::<usize>()) as u64
}

fn input_messages(prompt: &Prompt) -> Value {
    let input = |message: &Message| {
        let parts = match &message.answers {
            Some(call) => {
                json!([{"type": "tool_call_response", "id": call.id, "response": message.content}])
            }
            None => parts(&message.content, &message.tool_calls),
        };
        json!({"role": message.role, "parts": parts})
    };
    match prompt {
        Prompt::Chat { stable, rest } => stable.iter().chain(rest).map(input).collect(),
        Prompt::Completion { stable, rest } => {
            json!([input(&Message::user(format!("{stable}{rest}")))])
        }
    }
}

fn output(candidate: &Candidate) -> Value {
    let reason = match candidate {
        Candidate { cut_off: true, .. } => "length",
        _ if candidate.tool_calls.is_empty() => "stop",
        _ => "tool_call",
    };
    let parts = parts(&candidate.text, &candidate.tool_calls);
    json!({"role": "assistant", "parts": parts, "finish_reason": reason})
}

fn parts(text: &str, calls: &[ToolCall]) -> Value {
    let text = (!text.is_empty()).then(|| json!({"type": "text", "content": text}));
    let call = |it: &ToolCall| {
        let ToolCall { id, name, arguments, .. } = it;
        json!({"type": "tool_call", "id": id, "name": name, "arguments": arguments})
    };
    text.into_iter().chain(calls.iter().map(call)).collect()
}
