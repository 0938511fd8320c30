//! What Open WebUI sends besides a person's words.

use querent_agent::words;
use serde_json::{Value, json};

use super::request::Dialogue;

pub const CHAT_HEADER: &str = "x-openwebui-chat-id";
const TASK: &str = "### Task:";
const HISTORY: &str = "<chat_history>";
/// The keys of the objects that its tasks ask for.
const KEYS: [&str; 6] = ["title", "tags", "follow_ups", "queries", "prompt", "text"];
const TITLE_CHARACTERS: usize = 60;

/// The reply to a request that no person made. Lists are empty, since only a model could fill them.
pub fn background_reply(dialogue: &Dialogue) -> Option<String> {
    let Dialogue { instructions, question, .. } = dialogue;
    let reply = if instructions.starts_with("Available Tools:")
        && instructions.contains("\"tool_calls\"")
    {
        json!({"tool_calls": []})
    } else if instructions.starts_with("You are Open WebUI's private") {
        json!({})
    } else if question.starts_with("Your task is to reflect the speaker's") {
        return Some("📊".to_owned());
    } else if question.trim_start().starts_with(TASK) && after_context(question).is_none() {
        task_reply(question)
    } else {
        return None;
    };
    Some(reply.to_string())
}

/// A message without the attachments and retrieved passages that are put before it.
pub fn as_typed(message: &str) -> &str {
    let message = after_context(message).unwrap_or(message);
    let listed = message.trim_start().strip_prefix("<attached_files>");
    listed.and_then(|it| it.split_once("</attached_files>")).map_or(message, |it| it.1)
}

/// A question with retrieved passages starts as a task does, but holds no history before them.
fn after_context(message: &str) -> Option<&str> {
    let (task, rest) = message.strip_prefix(TASK)?.split_once("\n<context>")?;
    let (_, question) = rest.rsplit_once("</context>")?;
    (!task.contains("\nUSER: ") && !task.contains(HISTORY)).then_some(question)
}

fn task_reply(message: &str) -> Value {
    let (task, history) = message.split_once(HISTORY).unwrap_or((message, message));
    let task = task.to_lowercase().replace("follow-up", "follow_ups");
    let quoted = KEYS.iter().find(|it| task.contains(&format!("\"{it}\"")));
    // An admin's own template may name no key.
    let named = || KEYS.iter().filter_map(|it| Some((task.find(*it)?, it))).min().map(|it| it.1);
    match quoted.or_else(named).copied() {
        Some("title") => json!({"title": title(history)}),
        Some("tags") => json!({"tags": ["Data"]}),
        Some(key @ ("follow_ups" | "queries")) => json!({key: []}),
        Some(key) => json!({key: ""}),
        None => json!({}),
    }
}

fn title(history: &str) -> String {
    let question = history.lines().find_map(|it| it.trim_start().strip_prefix("USER:"));
    let question = question.map(str::trim).filter(|it| !it.is_empty());
    words::shortened(&words::one_line(question.unwrap_or("Data question")), TITLE_CHARACTERS)
}
