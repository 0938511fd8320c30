//! A file that takes its name only when it is whole.
//!
//! Until then it is locked, so a partial file that nobody has locked is a killed export's.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::ExportError;

const PARTIAL_PREFIX: &str = ".querent-export-";

pub(super) struct Target {
    path: PathBuf,
    folder: PathBuf,
    partial: NamedTempFile,
}

impl Target {
    pub fn create(named: &Path) -> Result<Self, ExportError> {
        let failed = |error: io::Error| ExportError::writing(named, &error);
        // A link stays a link, and the file that it leads to is replaced.
        let path = fs::canonicalize(named).unwrap_or_else(|_| named.to_owned());
        let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let permissions = match fs::metadata(&path) {
            Ok(old) if !old.is_file() => return Err(ExportError::NotAFile(named.to_owned())),
            Ok(old) if old.permissions().readonly() => {
                return Err(failed(io::Error::other("it is read-only")));
            }
            Ok(old) => Some(old.permissions()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(failed(error)),
        };
        sweep(folder);
        let mut builder = tempfile::Builder::new();
        let partial = builder.prefix(PARTIAL_PREFIX).make_in(folder, create_locked);
        let partial = partial.map_err(|error| match error.kind() {
            ErrorKind::NotFound => ExportError::NoFolder(folder.to_owned()),
            _ => failed(error),
        })?;
        if let Some(permissions) = permissions {
            // Some file systems have no permissions to set.
            let _ = partial.as_file().set_permissions(permissions);
        }
        Ok(Self { folder: folder.to_owned(), path, partial })
    }

    pub fn file(&self) -> io::Result<File> {
        self.partial.as_file().try_clone()
    }

    /// Also the place for working files: the system's temporary folder is often held in memory.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn commit(self) -> io::Result<()> {
        self.partial.as_file().sync_all()?;
        self.partial.persist(&self.path)?;
        // The new name must reach the disk too. Not every system lets a folder be opened for that.
        let _ = File::open(&self.folder).and_then(|it| it.sync_all());
        Ok(())
    }
}

fn create_locked(path: &Path) -> io::Result<File> {
    // This leaves the mode to the umask, where `tempfile` would choose 0600.
    let file = File::create_new(path)?;
    // Where the file system has no locks, nothing is swept either.
    if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.try_exists()? {
        // A sweep came before the lock. At this error `tempfile` tries another name.
        return Err(ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

/// What cannot be removed only wastes space.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let random_part = name.to_str().and_then(|it| it.strip_prefix(PARTIAL_PREFIX));
        if random_part.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            && entry.file_type().is_ok_and(|it| it.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
