//! Files in the home folder, which are their owner's alone.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."))
}

/// A folder that exists keeps its mode: it may be the user's own, with other things in it.
fn create_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = folder_of(path);
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(folder)?;
    Ok(folder)
}

/// The file is closed before it gets its name, because closing a file drops every lock that the
/// process holds on it, SQLite's included.
pub(crate) fn create_if_missing(path: &Path) -> io::Result<()> {
    if path.try_exists()? {
        return Ok(());
    }
    let empty = NamedTempFile::new_in(create_folder_of(path)?)?.into_temp_path();
    match empty.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// All or nothing, and on the disk when it returns. A link is followed.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = create_folder_of(&path)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

/// Waits for other processes, and keeps them out until the file is dropped.
pub(crate) fn lock(path: &Path) -> io::Result<File> {
    create_folder_of(path)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    let file = options.write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    Ok(file)
}
