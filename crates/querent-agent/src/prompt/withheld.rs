//! Keeps stored values out of the SQL that a hosted model is shown, when they are not to be shared.
//!
//! An earlier query may have its values from a mend, or from a model that was allowed to look.

use querent_sql::catalog::Catalog;
use querent_sql::guard::{Lexeme, LexemeKind, lexemes};
use querent_sql::{Dialect, words};

/// The query without comments, and with each literal hidden, unless `said` has it or it is only the
/// form of a date.
pub(crate) fn masked(sql: &str, said: &str, catalog: &Catalog) -> String {
    let (folded, said_words) = (words::fold(said), words::split(said));
    let is_said = |literal: &str| match words::fold(literal) {
        short if short.chars().count() < 4 => short.is_empty() || said_words.contains(&short),
        long => folded.contains(&long),
    };
    // These two take a double-quoted word as text.
    let is_text = |quoted: &str| {
        matches!(catalog.dialect, Dialect::Sqlite | Dialect::Mysql) && !is_a_name(quoted, catalog)
    };
    let mut masked = String::with_capacity(sql.len());
    for Lexeme { kind, text } in lexemes(catalog.dialect, sql) {
        masked += match kind {
            LexemeKind::Comment => "",
            LexemeKind::Word | LexemeKind::Mark => text,
            _ if is_said(text) => text,
            LexemeKind::Text if text.starts_with("'%Y") => text,
            LexemeKind::Text => "'…'",
            LexemeKind::QuotedName if text.starts_with('"') && is_text(text) => "\"…\"",
            LexemeKind::QuotedName => text,
            LexemeKind::Number if matches!(text, "0" | "1" | "1.0" | "2" | "100" | "100.0") => text,
            LexemeKind::Number | LexemeKind::Unread => "…",
        };
    }
    masked
}

fn is_a_name(quoted: &str, catalog: &Catalog) -> bool {
    let is_it = |name: &String| name.eq_ignore_ascii_case(quoted.trim_matches('"'));
    catalog.tables.iter().any(|it| is_it(&it.name) || it.columns.iter().any(|it| is_it(&it.name)))
}
