//! Anthropic's Messages API.

use serde::Serialize;
use serde_json::{Value, json};

use super::parameters::Parameters;
use super::rejection::Rejection;
use super::transcript::{Ending, Flow, Transcript, token_count};
use crate::{Message, Prompt, Role, Usage};

pub(super) const VERSION: &str = "2023-06-01";

#[derive(Serialize)]
struct Turn {
    role: Role,
    content: Vec<Value>,
}

pub(super) fn request_body(
    model: &str,
    prompt: &Prompt,
    max_tokens: usize,
    parameters: &Parameters,
) -> Value {
    let mut system = Vec::new();
    let mut turns: Vec<Turn> = Vec::new();
    for (role, block) in blocks(prompt, parameters.cache_control) {
        if role == Role::System && turns.is_empty() && parameters.system_role {
            system.push(block);
            continue;
        }
        // Moving a later system message to the front would change the cached prefix.
        let role = if role == Role::System { Role::User } else { role };
        match turns.last_mut() {
            Some(last) if last.role == role => last.content.push(block),
            _ => turns.push(Turn { role, content: vec![block] }),
        }
    }

    let mut body = json!({ "model": model, "max_tokens": max_tokens, "messages": turns });
    if !system.is_empty() {
        body["system"] = json!(system);
    }
    if parameters.temperature {
        body["temperature"] = json!(0);
    }
    if parameters.stream {
        body["stream"] = json!(true);
    }
    body
}

fn blocks(prompt: &Prompt, cache: bool) -> Vec<(Role, Value)> {
    let (mut stable, rest) = match prompt {
        Prompt::Chat { stable, rest } => (text_blocks(stable), text_blocks(rest)),
        Prompt::Completion { stable, rest } => {
            (text_blocks(&[Message::user(stable)]), text_blocks(&[Message::user(rest)]))
        }
    };
    if cache && let Some((_, block)) = stable.last_mut() {
        block["cache_control"] = json!({ "type": "ephemeral" });
    }
    stable.extend(rest);
    stable
}

/// The API rejects a blank block, such as an earlier reply that was empty.
fn text_blocks(messages: &[Message]) -> Vec<(Role, Value)> {
    messages
        .iter()
        .filter(|message| !message.content.trim().is_empty())
        .map(|message| (message.role, json!({ "type": "text", "text": message.content })))
        .collect()
}

pub(super) fn read(event: &Value, transcript: &mut Transcript) -> Result<Flow, Rejection> {
    if let Some(rejection) = Rejection::in_reply(event) {
        return Err(rejection);
    }
    match event["type"].as_str().unwrap_or_default() {
        "message" => read_message(event, transcript),
        "message_start" => read_message(&event["message"], transcript),
        "content_block_start" if event["content_block"]["type"] == "text" => {
            transcript.push_content(&event["content_block"]["text"]);
        }
        "content_block_delta" if event["delta"]["type"] == "text_delta" => {
            transcript.push_content(&event["delta"]["text"]);
        }
        "message_delta" => {
            transcript.ending = ending(&event["delta"]["stop_reason"]).or(transcript.ending);
            read_usage(&event["usage"], &mut transcript.usage);
        }
        "message_stop" => return Ok(Flow::Done),
        // Thinking, pings, and events that the API may gain.
        _ => {}
    }
    Ok(Flow::More)
}

fn read_message(message: &Value, transcript: &mut Transcript) {
    transcript.recognized = true;
    transcript.push_content(&message["content"]);
    transcript.ending = ending(&message["stop_reason"]);
    read_usage(&message["usage"], &mut transcript.usage);
}

fn ending(stop_reason: &Value) -> Option<Ending> {
    Some(match stop_reason.as_str()? {
        "max_tokens" | "model_context_window_exceeded" => Ending::CutOff,
        "refusal" => Ending::Filtered,
        _ => Ending::Finished,
    })
}

/// Counts are running totals, and an event may leave any of them out.
fn read_usage(reported: &Value, usage: &mut Usage) {
    let count = |field: &str| token_count(&reported[field]).unwrap_or(0);
    let cached = count("cache_read_input_tokens");
    // Anthropic's `input_tokens` is only what follows the cache mark.
    let input = count("input_tokens") + count("cache_creation_input_tokens") + cached;
    usage.input_tokens = usage.input_tokens.max(input);
    usage.cached_input_tokens = usage.cached_input_tokens.max(cached);
    usage.output_tokens = usage.output_tokens.max(count("output_tokens"));
}
