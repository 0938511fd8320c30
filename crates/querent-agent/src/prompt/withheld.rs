//! Keeps stored values out of the SQL that a hosted model is shown, when they are not to be shared.
//!
//! An earlier query may have its values from a mend, or from a model that was allowed to look.

use querent_sql::words;

/// The query with each literal hidden, unless `said` has it or it is only the form of a date.
pub(crate) fn masked(sql: &str, said: &str) -> String {
    let (folded, said_words) = (words::fold(said), words::split(said));
    let is_said = |literal: &str| match words::fold(literal) {
        short if short.chars().count() < 4 => short.is_empty() || said_words.contains(&short),
        long => folded.contains(&long),
    };
    let mut masked = String::with_capacity(sql.len());
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest, first));
        masked += match first {
            '\'' if !is_said(token) && !token.starts_with("'%Y") => "'…'",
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

fn token_length(text: &str, first: char) -> usize {
    let until = |ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    match first {
        '\'' | '"' | '`' => {
            let close =
                |from: usize| text[from..].find(first).map_or(text.len(), |it| from + it + 1);
            let mut end = close(1);
            while text[end..].starts_with(first) {
                end = close(end + 1);
            }
            end
        }
        '0'..='9' => until(|it| !it.is_alphanumeric() && it != '.'),
        _ if first.is_alphabetic() || first == '_' => {
            until(|it| !it.is_alphanumeric() && it != '_')
        }
        _ => first.len_utf8(),
    }
}
