//! Words that are values of their own: texts, numbers and periods.

use std::ops::Range;

use jiff::civil::Date;

use super::Lattice;
use crate::catalog::ColumnId;
use crate::compose::english::{CUES, Cue};
use crate::compose::{Part, roles, tokens};
use crate::plan::{Filter, Term, Test};
use crate::question::{numbers, periods};
use crate::words;

impl Lattice<'_> {
    /// What is in quotes, or follows "contains", may be any text.
    pub(super) fn add_texts(&mut self) {
        let text = &self.question.text;
        for start in 0..self.tokens.len() {
            let from = self.tokens[start].place.start;
            let quoted = text[from..].find(['\'', '"', '’', '”']).filter(|_| {
                let mut before = text[..from].chars().rev();
                before.next().is_some_and(|it| "'\"‘“".contains(it))
                    && before.next().is_none_or(char::is_whitespace)
            });
            let place =
                quoted.map_or(self.tokens[start].place.clone(), |length| from..from + length);
            let follows_cue = (start.saturating_sub(2)..start).any(|at| {
                let cues = CUES.get(&*self.phrase(at..start)).into_iter().flatten();
                cues.into_iter().any(|it| matches!(it, Cue::Contains | Cue::Starts | Cue::Ends))
            });
            if quoted.is_some()
                || (follows_cue && (!self.tokens[start].is_known || place.len() == 1))
            {
                let words = tokens::within(&self.tokens, &place);
                self.add(words, [Part::Text(text[place].to_owned())], 0.3);
            }
        }
    }

    pub(super) fn add_periods(&mut self, dates: &[(ColumnId, f32)]) {
        for period in self.question.periods.iter().filter(|it| !it.qualified) {
            let mut words = tokens::within(&self.tokens, &period.place);
            if matches!(
                (self.word(words.end), self.word(words.end + 1)),
                ("or" | "and", "after" | "later" | "before" | "earlier")
            ) && !self.word(words.end + 2).starts_with(|it: char| it.is_ascii_digit())
            {
                words.end += 2;
            }
            self.add_period(words, period.start, period.end, dates, 0.0);
        }
    }

    fn add_period(
        &mut self,
        words: Range<usize>,
        start: Option<Date>,
        end: Option<Date>,
        dates: &[(ColumnId, f32)],
        doubt: f32,
    ) {
        let is_in_years = start.iter().chain(&end).all(|it| *it == it.first_of_year());
        for &(id, cost) in dates.iter().filter(|it| is_in_years || self.catalog.holds_dates(it.0)) {
            let one_year = start
                .zip(end)
                .filter(|it| it.0.year() + 1 == it.1.year() && !self.catalog.holds_dates(id));
            let test = one_year
                .map_or(Test::During(start, end), |it| Test::Is(vec![it.0.year().to_string()]));
            self.add(
                words.clone(),
                [Part::Filter(Filter::Test(Term::Column(id), test))],
                cost + doubt,
            );
        }
    }

    pub(super) fn add_number(&mut self, at: usize, dates: &[(ColumnId, f32)]) {
        let word = self.word(at).to_owned();
        let is_plain = numbers::ordinal(&word).is_none() && !matches!(&*word, "couple" | "single");
        let Some(value) = numbers::value_of(&word).filter(|_| is_plain) else { return };
        let scale = numbers::scale(self.word(at + 1));
        let (value, end) = (value * scale.unwrap_or(1.0), at + 1 + usize::from(scale.is_some()));
        let times = matches!(&*word, "once" | "twice").then_some(Part::Cue(Cue::Common));
        let year = periods::year(&word).and_then(|it| Date::new(it, 1, 1).ok());
        let parts = Vec::from_iter([Part::Number(value)].into_iter().chain(times));
        self.add(at..end, parts, if year.is_some() { 0.2 } else { 0.0 });
        if let Some(first) =
            year.filter(|_| self.question.numbers.iter().any(|it| it.value == value))
        {
            self.add_period(at..end, year, first.last_of_year().tomorrow().ok(), dates, 0.1);
        }
        let unit = words::singular(self.word(end));
        if matches!(&*unit, "year" | "dollar" | "euro" | "usd" | "kg" | "lb" | "pound") {
            self.add(
                at..end + 1 + usize::from(self.word(end + 1) == "old"),
                [Part::Number(value)],
                0.3,
            );
        }
        let Some(seconds) = roles::seconds_in(&unit) else { return };
        for id in self.catalog.all_columns().filter(|it| roles::is_quantity(self.catalog, *it)) {
            if let Some(stored) = words::stems(&self.catalog.column(id).name)
                .iter()
                .find_map(|it| roles::seconds_in(it))
            {
                let number = (value * seconds / stored * 1e6).round() / 1e6;
                self.add(at..end + 1, [Part::Number(number), Part::Term(Term::Column(id))], 0.1);
            }
        }
    }
}
