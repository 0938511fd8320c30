//! Text files, in whichever encoding they were saved.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const LARGEST_BYTES: u64 = 64 << 20;

pub struct TextFile {
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

impl TextFile {
    pub fn read(path: &Path) -> io::Result<Self> {
        fs::File::open(path).and_then(Self::from_reader)
    }

    pub fn from_reader(reader: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if reader.take(LARGEST_BYTES + 1).read_to_end(&mut bytes)? as u64 > LARGEST_BYTES {
            return Err(io::Error::other("it is larger than 64 MB"));
        }
        let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or_else(|| match bytes[..] {
            [1..=255, 0, ..] => (UTF_16LE, 0),
            [0, 1..=255, ..] => (UTF_16BE, 0),
            _ if str::from_utf8(&bytes).is_ok() => (UTF_8, 0),
            _ => (WINDOWS_1252, 0),
        });
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        let text =
            text.ok_or_else(|| io::Error::other(format!("it is not valid {}", encoding.name())))?;
        Ok(Self { text: text.into_owned(), encoding, byte_order_mark: bytes[..mark].to_vec() })
    }

    /// Saves other text the way this file was saved, or as UTF-8 where its encoding cannot hold it.
    pub fn replace(&self, path: &Path, text: &str) -> io::Result<()> {
        let mut bytes = self.byte_order_mark.clone();
        match self.encoding.encode(text) {
            _ if self.encoding == UTF_16LE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes))
            }
            _ if self.encoding == UTF_16BE => {
                bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes))
            }
            (encoded, _, false) => bytes.extend(&*encoded),
            (_, _, true) => bytes.extend(text.as_bytes()),
        }
        write_whole(path, &bytes)
    }
}

/// Leaves the old file or the new one, never half of either.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let create = |name: &Path| fs::File::create_new(name);
    let mut partial =
        tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    existing.map(|it| partial.as_file().set_permissions(it.permissions())).transpose()?;
    partial.write_all(bytes)?;
    partial.persist(&target).map(drop).map_err(|error| error.error)
}

/// In words, without the system's number for it.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((words, _)) => words.to_lowercase(),
        None => text,
    }
}
