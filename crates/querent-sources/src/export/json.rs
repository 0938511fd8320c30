//! JSON: an array of objects, one to a line.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use querent_sql::Value;
use tokio_util::sync::CancellationToken;

use super::{BUFFER_BYTES, Notes, Sink};
use crate::ResultColumn;

pub(super) struct Json {
    file: BufWriter<File>,
    /// What comes before each column's value, such as `,"total":`.
    keys: Vec<String>,
    has_rows: bool,
    notes: Notes,
}

impl Json {
    pub fn start(file: File, columns: &[ResultColumn]) -> io::Result<Self> {
        let mut notes = Notes::new(columns);
        let key = |(column, name): (usize, String)| {
            format!("{}{}:", if column == 0 { "" } else { "," }, serde_json::Value::from(name))
        };
        let keys = notes.unique_names().into_iter().enumerate().map(key).collect();
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        file.write_all(b"[")?;
        Ok(Self { file, keys, has_rows: false, notes })
    }
}

impl Sink for Json {
    fn write(&mut self, rows: &[Vec<Value>]) -> io::Result<()> {
        for row in rows {
            self.file.write_all(if self.has_rows { b",\n{" } else { b"\n{" })?;
            self.has_rows = true;
            for (key, value) in self.keys.iter().zip(row) {
                self.file.write_all(key.as_bytes())?;
                serde_json::to_writer(&mut self.file, value)?;
            }
            self.file.write_all(b"}")?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &CancellationToken) -> io::Result<Notes> {
        self.file.write_all(if self.has_rows { b"\n]\n" } else { b"]\n" })?;
        self.file.flush()?;
        Ok(self.notes)
    }
}
