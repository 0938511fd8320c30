//! Text from files and standard input, with failures in the command line's words.

use std::io;
use std::path::Path;

pub use querent_agent::text_file::cause;
use querent_agent::text_file::{self, TextFile};

use crate::exit::Failure;

/// The argument itself, or standard input for `-`.
pub async fn argument(given: String) -> Result<String, Failure> {
    if given != "-" {
        return Ok(given);
    }
    let read = tokio::task::spawn_blocking(|| TextFile::from_reader(io::stdin().lock())).await;
    let file = read.map_err(io::Error::other).flatten();
    Ok(file.map_err(|error| Failure::usage(format!("cannot read standard input: {error}")))?.text)
}

pub fn read(path: &Path) -> Result<TextFile, Failure> {
    TextFile::read(path).map_err(|error| {
        Failure::new(format!("cannot read {}: {}. Check the path", path.display(), cause(&error)))
    })
}

pub fn replace(file: &TextFile, path: &Path, text: &str) -> Result<(), Failure> {
    file.replace(path, text).map_err(|error| unwritable(path, &error))
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    text_file::write_whole(path, bytes).map_err(|error| unwritable(path, &error))
}

pub fn unwritable(path: &Path, error: &io::Error) -> Failure {
    let (path, cause) = (path.display(), cause(error));
    Failure::new(format!("cannot write {path}: {cause}. Check the folder and its free space"))
}
