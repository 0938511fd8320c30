//! A result as a table, as CSV or as Markdown.

use std::io::IsTerminal;

use comfy_table::{Cell, CellAlignment, ContentArrangement, Table};
use querent_agent::{Rows, Value};

use super::{harmless, one_line};

pub fn table(result: &Rows) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::UTF8_FULL_CONDENSED);
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(result.columns.iter().map(|it| one_line(&it.name)));
    for row in &result.rows {
        table.add_row(row.iter().map(|value| {
            let alignment =
                if value.number().is_some() { CellAlignment::Right } else { CellAlignment::Left };
            Cell::new(one_line(&value.to_string())).set_alignment(alignment)
        }));
    }
    format!("{table}\n")
}

/// NULL is an empty field and the empty string is `""`, which the `csv` crate cannot tell apart.
pub fn csv(result: &Rows) -> String {
    let field = |value: &Value| match value {
        Value::Null => String::new(),
        Value::Text(text) => csv_text(text),
        other => other.to_string(),
    };
    let header = result.columns.iter().map(|it| csv_text(&it.name)).collect::<Vec<_>>();
    let lines = result.rows.iter().map(|row| row.iter().map(field).collect());
    let text: String =
        [header].into_iter().chain(lines).map(|fields| fields.join(",") + "\n").collect();
    if std::io::stdout().is_terminal() { harmless(&text) } else { text }
}

fn csv_text(text: &str) -> String {
    // A spreadsheet would run it as a formula. An apostrophe makes it text.
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    match text.is_empty() || text.contains([',', '"', '\n', '\r', ';', '\t']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")),
        false => text,
    }
}

pub fn markdown(result: &Rows) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut text = line(result.columns.iter().map(|it| markdown_text(&it.name)).collect());
    text += &line(
        result
            .columns
            .iter()
            .map(|it| if it.kind.is_number() { "---:" } else { "---" }.to_owned())
            .collect(),
    );
    text.extend(
        result
            .rows
            .iter()
            .map(|row| line(row.iter().map(|it| markdown_text(&it.to_string())).collect())),
    );
    text
}

/// Text that renders as itself.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        if "\\|`*_[]<>&~#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
