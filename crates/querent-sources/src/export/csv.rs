//! CSV. NULL is an empty field and the empty string is `""`, which the `csv` crate writes alike.

use std::fs::File;
use std::io::{self, Write};

use querent_sql::Value;
use tokio_util::sync::CancellationToken;

use super::cells::exact_text;
use super::{Notes, Sink};
use crate::{ResultColumn, Rows};

const DEFUSED: &str = "text that a spreadsheet would run as a formula has an apostrophe before it";

/// The same text that a file would hold.
pub fn csv_text(result: &Rows) -> String {
    let (mut text, mut notes) = (String::new(), Notes::new(&result.columns));
    push_line(&mut text, &header(&result.columns), &mut notes);
    result.rows.iter().for_each(|row| push_line(&mut text, row, &mut notes));
    text
}

pub(super) struct Csv {
    file: File,
    notes: Notes,
}

impl Csv {
    pub fn start(file: File, columns: &[ResultColumn]) -> io::Result<Self> {
        let mut csv = Self { file, notes: Notes::new(columns) };
        csv.write(&[header(columns)])?;
        Ok(csv)
    }
}

impl Sink for Csv {
    fn write(&mut self, rows: &[Vec<Value>]) -> io::Result<()> {
        let mut text = String::new();
        rows.iter().for_each(|row| push_line(&mut text, row, &mut self.notes));
        self.file.write_all(text.as_bytes())
    }

    fn finish(self: Box<Self>, _: &CancellationToken) -> io::Result<Notes> {
        Ok(self.notes)
    }
}

fn header(columns: &[ResultColumn]) -> Vec<Value> {
    columns.iter().map(|it| Value::Text(it.name.clone())).collect()
}

fn push_line(line: &mut String, row: &[Value], notes: &mut Notes) {
    for (column, value) in row.iter().enumerate() {
        if column > 0 {
            line.push(',');
        }
        match value {
            Value::Null => {}
            Value::Text(text) if is_formula(text) => {
                notes.about_cell(column, DEFUSED);
                push_text(line, &format!("'{text}"));
            }
            Value::Text(text) => push_text(line, text),
            other => line.push_str(&exact_text(other)),
        }
    }
    line.push('\n');
}

fn is_formula(text: &str) -> bool {
    text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Semicolons and tabs are quoted too, because some spreadsheets split on them.
fn push_text(line: &mut String, text: &str) {
    let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t');
    if text.is_empty() || text.bytes().any(is_special) {
        line.extend(["\"", &text.replace('"', "\"\""), "\""]);
    } else {
        line.push_str(text);
    }
}
