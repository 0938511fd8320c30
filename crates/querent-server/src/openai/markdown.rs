//! Data in Markdown, written so that it renders as itself.
//!
//! Escapes are backslashes, since Open WebUI shows an entity as it is spelled. `]` and parentheses
//! stay bare: they start nothing, and with a backslash they would delimit a formula.

use querent_agent::{Rows, Value, words};

const TABLE_ROWS: usize = 50;
const TABLE_COLUMNS: usize = 30;
/// A client sends every reply back with each later question, within one body's limit.
const TABLE_BYTES: usize = 12_000;
const CELL_CHARACTERS: usize = 200;

/// Chat clients act on these in the raw text, even inside a fence or after a backslash.
const TAGS: [&str; 11] = [
    "think", "thinking", "reason", "reasoning", "thought", "details", "code_interpreter",
    "|begin_of_thought|", "|end_of_thought|", "|begin_of_solution|", "|end_of_solution|",
];
/// Invisible, and enough to stop a tag from matching.
const WORD_JOINER: char = '\u{2060}';

/// Text that starts a paragraph or an item of a list.
pub fn line(text: &str) -> String {
    let mut line = inline(text);
    let after_digits = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let at = line.len() - after_digits.len();
    let starts_a_block = match at {
        0 => line.starts_with(['#', '-', '+', '=', ':']),
        _ => matches!(after_digits.split(' ').next(), Some("." | ")")),
    };
    if starts_a_block {
        line.insert(at, '\\');
    }
    line
}

pub fn inline(text: &str) -> String {
    let text = without_tags(&words::one_line(text));
    let (text, mut escaped) = (text.trim(), String::new());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '~' | '[' | '<' | '>' | '&' | '|' | '$' | '{' => true,
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !after.starts_with(char::is_alphanumeric)
            }
            // A bare address would become a link.
            '@' => true,
            ':' => after.starts_with("//"),
            '.' => before
                .as_bytes()
                .last_chunk::<3>()
                .is_some_and(|it| it.eq_ignore_ascii_case(b"www")),
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn fenced(sql: &str) -> String {
    let is_hidden = |it: char| it.is_control() && !matches!(it, '\n' | '\t');
    let sql = without_tags(&sql.replace("\r\n", "\n").replace(is_hidden, " "));
    let longest_run = sql.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}sql\n{}\n{fence}", sql.trim())
}

/// The table, and then what it leaves out.
pub fn table(result: &Rows) -> String {
    let columns = &result.columns[..result.columns.len().min(TABLE_COLUMNS)];
    let mut has_cut_cells = false;
    let mut row_of = |texts: Vec<String>| {
        has_cut_cells |= texts.iter().any(|it| it.chars().nth(CELL_CHARACTERS).is_some());
        let cells = texts.iter().map(|it| inline(&words::shortened(it, CELL_CHARACTERS)));
        format!("| {} |", Vec::from_iter(cells).join(" | "))
    };
    let mut table = row_of(columns.iter().map(|it| it.name.clone()).collect()) + "\n|";
    table.extend(columns.iter().map(|it| if it.kind.is_number() { " ---: |" } else { " --- |" }));
    let mut shown = 0;
    for row in result.rows.iter().take(TABLE_ROWS) {
        if shown > 0 && table.len() > TABLE_BYTES {
            break;
        }
        table.push('\n');
        table += &row_of(row.iter().take(columns.len()).map(Value::to_string).collect());
        shown += 1;
    }

    let mut cuts = Vec::from_iter(rows_left_out(result, shown));
    if columns.len() < result.columns.len() {
        cuts.push(format!("The first {TABLE_COLUMNS} of {} columns.", result.columns.len()));
    }
    if has_cut_cells {
        cuts.push(format!("Cells are cut at {CELL_CHARACTERS} characters."));
    }
    if cuts.is_empty() { table } else { format!("{table}\n\n*{}*", cuts.join(" ")) }
}

/// What to say when only the first `shown` rows are.
pub fn rows_left_out(result: &Rows, shown: usize) -> Option<String> {
    let more = if result.truncated { "more than " } else { "" };
    let all = words::counted(result.rows.len() as u64, "row");
    (shown < result.rows.len() || result.truncated)
        .then(|| format!("The first {shown} of {more}{all}."))
}

/// Also without the controls that reorder what a reader sees.
fn without_tags(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        plain.push(if reorders { char::REPLACEMENT_CHARACTER } else { character });
        if matches!(character, '<' | '◁') {
            let rest = &text[at + character.len_utf8()..];
            let rest = rest.strip_prefix('/').unwrap_or(rest);
            let name = rest.split(|it: char| !it.is_ascii_alphanumeric() && !"_|".contains(it));
            if name.take(1).any(|name| TAGS.iter().any(|it| it.eq_ignore_ascii_case(name))) {
                plain.push(WORD_JOINER);
            }
        }
    }
    plain
}

/// A reply that has come back, with its query as it was.
pub fn with_tags(reply: &str) -> String {
    reply.replace(WORD_JOINER, "")
}
