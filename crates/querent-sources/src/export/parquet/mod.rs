//! Parquet. A column's type must suit its last value as well as its first, so the rows are spooled
//! while their types are learned, and encoded afterwards.

mod arrays;
mod spool;
mod survey;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use querent_sql::Value;
use tokio_util::sync::CancellationToken;

use self::spool::Spool;
use self::survey::Survey;
use super::{Notes, Sink};
use crate::ResultColumn;

/// A row group stays in memory until it is whole.
const ROW_GROUP_BYTES: usize = 16 << 20;
/// A column's dictionary takes memory even when empty, so a wide result goes without.
const MOST_DICTIONARIES: usize = 100;

pub(super) struct Parquet {
    file: File,
    spool: Spool,
    surveys: Vec<Survey>,
    notes: Notes,
}

impl Parquet {
    pub fn start(file: File, folder: &Path, columns: &[ResultColumn]) -> io::Result<Self> {
        let surveys = columns.iter().map(|it| Survey::new(it.kind)).collect();
        Ok(Self { file, spool: Spool::create(folder)?, surveys, notes: Notes::new(columns) })
    }

    fn schema(&mut self) -> Schema {
        let mut fields = Vec::new();
        for (column, name) in self.notes.unique_names().into_iter().enumerate() {
            let (data_type, change) = self.surveys[column].conclusion();
            change.inspect(|change| self.notes.about_column(column, change));
            fields.push(Field::new(name, data_type, true));
        }
        Schema::new(fields)
    }
}

impl Sink for Parquet {
    fn write(&mut self, rows: &[Vec<Value>]) -> io::Result<()> {
        for row in rows {
            for (survey, value) in self.surveys.iter_mut().zip(row) {
                survey.see(value);
                self.spool.push(value)?;
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, cancel: &CancellationToken) -> io::Result<Notes> {
        let schema = Arc::new(self.schema());
        let width = schema.fields().len();
        // Indexes of pages would be held until the end, and grow with the file.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(width <= MOST_DICTIONARIES)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .build();
        let writer = ArrowWriter::try_new(self.file, Arc::clone(&schema), Some(properties));
        let mut writer = writer.map_err(io_error)?;
        let mut spooled = self.spool.rewind()?;
        while let Some(columns) = spooled.next_columns(width)? {
            if cancel.is_cancelled() {
                return Err(io::Error::other("cancelled"));
            }
            let typed = schema.fields().iter().zip(&columns);
            let arrays = typed.map(|(field, values)| arrays::array(field.data_type(), values));
            let batch = arrays
                .collect::<Result<_, _>>()
                .and_then(|arrays| RecordBatch::try_new(Arc::clone(&schema), arrays));
            writer.write(&batch.map_err(io::Error::other)?).map_err(io_error)?;
            if writer.memory_size() >= ROW_GROUP_BYTES {
                writer.flush().map_err(io_error)?;
            }
        }
        writer.close().map_err(io_error)?;
        Ok(self.notes)
    }
}

fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    }
}
