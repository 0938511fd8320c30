//! Files that grow by one JSON object a line, and that a kill may leave with half of one.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Passes over lines that were cut short. The error is the number of a line that is something else.
pub fn parse<T: DeserializeOwned>(content: &[u8]) -> Result<Vec<T>, usize> {
    let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    let mut items = Vec::new();
    for (place, line) in content.split(|it| *it == b'\n').enumerate() {
        match serde_json::from_slice(line) {
            Ok(item) => items.push(item),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(error) if error.is_eof() && !items.is_empty() => {}
            Err(_) => return Err(place + 1),
        }
    }
    Ok(items)
}

/// For a file that holds `content`. A new one is for its owner alone, since it may quote the data.
pub fn open_to_append(path: &Path, content: &[u8]) -> io::Result<File> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).append(true).open(path)?;
    if content.last().is_some_and(|it| *it != b'\n') {
        file.write_all(b"\n")?;
    }
    Ok(file)
}

pub fn append(file: &mut File, item: &impl Serialize) -> io::Result<()> {
    file.write_all((serde_json::to_string(item)? + "\n").as_bytes())
}
