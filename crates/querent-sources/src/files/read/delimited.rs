//! CSV, TSV and their kin.

use super::split::{self, Split};
use super::text::Text;
use super::{Contents, separator};
use crate::files::draft::{Job, LARGEST_CELL_BYTES, Unit};
use crate::files::error::{Fault, Outcome};
use crate::files::inputs::{Format, Input};
use crate::files::layout::Grid;
use crate::files::row::Row;

pub(super) fn read(job: &mut Job, input: &Input) -> Outcome<Contents> {
    let mut text = Text::open(job, &input.path)?;
    // The header of a wide file may be longer than one window.
    while !text.is_complete && text.rest().len() < 4 << 20 && text.rest().lines().nth(5).is_none() {
        text.read_more(job)?;
    }
    let announced = take_announced_separator(&mut text);
    let has_tabs = input.format == Format::Tabbed && text.rest().contains('\t');
    let given =
        job.options.separator.map(|it| it as u8).or(announced).or(has_tabs.then_some(b'\t'));
    let titles = job.options.header_row.unwrap_or(0).saturating_sub(text.line as usize);
    let start = text.rest().splitn(titles + 1, '\n').last().unwrap_or_default();
    let style = separator::style(start, text.is_complete, given);

    let (mut grid, mut row, mut is_unterminated) = (Grid::new(Unit::Line), Row::default(), false);
    // DOS ended its files with this character.
    while !(text.is_complete && matches!(text.rest(), "" | "\u{1a}")) {
        match split::record(text.rest(), text.is_complete, style, &mut row) {
            Split::Record { bytes } => {
                is_unterminated = !text.rest()[..bytes].ends_with(['\n', '\r']);
                row.place = text.line;
                text.consume(bytes);
                grid.push(job, &mut row)?;
            }
            Split::Unfinished if text.is_complete => {
                return Err(Fault::Input(format!(
                    "it ends inside a quote that opens in line {}, so it is truncated or that \
                     quote is a stray. Download it again, or close the quote",
                    text.line
                )));
            }
            Split::Unfinished if text.rest().len() > LARGEST_CELL_BYTES => {
                return Err(Fault::Input(format!(
                    "the row in line {} is longer than 64 MB. Look for a quote that is not closed",
                    text.line
                )));
            }
            Split::Unfinished => text.read_more(job)?,
        }
    }
    let mut contents = Contents {
        drafts: grid.finish(job, is_unterminated)?,
        has_semicolons: style.separator == b';',
        ..Contents::default()
    };
    text.report(job, &mut contents.notes);
    let inferred = [(b';', "semicolons"), (b'\t', "tabs"), (b'|', "vertical bars")];
    if let Some((_, name)) = inferred.iter().find(|it| it.0 == style.separator && given.is_none()) {
        contents.notes.lines.push(format!("split at {name}"));
    }
    Ok(contents)
}

/// Excel's `sep=;` line.
fn take_announced_separator(text: &mut Text) -> Option<u8> {
    let length = text.rest().find(['\r', '\n'])?;
    let separator = match text.rest()[..length].trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => *separator,
        _ => return None,
    };
    text.consume(length);
    Some(separator)
}
