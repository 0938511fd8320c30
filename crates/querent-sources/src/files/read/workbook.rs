//! Excel and OpenDocument workbooks. One sheet at a time is held in memory.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{
    Data, DataRef, Dimensions, Ods, Range, Reader, SheetType, SheetVisible, Style, Xls, XlsError,
    XlsOptions, Xlsb, Xlsx, XlsxError,
};

use super::sheet::{self, MOST_DENSE_CELLS, Sheet};
use super::{Contents, archive, contained, ods};
use crate::files::draft::{Draft, Job};
use crate::files::error::{Fault, Outcome};
use crate::files::names;

type Stream = BufReader<File>;

pub(super) fn read_zipped(job: &mut Job, path: &Path) -> Outcome<Contents> {
    let mut archive = archive::open_checked(job, path)?;
    let has = |name: &str| archive.file_names_raw().any(|it| it.ends_with(name.as_bytes()));
    if has("workbook.bin") {
        sheets(job, Xlsb::new(open(path)?).map_err(Fault::damaged)?, xlsb_sheet)
    } else if has("content.xml") {
        let merged = ods::merged_ranges(&mut archive)?;
        sheets(job, Ods::new(open(path)?).map_err(Fault::damaged)?, |_, book, name| {
            let place = book.sheet_names().iter().position(|it| it == name);
            let merged = place.and_then(|it| merged.get(it)).cloned().unwrap_or_default();
            dense_sheet(&book.worksheet_range(name).map_err(Fault::damaged)?, merged)
        })
    } else if has("Content_Types].xml") {
        sheets(job, Xlsx::new(open(path)?).map_err(Fault::damaged)?, xlsx_sheet)
    } else {
        Err(Fault::input("it is a zip archive, and not a workbook. Unpack it first"))
    }
}

/// A newer workbook with a password comes in the same kind of container.
pub(super) fn read_xls(job: &mut Job, path: &Path) -> Outcome<Contents> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_DENSE_CELLS as usize;
    let is_protected = matches!(Xlsx::new(open(path)?), Err(XlsxError::Password));
    let book = Xls::new_with_options(open(path)?, options).map_err(|error| match error {
        _ if is_protected || matches!(error, XlsError::Password) => {
            Fault::input("it is protected by a password. Save a copy without one")
        }
        XlsError::CellLimitExceeded { .. } => sheet::too_large(),
        error => Fault::damaged(error),
    })?;
    sheets(job, book, |_, book, name| {
        let merged = book.merge_cells_by_sheet_name(name).map_err(Fault::damaged)?;
        dense_sheet(&book.worksheet_range(name).map_err(Fault::damaged)?, merged)
    })
}

fn open(path: &Path) -> Outcome<Stream> {
    File::open(path).map(BufReader::new).map_err(Fault::unreadable)
}

fn sheets<Book: Reader<Stream>>(
    job: &mut Job,
    mut book: Book,
    read: impl Fn(&Job, &mut Book, &str) -> Outcome<Sheet>,
) -> Outcome<Contents> {
    let (mut contents, mut empty, mut first_cause) = (Contents::default(), Vec::new(), None);
    let listed = book.sheets_metadata().to_owned();
    for sheet in listed.into_iter().filter(|it| it.typ == SheetType::WorkSheet) {
        let name = sheet.name;
        match contained(|| read(job, &mut book, &name)?.into_drafts(job)) {
            Ok(drafts) if drafts.is_empty() => empty.push(name),
            Ok(drafts) => {
                if sheet.visible != SheetVisible::Visible {
                    contents.notes.lines.push(format!("read the hidden sheet {name:?}"));
                }
                let named = |draft| Draft { part: Some(name.clone()), ..draft };
                contents.drafts.extend(drafts.into_iter().map(named));
            }
            Err(Fault::Input(cause)) => {
                contents.notes.doubts.push(format!("the sheet {name:?} is left out: {cause}"));
                first_cause.get_or_insert(format!("in the sheet {name:?}, {cause}"));
            }
            Err(fault) => return Err(fault),
        }
    }
    if !empty.is_empty() {
        contents.notes.lines.push(format!("skipped empty sheets: {}", names::few(&empty)));
    }
    first_cause
        .filter(|_| contents.drafts.is_empty())
        .map_or(Ok(contents), |it| Err(Fault::Input(it)))
}

fn xlsx_sheet(job: &Job, book: &mut Xlsx<Stream>, name: &str) -> Outcome<Sheet> {
    let (mut sheet, mut has_empty_cells) = (Sheet::default(), false);
    let mut cells = book.worksheet_cells_reader(name).map_err(Fault::damaged)?;
    let widths: Vec<usize> = cells.styles().iter().map(padded_width).collect();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Fault::damaged)? {
        look_for_cancel(job, cell.get_position())?;
        let value = Data::from(cell.get_value().clone());
        has_empty_cells |= value == Data::Empty;
        sheet.add(cell.get_position(), &value, widths.get(style).copied().unwrap_or(0))?;
    }
    drop(cells);
    if has_empty_cells {
        let mut cells = book.worksheet_cells_reader(name).map_err(Fault::damaged)?;
        while let Ok(Some(cell)) = cells.next_cell_with_formula_metadata() {
            look_for_cancel(job, cell.pos)?;
            sheet.uncomputed += u64::from(cell.formula.is_some() && cell.value == DataRef::Empty);
        }
    }
    sheet.merged = book.merge_cells_by_sheet_name(name).map_err(Fault::damaged)?;
    Ok(sheet)
}

fn xlsb_sheet(job: &Job, book: &mut Xlsb<Stream>, name: &str) -> Outcome<Sheet> {
    let mut sheet = Sheet::default();
    sheet.merged = book.merge_cells_by_sheet_name(name).map_err(Fault::damaged)?;
    let mut cells = book.worksheet_cells_reader(name).map_err(Fault::damaged)?;
    while let Some(cell) = cells.next_cell().map_err(Fault::damaged)? {
        look_for_cancel(job, cell.get_position())?;
        sheet.add(cell.get_position(), &cell.get_value().clone().into(), 0)?;
    }
    Ok(sheet)
}

fn dense_sheet(range: &Range<Data>, merged: Vec<Dimensions>) -> Outcome<Sheet> {
    let (mut sheet, (top, left)) = (Sheet::default(), range.start().unwrap_or_default());
    sheet.merged = merged;
    for (row, column, value) in range.used_cells() {
        sheet.add((top + row as u32, left + column as u32), value, 0)?;
    }
    Ok(sheet)
}

fn look_for_cancel(job: &Job, (row, _): (u32, u32)) -> Outcome {
    if row.is_multiple_of(64) { job.check_cancelled() } else { Ok(()) }
}

/// Five for the format `00000`, in which Excel shows a postal code.
fn padded_width(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |it| &it.format_code);
    if code.len() <= 32 && code.bytes().all(|it| it == b'0') { code.len() } else { 0 }
}
