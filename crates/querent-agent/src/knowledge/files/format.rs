//! Reads entries from Querent's own YAML. A fault costs one key or one entry, never the file.

use std::ops::Range;

use querent_sql::words;

use super::dbt::{self, Project};
use super::yaml::{FALSE_SPACE_FIX, Flaw, Node, Parsed, Value, has_false_space};
use crate::knowledge::entry::{Content, Entry, Place, Target};
use crate::knowledge::names::nearest;

const SECTIONS: &[&str] = &["tables", "relationships", "terms", "metrics", "rules", "examples"];
const TABLE: &[&str] = &["description", "synonyms", "columns", "draft", "name"];
const COLUMN: &[&str] = &["description", "synonyms", "draft", "name"];
const RELATIONSHIP: &[&str] = &["from", "to", "draft"];
const TERM: &[&str] = &["name", "definition", "sql", "synonyms", "draft"];
const RULE: &[&str] = &["text", "draft"];
const EXAMPLE: &[&str] = &["question", "sql", "draft"];
/// A key, and another that people write for it.
const OTHER_SPELLINGS: [(&str, &str); 2] = [("definition", "description"), ("sql", "query")];

pub(super) struct Found {
    pub entry: Entry,
    pub place: Place,
    pub line: usize,
    /// Of the node that holds it.
    pub span: Range<usize>,
}

#[derive(Default)]
pub(super) struct Reader {
    pub found: Vec<Found>,
    pub flaws: Vec<Flaw>,
}

pub(super) fn read(parsed: &Parsed, project: &Project) -> Reader {
    let mut reader = Reader::default();
    for document in &parsed.documents {
        if matches!(document.value, Value::Text(_) | Value::List(_)) && parsed.flaw.is_none() {
            let keys = quoted(SECTIONS, "or");
            reader.flaw(document, format!("a knowledge file starts with a key: {keys}"));
        }
        document.pairs().iter().for_each(|(key, value)| reader.section(key, value, project));
    }
    reader.flaws.extend(parsed.flaw.clone());
    reader
}

/// Where a map has this key, in either spelling.
pub(super) fn position(node: &Node, key: &str) -> Option<usize> {
    let other = || OTHER_SPELLINGS.iter().find(|it| it.0 == key).and_then(|it| node.position(it.1));
    node.position(key).or_else(other)
}

fn field<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    position(node, key).map(|it| &node.pairs()[it].1)
}

impl Reader {
    pub fn flaw(&mut self, node: &Node, message: impl Into<String>) {
        self.flaws.push((node.line, message.into()));
    }

    pub fn keep(&mut self, entry: Entry, place: Place, line: usize, node: &Node) {
        match entry.tidied() {
            Ok(entry) => self.found.push(Found { entry, place, line, span: node.span.clone() }),
            Err(message) => self.flaws.push((line, message)),
        }
    }

    fn section(&mut self, key: &Node, value: &Node, project: &Project) {
        match key.word().to_lowercase().as_str() {
            "tables" => {
                for (name, line, table) in self.named(value, "table") {
                    self.table(name, line, table);
                }
            }
            "terms" | "metrics" => {
                for (name, line, term) in self.named(value, "term") {
                    match dbt::is_metric(term) {
                        true => dbt::metric(self, project, term),
                        false => self.term(name, line, term),
                    }
                }
            }
            "relationships" => listed(value).iter().for_each(|it| self.relationship(it)),
            "rules" => listed(value).iter().for_each(|it| self.rule(it)),
            "examples" => listed(value).iter().for_each(|it| self.example(it)),
            name if dbt::SECTIONS.contains(&name) => dbt::section(self, project, name, value),
            // A place for anchors, by the custom of other tools.
            name if name.starts_with("x-") => {}
            _ => self.unknown(key, value, SECTIONS),
        }
    }

    fn table(&mut self, name: &str, line: usize, node: &Node) {
        self.described(Target { table: name.to_owned(), column: None }, line, node, TABLE);
        let Some(columns) = node.get("columns") else { return };
        for (column, line, node) in self.named(columns, "column") {
            let target = Target { table: name.to_owned(), column: Some(column.to_owned()) };
            self.described(target, line, node, COLUMN);
        }
    }

    fn described(&mut self, target: Target, line: usize, node: &Node, keys: &[&str]) {
        if !node.items().is_empty() {
            let name = target.name();
            return self.flaw(
                node,
                format!("{name} is a list. Give it text, or keys such as `description`"),
            );
        }
        let draft = self.check(node, keys);
        let text = node.text().map_or_else(|| self.text(node, "description"), str::to_owned);
        if !text.trim().is_empty() {
            let content = Content::Description { target: target.clone(), text };
            self.keep(Entry { content, draft }, Place::File, line, node);
        }
        let synonyms = self.list(node, "synonyms");
        if !synonyms.is_empty() {
            self.keep(Content::Synonyms { target, synonyms }.into(), Place::File, line, node);
        }
    }

    fn term(&mut self, name: &str, line: usize, node: &Node) {
        let draft = self.check(node, TERM);
        let content = Content::Term {
            name: name.to_owned(),
            synonyms: self.list(node, "synonyms"),
            definition: node.text().map_or_else(|| self.text(node, "definition"), str::to_owned),
            sql: Some(self.text(node, "sql")),
        };
        self.keep(Entry { content, draft }, Place::File, line, node);
    }

    fn relationship(&mut self, node: &Node) {
        let draft = self.check(node, RELATIONSHIP);
        let (from, to) = (self.list(node, "from"), self.list(node, "to"));
        let content = Content::Relationship { from, to };
        self.keep(Entry { content, draft }, Place::File, node.line, node);
    }

    fn rule(&mut self, node: &Node) {
        let (text, draft) = match (&node.value, node.get("text")) {
            (Value::Null(_), _) => return,
            (_, Some(_)) => (self.text(node, "text"), self.check(node, RULE)),
            _ => match sentence(node) {
                Some(text) => (text, false),
                None => return self.flaw(node, "a rule is one piece of text. Put it in quotes"),
            },
        };
        self.keep(Entry { content: Content::Rule { text }, draft }, Place::File, node.line, node);
    }

    fn example(&mut self, node: &Node) {
        let draft = self.check(node, EXAMPLE);
        let (question, sql) = (self.text(node, "question"), self.text(node, "sql"));
        let content = Content::Example { question, sql };
        self.keep(Entry { content, draft }, Place::File, node.line, node);
    }

    /// The values of a map, or the items of a list that each have a `name`, with their lines.
    fn named<'a>(&mut self, node: &'a Node, noun: &str) -> Vec<(&'a str, usize, &'a Node)> {
        let lack =
            format!("a {noun} needs a name: write `NAME:` or `- name: NAME`, with its keys below");
        // A lone term that lacks its dash.
        let is_lone = noun == "term" && node.get("name").is_some_and(|it| it.text().is_some());
        if matches!(node.value, Value::Map(_)) && !is_lone {
            return node.pairs().iter().map(|(key, value)| (key.word(), key.line, value)).collect();
        }
        let mut named = Vec::new();
        for item in listed(node) {
            match (item.get("name"), item.pairs()) {
                (Some(name), _) => named.push((name.word(), item.line, item)),
                (None, [(key, value)])
                    if !TERM.contains(&key.word()) && !TABLE.contains(&key.word()) =>
                {
                    named.push((key.word(), key.line, value));
                }
                _ => {
                    self.check(item, if noun == "term" { TERM } else { TABLE });
                    self.flaw(item, &lack);
                }
            }
        }
        named
    }

    /// Reports the keys that do not belong, and returns whether it is a draft. In doubt, it is.
    fn check(&mut self, node: &Node, keys: &[&str]) -> bool {
        let known: Vec<usize> = keys.iter().filter_map(|it| position(node, it)).collect();
        let mut draft = false;
        for (at, (key, value)) in node.pairs().iter().enumerate() {
            let name = key.word().to_lowercase();
            if !known.contains(&at) && keys.contains(&name.as_str()) {
                // A lost dash may have given one question the SQL of the next.
                draft |= keys == EXAMPLE;
                let fix = "Remove one, or start a new entry with a dash";
                self.flaw(key, format!("`{name}` is here twice, and the first counts. {fix}"));
            } else if !known.contains(&at) {
                draft |= nearest(&name, keys.iter().copied()) == Some("draft");
                self.unknown(key, value, keys);
            } else if name == "draft" {
                let word = value.word().to_lowercase();
                draft |= !matches!(word.as_str(), "false" | "no" | "off");
                if draft && !matches!(word.as_str(), "true" | "yes" | "on") {
                    self.flaw(key, "`draft` is true or false");
                }
            }
        }
        draft
    }

    fn unknown(&mut self, key: &Node, value: &Node, keys: &[&str]) {
        let name = words::shortened(key.word(), 60);
        let fix = match nearest(&name, keys.iter().copied()) {
            _ if has_false_space(&name) => FALSE_SPACE_FIX.to_owned(),
            Some(near) => format!("Did you mean `{near}`?"),
            None if value.span.is_empty() && value.span.start == key.span.end => {
                "Within braces, put text that holds a comma in quotes".to_owned()
            }
            None => format!("The keys here are {}", quoted(keys, "and")),
        };
        self.flaw(key, format!("unknown key `{name}`. {fix}"));
    }

    /// Empty when it is absent or faulty.
    fn text(&mut self, node: &Node, key: &str) -> String {
        let Some(value) = field(node, key) else { return String::new() };
        if matches!(value.value, Value::List(_) | Value::Map(_)) {
            self.flaw(value, format!("`{key}` must be text. Put it in quotes"));
        }
        value.text().unwrap_or_default().to_owned()
    }

    /// A list of texts, or one text with commas.
    pub fn list(&mut self, node: &Node, key: &str) -> Vec<String> {
        let Some(value) = field(node, key) else { return Vec::new() };
        let mut texts = Vec::new();
        for item in listed(value) {
            match &item.value {
                Value::Text(text) if value.items().is_empty() => {
                    texts.extend(text.split(',').map(str::to_owned))
                }
                Value::Text(text) | Value::Null(text) => texts.push(text.clone()),
                _ => {
                    self.flaw(item, format!("`{key}` must be a list of texts, such as [one, two]"))
                }
            }
        }
        texts.retain(|it| !it.trim().is_empty());
        texts
    }
}

/// The items of a list. Anything else is taken for a list of one.
fn listed(node: &Node) -> &[Node] {
    match &node.value {
        Value::Null(_) => &[],
        Value::List(items) => items,
        _ => std::slice::from_ref(node),
    }
}

/// YAML takes a sentence with a colon in it for a key and its value.
fn sentence(node: &Node) -> Option<String> {
    match (&node.value, node.pairs()) {
        (Value::Text(text), _) => Some(text.clone()),
        (_, [(key, value)]) if matches!(value.value, Value::Text(_) | Value::Null(_)) => {
            Some(format!("{}: {}", key.text()?, value.word()))
        }
        _ => None,
    }
}

fn quoted(keys: &[&str], conjunction: &str) -> String {
    words::listed(&keys.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>(), conjunction)
}
