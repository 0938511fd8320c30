//! A result as a table, as CSV or as Markdown.

use std::io::IsTerminal;

use comfy_table::{Cell, CellAlignment, ContentArrangement, Table};
use querent_agent::{Kind, ResultColumn, Rows, Value, csv_text};

use super::{Format, harmless, one_line};
use crate::exit::Failure;

pub fn print(result: &Rows, format: Format) -> Result<(), Failure> {
    match format {
        Format::Table => super::print(&table(result)),
        Format::Json => super::print_json(result),
        Format::Csv => super::print(&csv(result)),
        Format::Markdown => super::print(&markdown(result)),
    }
}

pub fn of_texts<const WIDTH: usize>(
    names: [&str; WIDTH],
    rows: impl Iterator<Item = [String; WIDTH]>,
) -> Rows {
    let columns = names.map(|name| ResultColumn { name: name.to_owned(), kind: Kind::Text }).into();
    Rows { columns, rows: rows.map(|row| row.map(Value::Text).into()).collect(), truncated: false }
}

pub fn table(result: &Rows) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::UTF8_FULL_CONDENSED);
    // Some terminals give their width as 0.
    if table.width() != Some(0) {
        table.set_content_arrangement(ContentArrangement::Dynamic);
    }
    table.set_header(result.columns.iter().map(|it| one_line(&it.name)));
    for row in &result.rows {
        table.add_row(row.iter().map(|value| {
            let alignment =
                if value.number().is_some() { CellAlignment::Right } else { CellAlignment::Left };
            Cell::new(one_line(&shown(value))).set_alignment(alignment)
        }));
    }
    format!("{table}\n")
}

/// Text that would pass for NULL is put in quotes.
fn shown(value: &Value) -> String {
    if value.text() == Some("NULL") { "'NULL'".to_owned() } else { value.to_string() }
}

pub fn csv(result: &Rows) -> String {
    let text = csv_text(result);
    if std::io::stdout().is_terminal() { harmless(&text) } else { text }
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
            .map(|row| line(row.iter().map(|it| markdown_text(&shown(it))).collect())),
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
