//! Anthropic's Messages API.

use serde::Serialize;
use serde_json::{Value, json};

use super::parameters::Parameters;
use super::rejection::Rejection;
use super::transcript::{Ending, Flow, PartialCall, Transcript, append_text, token_count};
use crate::tools::as_plain_text;
use crate::{Echo, Message, Prompt, Request, Role, Tool, ToolCall, Usage};

pub(super) const VERSION: &str = "2023-06-01";

#[derive(Serialize)]
struct Turn {
    role: Role,
    content: Vec<Value>,
}

pub(super) fn request_body(
    model: &str,
    request: &Request,
    max_tokens: usize,
    parameters: &Parameters,
) -> Value {
    let mut system = Vec::new();
    let mut turns: Vec<Turn> = Vec::new();
    for (role, block) in blocks(&request.prompt, parameters) {
        if role == Role::System && turns.is_empty() && parameters.system_role {
            system.push(block);
            continue;
        }
        // Moving a later system message to the front would change the cached prefix.
        let role = if role == Role::Assistant { role } else { Role::User };
        match turns.last_mut() {
            Some(last) if last.role == role => last.content.push(block),
            _ => turns.push(Turn { role, content: vec![block] }),
        }
    }

    let mut body = json!({ "model": model, "max_tokens": max_tokens, "messages": turns });
    if !system.is_empty() {
        body["system"] = json!(system);
    }
    if parameters.tools.sent {
        body["tools"] = request.tools.iter().map(definition).collect();
        if !request.may_call_tools {
            body["tool_choice"] = json!({ "type": "none" });
        }
    }
    if parameters.temperature {
        body["temperature"] = parameters.sampling.temperature();
    }
    if parameters.stream {
        body["stream"] = json!(true);
    }
    body
}

fn definition(tool: &Tool) -> Value {
    json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
}

fn blocks(prompt: &Prompt, parameters: &Parameters) -> Vec<(Role, Value)> {
    let write = |messages: &[Message]| {
        if parameters.tools.native_history {
            message_blocks(messages)
        } else {
            message_blocks(&as_plain_text(messages))
        }
    };
    let (mut stable, rest) = match prompt {
        Prompt::Chat { stable, rest } => (write(stable), write(rest)),
        Prompt::Completion { stable, rest } => {
            (write(&[Message::user(stable)]), write(&[Message::user(rest)]))
        }
    };
    if parameters.cache_control
        && let Some((_, block)) = stable.last_mut()
    {
        block["cache_control"] = json!({ "type": "ephemeral" });
    }
    stable.extend(rest);
    stable
}

/// The API rejects a blank block, such as an earlier reply that was empty.
fn message_blocks(messages: &[Message]) -> Vec<(Role, Value)> {
    messages
        .iter()
        .flat_map(|message| content(message).into_iter().map(|block| (message.role, block)))
        .filter(|(_, block)| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()))
        .collect()
}

fn content(message: &Message) -> Vec<Value> {
    if let Some(ToolCall { id, .. }) = &message.answers {
        return vec![
            json!({ "type": "tool_result", "tool_use_id": id, "content": message.content }),
        ];
    }
    let mut blocks = Vec::new();
    // A turn with thinking goes back exactly as it came, its text included.
    if message.tool_calls.iter().all(|call| call.echo.blocks.is_empty()) {
        blocks.push(text_block(&message.content));
    }
    for call in &message.tool_calls {
        let input = call.argument_object().unwrap_or_default();
        blocks.extend(call.echo.blocks.iter().cloned());
        blocks
            .push(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input }));
    }
    blocks
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

pub(super) fn read(event: &Value, transcript: &mut Transcript) -> Result<Flow, Rejection> {
    if let Some(rejection) = Rejection::in_reply(event) {
        return Err(rejection);
    }
    match event["type"].as_str().unwrap_or_default() {
        "message" => read_message(event, transcript),
        "message_start" => read_message(&event["message"], transcript),
        "content_block_start" => read_block(&event["content_block"], transcript),
        "content_block_delta" => read_delta(&event["delta"], transcript),
        "message_delta" => {
            transcript.ending = ending(&event["delta"]["stop_reason"]).or(transcript.ending);
            read_usage(&event["usage"], &mut transcript.usage);
        }
        "message_stop" => return Ok(Flow::Done),
        // Pings, and events that the API may gain.
        _ => {}
    }
    Ok(Flow::More)
}

fn read_message(message: &Value, transcript: &mut Transcript) {
    transcript.recognized = true;
    match &message["content"] {
        Value::Array(blocks) => blocks.iter().for_each(|block| read_block(block, transcript)),
        text => transcript.push_content(text),
    }
    transcript.ending = ending(&message["stop_reason"]);
    read_usage(&message["usage"], &mut transcript.usage);
}

fn read_block(block: &Value, transcript: &mut Transcript) {
    let text = |field: &str| block[field].as_str().unwrap_or_default().to_owned();
    match block["type"].as_str().unwrap_or_default() {
        "text" => {
            transcript.push_content(&block["text"]);
            transcript.blocks.push(text_block(&text("text")));
        }
        "thinking" | "redacted_thinking" => transcript.blocks.push(block.clone()),
        "tool_use" => {
            // A stream opens the call with an empty input, which its pieces replace.
            let has_input = block["input"].as_object().is_some_and(|input| !input.is_empty());
            let arguments = if has_input { block["input"].to_string() } else { String::new() };
            let echo = Echo { blocks: std::mem::take(&mut transcript.blocks), ..Echo::default() };
            let call = ToolCall { id: text("id"), name: text("name"), arguments, echo };
            transcript.calls.push(PartialCall { index: None, call });
        }
        _ => {}
    }
}

/// Blocks are streamed one after another, so a delta belongs to the last.
fn read_delta(delta: &Value, transcript: &mut Transcript) {
    let field = match delta["type"].as_str().unwrap_or_default() {
        "text_delta" => {
            transcript.push_content(&delta["text"]);
            "text"
        }
        "thinking_delta" => "thinking",
        "signature_delta" => "signature",
        "input_json_delta" => {
            if let Some(PartialCall { call, .. }) = transcript.calls.last_mut() {
                call.arguments.push_str(delta["partial_json"].as_str().unwrap_or_default());
            }
            return;
        }
        _ => return,
    };
    if let Some(block) = transcript.blocks.last_mut() {
        append_text(&mut block[field], delta[field].as_str().unwrap_or_default());
    }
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
