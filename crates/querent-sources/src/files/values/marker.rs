//! The ways of writing that a value is missing.

const SPREADSHEET_ERRORS: [&str; 13] = [
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
    "#DATA!", "#NV", "#WERT!", "#N/D",
];
/// Spelled so, these are never a word or a name.
const UNMISTAKABLE: [&str; 8] = ["N/A", "n/a", "NULL", "null", "NaN", "\\N", "<NA>", "(null)"];
/// In any case. Among text, each of these could be a value.
const AMONG_NUMBERS: [&str; 20] = [
    "na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "none", "nil", "missing", "-", "--", "---",
    "–", "—", "?", ".", "..", "...", "0000-00-00",
];

/// Whether it is missing in a column of numbers, dates or truth values.
pub(in crate::files) fn is_marker(text: &str) -> bool {
    let text = text.trim();
    AMONG_NUMBERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
        || is_marker_among_text(text)
        || text == "0000-00-00 00:00:00"
}

pub(in crate::files) fn is_marker_among_text(text: &str) -> bool {
    match text.as_bytes().first() {
        Some(b'#') => SPREADSHEET_ERRORS.contains(&text),
        Some(b'N' | b'n' | b'\\' | b'<' | b'(') => UNMISTAKABLE.contains(&text),
        _ => false,
    }
}
