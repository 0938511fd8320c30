//! Requests in the forms that Open WebUI 0.12's source builds. Its prompts are cut to their frames.

use serde_json::{Value, json};

use super::openai::{
    BRAZILIANS, CHAT, COUNTED, QUESTION, conversations, messages, reply_to, was_shown,
};
use super::{Client, Server};
use crate::Home;
use crate::scripted_model::ScriptedModel;

const FRENCH: &str = "SELECT name FROM customer WHERE country = 'France'";

fn in_chat(client: &Client) -> Client {
    client.header("X-OpenWebUI-Chat-Id", "chat-1")
}

/// The reply as it is kept and sent back: without its reasoning.
fn send(client: &Client, model: &str, texts: &[&str]) -> String {
    let tool = json!({"type": "function", "function": {"name": "get_current_timestamp"}});
    let body = json!({"model": model, "messages": messages(texts), "tools": [tool], "stream": true,
        "stream_options": {"include_usage": true}});
    let mut events = Vec::from_iter(client.stream(CHAT, Some(body)).map(|it| it.data));
    assert_eq!(events.pop().unwrap(), "[DONE]");
    assert!(events.pop().unwrap()["usage"]["total_tokens"].is_u64());
    let text: String =
        events.iter().filter_map(|it| it["choices"][0]["delta"]["content"].as_str()).collect();
    text.split_once("</think>").unwrap().1.trim().to_owned()
}

#[test]
fn a_chat_follows_its_own_branch_and_may_change_its_model() {
    let model = ScriptedModel::saying(&[BRAZILIANS, FRENCH, FRENCH, COUNTED]);
    let home = Home::new();
    home.write("copy.sqlite", std::fs::read(home.path("shop.sqlite")).unwrap());
    home.run(&["source", "add", "copy", "copy.sqlite"]).fails(0, &[]);
    let server = Server::start(&home, &model.with(&["--repairs", "0"]));
    let client = in_chat(&server.client());

    let first = send(&client, "shop", &[QUESTION]);
    send(&client, "shop", &[QUESTION, &first, "What about France?"]);
    // Regenerated, and then edited.
    for message in ["What about France?", "How many of those?"] {
        send(&client, "shop", &[QUESTION, &first, message]);
        assert!(was_shown(&model, BRAZILIANS) && !was_shown(&model, FRENCH));
    }
    send(&client, "shop", &["What is the grand total?"]);
    assert!(!was_shown(&model, BRAZILIANS));

    let other = send(&client, "copy", &[QUESTION, &first, "How many of those?"]);
    assert!(other.contains("| 2 |") && was_shown(&model, BRAZILIANS), "{other}");
    // A program that has only the header.
    send(&client, "copy", &["What about France?"]);
    assert!(was_shown(&model, COUNTED));
    assert_eq!(conversations(&client), [("chat-1".to_owned(), 5), ("chat-1@copy".to_owned(), 2)]);
}

#[test]
fn background_requests_reach_no_model_and_no_conversation() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[BRAZILIANS]));
    let server = Server::start(&home, &model.with(&[]));
    let client = in_chat(&server.client());
    let history = format!(
        "### Chat History:\n<chat_history>\nUSER: {QUESTION}\n\
         ASSISTANT: a \"title\"\n<context></context>\n</chat_history>"
    );
    for (wanted, expected) in [
        (r#"{ "title": "here" }"#, json!({"title": QUESTION})),
        (r#"{ "tags": ["tag1"] }"#, json!({"tags": ["Data"]})),
        (r#"{ "follow_ups": ["one"] }"#, json!({"follow_ups": []})),
        (r#"{ "queries": ["one"] }"#, json!({"queries": []})),
        (r#"{ "prompt": "here" }"#, json!({"prompt": ""})),
        (r#"{ "text": "" }"#, json!({"text": ""})),
        ("a short title", json!({"title": QUESTION})),
        ("something new", json!({})),
    ] {
        let task = format!("### Task:\nDo it.\n### Output:\nJSON format: {wanted}\n{history}");
        let body = json!({"model": "shop", "messages": messages(&[&task]), "stream": false,
            "max_completion_tokens": 1000});
        assert_eq!(reply_to(&client, body).parse::<Value>().unwrap(), expected);
    }
    let choosing = json!({"messages": [
        {"role": "system", "content": "Available Tools: []\n{\"tool_calls\": []}"},
        {"role": "user", "content": format!("Query: {QUESTION}")},
    ]});
    assert_eq!(reply_to(&client, choosing), r#"{"tool_calls":[]}"#);
    assert!(model.requests().is_empty() && conversations(&client).is_empty());

    // A question with an attachment starts as a task does.
    let attached = format!(
        "### Task:\nRespond to the query, with a title.\n\n<context>\n<source id=\"1\">Zebras\
         </source>\n</context>\n\n<attached_files>\n<file id=\"f\"/>\n</attached_files>\n\n{QUESTION}"
    );
    let reply = reply_to(&client, json!({"messages": messages(&[&attached])}));
    assert!(reply.contains("Attachments are not read") && reply.contains("| Rui |"), "{reply}");
    assert!(!was_shown(&model, "Zebras") && !was_shown(&model, "attached_files"));
}
