//! One thing that people have written down about a source.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::wording;

/// A name is part of a key, and PostgreSQL cannot index a long one.
const NAME_CHARACTERS: usize = 300;
const DIGEST_CHARACTERS: usize = 12;

/// Stored, hashed, and part of the public JSON: never rename, and leave out a new field when empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    #[serde(flatten)]
    pub content: Content,
    /// No person has approved it yet.
    #[serde(default)]
    pub draft: bool,
}

/// Synonyms stand apart from descriptions, so that each can come from a file of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Content {
    Description {
        #[serde(flatten)]
        target: Target,
        text: String,
    },
    Synonyms {
        #[serde(flatten)]
        target: Target,
        synonyms: Vec<String>,
    },
    /// Each end is one or more of `TABLE.COLUMN`.
    Relationship {
        from: Vec<String>,
        to: Vec<String>,
    },
    Term {
        name: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        synonyms: Vec<String>,
        #[serde(default)]
        definition: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sql: Option<String>,
    },
    Rule {
        text: String,
    },
    Example {
        question: String,
        sql: String,
    },
    Document {
        /// Within its folder, with `/` between the parts.
        path: String,
        text: String,
    },
}

/// A table or a column, as a person wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub table: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
}

impl Target {
    pub fn name(&self) -> String {
        match &self.column {
            Some(column) => format!("{}.{column}", self.table),
            None => self.table.clone(),
        }
    }

    fn level(&self) -> &'static str {
        if self.column.is_some() { "column" } else { "table" }
    }
}

impl From<Content> for Entry {
    fn from(content: Content) -> Self {
        Self { content, draft: false }
    }
}

impl Entry {
    /// `KIND:KEY`. Two entries with one id define the same thing.
    pub fn id(&self) -> String {
        let name = folded(&self.name());
        match &self.content {
            Content::Description { target, .. } => format!("{}:{name}", target.level()),
            Content::Synonyms { target, .. } => format!("{}-synonyms:{name}", target.level()),
            Content::Relationship { .. } => format!("relationship:{}", digest(&name)),
            Content::Term { .. } => format!("term:{name}"),
            Content::Rule { .. } => format!("rule:{}", digest(&name)),
            Content::Example { question, .. } => example_id(question),
            Content::Document { path, .. } => format!("document:{path}"),
        }
    }

    /// What a person would call it.
    pub fn name(&self) -> String {
        match &self.content {
            Content::Description { target, .. } | Content::Synonyms { target, .. } => target.name(),
            Content::Relationship { from, to } => {
                format!("{} -> {}", from.join(", "), to.join(", "))
            }
            Content::Term { name, .. }
            | Content::Rule { text: name }
            | Content::Example { question: name, .. }
            | Content::Document { path: name, .. } => name.clone(),
        }
    }

    pub(super) fn target(&self) -> Option<&Target> {
        match &self.content {
            Content::Description { target, .. } | Content::Synonyms { target, .. } => Some(target),
            _ => None,
        }
    }

    pub(super) fn sql(&self) -> Option<&str> {
        match &self.content {
            Content::Term { sql, .. } => sql.as_deref(),
            Content::Example { sql, .. } => Some(sql),
            _ => None,
        }
    }

    pub(super) fn hash(&self) -> String {
        hex::encode(Sha256::digest(serde_json::json!(self).to_string()))
    }

    /// The form in which it is kept and compared, or what is wrong with it.
    pub(super) fn tidied(mut self) -> Result<Self, String> {
        match &mut self.content {
            Content::Description { target, text } => {
                tidy_target(target)?;
                required(text, "a description needs some text")?;
            }
            Content::Synonyms { target, synonyms } => {
                tidy_target(target)?;
                tidy_list(synonyms);
                holds(!synonyms.is_empty(), "a synonym needs some text")?;
                self.draft = false;
            }
            Content::Relationship { from, to } => {
                holds(!from.is_empty() && !to.is_empty(), "a relationship needs `from` and `to`")?;
                holds(from.len() == to.len(), "`from` and `to` need the same number of columns")?;
                for end in from.iter_mut().chain(to) {
                    tidy(end);
                    holds(end.contains('.'), &format!("write `{end}` as TABLE.COLUMN"))?;
                }
            }
            Content::Term { name, synonyms, definition, sql } => {
                tidy_name(name, "a term needs a `name`")?;
                tidy_list(synonyms);
                tidy(definition);
                sql.iter_mut().for_each(tidy);
                sql.take_if(|it| it.is_empty());
                let lack = format!("the term `{name}` needs a `definition` or `sql`");
                holds(!definition.is_empty() || sql.is_some(), &lack)?;
            }
            Content::Rule { text } => required(text, "a rule needs some text")?,
            Content::Example { question, sql } => {
                tidy(question);
                holds(!wording::essence(question).is_empty(), "an example needs a `question`")?;
                required(sql, "an example needs its `sql`")?;
            }
            Content::Document { path, text } => {
                tidy_name(path, "a document needs a path")?;
                let is_plain = |part: &str| {
                    !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', '\0'])
                };
                holds(
                    path.split('/').all(is_plain) && path.to_lowercase().ends_with(".md"),
                    "a document's path stays within its folder and ends in .md",
                )?;
                *text = with_plain_line_ends(text).trim_end().to_owned();
                holds(!text.is_empty(), "a document needs some text")?;
                self.draft = false;
            }
        }
        Ok(self)
    }
}

pub(super) fn example_id(question: &str) -> String {
    format!("example:{}", digest(&wording::essence(question)))
}

pub(super) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))[..DIGEST_CHARACTERS].to_owned()
}

/// In lower case, with single spaces.
pub(super) fn folded(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Trims each, and drops the empty and the repeated.
pub(super) fn tidy_list(items: &mut Vec<String>) {
    let mut seen = std::collections::HashSet::new();
    items.iter_mut().for_each(tidy);
    items.retain(|it| !it.is_empty() && seen.insert(folded(it)));
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn tidy(text: &mut String) {
    *text = with_plain_line_ends(text.trim());
}

fn required(text: &mut String, lack: &str) -> Result<(), String> {
    tidy(text);
    holds(!text.is_empty(), lack)
}

fn tidy_name(name: &mut String, lack: &str) -> Result<(), String> {
    required(name, lack)?;
    let excess = format!("a name has {NAME_CHARACTERS} characters at most. Shorten it");
    holds(name.chars().count() <= NAME_CHARACTERS, &excess)
}

fn tidy_target(target: &mut Target) -> Result<(), String> {
    tidy_name(&mut target.table, "a table needs a name")?;
    target.column.iter_mut().try_for_each(|it| tidy_name(it, "a column needs a name"))
}

fn holds(condition: bool, otherwise: &str) -> Result<(), String> {
    if condition { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// An entry, and where it is kept. Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Held {
    pub id: String,
    #[serde(flatten)]
    pub entry: Entry,
    pub place: Place,
    /// Within its folder. For an entry in the store, the file that it is an unchanged copy of.
    pub file: Option<String>,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    File,
    /// A file of dbt's, which is only ever read.
    Dbt,
    Store,
}

impl Held {
    pub(super) fn new(entry: Entry, place: Place, origin: Option<(String, usize)>) -> Self {
        let (file, line) = origin.unzip();
        Self { id: entry.id(), entry, place, file, line }
    }

    /// `FILE:LINE`.
    pub fn origin(&self) -> Option<String> {
        Some(format!("{}:{}", self.file.as_ref()?, self.line?))
    }
}
