//! Entries as YAML, in the layout that a person would choose.

use serde_json::{Map, Value, json};

use crate::knowledge::entry::{Content, Entry};

pub(super) const INDENT: usize = 2;

/// The keys that an entry has in its node.
pub(super) fn fields(entry: &Entry) -> Map<String, Value> {
    let end = |columns: &[String]| match columns {
        [only] if !only.contains(',') => json!(only),
        _ => json!(columns),
    };
    let mut fields = match &entry.content {
        Content::Description { text, .. } => vec![("description", json!(text))],
        Content::Synonyms { synonyms, .. } => vec![("synonyms", json!(synonyms))],
        Content::Relationship { from, to } => vec![("from", end(from)), ("to", end(to))],
        Content::Term { name, synonyms, definition, sql } => vec![
            ("name", json!(name)),
            ("synonyms", json!(synonyms)),
            ("definition", json!(definition)),
            ("sql", json!(sql)),
        ],
        Content::Rule { text } | Content::Document { text, .. } => vec![("text", json!(text))],
        Content::Example { question, sql } => {
            vec![("question", json!(question)), ("sql", json!(sql))]
        }
    };
    fields.push(("draft", json!(entry.draft)));
    let empty = [json!(null), json!(""), json!([]), json!(false)];
    fields
        .into_iter()
        .filter(|it| !empty.contains(&it.1))
        .map(|it| (it.0.to_owned(), it.1))
        .collect()
}

/// The entry's node: bare text where that says it all.
pub(super) fn node(entry: &Entry) -> Value {
    match &entry.content {
        Content::Description { text, .. } | Content::Rule { text } if !entry.draft => json!(text),
        _ => fields(entry).into(),
    }
}

/// A whole file of entries, none of them a document.
pub(super) fn document(entries: &[&Entry]) -> Value {
    let mut root = json!({});
    let mut entries = entries.to_vec();
    entries.sort_by_key(|entry| {
        let is_column = entry.target().is_some_and(|it| it.column.is_some());
        match entry.content {
            Content::Description { .. } => (0, is_column, 0),
            Content::Synonyms { .. } => (0, is_column, 1),
            Content::Relationship { .. } => (1, false, 0),
            Content::Term { .. } => (2, false, 0),
            Content::Rule { .. } => (3, false, 0),
            Content::Example { .. } | Content::Document { .. } => (4, false, 0),
        }
    });
    for entry in entries {
        let section = match &entry.content {
            Content::Description { target, .. } | Content::Synonyms { target, .. } => {
                let table = &mut root["tables"][&target.table];
                let own = match &target.column {
                    Some(column) => &mut table["columns"][column],
                    None => table,
                };
                fields(entry).into_iter().for_each(|(key, value)| own[key] = value);
                continue;
            }
            Content::Relationship { .. } => "relationships",
            Content::Term { .. } => "terms",
            Content::Rule { .. } => "rules",
            Content::Example { .. } => "examples",
            Content::Document { .. } => continue,
        };
        match &mut root[section] {
            Value::Array(items) => items.push(node(entry)),
            absent => *absent = json!([node(entry)]),
        }
    }
    root
}

/// Lines that start at column `indent`. The first is not padded.
pub(super) fn block(value: &Value, indent: usize) -> String {
    let lines: Vec<String> = match value {
        Value::Object(pairs) => {
            let pair = |(key, value): (&String, _)| {
                scalar(key, false) + ":" + &after_key(key, value, indent)
            };
            pairs.iter().map(pair).collect()
        }
        Value::Array(items) => {
            items.iter().map(|it| format!("- {}", block(it, indent + INDENT))).collect()
        }
        Value::String(text) if suits_a_block(text) => {
            let padded = text
                .lines()
                .map(|it| if it.is_empty() { String::new() } else { " ".repeat(indent) + it });
            return format!("|-\n{}", padded.collect::<Vec<_>>().join("\n"));
        }
        Value::String(text) => return scalar(text, false),
        other => return other.to_string(),
    };
    lines.join(&new_line(indent))
}

/// What follows the colon of a key at column `indent`.
pub(super) fn after_key(key: &str, value: &Value, indent: usize) -> String {
    match value {
        Value::Array(_) if matches!(key, "synonyms" | "from" | "to") => format!(" {}", flow(value)),
        Value::Object(_) | Value::Array(_) => {
            new_line(indent + INDENT) + &block(value, indent + INDENT)
        }
        _ => format!(" {}", block(value, indent + INDENT)),
    }
}

/// On one line, for within brackets and braces.
pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::Object(pairs) => {
            let pairs =
                pairs.iter().map(|(key, value)| format!("{}: {}", scalar(key, true), flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => scalar(text, true),
        other => other.to_string(),
    }
}

pub(super) fn new_line(indent: usize) -> String {
    format!("\n{}", " ".repeat(indent))
}

fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && text.trim() == text
        && !text.contains(|it| it != '\n' && needs_escape(it))
}

/// In quotes wherever any reader of YAML might take it for something else.
fn scalar(text: &str, is_in_flow: bool) -> String {
    const NOT_TEXT: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let needs_quotes = !text.starts_with(char::is_alphabetic)
        || text.ends_with([':', ' '])
        || text.contains(needs_escape)
        || [": ", " #"].iter().any(|it| text.contains(it))
        || (is_in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']))
        || NOT_TEXT.contains(&text.to_lowercase().as_str());
    if !needs_quotes {
        return text.to_owned();
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' | '\n' | '\t' => character.escape_default().to_string(),
        _ if needs_escape(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
