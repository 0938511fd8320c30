//! Keeps stored values out of the SQL that a hosted model is shown, when they are not to be shared.

use querent_sql::words;

/// The query with each text literal hidden, unless `said` spells it or it has no letters.
pub(crate) fn masked(sql: &str, said: &str) -> String {
    let said = words::fold(said);
    let mut masked = String::with_capacity(sql.len());
    let mut rest = sql;
    while let Some((before, after)) = rest.split_once('\'') {
        let mut end = after.find('\'').unwrap_or(after.len());
        while after[end..].starts_with("''") {
            end += 2 + after[end + 2..].find('\'').unwrap_or(after.len() - end - 2);
        }
        let literal = &after[..end];
        let is_form = literal.starts_with('%') && !literal.ends_with('%');
        let is_date = literal.chars().all(|it| it.is_ascii_digit() || " -:".contains(it))
            && literal.get(4..5) == Some("-");
        let is_kept = is_form || is_date || said.contains(&words::fold(literal));
        masked += &format!("{before}'{}'", if is_kept { literal } else { "…" });
        rest = after.get(end + 1..).unwrap_or_default();
    }
    masked + rest
}
