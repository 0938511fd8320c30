//! Figures that come from words: of stored texts, dates, the question, the SQL and the notes.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use querent_sql::{Value, dates, words};

use super::notation::{Figure, Notation, Unit, is_spaced_letter, normalised};
use crate::explain::summary::Table;
use crate::explain::{Reading, cells};
use crate::{Language, Note};

/// How far from a day its month may stand, in bytes.
const NEAR: usize = 20;
const TEXT_CHARACTERS: usize = 4_000;
const CELL_CHARACTERS: usize = 300;

pub(super) struct Texts<'a> {
    text: &'a str,
    language: Language,
    /// Where the text has a cell word for word.
    quotations: Vec<Range<usize>>,
    /// Where it names a cell, and the rows that have that cell.
    namings: Vec<(Range<usize>, Vec<usize>)>,
    stated: Vec<f64>,
    /// Numbers within cells that the text seems to be quoting.
    stored: Vec<f64>,
    /// The runs of digits in each date, time or code.
    compounds: HashSet<Vec<u64>>,
}

impl<'a> Texts<'a> {
    pub fn of(text: &'a str, reading: &Reading<'_>, notes: &[Note]) -> Self {
        let mut texts = Self {
            text,
            language: reading.language,
            quotations: Vec::new(),
            namings: Vec::new(),
            stated: Vec::new(),
            stored: Vec::new(),
            compounds: HashSet::new(),
        };
        for source in sources(reading, notes) {
            let numbers = texts.read(&normalised(&words::shortened(&source, TEXT_CHARACTERS)));
            texts.stated.extend(numbers);
        }
        let mut holders: BTreeMap<(usize, String), (&Value, Vec<usize>)> = BTreeMap::new();
        for (row, cells) in reading.rows.iter().flat_map(|it| &it.rows).enumerate() {
            for (column, cell) in cells.iter().enumerate().filter(|it| it.1.number().is_none()) {
                holders
                    .entry((column, cells::as_stored(cell)))
                    .or_insert((cell, Vec::new()))
                    .1
                    .push(row);
            }
        }
        for ((_, shown), (cell, rows)) in holders {
            texts.add_cell(&normalised(&shown), cell.text().unwrap_or_default(), rows);
        }
        texts
    }

    /// Keeps the dates in a source, and returns its numbers.
    fn read(&mut self, source: &str) -> Vec<f64> {
        let mut numbers = Vec::new();
        for figure in (Notation { language: self.language, is_free: true }).figures(source) {
            let written = &source[figure.place.clone()];
            for (day, _) in dates::readings(written.split('t').next().unwrap_or(written)) {
                self.compounds.insert(
                    [day.year(), day.month().into(), day.day().into()]
                        .map(|it| it.unsigned_abs().into())
                        .to_vec(),
                );
            }
            let pieces = figure.pieces.iter().chain([&figure]);
            numbers.extend(pieces.flat_map(|it| &it.amounts).map(|it| it.value));
            if figure.groups.len() > 1 && figure.amounts.is_empty() {
                self.compounds.insert(figure.groups);
            }
        }
        numbers
    }

    fn add_cell(&mut self, shown: &str, whole: &str, rows: Vec<usize>) {
        let (text, shown) = (self.text, shown.trim());
        let is_joined = |it: char| it.is_ascii_digit() || is_spaced_letter(it);
        let places = text.match_indices(shown).map(|(at, _)| at..at + shown.len());
        let places: Vec<_> = places.filter(|_| !shown.is_empty()).collect();
        let stands_alone = |it: &&Range<usize>| {
            !text[..it.start].ends_with(is_joined) && !text[it.end..].starts_with(is_joined)
        };
        let mut named: Vec<_> =
            places.iter().filter(stands_alone).filter(|_| shown.len() > 1).cloned().collect();
        self.quotations.extend(places);
        if whole.contains(|it: char| it.is_numeric()) {
            let whole = normalised(&words::shortened(whole, CELL_CHARACTERS));
            let mut own_words =
                whole.split(|it: char| !it.is_alphabetic()).filter(|it| it.len() > 2);
            let is_in_use = whole.parse::<f64>().is_ok() || own_words.any(|it| text.contains(it));
            let numbers = self.read(&whole);
            self.stored.extend(numbers.into_iter().filter(|it| is_in_use || *it >= 100.0));
            named.extend(self.place_of_month(&whole));
        }
        self.namings.extend(named.into_iter().map(|it| (it, rows.clone())));
    }

    /// Where the text says "March" for a cell such as `2024-03`.
    fn place_of_month(&self, cell: &str) -> Option<Range<usize>> {
        let (year, rest) = cell.split_once('-').filter(|it| it.0.len() == 4)?;
        let month = rest.get(..2).filter(|_| rest.len() == 2 || rest[2..].starts_with("-01"))?;
        let names_a_year = self
            .text
            .split(|it: char| !it.is_ascii_digit())
            .any(|it| it.len() == 4 && it.starts_with("20"));
        let at = self
            .find_month(self.text, month.parse().ok()?)
            .filter(|_| !names_a_year || self.text.contains(year))?;
        Some(at..at + 1)
    }

    /// By its first letters, so that "Sept." and "марта" are found too.
    fn find_month(&self, text: &str, month: u64) -> Option<usize> {
        let at = usize::try_from(month).ok()?.checked_sub(1)?;
        [self.language, Language::ENGLISH].into_iter().find_map(|language| {
            let name = language.words("months").nth(at)?.to_lowercase();
            let stem: String = name.trim_end_matches(['ь', 'й']).chars().take(3).collect();
            let fits = |start: &usize| {
                let word =
                    text[*start..].split(|it| !is_spaced_letter(it)).next().unwrap_or_default();
                !text[..*start].ends_with(|it: char| {
                    is_spaced_letter(it) || (it.is_ascii_digit() && word.is_empty())
                }) && (name.starts_with(word) || !word.is_ascii())
            };
            text.match_indices(&stem).map(|it| it.0).find(fits)
        })
    }

    /// The rows of each cell that a sentence names.
    pub fn rows_named(&self, sentence: &Range<usize>) -> Vec<Vec<usize>> {
        let own =
            self.namings.iter().filter(|it| it.0.start < sentence.end && it.0.end > sentence.start);
        own.map(|it| it.1.clone()).collect()
    }

    pub fn support(&self, figure: &Figure) -> bool {
        let is_in = |numbers: &[f64]| {
            let as_fraction = |number: f64| {
                figure.unit == Unit::Percent
                    && figure.amounts.iter().any(|it| it.equals(100.0 * number))
            };
            numbers.iter().any(|number| {
                figure.amounts.iter().any(|it| it.equals(*number)) || as_fraction(*number)
            })
        };
        self.quotations
            .iter()
            .any(|it| it.start <= figure.place.start && figure.place.end <= it.end)
            || is_in(&self.stated)
            || is_in(&self.stored)
            || self.compounds.iter().any(|it| self.is_part_of(figure, it))
    }

    fn is_part_of(&self, figure: &Figure, whole: &[u64]) -> bool {
        let is_year = |it: &u64| (1000..3000).contains(it);
        let part = match &figure.groups[..] {
            _ if figure.unit == Unit::Percent => return false,
            [part] if figure.amounts.iter().any(|it| it.equals(*part as f64)) => *part,
            groups @ [first, _, ..] if figure.amounts.is_empty() => {
                return match is_year(first) && is_year(&whole[0]) {
                    true => whole.starts_with(groups),
                    false => groups.iter().all(|it| whole.contains(it)),
                };
            }
            _ => return false,
        };
        let [year, month, rest @ ..] = whole else { return false };
        if part >= 100 || !is_year(year) {
            return part >= 100 && whole.contains(&part);
        }
        // Fifty dates have every number up to 31 among them, so a day must be written as one.
        let (text, Range { start, end }) = (self.text, figure.place.clone());
        let near = &text[text.floor_char_boundary(start.saturating_sub(NEAR))
            ..text.floor_char_boundary(end + NEAR)];
        let has_unknown_months = self.language.writes_english() && !self.language.is_english();
        let is_day = figure.unit == Unit::Ordinal
            || text[end..].starts_with(['日', '号', '일'])
            || self.find_month(near, *month).is_some()
            || (has_unknown_months && near.contains(&year.to_string()));
        let is_month = text[end..].starts_with(['月', '월']) || text[..start].ends_with("month ");
        (rest.first() == Some(&part) && is_day) || (*month == part && is_month)
    }
}

/// All the words that a writer had before them, the rows aside.
fn sources(reading: &Reading<'_>, notes: &[Note]) -> Vec<String> {
    let (question, sql) = (reading.question, reading.query.statement());
    let mut sources = vec![question.text.clone(), sql.to_owned(), question.now.date().to_string()];
    sources.extend(notes.iter().flat_map(|it| [it.name.clone(), it.text.clone()]));
    sources.extend(notes.iter().filter_map(|it| it.sql.clone()));
    sources.extend(reading.findings.iter().map(|it| it.message.clone()));
    sources.extend(question.periods.iter().map(ToString::to_string));
    // `< '2025-01-01'` is put as "up to 31 December 2024".
    let days = sql.split('\'').flat_map(dates::readings).filter_map(|it| it.0.yesterday().ok());
    sources.extend(days.map(|it| it.to_string()));
    if let Some(rows) = reading.rows {
        let table = Table::new(reading, rows);
        for (at, column) in rows.columns.iter().enumerate() {
            sources.extend([table.heading(at), cells::heading(&column.name)]);
        }
    }
    sources
}
