//! Why SQL was refused, as data.

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub message: String,
    pub hint: Option<String>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RefusalKind {
    /// It does not parse, or the engine might read it differently.
    Syntax,
    /// It holds no statement.
    Empty,
    /// It is past a limit on size or depth.
    TooLarge,
    /// It writes, locks or changes a setting, or it is not exactly one query.
    NotReadOnly,
    /// It calls a function that is not known to be harmless.
    UnknownFunction,
    /// It reaches for credentials, files or another server, or hides code in a comment.
    Forbidden,
}

impl RefusalKind {
    pub fn code(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Empty => "empty",
            Self::TooLarge => "too-large",
            Self::NotReadOnly => "not-read-only",
            Self::UnknownFunction => "unknown-function",
            Self::Forbidden => "forbidden",
        }
    }
}

impl Refusal {
    pub(super) fn new(
        kind: RefusalKind,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind, message: message.into(), hint: Some(hint.into()), span: None }
    }

    pub(super) fn at(self, sql: &str, span: sqlparser::tokenizer::Span) -> Self {
        Self { span: Span::locate(sql, span), ..self }
    }
}
