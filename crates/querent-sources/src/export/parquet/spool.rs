//! Values in a working file that has no name, and so cannot be left behind.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::Path;

use querent_sql::Value;

use crate::export::BUFFER_BYTES;

/// How much is read back at a time.
const CHUNK_BYTES: usize = 2 << 20;

const NULL: u8 = 0;
const BOOLEAN: u8 = 1;
const INTEGER: u8 = 2;
const REAL: u8 = 3;
const DECIMAL: u8 = 4;
const TEXT: u8 = 5;
const BINARY: u8 = 6;

pub(super) struct Spool(BufWriter<File>);

impl Spool {
    pub fn create(folder: &Path) -> io::Result<Self> {
        Ok(Self(BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(folder)?)))
    }

    pub fn push(&mut self, value: &Value) -> io::Result<()> {
        match value {
            Value::Null => self.put(NULL, &[]),
            Value::Boolean(truth) => self.put(BOOLEAN, &[u8::from(*truth)]),
            Value::Integer(number) => self.put(INTEGER, &number.to_le_bytes()),
            Value::Real(number) => self.put(REAL, &number.to_le_bytes()),
            Value::Decimal(digits) => self.put_counted(DECIMAL, digits.as_bytes()),
            Value::Text(text) => self.put_counted(TEXT, text.as_bytes()),
            Value::Binary(bytes) => self.put_counted(BINARY, bytes),
        }
    }

    pub fn rewind(self) -> io::Result<Spooled> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        Ok(Spooled(BufReader::with_capacity(BUFFER_BYTES, file)))
    }

    fn put(&mut self, tag: u8, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(&[tag])?;
        self.0.write_all(bytes)
    }

    fn put_counted(&mut self, tag: u8, bytes: &[u8]) -> io::Result<()> {
        let too_long = |_| io::Error::other("a value is longer than Parquet's limit of 2 GB");
        self.put(tag, &i32::try_from(bytes.len()).map_err(too_long)?.to_le_bytes())?;
        self.0.write_all(bytes)
    }
}

pub(super) struct Spooled(BufReader<File>);

impl Spooled {
    /// The next rows, column by column.
    pub fn next_columns(&mut self, width: usize) -> io::Result<Option<Vec<Vec<Value>>>> {
        let (mut columns, mut bytes) = (vec![Vec::new(); width], 0);
        while bytes < CHUNK_BYTES && !self.0.fill_buf()?.is_empty() {
            for column in &mut columns {
                let value = self.value()?;
                bytes += value.bytes();
                column.push(value);
            }
        }
        Ok((bytes > 0).then_some(columns))
    }

    fn value(&mut self) -> io::Result<Value> {
        Ok(match self.fixed()? {
            [NULL] => Value::Null,
            [BOOLEAN] => Value::Boolean(self.fixed()? == [1]),
            [INTEGER] => Value::Integer(i64::from_le_bytes(self.fixed()?)),
            [REAL] => Value::Real(f64::from_le_bytes(self.fixed()?)),
            [DECIMAL] => Value::Decimal(self.text()?),
            [TEXT] => Value::Text(self.text()?),
            [BINARY] => Value::Binary(self.counted()?),
            _ => return Err(ErrorKind::InvalidData.into()),
        })
    }

    fn fixed<const LENGTH: usize>(&mut self) -> io::Result<[u8; LENGTH]> {
        let mut bytes = [0; LENGTH];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn counted(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; u32::from_le_bytes(self.fixed()?) as usize];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn text(&mut self) -> io::Result<String> {
        String::from_utf8(self.counted()?).map_err(io::Error::other)
    }
}
