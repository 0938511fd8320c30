//! The summary that the program writes from the rows, with no model.

use querent_sources::Rows;
use querent_sql::parts;
use querent_sql::readback::{self, Column, Outline, Purpose, Term};
use querent_sql::{Value, words};

use super::statistics::names_a_code;
use super::wording::Wording;
use super::{Reading, cells};
use crate::Language;

const MOST_CELLS: usize = 4;
const MOST_LISTED: usize = 8;
const HEADING_CHARACTERS: usize = 80;

pub fn summary(reading: &Reading<'_>) -> String {
    let language = reading.language;
    let Some(rows) = reading.rows else { return language.not_run() };
    let count = rows.rows.len() as u64;
    if rows.truncated {
        return match reading.output {
            Some(file) => language.say_counted(
                "written",
                count,
                &[("all", &language.number(&file.rows.to_string()))],
            ),
            None => language.say_counted("cut", count, &[]),
        };
    }
    let table = Table::new(reading, rows);
    let mut sentences = match (rows.rows.len(), rows.columns.len()) {
        (0, _) | (_, 0) => vec![language.say("no_rows", &[])],
        (1, 1) => vec![table.single_value()],
        (1, _) => vec![language.say("one_row", &[("cells", &table.described(0))])],
        _ => table.several_rows(),
    };
    if let Some(reason) = reading.findings.iter().find(|it| it.code == "empty-result") {
        let reason = words::one_line(&reason.message);
        sentences[0] = language.say("because", &[("text", &sentences[0]), ("reason", &reason)]);
    }
    let sentences = sentences.iter().map(|it| language.say("sentence", &[("text", it)]));
    sentences.collect::<Vec<_>>().join(" ")
}

/// A whole result, with what its query says about each column.
pub(super) struct Table<'a> {
    pub language: Language,
    pub rows: &'a Rows,
    pub outline: Outline,
    /// The nouns of the query's tables. Absent when it has conditions, which are shown beside it.
    unfiltered: Option<Vec<String>>,
}

impl<'a> Table<'a> {
    pub fn new(reading: &Reading<'_>, rows: &'a Rows) -> Self {
        let unknown = || Outline {
            columns: vec![
                Column { term: Term::Sql(String::new()), purpose: Purpose::Other };
                rows.columns.len()
            ],
            sorted_by: None,
            is_overall: false,
            is_limited: true,
            may_have_totals: true,
        };
        let outline = readback::outline(reading.query, reading.catalog)
            .filter(|it| it.columns.len() == rows.columns.len())
            .unwrap_or_else(unknown);
        let Reading { query, catalog, .. } = reading;
        let nouns = || {
            parts::of(query, catalog).tables.iter().map(|it| catalog.tables[*it].noun()).collect()
        };
        let unfiltered = readback::conditions(query, catalog).is_empty().then(nouns);
        Self { language: reading.language, rows, outline, unfiltered }
    }

    pub fn heading(&self, column: usize) -> String {
        let term = &self.outline.columns[column].term;
        let text = Wording(self.language).term(term);
        let is_constant = matches!(term, Term::Text(_) | Term::Constant(_));
        match term.has_sql() || is_constant || text.chars().count() > HEADING_CHARACTERS {
            true => cells::heading(&self.rows.columns[column].name),
            false => words::one_line(&text),
        }
    }

    pub fn is_quantity(&self, column: usize) -> bool {
        let Column { term, purpose } = &self.outline.columns[column];
        match (purpose, term) {
            (Purpose::Identifier | Purpose::Time, _) => false,
            (Purpose::Amount | Purpose::Statistic, Term::Of(_, of)) => {
                !matches!(&**of, Term::Name(name) if name.ends_with("year"))
            }
            (Purpose::Amount, _) | (_, Term::Count(_)) => true,
            _ => !names_a_code(&self.rows.columns[column].name),
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> String {
        cells::in_words(&self.rows.rows[row][column], self.is_quantity(column), self.language)
    }

    pub fn with_heading(&self, row: usize, column: usize) -> String {
        // Beside its value, a column needs no table's name.
        let heading = match self.outline.columns[column].term {
            Term::Name(_) => cells::heading(&self.rows.columns[column].name),
            _ => self.heading(column),
        };
        match self.rows.rows[row][column] {
            Value::Null => format!("{heading} ({})", self.cell(row, column)),
            _ => {
                self.language.say("cell", &[("term", &heading), ("value", &self.cell(row, column))])
            }
        }
    }

    /// A phrase about a column, in the plural where its heading is.
    pub fn say_about(&self, key: &str, column: usize, values: &[(&str, &str)]) -> String {
        let (heading, plural) = (self.heading(column), format!("{key}.plural"));
        let is_plural = !heading.contains(" of ") && words::singular(&heading) != heading;
        let key = if is_plural && self.language.has(&plural) { &plural } else { key };
        self.language.say(key, &[values, &[("term", &heading)]].concat())
    }

    fn described(&self, row: usize) -> String {
        let shown = 0..self.rows.columns.len().min(MOST_CELLS);
        self.language
            .chained(&shown.map(|it| self.with_heading(row, it)).collect::<Vec<_>>(), "comma")
    }

    fn single_value(&self) -> String {
        let (language, cell) = (self.language, &self.rows.rows[0][0]);
        let (value, term) = (self.cell(0, 0), &self.outline.columns[0].term);
        let count = cell.integer().and_then(|it| u64::try_from(it).ok());
        // The count of one group, picked by LIMIT, is not how many there are.
        match (term, count) {
            _ if cell.is_null() => language.say("null", &[]),
            // Nor is the count of the customers that invoices name.
            (Term::Count(Some(noun)), _)
                if self.unfiltered.as_ref().is_some_and(|it| it[..] != [noun.clone()]) =>
            {
                language.say("answer", &[("value", &value)])
            }
            (Term::Count(Some(noun)), Some(count)) if self.outline.is_overall => language
                .say_counted("there_are", count, &[("nouns", &language.noun_for(count, noun))]),
            (Term::Name(_) | Term::Of(..), _) if self.outline.is_overall && !term.has_sql() => {
                self.say_about("figure", 0, &[("value", &value)])
            }
            _ => language.say("answer", &[("value", &value)]),
        }
    }

    fn several_rows(&self) -> Vec<String> {
        let (language, count) = (self.language, self.rows.rows.len());
        let width = self.rows.columns.len();
        let is_list = width == 1 || (width == 2 && self.are_parts_of_a_name(&[0, 1]));
        if is_list && count <= MOST_LISTED {
            let all: Vec<usize> = (0..width).collect();
            let item = |row| if width == 1 { self.cell(row, 0) } else { self.label(row, &all) };
            let items: Vec<String> = (0..count).map(item).collect();
            let values = match items.iter().any(|it| it.contains(',')) {
                true => items.join("; "),
                false => language.listed(&items, "and"),
            };
            return vec![language.say_counted("list", count as u64, &[("values", &values)])];
        }
        let first = || vec![language.say("first_row", &[("cells", &self.described(0))])];
        let mut sentences = vec![language.say_counted("rows", count as u64, &[])];
        sentences.extend(self.analysis().unwrap_or_else(first));
        sentences
    }
}
