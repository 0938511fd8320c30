//! One sheet's cells. Only those with a value are kept, so a far corner costs nothing.

use std::collections::BTreeSet;
use std::fmt::Write;

use calamine::{Data, Dimensions, ExcelDateTime};

use crate::files::draft::{self, Draft, Job, MOST_COLUMNS, Seen, Unit};
use crate::files::error::{Fault, Outcome};
use crate::files::layout::Grid;
use crate::files::row::{self, Origin, Row};

/// For the formats whose reader holds empty cells too, at 32 bytes each.
pub(super) const MOST_DENSE_CELLS: u64 = 20_000_000;
/// Rows times columns, of those that hold anything.
const MOST_CELLS: usize = 100_000_000;
/// Many cells can share one long string.
const MOST_TEXT_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Sheet {
    cells: Vec<Placed>,
    text: String,
    pub merged: Vec<Dimensions>,
    /// Formulas that were saved without their results.
    pub uncomputed: u64,
}

#[derive(Clone, Copy)]
struct Placed {
    /// Row and column, from 0.
    at: (u32, u32),
    span: (u32, u32),
    origin: Origin,
}

pub(super) fn too_large() -> Fault {
    Fault::input("it spans too many cells. Clear any far from the table, or save it as CSV")
}

impl Sheet {
    /// `width` is that of a format such as `00000`, which shows a number with leading zeros.
    pub fn add(&mut self, at: (u32, u32), value: &Data, width: usize) -> Outcome {
        let (start, text) = (self.text.len(), &mut self.text);
        let _ = match value {
            Data::Empty => Ok(()),
            Data::Int(whole) => write!(text, "{whole:0width$}"),
            Data::Float(real) if real.fract() == 0.0 && real.abs() < 1e18 => {
                write!(text, "{real:0width$}")
            }
            Data::Float(real) => write!(text, "{:?}", without_noise(*real)),
            Data::String(own) | Data::DateTimeIso(own) => text.write_str(row::trimmed(own)),
            Data::DurationIso(own) => match own.parse::<jiff::SignedDuration>() {
                Ok(duration) => write_duration(text, duration.as_secs_f64()),
                Err(_) => text.write_str(own),
            },
            Data::DateTime(moment) => write_moment(text, moment),
            Data::Bool(truth) => write!(text, "{truth}"),
            Data::Error(_) => text.write_str("#N/A"),
        };
        if text.len() > MOST_TEXT_BYTES {
            return Err(too_large());
        }
        let is_number = matches!(value, Data::Int(_) | Data::Float(_));
        let origin = if is_number { Origin::Number } else { Origin::Loose };
        if text.len() > start {
            self.cells.push(Placed { at, span: (start as u32, text.len() as u32), origin });
        }
        Ok(())
    }

    pub fn into_drafts(mut self, job: &mut Job) -> Outcome<Vec<Draft>> {
        self.cells.sort_by_key(|it| it.at);
        let columns: BTreeSet<u32> = self.cells.iter().map(|it| it.at.1).collect();
        let columns = Vec::from_iter(columns);
        let rows: Vec<u32> = self.rows().map(|cells| cells[0].at.0).collect();
        if columns.len() > MOST_COLUMNS {
            return Err(draft::too_wide());
        } else if rows.len() * columns.len() > MOST_CELLS {
            return Err(too_large());
        }
        let (texts, numbers) = self.repeat_merged(&rows)?;

        let (mut grid, mut row) = (Grid::new(Unit::Row), Row::default());
        for cells in self.rows() {
            let place = u64::from(cells[0].at.0) + 1;
            grid.skip_blank_rows(place - row.place - 1);
            row.clear();
            row.place = place;
            for cell in cells {
                row.set(
                    columns.partition_point(|it| *it < cell.at.1),
                    self.text(cell),
                    cell.origin,
                );
            }
            grid.push(job, &mut row)?;
        }
        let mut drafts = grid.finish(job, false)?;
        if let Some(notes) = drafts.first_mut().map(|it| &mut it.notes) {
            let repeated = |seen: &Seen| {
                format!("repeated merged cells in each of their rows ({})", seen.cite(Unit::Row))
            };
            notes.lines.extend(texts.any().then(|| repeated(&texts)));
            let counted = |seen| format!("{}. A sum counts each repeat", repeated(seen));
            notes.doubts.extend(numbers.any().then(|| counted(&numbers)));
            notes.doubts.extend((self.uncomputed > 0).then(|| {
                "has formulas without results, which are NULL. Open it in a spreadsheet and save it"
                    .to_owned()
            }));
        }
        Ok(drafts)
    }

    fn rows(&self) -> impl Iterator<Item = &[Placed]> {
        self.cells.chunk_by(|one, other| one.at.0 == other.at.0)
    }

    fn text(&self, cell: &Placed) -> &str {
        &self.text[cell.span.0 as usize..cell.span.1 as usize]
    }

    /// Downwards only: across, a title would pass for a header. Returns the texts and the numbers.
    fn repeat_merged(&mut self, rows: &[u32]) -> Outcome<(Seen, Seen)> {
        let (mut texts, mut numbers, mut copies) = (Seen::default(), Seen::default(), Vec::new());
        let find = |at| self.cells.binary_search_by_key(&at, |it| it.at).map(|it| self.cells[it]);
        let mut bytes = self.text.len();
        for range in &self.merged {
            let Ok(first) = find(range.start) else { continue };
            let below = rows[rows.partition_point(|it| *it <= range.start.0)..].iter();
            let places = below.take_while(|it| **it <= range.end.0).map(|it| (*it, range.start.1));
            let before = copies.len();
            copies.extend(places.filter(|at| find(*at).is_err()).map(|at| Placed { at, ..first }));
            bytes += (copies.len() - before) * self.text(&first).len();
            if copies.len() as u64 > MOST_DENSE_CELLS || bytes > MOST_TEXT_BYTES {
                return Err(too_large());
            } else if copies.len() > before {
                let seen = if first.origin == Origin::Number { &mut numbers } else { &mut texts };
                seen.add(self.text(&first), u64::from(range.start.0) + 1);
            }
        }
        self.cells.append(&mut copies);
        self.cells.sort_by_key(|it| it.at);
        Ok((texts, numbers))
    }
}

/// A formula leaves 3.3000000000000003 where the sheet shows 3.3, and a question asks for that.
fn without_noise(real: f64) -> f64 {
    let shown = format!("{real:.14e}");
    if shown.contains("0000e") { shown.parse().unwrap_or(real) } else { real }
}

fn write_moment(text: &mut String, moment: &ExcelDateTime) -> std::fmt::Result {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        return write_duration(text, moment.as_f64() * 86_400.0);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    write!(text, "{year:04}-{month:02}-{day:02}")?;
    if (hour, minute, second, millisecond) != (0, 0, 0, 0) {
        write!(text, " {hour:02}:{minute:02}:{second:02}")?;
    }
    if millisecond > 0 { write!(text, ".{millisecond:03}") } else { Ok(()) }
}

/// Also a time of day.
fn write_duration(text: &mut String, seconds: f64) -> std::fmt::Result {
    let (sign, milliseconds) =
        (if seconds < 0.0 { "-" } else { "" }, (seconds.abs() * 1e3).round());
    let (whole, fraction) = (milliseconds as u64 / 1000, milliseconds as u64 % 1000);
    write!(text, "{sign}{:02}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)?;
    if fraction > 0 { write!(text, ".{fraction:03}") } else { Ok(()) }
}
