//! Rows on disk, between being read and being typed. The file has no name, so it cannot be left.
//!
//! A row is its number of cells, each cell's length and origin, and then their text.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::row::{Cell, Origin, Row};

const BUFFER_BYTES: usize = 256 << 10;
const ORIGINS: [Origin; 4] = [Origin::Loose, Origin::Exact, Origin::Number, Origin::Text];

pub(super) struct Spool {
    file: BufWriter<File>,
    position: u64,
}

pub(super) struct Replay {
    file: BufReader<File>,
    heads: Vec<u8>,
    text: Vec<u8>,
}

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(BUFFER_BYTES, tempfile::tempfile_in(folder)?);
        Ok(Self { file, position: 0 })
    }

    /// Where the next row will be.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// Each cell must be under a gigabyte.
    pub fn write(&mut self, row: &Row) -> io::Result<()> {
        self.put(&(row.width() as u32).to_le_bytes())?;
        for cell in row.cells() {
            self.put(&((cell.text.len() as u32) << 2 | cell.origin as u32).to_le_bytes())?;
        }
        row.cells().try_for_each(|cell| self.put(cell.text.as_bytes()))
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    pub fn replay(self) -> io::Result<Replay> {
        let file = BufReader::with_capacity(BUFFER_BYTES, self.file.into_inner()?);
        Ok(Replay { file, heads: Vec::new(), text: Vec::new() })
    }
}

impl Replay {
    pub fn seek(&mut self, position: u64) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(position)).map(drop)
    }

    pub fn next_row(&mut self) -> io::Result<impl Iterator<Item = Cell<'_>>> {
        let mut width = [0; 4];
        self.file.read_exact(&mut width)?;
        self.heads.resize(4 * u32::from_le_bytes(width) as usize, 0);
        self.file.read_exact(&mut self.heads)?;
        let heads = self.heads.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it) as usize);
        self.text.resize(heads.clone().map(|head| head >> 2).sum(), 0);
        self.file.read_exact(&mut self.text)?;
        let mut rest = str::from_utf8(&self.text).map_err(io::Error::other)?;
        Ok(heads.map(move |head| {
            let text;
            (text, rest) = rest.split_at(head >> 2);
            Cell { text, origin: ORIGINS[head & 3] }
        }))
    }
}
