//! Printing: results to standard output, all else to standard error.

pub mod answer;
pub mod diagnostics;
pub mod evaluation;
pub mod progress;
pub mod rows;

use std::io::{self, Write};

use querent_agent::{Written, words};
use serde::Serialize;

use crate::exit::Failure;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
}

pub fn print(text: &str) -> Result<(), Failure> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::new(format!(
            "cannot write the output: {}. Free some space, or send it elsewhere",
            crate::input::cause(&error)
        ))),
        _ => Ok(()),
    }
}

pub fn print_line(text: &str) -> Result<(), Failure> {
    print(&(one_line(text) + "\n"))
}

pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string(value).map_err(|error| Failure::new(error.to_string()))?;
    // JSON lets these stand bare in a string, and a terminal may act on them.
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        match drives_a_terminal(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    print(&(escaped + "\n"))
}

pub fn aside(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}

pub fn written(file: &Written) {
    let headline =
        format!("Wrote {} to {}.", words::counted(file.rows, "row"), file.path.display());
    [&headline].into_iter().chain(&file.notes).for_each(|line| aside(&one_line(line)));
}

pub fn error(message: &str) {
    aside(&format!("error: {}", harmless(message)));
}

/// Control characters, and those that reorder the text around them.
fn drives_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that cannot drive a terminal: its control characters are spelled out.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            _ if drives_a_terminal(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// The same, on one line.
pub fn one_line(text: &str) -> String {
    harmless(text).replace('\n', "\\n").replace('\t', "\\t")
}
