//! Changes a node of YAML text, and leaves every other byte as it is.
//!
//! A path is a document's number, then the position of a child at each level. Each function gives
//! `None` for a layout that it cannot follow.

use std::ops::Range;

use serde_json::{Map, Value, json};

use super::render::{self, INDENT, new_line};
use super::yaml::{self, Node, Parsed};

pub(super) struct Splicer {
    pub text: String,
    pub parsed: Parsed,
}

impl Splicer {
    pub fn new(text: String) -> Option<Self> {
        let parsed = yaml::parse(&text);
        parsed.flaw.is_none().then_some(Self { text, parsed })
    }

    pub fn at(&self, path: &[usize]) -> Option<&Node> {
        let (document, steps) = path.split_first()?;
        steps
            .iter()
            .try_fold(self.parsed.documents.get(*document)?, |node, it| node.children().nth(*it))
    }

    /// To the innermost node with this span.
    pub fn path_to(&self, span: &Range<usize>) -> Option<Vec<usize>> {
        fn among(
            nodes: &mut dyn Iterator<Item = &Node>,
            span: &Range<usize>,
        ) -> Option<Vec<usize>> {
            nodes.enumerate().find_map(|(at, node)| {
                let own = || (node.span == *span).then(Vec::new);
                Some([vec![at], among(&mut node.children(), span).or_else(own)?].concat())
            })
        }
        among(&mut self.parsed.documents.iter(), span)
    }

    /// Adds the keys and items that the node lacks, at every level.
    pub fn merge(&mut self, path: &[usize], value: &Value) -> Option<()> {
        let Some(node) = self.at(path).filter(|it| !it.span.is_empty() || path.len() > 1) else {
            let end = self.text.len();
            let gap = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
            return self.put(end..end, &format!("{gap}{}\n", render::block(value, 0)));
        };
        match (node.text(), value) {
            (_, Value::Object(new)) if !node.pairs().is_empty() => {
                let (mut missing, mut present) = (Map::new(), Vec::new());
                for (key, value) in new {
                    match node.position(key) {
                        Some(at) => present.push(([path, &[at]].concat(), value)),
                        None => drop(missing.insert(key.clone(), value.clone())),
                    }
                }
                present.iter().try_for_each(|(path, value)| self.merge(path, value))?;
                if missing.is_empty() { Some(()) } else { self.extend(path, &missing.into()) }
            }
            (_, Value::Array(_)) if !node.items().is_empty() => self.extend(path, value),
            // A table or a column that was bare text.
            (Some(text), Value::Object(new)) => {
                let mut whole = json!({"description": text});
                new.iter().for_each(|(key, value)| whole[key] = value.clone());
                self.replace(path, &whole)
            }
            _ => self.replace(path, value),
        }
    }

    /// Adds keys to a map, or items to a list, after those that it has.
    pub fn extend(&mut self, path: &[usize], more: &Value) -> Option<()> {
        let node = self.at(path)?;
        if node.is_flow {
            let (end, written) = (node.children().last()?.span.end, render::flow(more));
            return self.put(end..end, &format!(", {}", &written[1..written.len() - 1]));
        }
        let (indent, end) = (self.column(self.start_of(node, 0)?), self.line_end(node.span.end));
        self.put(end..end, &(new_line(indent) + &render::block(more, indent)))
    }

    pub fn replace(&mut self, path: &[usize], value: &Value) -> Option<()> {
        let (node, (&at, above)) = (self.at(path)?, path.split_last()?);
        let Some(parent) = self.at(above) else {
            return self.put(node.span.clone(), &render::block(value, 0));
        };
        let start = self.start_of(parent, at)?;
        let (indent, is_flow) = (self.column(start), parent.is_flow);
        let (start, written) = match parent.pairs().get(at) {
            Some((key, _)) if is_flow => (key.span.end, format!(": {}", render::flow(value))),
            Some((key, _)) => {
                (key.span.end, format!(":{}", render::after_key(key.word(), value, indent)))
            }
            None if is_flow => (start, render::flow(value)),
            None => (start, format!("- {}", render::block(value, indent + INDENT))),
        };
        // A comment at the end of the line must not become part of a block of text.
        let end = if written.contains('\n') { self.line_end(node.span.end) } else { node.span.end };
        self.put(start..end, &written)
    }

    pub fn remove(&mut self, path: &[usize]) -> Option<()> {
        let (&at, above) = path.split_last()?;
        let (node, parent) = (self.at(path)?, self.at(above)?);
        let start = self.start_of(parent, at)?;
        let line_start = self.line_start(start);
        let range = if !parent.is_flow && self.text[line_start..start].trim().is_empty() {
            let rest = &self.text[node.span.end..];
            line_start..node.span.end + rest.find('\n').map_or(rest.len(), |it| it + 1)
        } else if let Some(next) = self.start_of(parent, at + 1) {
            start..next
        } else {
            let previous = at.checked_sub(1).and_then(|it| parent.children().nth(it));
            previous.map_or(start, |it| it.span.end)..node.span.end
        };
        self.put(range, "")
    }

    /// Where a child's key or dash stands.
    fn start_of(&self, parent: &Node, at: usize) -> Option<usize> {
        if let Some((key, _)) = parent.pairs().get(at) {
            return Some(key.span.start);
        }
        let mut end = parent.items().get(at)?.span.start;
        if parent.is_flow {
            return Some(end);
        }
        loop {
            let start = self.line_start(end);
            let line = self.text[start..end].trim_start();
            if line.starts_with('-') {
                return Some(end - line.len());
            }
            end = start.checked_sub(1)?;
        }
    }

    /// The comments in the range move to lines of their own, above it.
    fn put(&mut self, range: Range<usize>, written: &str) -> Option<()> {
        let line_start = self.line_start(range.start);
        let line = &self.text[line_start..];
        let padding = &line[..line.len() - line.trim_start_matches(' ').len()];
        let comments = self.parsed.comments.iter().filter(|it| range.contains(&it.start));
        let comments: String = comments
            .map(|it| format!("{padding}{}\n", &self.text[it.start..self.line_end(it.start)]))
            .collect();
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let text = [
            &self.text[..line_start],
            &comments.replace('\n', line_end),
            &self.text[line_start..range.start],
            &written.replace('\n', line_end),
            self.text.get(range.start..).and(self.text.get(range.end..))?,
        ];
        *self = Self::new(text.concat())?;
        Some(())
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |it| it + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |it| at + it)
    }

    fn column(&self, at: usize) -> usize {
        self.text[self.line_start(at)..at].chars().count()
    }
}
