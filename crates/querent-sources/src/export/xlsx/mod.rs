//! Excel workbooks. Each sheet's XML goes to a working file row by row, and is zipped at the end.

mod cell;
mod disk;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use querent_sql::Value;
use querent_sql::catalog::Kind;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use tokio_util::sync::CancellationToken;

use self::cell::{Cell, Style};
use super::{Notes, Sink};
use crate::ResultColumn;

pub(super) const MOST_COLUMNS: usize = 16_384;
/// The header included.
const MOST_ROWS: u32 = 1_048_576;
/// In characters.
const NARROWEST: usize = 10;
const WIDEST: usize = 50;
/// Several times quicker than the default, for a slightly larger file.
const COMPRESSION_LEVEL: u8 = 2;

pub(super) struct Xlsx {
    file: File,
    folder: PathBuf,
    columns: Vec<ResultColumn>,
    widths: Vec<usize>,
    formats: BTreeMap<Style, Format>,
    /// Holds the sheets that are full.
    workbook: Workbook,
    sheet: Worksheet,
    next_row: u32,
    sheet_bytes: u64,
    room: disk::Room,
    notes: Notes,
}

impl Xlsx {
    pub fn start(file: File, folder: &Path, columns: &[ResultColumn]) -> io::Result<Self> {
        let mut workbook = Workbook::new();
        workbook.set_zip_compression_level(COMPRESSION_LEVEL);
        let mut xlsx = Self {
            sheet: disk::guarded(|| {
                workbook.set_tempdir(folder)?.new_worksheet_with_constant_memory()
            })?,
            workbook,
            file,
            folder: folder.to_owned(),
            columns: columns.to_vec(),
            widths: vec![NARROWEST; columns.len()],
            formats: BTreeMap::new(),
            next_row: 0,
            sheet_bytes: 0,
            room: disk::Room::default(),
            notes: Notes::new(columns),
        };
        disk::guarded(|| xlsx.write_header())?;
        Ok(xlsx)
    }

    fn write_header(&mut self) -> Result<(), XlsxError> {
        let bold = Format::new().set_bold();
        for (index, column) in self.columns.iter().enumerate() {
            let name = Value::Text(column.name.clone());
            let (cell, change) = Cell::of(&name, Kind::Text);
            self.widths[index] = self.widths[index].max(cell.width());
            if let Cell::Text(text) = cell {
                change.inspect(|change| self.notes.about_cell(index, change));
                self.sheet.write_string_with_format(0, index as u16, text, &bold)?;
            }
        }
        self.sheet.set_freeze_panes(1, 0)?;
        (self.next_row, self.sheet_bytes) = (1, 0);
        Ok(())
    }

    fn write_row(&mut self, values: &[Value]) -> Result<(), XlsxError> {
        if self.next_row == MOST_ROWS {
            let next = self.workbook.new_worksheet_with_constant_memory()?;
            self.close_sheet(next)?;
            self.write_header()?;
        }
        let mut is_blank = true;
        for (column, value) in values.iter().enumerate() {
            let (cell, change) = Cell::of(value, self.columns[column].kind);
            change.inspect(|change| self.notes.about_cell(column, change));
            is_blank &= matches!(cell, Cell::Blank);
            self.write_cell(column, cell)?;
        }
        if is_blank {
            // Only a cell with a format is written, and a row with no cell is not.
            let format = format_of(&mut self.formats, Style::Places(0));
            self.sheet.write_blank(self.next_row, 0, format)?;
        }
        self.next_row += 1;
        Ok(())
    }

    fn write_cell(&mut self, column: usize, cell: Cell<'_>) -> Result<(), XlsxError> {
        let bytes = cell.xml_bytes();
        self.room.reserve(&self.folder, bytes)?;
        self.sheet_bytes += bytes;
        self.widths[column] = self.widths[column].max(cell.width());
        let (sheet, row, column) = (&mut self.sheet, self.next_row, column as u16);
        match cell {
            Cell::Blank => Ok(sheet),
            Cell::Boolean(truth) => sheet.write_boolean(row, column, truth),
            Cell::Text(text) => sheet.write_string(row, column, text),
            Cell::Number(number, None) => sheet.write_number(row, column, number),
            Cell::Number(number, Some(style)) => {
                let format = format_of(&mut self.formats, style);
                sheet.write_number_with_format(row, column, number, format)
            }
        }
        .map(drop)
    }

    fn close_sheet(&mut self, next: Worksheet) -> Result<(), XlsxError> {
        for (column, width) in self.widths.iter().enumerate() {
            self.sheet.set_column_width(column as u16, (*width).min(WIDEST) as f64 + 2.0)?;
        }
        // Not every reader takes ZIP64, so it is used only where a sheet may need it.
        if self.sheet_bytes > u32::MAX.into() {
            self.workbook.use_zip_large_file(true);
        }
        self.workbook.push_worksheet(std::mem::replace(&mut self.sheet, next));
        Ok(())
    }
}

impl Sink for Xlsx {
    fn write(&mut self, rows: &[Vec<Value>]) -> io::Result<()> {
        disk::guarded(|| rows.iter().try_for_each(|row| self.write_row(row)))
    }

    fn finish(mut self: Box<Self>, cancel: &CancellationToken) -> io::Result<Notes> {
        disk::guarded(|| {
            self.close_sheet(Worksheet::new())?;
            self.workbook.save_to_writer(disk::Output::new(&self.file, cancel))
        })?;
        let sheets = self.workbook.worksheets().len();
        if sheets > 1 {
            let note = format!("The rows fill {sheets} sheets, because one holds 1,048,576.");
            self.notes.add(note);
        }
        Ok(self.notes)
    }
}

fn format_of(formats: &mut BTreeMap<Style, Format>, style: Style) -> &Format {
    formats.entry(style).or_insert_with(|| Format::new().set_num_format(style.pattern()))
}
