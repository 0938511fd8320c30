//! Keeps stored values out of the SQL that a hosted model is shown, when they are not to be shared.
//!
//! An earlier query may have its values from a mend, or from a model that was allowed to look.

use querent_sql::catalog::Catalog;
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
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest, first, catalog.dialect));
        masked += match first {
            '\'' if !is_said(token) && !token.starts_with("'%Y") => "'…'",
            '"' if !is_said(token) && is_text(token) => "\"…\"",
            '$' if token.len() > 1 && !is_said(token) => "'…'",
            '-' | '/' | '#' if token.len() > 1 => "",
            '0'..='9'
                if !is_said(token)
                    && !matches!(token, "0" | "1" | "1.0" | "2" | "100" | "100.0") =>
            {
                "…"
            }
            _ => token,
        };
        rest = after;
    }
    masked
}

fn is_a_name(quoted: &str, catalog: &Catalog) -> bool {
    let is_it = |name: &String| name.eq_ignore_ascii_case(quoted.trim_matches('"'));
    catalog.tables.iter().any(|it| is_it(&it.name) || it.columns.iter().any(|it| is_it(&it.name)))
}

fn token_length(text: &str, first: char, dialect: Dialect) -> usize {
    let until = |ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    let through = |end: &str, from: usize| {
        text[from..].find(end).map_or(text.len(), |it| from + it + end.len())
    };
    let is_mysql = dialect == Dialect::Mysql;
    match first {
        '\'' | '"' | '`' => {
            let is_escaped = |end: usize| {
                let before = &text[..end - 1];
                is_mysql && (before.len() - before.trim_end_matches('\\').len()) % 2 == 1
            };
            let mut end = through(&text[..1], 1);
            while end < text.len() && (is_escaped(end) || text[end..].starts_with(first)) {
                end = through(&text[..1], end + usize::from(!is_escaped(end)));
            }
            end
        }
        '$' => {
            let tag = text[1..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            let length = text.len() - tag.len() + 1;
            if tag.starts_with('$') { through(&text[..length], length) } else { 1 }
        }
        '-' | '#' if text.starts_with("--") || (is_mysql && first == '#') => until(|it| it == '\n'),
        '/' if text.starts_with("/*") => through("*/", 2),
        '0'..='9' => until(|it| !it.is_alphanumeric() && it != '.'),
        _ if first.is_alphabetic() || first == '_' => {
            until(|it| !it.is_alphanumeric() && it != '_')
        }
        _ => first.len_utf8(),
    }
}
