//! OpenAI's chat completions, as OpenAI and its many imitators speak them.
//!
//! Replies are read as loose JSON, because no two servers agree on which fields may be null.

use serde_json::{Value, json};

use super::openai_calls;
use super::parameters::Parameters;
use super::rejection::Rejection;
use super::transcript::{Ending, Flow, Transcript, token_count};
use crate::tools::as_plain_text;
use crate::{Message, Prompt, Request, Role, Usage};

pub(super) fn request_body(
    model: &str,
    request: &Request,
    max_tokens: usize,
    parameters: &Parameters,
) -> Value {
    // These servers cache a recurring prefix unasked.
    let mut messages: Vec<Message> = match &request.prompt {
        Prompt::Chat { stable, rest } => stable.iter().chain(rest).cloned().collect(),
        Prompt::Completion { stable, rest } => vec![Message::user(format!("{stable}{rest}"))],
    };
    if !parameters.tools.native_history {
        messages = as_plain_text(&messages);
    }
    if !parameters.system_role {
        messages = without_system_role(messages);
    }

    let messages: Value = messages.iter().map(openai_calls::message).collect();
    let mut body = json!({ "model": model, "messages": messages });
    if parameters.tools.sent {
        body["tools"] = request.tools.iter().map(openai_calls::definition).collect();
        if !request.may_call_tools {
            body["tool_choice"] = json!("none");
        }
        if !parameters.tools.with_reasoning {
            body["reasoning_effort"] = json!("none");
        }
    }
    if let Some(field) = parameters.limit_field {
        body[field.name()] = json!(max_tokens);
    }
    if parameters.temperature {
        body["temperature"] = parameters.sampling.temperature();
    }
    if parameters.sampling.choices() > 1 {
        body["n"] = json!(parameters.sampling.choices());
    }
    if parameters.sampling.asks_for_logprobs() {
        body["logprobs"] = json!(true);
    }
    if parameters.stream {
        body["stream"] = json!(true);
        if parameters.stream_options {
            body["stream_options"] = json!({ "include_usage": true });
        }
    }
    body
}

/// Chat templates that lack a system role also tend to insist that the others alternate.
fn without_system_role(messages: Vec<Message>) -> Vec<Message> {
    let mut merged: Vec<Message> = Vec::new();
    for mut message in messages {
        if message.role == Role::System {
            message.role = Role::User;
        }
        match merged.last_mut() {
            Some(last) if last.role == message.role && last.role != Role::Tool => {
                last.content.push_str("\n\n");
                last.content.push_str(&message.content);
                last.tool_calls.extend(message.tool_calls);
            }
            _ => merged.push(message),
        }
    }
    merged
}

pub(super) fn read(event: &Value, transcript: &mut Transcript) -> Result<Flow, Rejection> {
    if let Some(rejection) = Rejection::in_reply(event) {
        return Err(rejection);
    }
    if let Some(usage) = usage(&event["usage"]).or_else(|| usage(&event["x_groq"]["usage"])) {
        transcript.usage = usage;
    }
    let choices = event["choices"].as_array().into_iter().flatten();
    for (place, choice) in choices.enumerate() {
        // Some servers number a lone choice anyhow.
        let index = choice["index"].as_u64().filter(|_| !transcript.others.is_empty());
        match index.map_or(place, |it| it as usize).checked_sub(1) {
            None => read_choice(choice, transcript)?,
            Some(other) => {
                transcript.others.get_mut(other).map(|it| read_choice(choice, it)).transpose()?;
            }
        }
    }
    // Usage may follow the finish reason.
    Ok(Flow::More)
}

fn read_choice(choice: &Value, transcript: &mut Transcript) -> Result<(), Rejection> {
    if let Some(rejection) = Rejection::in_reply(choice) {
        return Err(rejection);
    }
    let message = [&choice["delta"], &choice["message"]].into_iter().find(|part| part.is_object());
    if let Some(message) = message {
        transcript.recognized = true;
        // Reasoning comes in other fields, and is no part of the text.
        transcript.push_content(&message["content"]);
        openai_calls::read(message, !choice["delta"].is_object(), transcript);
        transcript.refusal.push_str(message["refusal"].as_str().unwrap_or_default());
    }
    let tokens = choice["logprobs"]["content"].as_array().into_iter().flatten();
    for chance in tokens.filter_map(|it| it["logprob"].as_f64()) {
        *transcript.log_probability.get_or_insert(0.0) += chance as f32;
    }

    transcript.ending = match choice["finish_reason"].as_str() {
        None | Some("") => transcript.ending,
        Some("length" | "model_length") => Some(Ending::CutOff),
        Some(reason) if reason.starts_with("content_filter") => Some(Ending::Filtered),
        Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
            return Err(Rejection::aborted(reason));
        }
        Some(_) => Some(Ending::Finished),
    };
    Ok(())
}

fn usage(usage: &Value) -> Option<Usage> {
    let input_tokens = token_count(&usage["prompt_tokens"])?;
    let cached = token_count(&usage["prompt_tokens_details"]["cached_tokens"])
        .max(token_count(&usage["prompt_cache_hit_tokens"]));
    // Gemini counts reasoning in the total only.
    let beyond_prompt =
        token_count(&usage["total_tokens"]).map(|total| total.saturating_sub(input_tokens));
    let output = token_count(&usage["completion_tokens"]).max(beyond_prompt);
    Some(Usage {
        input_tokens,
        cached_input_tokens: cached.unwrap_or(0),
        output_tokens: output.unwrap_or(0),
    })
}
