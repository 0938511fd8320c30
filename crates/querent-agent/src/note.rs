//! One thing that is known about a source, in the form that retrieval, prompts and citations share.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Note {
    pub id: String,
    pub kind: NoteKind,
    /// A term, a passage's headings, the question of an example or a lesson, or what is described.
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub synonyms: Vec<String>,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    /// `FILE:LINE`, for what came from a knowledge file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    Term,
    Rule,
    Fact,
    Preference,
    Example,
    Lesson,
    Passage,
    Description,
}

impl Note {
    pub fn new(kind: NoteKind, id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            kind,
            name: String::new(),
            synonyms: Vec::new(),
            text: text.into(),
            sql: None,
            origin: None,
        }
    }
}
