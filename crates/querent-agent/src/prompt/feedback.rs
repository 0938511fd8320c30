//! What a model is told about a draft of its own.

use std::fmt::Write;

use querent_sql::check::Finding;
use querent_sql::words;

use crate::attempt::{Outcome, Tried};
use crate::objection::CANNOT;

const MOST_FINDINGS: usize = 6;
/// These quote names alone. Any other finding, and any engine's error, may quote a stored value.
const ABOUT_NAMES: [&str; 3] = ["unknown-table", "unknown-column", "ambiguous-column"];

pub(super) fn of(tried: &Tried, values: bool) -> String {
    let opening = match (&tried.outcome, tried.error()) {
        (Outcome::NoSql { .. }, Some(error)) => {
            return format!(
                "That did not work: {error}. Reply with one SQL query, or with {CANNOT} and the reason."
            );
        }
        (Outcome::Failed { .. }, _) if !values => "The database rejected that query.".to_owned(),
        (_, Some(error)) => format!("That query failed: {}", words::shortened(&error, 400)),
        (_, None) => "That query runs, but a check of the data doubts it:".to_owned(),
    };
    let findings = findings(tried.findings(), values);
    opening
        + &findings
        + "\nWrite the corrected query. Keep every condition that the question asks for."
}

/// Each on a line of its own, after a line break.
pub(crate) fn findings(findings: &[Finding], values: bool) -> String {
    let mut text = String::new();
    let telling = findings.iter().filter(|it| (it.is_open() || it.fixed) && !it.is_for_the_asker);
    for finding in telling.take(MOST_FINDINGS) {
        if values || ABOUT_NAMES.contains(&finding.code) {
            let _ = write!(text, "\n- {}", finding.message);
            text.extend(finding.hint.iter().map(|hint| format!("; {hint}")));
        } else {
            let _ = write!(text, "\n- {}", finding.code);
        }
    }
    text
}
