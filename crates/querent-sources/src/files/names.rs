//! The names of tables and columns, and what a name says about its column.

use std::collections::HashSet;

use querent_sql::words;

use super::draft::Draft;
use super::inputs::{self, Input};
use super::read::Contents;
use super::values;

const MOST_LISTED: usize = 5;
/// What spreadsheets call a new sheet, before its number.
const DEFAULT_SHEETS: [&str; 8] =
    ["sheet", "tabelle", "feuil", "hoja", "foglio", "planilha", "blad", "лист"];

/// SQLite tells no names apart by their case.
#[derive(Default)]
struct Taken(HashSet<String>);

impl Taken {
    fn claim(&mut self, name: &str) -> bool {
        self.0.insert(name.to_lowercase())
    }

    fn claim_numbered(&mut self, base: &str) -> String {
        let (mut name, mut number) = (base.to_owned(), 1);
        while !self.claim(&name) {
            number += 1;
            name = format!("{base}_{number}");
        }
        name
    }

    /// Each pair is a wish and what to number instead. All wishes come first, so that a heading
    /// `name_2` keeps its name beside two that are `name`.
    fn grant(&mut self, wishes: Vec<(String, String)>) -> Vec<String> {
        let granted: Vec<bool> =
            wishes.iter().map(|(wish, _)| !wish.is_empty() && self.claim(wish)).collect();
        let name = |((wish, base), is_granted): ((String, String), bool)| match is_granted {
            true => wish,
            false => self.claim_numbered(&base),
        };
        wishes.into_iter().zip(granted).map(name).collect()
    }
}

/// One for each of the given columns.
pub(super) fn of_columns(headings: &[String], columns: &[usize]) -> Vec<String> {
    let wish = |column: &usize| match headings.get(*column).map(|it| tidy(it)) {
        Some(name) if !name.is_empty() => (name.clone(), name),
        _ => (String::new(), format!("column_{}", column + 1)),
    };
    Taken::default().grant(columns.iter().map(wish).collect())
}

/// One for each draft, in order. A sheet gives way to a file, or another sheet, of its name.
pub(super) fn of_tables(files: &[(&Input, Contents)]) -> Vec<String> {
    let mut plain = Vec::new();
    for (input, contents) in files {
        let drafts = &contents.drafts;
        plain.extend(drafts.iter().map(|draft| (*input, draft, own_name(draft, drafts))));
    }
    let plain_name = |input: &Input, own: &Option<String>| {
        own.clone().unwrap_or_else(|| input.stem()).to_lowercase()
    };
    let wish = |(input, draft, own): &(&Input, &Draft, Option<String>)| {
        let stem = input.stem();
        let (wish, base) = match own {
            None => (stem.clone(), format!("{stem}_{}", inputs::extension(&input.path))),
            Some(name) => {
                let is_rival = |(other, _, theirs): &(&Input, &Draft, Option<String>)| {
                    other.path != input.path && plain_name(other, theirs) == name.to_lowercase()
                };
                let needs_stem = files.len() > 1 && is_default(name) || plain.iter().any(is_rival);
                let name = if needs_stem { format!("{stem}_{name}") } else { name.clone() };
                (name.clone(), name)
            }
        };
        match draft.is_secondary {
            true => (String::new(), allowed(&wish)),
            false => (allowed(&wish), allowed(&base)),
        }
    };
    Taken::default().grant(plain.iter().map(wish).collect())
}

/// Absent when the table goes by its file's name: it is alone, or is a `Sheet1` among notes.
fn own_name(draft: &Draft, all: &[Draft]) -> Option<String> {
    let name = tidy(draft.part.as_ref()?);
    let is_list = |it: &Draft| it.used_columns().len() == 1;
    let mut others = all.iter().filter(|it| it.part != draft.part);
    let is_alone = others.all(|it| is_list(it) && !is_list(draft) && is_default(&name));
    (!is_alone && !name.is_empty()).then_some(name)
}

fn is_default(sheet: &str) -> bool {
    let word = sheet.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
    DEFAULT_SHEETS.contains(&word.to_lowercase().as_str())
}

/// SQLite keeps the names that start with `sqlite_` for itself.
fn allowed(table: &str) -> String {
    let name = values::composed(table).replace(char::is_control, " ");
    if name.to_lowercase().starts_with("sqlite_") { format!("_{name}") } else { name }
}

pub(super) fn tidy(heading: &str) -> String {
    let pieces = heading.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    values::composed(&pieces.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")).into()
}

/// The first few, quoted.
pub(super) fn few(names: &[String]) -> String {
    let mut items: Vec<String> = names
        .iter()
        .take(MOST_LISTED)
        .map(|name| format!("{:?}", words::shortened(name, 40)))
        .collect();
    if names.len() > MOST_LISTED {
        items.push(format!("{} more", names.len() - MOST_LISTED));
    }
    words::listed(&items, "and")
}

/// Stricter than `words::names_an_id`: a wrong yes would turn a `bid` into text.
pub(super) fn is_identifier(column: &str) -> bool {
    let words = words::split(column);
    words.last().is_some_and(|last| match last.as_str() {
        "id" | "key" | "code" | "sku" | "ref" | "isbn" | "ean" | "version" => true,
        "no" | "nr" | "number" => words.len() > 1,
        _ => false,
    })
}

/// Digits that are never added up, and that often start with a zero.
pub(super) fn is_dialled_or_posted(column: &str) -> bool {
    let name = words::split(column).concat();
    let endings = ["zipcode", "postcode", "postalcode", "phonenumber"];
    matches!(name.as_str(), "zip" | "phone" | "telephone" | "fax")
        || endings.iter().any(|ending| name.ends_with(ending))
}

pub(super) fn is_date(column: &str) -> bool {
    let words = words::split(column);
    let ends = [words.first(), words.last()];
    !is_identifier(column)
        && !words.ends_with(&["to".into(), "date".into()])
        && ends.iter().flatten().any(|it| matches!(it.as_str(), "date" | "datum" | "fecha" | "dob"))
}

/// Such as `shipped` and `created_at`.
pub(super) fn may_be_date(column: &str) -> bool {
    match &words::split(column)[..] {
        [only] if only.ends_with("ed") => true,
        [.., last] => matches!(last.as_str(), "at" | "on" | "day" | "month" | "deadline"),
        [] => false,
    }
}

/// Where `NA` may be Namibia or North America.
pub(super) fn is_place(column: &str) -> bool {
    let places = ["country", "region", "continent", "market", "territory", "iso", "iso2", "code"];
    words::stems(column).iter().any(|word| places.contains(&word.as_str()))
}
