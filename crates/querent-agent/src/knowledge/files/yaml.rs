//! YAML as a tree that knows where each part stands.
//!
//! Every scalar stays text, so that `no`, `2024` and `007` mean what was written.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{
    ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Span, StrInput, StructureStyle,
};

const MOST_DEPTH: usize = 32;
/// What anchors and aliases may copy in one file. Ten lines of them can otherwise fill the memory.
const MOST_COPIED_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    /// In bytes.
    pub span: Range<usize>,
    pub line: usize,
    /// It is in brackets or braces.
    pub is_flow: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// With its spelling: nothing, `~` or `null`.
    Null(String),
    Text(String),
    List(Vec<Node>),
    /// In order, and with any key that repeats.
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// As a name, for which `null` is a word like any other.
    pub fn word(&self) -> &str {
        if let Value::Text(text) | Value::Null(text) = &self.value { text } else { "" }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn pairs(&self) -> &[(Node, Node)] {
        if let Value::Map(pairs) = &self.value { pairs } else { &[] }
    }

    /// Its items, or the values of its keys.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.pairs().iter().map(|it| &it.1))
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.pairs().iter().position(|it| it.0.word().eq_ignore_ascii_case(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|it| &self.pairs()[it].1)
    }

    fn bytes(&self) -> usize {
        let keys = self.pairs().iter().map(|it| &it.0);
        size_of::<Self>()
            + self.word().len()
            + self.children().chain(keys).map(Self::bytes).sum::<usize>()
    }
}

pub(super) const FALSE_SPACE_FIX: &str = "Replace the no-break spaces with ordinary ones";

/// Text pasted from a web page has no-break spaces where YAML needs real ones.
pub(super) fn has_false_space(line: &str) -> bool {
    line.trim_start_matches([' ', '-']).starts_with('\u{a0}') || line.contains(":\u{a0}")
}

/// A line, and what is wrong there.
pub(super) type Flaw = (usize, String);

pub(super) struct Parsed {
    /// Those before the flaw, if there is one.
    pub documents: Vec<Node>,
    pub comments: Vec<Range<usize>>,
    pub flaw: Option<Flaw>,
}

pub(super) fn parse(text: &str) -> Parsed {
    let mut options = Options::default();
    options.max_buffered_comment_events = text.len() + 1;
    let mut builder = Builder {
        text,
        parser: Parser::new_from_str_with_options(text, options),
        anchors: HashMap::new(),
        comments: Vec::new(),
        copied_bytes: 0,
    };
    let mut documents = Vec::new();
    let flaw = loop {
        match builder.node(0) {
            Ok(Next::Node(document)) => documents.push(document),
            Ok(Next::End(_)) => break None,
            Err(flaw) => break Some(flaw),
        }
    };
    Parsed { documents, comments: builder.comments, flaw }
}

struct Builder<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    comments: Vec<Range<usize>>,
    copied_bytes: usize,
}

enum Next {
    Node(Node),
    /// Of a collection or of the text, at this byte.
    End(usize),
}

impl Builder<'_> {
    fn node(&mut self, depth: usize) -> Result<Next, Flaw> {
        while let Some(next) = self.parser.next() {
            let (event, marks): (_, Span) = next.map_err(|error| self.explained(&error))?;
            let (line, mut span) = (marks.start.line(), marks.byte_range().unwrap_or_default());
            let (node, anchor) = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let source = self.text.get(span.clone()).unwrap_or_default();
                    span.end = span.start + source.trim_ascii_end().len();
                    let value = match (style, &*value) {
                        (ScalarStyle::Plain { .. }, "" | "~") if source != "~" => {
                            Value::Null(String::new())
                        }
                        (ScalarStyle::Plain { .. }, "~" | "null" | "Null" | "NULL") => {
                            Value::Null(value.into())
                        }
                        _ => Value::Text(value.into()),
                    };
                    (Node { value, span, line, is_flow: false }, anchor_id)
                }
                Event::SequenceStart { style, anchor_id, .. } => {
                    let (items, span, is_flow) = self.children(span.start, line, style, depth)?;
                    (Node { value: Value::List(items), span, line, is_flow }, anchor_id)
                }
                Event::MappingStart { style, anchor_id, .. } => {
                    let (parts, span, is_flow) = self.children(span.start, line, style, depth)?;
                    let mut node = Node { value: Value::Map(Vec::new()), span, line, is_flow };
                    self.pair_up(&mut node, parts);
                    (node, anchor_id)
                }
                Event::Alias { anchor_id, .. } => {
                    let anchored = self.anchors.get(&anchor_id).cloned();
                    let anchored = anchored.ok_or((
                        line,
                        "this alias is within its own anchor. Write the value out".to_owned(),
                    ))?;
                    self.charge(&anchored, line)?;
                    (Node { span, line, ..anchored }, 0)
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    return Ok(Next::End(span.start));
                }
                Event::Comment { .. } => {
                    self.comments.push(span);
                    continue;
                }
                _ => continue,
            };
            if anchor != 0 {
                self.charge(&node, line)?;
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Next::Node(node));
        }
        Ok(Next::End(self.text.len()))
    }

    fn children(
        &mut self,
        start: usize,
        line: usize,
        style: StructureStyle,
        depth: usize,
    ) -> Result<(Vec<Node>, Range<usize>, bool), Flaw> {
        if depth == MOST_DEPTH {
            return Err((line, format!("this is nested over {MOST_DEPTH} deep. Flatten it")));
        }
        let mut children: Vec<Node> = Vec::new();
        let closing = loop {
            match self.node(depth + 1)? {
                Next::Node(mut child) => {
                    // The parser puts a missing value at the next token, which may be lines away.
                    if matches!(&child.value, Value::Null(it) if it.is_empty()) {
                        let before = children.last().map_or(start, |it| it.span.end);
                        let rest = self.text[before..].trim_start_matches(' ');
                        let at =
                            rest.strip_prefix(':').map_or(before, |it| self.text.len() - it.len());
                        child.span = at..at;
                    }
                    children.push(child);
                }
                Next::End(at) => break at,
            }
        };
        let is_flow = style == StructureStyle::Flow;
        let end = match is_flow && self.text[start..].starts_with(['[', '{']) {
            true => (closing + 1).min(self.text.len()),
            false => children.last().map_or(start, |it| it.span.end),
        };
        Ok((children, start..end, is_flow))
    }

    /// The pairs that `<<` brings in come last, and yield to the map's own.
    fn pair_up(&self, map: &mut Node, parts: Vec<Node>) {
        let (mut pairs, mut merged) = (Vec::new(), Vec::new());
        let mut parts = parts.into_iter();
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            match self.text.get(key.span.clone()) {
                Some("<<") => {
                    let maps = std::iter::once(&value).chain(value.items());
                    merged.extend(maps.flat_map(Node::pairs).cloned());
                }
                _ => pairs.push((key, value)),
            }
        }
        if !merged.is_empty() {
            let mut keys: std::collections::HashSet<_> =
                pairs.iter().map(|it: &(Node, Node)| it.0.word().to_owned()).collect();
            pairs.extend(merged.into_iter().filter(|it| keys.insert(it.0.word().to_owned())));
        }
        map.value = Value::Map(pairs);
    }

    fn charge(&mut self, copied: &Node, line: usize) -> Result<(), Flaw> {
        self.copied_bytes += copied.bytes();
        match self.copied_bytes > MOST_COPIED_BYTES {
            true => Err((line, "its aliases expand to over 16 MB. Use fewer".to_owned())),
            false => Ok(()),
        }
    }

    fn explained(&self, error: &ScanError) -> Flaw {
        let line = error.marker().line();
        let written = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let fix = match error.kind() {
            _ if written.trim_start_matches(' ').starts_with('\t') => {
                "Indent with spaces, not tabs"
            }
            _ if written.starts_with("<<<<<<<") => "Resolve the merge conflict",
            _ if written.starts_with("```") => "Remove the Markdown fence",
            _ if self.text.lines().take(line).any(has_false_space) => FALSE_SPACE_FIX,
            ErrorKind::InvalidTrailingSingleQuotedScalar
            | ErrorKind::InvalidTrailingDoubleQuotedScalar => {
                "Put the whole of a text that starts with a quote in quotes of the other kind"
            }
            ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
                "Put text that holds a colon in quotes, and check the indentation"
            }
            _ => "Check the indentation, quotes and brackets",
        };
        (line, format!("this is not valid YAML: {}. {fix}", error.info()))
    }
}
