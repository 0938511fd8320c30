//! Tool calls in OpenAI's protocol, and the reasoning that some servers want back with them.

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::transcript::{PartialCall, Transcript, append_text};
use crate::{Message, Tool, ToolCall};

pub(super) fn definition(tool: &Tool) -> Value {
    let Tool { name, description, parameters } = tool;
    let function = json!({ "name": name, "description": description, "parameters": parameters });
    json!({ "type": "function", "function": function })
}

pub(super) fn message(message: &Message) -> Value {
    let mut written = json!({ "role": message.role, "content": message.content });
    if let Some(call) = &message.answers {
        written["tool_call_id"] = json!(call.id);
    }
    if !message.tool_calls.is_empty() {
        if message.content.trim().is_empty() {
            written["content"] = Value::Null;
        }
        written["tool_calls"] = message.tool_calls.iter().map(call).collect();
        for call in &message.tool_calls {
            add_fields(&mut written, &call.echo.message);
        }
    }
    written
}

fn call(call: &ToolCall) -> Value {
    let arguments = if call.argument_object().is_some() { &call.arguments } else { "{}" };
    let function = json!({ "name": call.name, "arguments": arguments });
    let mut written = json!({ "id": call.id, "type": "function", "function": function });
    add_fields(&mut written, &call.echo.call);
    written
}

fn add_fields(object: &mut Value, fields: &Map<String, Value>) {
    for (name, value) in fields {
        object[name] = value.clone();
    }
}

/// Takes a whole message, or one piece of a streamed one.
pub(super) fn read(message: &Value, is_whole: bool, transcript: &mut Transcript) {
    read_reasoning(message, &mut transcript.message_echo);
    for piece in message["tool_calls"].as_array().into_iter().flatten() {
        read_call(piece, is_whole, &mut transcript.calls);
    }
}

fn read_call(piece: &Value, is_whole: bool, calls: &mut Vec<PartialCall>) {
    let index = piece["index"].as_u64();
    let id = piece["id"].as_str().unwrap_or_default();
    let name = piece["function"]["name"].as_str().unwrap_or_default();
    let arguments = match &piece["function"]["arguments"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        parsed => parsed.to_string(),
    };

    // Some servers give every call the same index or none, and some repeat the name in each piece.
    let is_new = |open: &ToolCall| {
        let has_other_id = !id.is_empty() && !open.id.is_empty() && id != open.id;
        let is_full = || serde_json::from_str::<IgnoredAny>(&open.arguments).is_ok();
        !name.is_empty() && (has_other_id || (!arguments.trim().is_empty() && is_full()))
    };
    let open = calls.iter().rposition(|it| index.is_none() || it.index == index);
    let position = open.filter(|&it| !is_whole && !is_new(&calls[it].call)).unwrap_or_else(|| {
        calls.push(PartialCall { index, call: ToolCall::default() });
        calls.len() - 1
    });

    let call = &mut calls[position].call;
    for (field, text) in [(&mut call.id, id), (&mut call.name, name)] {
        if field.is_empty() {
            field.push_str(text);
        }
    }
    call.arguments.push_str(&arguments);
    // Gemini's thought signature.
    if piece["extra_content"].is_object() {
        call.echo.call.insert("extra_content".to_owned(), piece["extra_content"].clone());
    }
}

/// DeepSeek and Kimi want `reasoning_content` back, and OpenRouter `reasoning_details`.
fn read_reasoning(message: &Value, echo: &mut Map<String, Value>) {
    if let Some(text) = message["reasoning_content"].as_str() {
        append_text(echo.entry("reasoning_content").or_insert(Value::Null), text);
    }
    for piece in message["reasoning_details"].as_array().into_iter().flatten() {
        if let Value::Array(details) = echo.entry("reasoning_details").or_insert(json!([]))
            && let Value::Object(piece) = piece
        {
            add_detail(details, piece);
        }
    }
}

/// Streamed text is joined again, as its signature comes last and is for the whole.
fn add_detail(details: &mut Vec<Value>, piece: &Map<String, Value>) {
    let continues = |last: &&mut Value| {
        matches!(last["type"].as_str(), Some("reasoning.text" | "reasoning.summary"))
            && ["type", "index"].iter().all(|&field| last.get(field) == piece.get(field))
            && last["signature"].as_str().is_none_or(str::is_empty)
    };
    let Some(last) = details.last_mut().filter(continues) else {
        return details.push(piece.clone().into());
    };
    for (field, value) in piece {
        match (field.as_str(), value) {
            ("text" | "summary", Value::String(text)) => append_text(&mut last[field], text),
            (_, Value::Null) => {}
            _ => last[field] = value.clone(),
        }
    }
}
