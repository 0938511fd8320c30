//! What a check found. The same value serves the terminal, JSON and a model's repair prompt.

use serde::Serialize;
use utoipa::ToSchema;

use crate::Span;
use crate::guard::Refusal;

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    /// A mend has put it right.
    pub fixed: bool,
    /// What is wrong, with the evidence for it.
    pub message: String,
    /// What to do about it, or what the mend did.
    pub hint: Option<String>,
    pub span: Option<Span>,
    /// Only the person who asked can settle it, so no model should be told to make it go away.
    #[serde(skip)]
    pub is_for_the_asker: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// The result is probably wrong.
    Warning,
    /// The result is wrong.
    Error,
}

/// The code of a note that says what could not be checked.
pub const UNCHECKED: &str = "unchecked";

impl Finding {
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            fixed: false,
            message: message.into(),
            hint: None,
            span: None,
            is_for_the_asker: false,
        }
    }

    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// An error or a warning that still stands.
    pub fn is_open(&self) -> bool {
        !self.fixed && self.severity > Severity::Note
    }
}

impl From<&Refusal> for Finding {
    fn from(refusal: &Refusal) -> Self {
        Self {
            hint: refusal.hint.clone(),
            span: refusal.span,
            ..Self::error(refusal.kind.code(), &refusal.message)
        }
    }
}
