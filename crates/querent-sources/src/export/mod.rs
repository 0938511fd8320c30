//! Writes a whole result to a file, in bounded memory.
//!
//! A value that a format cannot hold exactly is written as text, and whatever changes on the way is
//! told in a note.

mod cells;
mod csv;
mod error;
mod json;
mod notes;
mod parquet;
mod run;
mod target;
mod xlsx;

use std::io;
use std::path::{Path, PathBuf};

use querent_sql::Value;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

pub use self::csv::csv_text;
pub use self::error::ExportError;
use self::notes::Notes;
pub use self::run::{query, rows};
use self::target::Target;
use crate::{ResultColumn, Rows};

const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Csv,
    Json,
    Xlsx,
    Parquet,
}

impl FileFormat {
    pub fn of(path: &Path) -> Result<Self, ExportError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            Some("xlsx") => Ok(Self::Xlsx),
            Some("parquet") => Ok(Self::Parquet),
            _ => Err(ExportError::UnknownFormat(path.to_owned())),
        }
    }
}

#[derive(Serialize, Clone, Debug)]
pub struct Written {
    pub path: PathBuf,
    pub rows: u64,
    /// What the format could not hold as it was.
    pub notes: Vec<String>,
}

/// One format's writer.
trait Sink: Send {
    fn write(&mut self, rows: &[Vec<Value>]) -> io::Result<()>;
    /// May give up with any error once `cancel` fires.
    fn finish(self: Box<Self>, cancel: &CancellationToken) -> io::Result<Notes>;
}

/// Blocks. Until `finish` succeeds, a file already at the path stays as it is.
pub struct Writer {
    path: PathBuf,
    format: FileFormat,
    /// Made when the first batch brings the columns.
    sink: Option<Box<dyn Sink>>,
    target: Target,
    rows: u64,
    has_failed: bool,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self, ExportError> {
        let (format, target) = (FileFormat::of(path)?, Target::create(path)?);
        Ok(Self { path: path.to_owned(), format, sink: None, target, rows: 0, has_failed: false })
    }

    /// Call it at least once, with the same columns each time.
    pub fn write(&mut self, batch: &Rows) -> Result<(), ExportError> {
        let outcome = self.append(batch);
        self.has_failed |= outcome.is_err();
        outcome
    }

    pub fn finish(self, cancel: &CancellationToken) -> Result<Written, ExportError> {
        let Self { path, sink, target, rows, has_failed, .. } = self;
        let sink = sink.filter(|_| !has_failed).ok_or(ExportError::Incomplete(path.clone()))?;
        let notes = sink.finish(cancel);
        if cancel.is_cancelled() {
            return Err(ExportError::Cancelled);
        }
        let notes = notes.and_then(|notes| target.commit().map(|()| notes.into_lines()));
        Ok(Written { notes: notes.map_err(|it| ExportError::writing(&path, &it))?, path, rows })
    }

    fn append(&mut self, batch: &Rows) -> Result<(), ExportError> {
        let sink = match self.sink.take() {
            Some(sink) => sink,
            None => self.start(&batch.columns)?,
        };
        let written = self.sink.insert(sink).write(&batch.rows);
        written.map_err(|error| ExportError::writing(&self.path, &error))?;
        self.rows += batch.rows.len() as u64;
        Ok(())
    }

    fn start(&self, columns: &[ResultColumn]) -> Result<Box<dyn Sink>, ExportError> {
        if columns.is_empty() {
            return Err(ExportError::NoColumns);
        }
        if self.format == FileFormat::Xlsx && columns.len() > xlsx::MOST_COLUMNS {
            return Err(ExportError::TooManyColumns(columns.len()));
        }
        self.sink_for(columns).map_err(|error| ExportError::writing(&self.path, &error))
    }

    fn sink_for(&self, columns: &[ResultColumn]) -> io::Result<Box<dyn Sink>> {
        let (file, folder) = (self.target.file()?, self.target.folder());
        Ok(match self.format {
            FileFormat::Csv => Box::new(csv::Csv::start(file, columns)?),
            FileFormat::Json => Box::new(json::Json::start(file, columns)?),
            FileFormat::Xlsx => Box::new(xlsx::Xlsx::start(file, folder, columns)?),
            FileFormat::Parquet => Box::new(parquet::Parquet::start(file, folder, columns)?),
        })
    }
}
