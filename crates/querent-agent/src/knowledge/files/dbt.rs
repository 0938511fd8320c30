//! Reads descriptions and relationships from dbt's property files, and ignores their other keys.

use std::collections::HashMap;

use super::format::Reader;
use super::yaml::{Node, Value};
use crate::knowledge::entry::{Content, Place, Target};

pub(super) const PROJECT_FILE: &str = "dbt_project.yml";
/// These hold settings, and `profiles.yml` passwords too.
pub(super) const SETTINGS_FILES: [&str; 6] = [
    PROJECT_FILE, "profiles.yml", "packages.yml", "package-lock.yml", "dependencies.yml",
    "selectors.yml",
];
pub(super) const BUILT_FOLDERS: [&str; 5] =
    ["target", "logs", "dbt_packages", "dbt_modules", "dbt_internal_packages"];
pub(super) const SECTIONS: [&str; 15] = [
    "models", "seeds", "snapshots", "sources", "version", "analyses", "anchors", "data_tests",
    "exposures", "functions", "groups", "macros", "saved_queries", "semantic_models", "unit_tests",
];

/// What one file may use of the others.
#[derive(Default)]
pub(super) struct Project {
    /// The `{% docs %}` blocks, by name.
    docs: HashMap<String, String>,
    /// The database's name for each `MODEL` and `SOURCE.TABLE`.
    tables: HashMap<String, String>,
}

impl Project {
    /// Returns whether the Markdown has any `{% docs %}` block.
    pub fn learn_docs(&mut self, markdown: &str) -> bool {
        let (mut rest, mut open, mut has_any) = (markdown, None, false);
        while let Some((_, inside, after)) = enclosed(rest, "{%", "%}") {
            let offset = |it: &str| markdown.len() - it.len();
            match (inside.split_whitespace().collect::<Vec<_>>().as_slice(), open) {
                (["docs", name], _) => open = Some((*name, offset(after))),
                (["enddocs"], Some((name, start))) => {
                    let end = offset(rest) + rest.find("{%").unwrap_or_default();
                    let text =
                        markdown[start..end].replace("{% raw %}", "").replace("{% endraw %}", "");
                    self.docs.insert(name.to_owned(), text.trim().to_owned());
                    (open, has_any) = (None, true);
                }
                _ => {}
            }
            rest = after;
        }
        has_any
    }

    pub fn learn_tables(&mut self, document: &Node) {
        for (key, value) in document.pairs() {
            let tables = tables(key.word(), value).into_iter();
            self.tables.extend(tables.map(|(reference, name, _)| (reference, name)));
        }
    }

    /// The table that `ref('model')` or `source('source', 'table')` stands for.
    fn table(&self, call: &str) -> Option<String> {
        let Some((function, arguments, _)) = enclosed(call, "(", ")") else {
            return Some(call.to_owned()).filter(|it| !it.contains('{'));
        };
        let reference =
            match (function.trim_start_matches(['{', ' ']).trim(), &strings(arguments)[..]) {
                ("ref", [.., model]) => (*model).to_owned(),
                ("source", [source, table]) => format!("{source}.{table}"),
                _ => return None,
            };
        Some(self.tables.get(&reference).cloned().unwrap_or(reference))
    }

    /// The text with its `{{ doc('name') }}` filled in, or the name that has no block.
    fn expanded(&self, mut text: &str) -> Result<String, String> {
        let mut whole = String::new();
        while let Some((before, inside, after)) = enclosed(text, "{{", "}}") {
            let call = enclosed(inside, "(", ")").filter(|it| it.0.trim() == "doc");
            match call.and_then(|it| strings(it.1).pop()) {
                Some(name) => whole.extend([before, self.docs.get(name).ok_or(name)?]),
                None => whole.push_str(&text[..text.len() - after.len()]),
            }
            text = after;
        }
        Ok(whole + text)
    }
}

pub(super) fn section(reader: &mut Reader, project: &Project, name: &str, node: &Node) {
    if SECTIONS[..4].contains(&name) {
        if matches!(node.value, Value::Text(_) | Value::Map(_)) {
            reader.flaw(node, format!("dbt's `{name}` is a list. Start each with `- name:`"));
        }
        for item in node.items().iter().filter(|it| word(it, "name").is_none()) {
            reader.flaw(item, format!("each of dbt's `{name}` needs a `name`"));
        }
    }
    for (_, table, node) in tables(name, node) {
        described(reader, project, Target { table: table.clone(), column: None }, node);
        related(reader, project, &table, None, node);
        for column in list(node, "columns") {
            let Some(name) = word(column, "name") else {
                reader.flaw(column, "a column needs a `name`");
                continue;
            };
            let target = Target { table: table.clone(), column: Some(name.to_owned()) };
            described(reader, project, target, column);
            related(reader, project, &table, Some(name), column);
        }
    }
}

pub(super) fn is_metric(node: &Node) -> bool {
    ["type_params", "calculation_method"].iter().any(|it| node.get(it).is_some())
        || (node.get("type").is_some() && node.get("label").is_some())
}

/// Its SQL is made by dbt, so only its words are taken.
pub(super) fn metric(reader: &mut Reader, project: &Project, node: &Node) {
    let name = word(node, "label").or(word(node, "name")).unwrap_or_default().to_owned();
    if let Some(definition) = description(reader, project, node) {
        let content = Content::Term { name, synonyms: Vec::new(), definition, sql: None };
        reader.keep(content.into(), Place::Dbt, node.line, node);
    }
}

/// For each table of a section: what dbt calls it, what the database does, and its node.
fn tables<'a>(section: &str, node: &'a Node) -> Vec<(String, String, &'a Node)> {
    let named = |items: &'a [Node]| items.iter().filter_map(|it| Some((word(it, "name")?, it)));
    let mut tables = Vec::new();
    for (name, item) in named(node.items()) {
        match section {
            "models" | "seeds" | "snapshots" => {
                let alias = item.get("config").and_then(|it| word(it, "alias"));
                let alias = alias.filter(|it| !it.contains('{'));
                tables.push((name.to_owned(), alias.unwrap_or(name).to_owned(), item));
            }
            "sources" => {
                // One that a template computes cannot be known here.
                let schema =
                    Some(word(item, "schema").unwrap_or(name)).filter(|it| !it.contains('{'));
                let schema = schema.map(|it| format!("{it}.")).unwrap_or_default();
                for (own, table) in named(list(item, "tables")) {
                    let real = word(table, "identifier").filter(|it| !it.contains('{'));
                    tables.push((
                        format!("{name}.{own}"),
                        format!("{schema}{}", real.unwrap_or(own)),
                        table,
                    ));
                }
            }
            _ => {}
        }
    }
    tables
}

fn described(reader: &mut Reader, project: &Project, target: Target, node: &Node) {
    if let Some(text) = description(reader, project, node) {
        let content = Content::Description { target: target.clone(), text };
        reader.keep(content.into(), Place::Dbt, node.line, node);
    }
    let meta = node.get("meta").or_else(|| node.get("config")?.get("meta"));
    let synonyms = meta.map(|it| reader.list(it, "synonyms")).unwrap_or_default();
    if !synonyms.is_empty() {
        reader.keep(Content::Synonyms { target, synonyms }.into(), Place::Dbt, node.line, node);
    }
}

fn description(reader: &mut Reader, project: &Project, node: &Node) -> Option<String> {
    let written = node.get("description")?;
    if matches!(written.value, Value::List(_) | Value::Map(_)) {
        reader.flaw(written, "`description` must be text. Put it in quotes");
    }
    let expanded = project.expanded(written.text()?).inspect_err(|name| {
        let fix = "Add it, or name the whole dbt project";
        reader.flaw(written, format!("no .md file has a block `{{% docs {name} %}}`. {fix}"));
    });
    expanded.ok().filter(|it| !it.trim().is_empty())
}

/// From the `relationships` tests and `foreign_key` constraints of a table or a column.
fn related(reader: &mut Reader, project: &Project, table: &str, column: Option<&str>, node: &Node) {
    let tests = list(node, "tests").iter().chain(list(node, "data_tests")).filter_map(|test| {
        let is_named = word(test, "test_name") == Some("relationships");
        test.get("relationships").or(is_named.then_some(test))
    });
    let constraints = list(node, "constraints").iter();
    let keys =
        constraints.filter(|it| word(it, "type") == Some("foreign_key") && it.get("to").is_some());
    for rule in tests.chain(keys) {
        let argument =
            |key: &str| rule.get("arguments").and_then(|it| it.get(key)).or(rule.get(key));
        let names = |one: &str, several: &str| -> Vec<&str> {
            let several = argument(several).into_iter().flat_map(Node::items);
            argument(one).into_iter().chain(several).filter_map(Node::text).collect()
        };
        let own = column.map_or_else(|| names("column_name", "columns"), |it| vec![it]);
        let keys = names("field", "to_columns");
        let parent = argument("to").and_then(Node::text).and_then(|it| project.table(it));
        let Some(parent) = parent.filter(|_| !own.is_empty() && !keys.is_empty()) else {
            reader.flaw(rule, "a relationship needs a column, `to: ref('MODEL')` and `field`");
            continue;
        };
        let from = own.iter().map(|it| format!("{table}.{it}")).collect();
        let to = keys.iter().map(|it| format!("{parent}.{it}")).collect();
        reader.keep(Content::Relationship { from, to }.into(), Place::Dbt, rule.line, rule);
    }
}

fn word<'a>(node: &'a Node, key: &str) -> Option<&'a str> {
    node.get(key)?.text()
}

fn list<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map_or(&[], Node::items)
}

/// What stands before, between and after the first such pair of marks.
fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (before, rest) = text.split_once(open)?;
    let (inside, after) = rest.split_once(close)?;
    Some((before, inside.trim_matches(['-', ' ']), after))
}

/// A call's arguments, without their quotes and without those given by name.
fn strings(arguments: &str) -> Vec<&str> {
    let positional = arguments.split(',').filter(|it| !it.contains('='));
    positional.map(|it| it.trim().trim_matches(['\'', '"'])).collect()
}
