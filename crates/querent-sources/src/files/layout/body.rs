//! The rows beneath a header. Those that may be totals or notes are held back until the next row
//! shows whether the table has ended. Every row that is dropped is reported.

use std::collections::VecDeque;

use super::odd_rows::OddRows;
use super::summary::{self, Label};
use crate::files::draft::{Draft, Job, Unit};
use crate::files::error::Outcome;
use crate::files::infer::Survey;
use crate::files::row::Row;
use crate::files::values;

const LONGEST_FOOTER: usize = 30;

pub(super) struct Body {
    draft: Draft,
    header: Option<Row>,
    /// How many columns have a heading, and the first of them.
    width: usize,
    first_column: usize,
    held: VecDeque<Row>,
    /// Of the last row that was kept.
    last: Kept,
    /// Whether any row that was kept had one cell only, or lacked the first.
    has_lone_cells: bool,
    has_first_gaps: bool,
    /// The columns' sums at the last subtotal.
    subtotalled: Vec<[f64; 2]>,
    odd: OddRows,
}

#[derive(Default)]
struct Kept {
    place: u64,
    filled: usize,
    follows_blank: bool,
}

#[derive(PartialEq, Eq)]
enum Verdict {
    Data,
    Total,
    UnprovedTotal,
    Note,
}

impl Body {
    pub fn new(draft: Draft, header: Option<Row>) -> Self {
        Self {
            width: draft.headings.iter().filter(|it| !it.is_empty()).count(),
            first_column: draft.headings.iter().position(|it| !it.is_empty()).unwrap_or(0),
            draft,
            header,
            held: VecDeque::new(),
            last: Kept::default(),
            has_lone_cells: false,
            has_first_gaps: false,
            subtotalled: Vec::new(),
            odd: OddRows::default(),
        }
    }

    /// Whether the row is another table's header: it is set apart, and has labels for numbers.
    pub fn is_ended_by(&self, row: &Row) -> bool {
        let is_set_apart = row.follows_blank
            || self.held.back().is_some_and(|it| it.follows_blank && it.filled_count() == 1);
        is_set_apart
            && !self.last.follows_blank
            && row.filled_count() > 1
            && row.filled().all(|(_, cell)| values::is_label(cell))
            && row.filled().any(|(column, _)| self.is_typed(column))
            && !self.repeats_header(row)
    }

    pub fn push(&mut self, job: &mut Job, row: &Row) -> Outcome {
        if self.repeats_header(row) {
            self.odd.headers.add(row.first_text(), row.place);
            return Ok(());
        }
        let filled = row.filled_count();
        let is_suspect = filled * 2 <= self.width
            || filled < self.last.filled
            || row.follows_blank && !self.last.follows_blank
            || row.cell(self.first_column).text.is_empty()
            || summary::label(row).is_some()
            || summary::starts_like_a_note(row.first_text());
        self.release(job, if is_suspect { LONGEST_FOOTER } else { 0 })?;
        if is_suspect {
            self.held.push_back(row.clone());
            return Ok(());
        }
        self.keep(job, row)
    }

    pub fn finish(mut self, job: &mut Job, is_unterminated: bool) -> Outcome<Draft> {
        let (mut is_footer, last_place) = (false, self.held.back().map(|it| it.place));
        while let Some(row) = self.held.pop_front() {
            is_footer |= row.follows_blank && !self.last.follows_blank;
            let verdict = match self.judge(&row) {
                Verdict::Data => self.judge_at_end(&row, is_footer),
                verdict => verdict,
            };
            is_footer = verdict != Verdict::Data;
            self.carry_out(job, &row, verdict)?;
        }
        let short = &self.odd.short;
        let is_cut = is_unterminated
            && short.count == 1
            && short.place == last_place.unwrap_or(self.last.place);
        self.odd.report(&mut self.draft, is_cut);
        Ok(self.draft)
    }

    fn repeats_header(&self, row: &Row) -> bool {
        self.width > 1 && self.header.as_ref().is_some_and(|it| it.has_text_of(row))
    }

    fn is_typed(&self, column: usize) -> bool {
        self.draft.surveys.get(column).is_some_and(Survey::is_typed)
    }

    fn release(&mut self, job: &mut Job, leaving: usize) -> Outcome {
        while self.held.len() > leaving
            && let Some(row) = self.held.pop_front()
        {
            self.carry_out(job, &row, self.judge(&row))?;
        }
        Ok(())
    }

    /// Among the data, only a row whose numbers prove it to be a total is dropped.
    fn judge(&self, row: &Row) -> Verdict {
        let filled = row.filled_count();
        if filled == 1 && self.width > 1 && row.cell(0).text.starts_with("# ") {
            return Verdict::Note;
        }
        if self.odd.kept_totals.any()
            || summary::label(row).is_none_or(|it| it.1 == Label::Statistic)
        {
            return Verdict::Data;
        }
        let is_narrower = filled < self.last.filled;
        let is_proved = [&self.subtotalled[..], &[]].into_iter().any(|earlier| {
            let sums = summary::sums(row, &self.draft.surveys, earlier);
            let is_all_sums = sums.matching + 1 == filled && self.draft.rows > 1;
            sums.matching > 0 && (is_narrower || is_all_sums)
        });
        if is_proved { Verdict::Total } else { Verdict::Data }
    }

    /// `is_footer` after a blank row, a total or a note.
    fn judge_at_end(&self, row: &Row, is_footer: bool) -> Verdict {
        let (filled, sums) = (row.filled_count(), summary::sums(row, &self.draft.surveys, &[]));
        let is_narrower = filled < self.last.filled;
        let Some((first, cell)) = row.filled().next().filter(|_| self.draft.rows > 0) else {
            return Verdict::Data;
        };
        // Where totals are rows like any other, as beside `Men` and `Women`, the last is one too.
        if let Some((column, label)) = summary::label(row).filter(|_| !self.odd.kept_totals.any()) {
            let is_bare = sums.numbers + 1 == filled && self.width > 1;
            let stands_out = self.is_typed(column) || is_bare && (is_footer || is_narrower);
            match label {
                Label::Statistic if is_bare && (is_footer || self.is_typed(column)) => {
                    return Verdict::Note;
                }
                Label::Statistic => {}
                _ if sums.matching > 0
                    && (self.draft.rows > 1 || is_bare && label == Label::Total) =>
                {
                    return Verdict::Total;
                }
                _ if stands_out && sums.numbers == 0 => return Verdict::Note,
                _ if stands_out || is_bare && label == Label::Total => {
                    return Verdict::UnprovedTotal;
                }
                _ => {}
            }
        }
        let lacks_first = first > self.first_column && !self.has_first_gaps;
        let has_unknown_label =
            values::is_label(cell) && (is_narrower || is_footer) && sums.numbers + 1 == filled;
        if sums.telling > 0
            && (lacks_first && sums.numbers == filled
                || has_unknown_label && sums.matching == sums.numbers)
        {
            return Verdict::Total;
        }
        let is_lone = filled == 1 && self.width > 1;
        let is_unusual = is_lone && !self.has_lone_cells;
        let is_note = values::is_label(cell)
            && (summary::starts_like_a_note(cell.text) && (is_narrower || is_footer)
                || self.is_typed(first) && (is_lone || is_footer && is_narrower)
                || is_unusual && (is_footer || summary::is_remark(cell.text, self.width)));
        if is_note { Verdict::Note } else { Verdict::Data }
    }

    fn carry_out(&mut self, job: &mut Job, row: &Row, verdict: Verdict) -> Outcome {
        let label = summary::label(row);
        let text = label.map_or(row.first_text(), |(column, _)| row.cell(column).text);
        match verdict {
            Verdict::Total => {
                self.subtotalled = self.draft.surveys.iter().map(Survey::sums).collect();
                self.odd.totals.add(text, row.place);
            }
            Verdict::UnprovedTotal => self.odd.unproved_totals.add(text, row.place),
            Verdict::Note => self.odd.notes.add(text, row.place),
            Verdict::Data => {
                if matches!(label, Some((_, Label::Total))) && self.width > 1 {
                    self.odd.kept_totals.add(text, row.place);
                }
                self.has_lone_cells |= row.filled_count() == 1;
                self.has_first_gaps |= row.cell(self.first_column).text.is_empty();
                self.keep(job, row)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, job: &mut Job, row: &Row) -> Outcome {
        let headings = &self.draft.headings;
        if self.draft.unit == Unit::Line && self.header.is_some() && row.width() != headings.len() {
            if let Some((_, cell)) = row.filled().find(|(column, _)| *column >= headings.len()) {
                self.odd.long.add(cell.text, row.place);
            } else if headings.iter().skip(row.width()).any(|it| !it.is_empty()) {
                self.odd.short.add(row.first_text(), row.place);
            }
        }
        let follows_blank = row.follows_blank && self.draft.rows > 0;
        self.last = Kept { place: row.place, filled: row.filled_count(), follows_blank };
        self.draft.add(job, row)
    }
}
