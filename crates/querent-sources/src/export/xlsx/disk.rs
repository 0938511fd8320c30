//! Turns a full disk into an error. `rust_xlsxwriter` panics when a working file cannot be written.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use rust_xlsxwriter::XlsxError;
use tokio_util::sync::CancellationToken;

/// How much is written between two looks at the disk's free space.
const STEP_BYTES: u64 = 1 << 20;

/// Stops before the disk is full.
#[derive(Default)]
pub(super) struct Room {
    left: u64,
}

impl Room {
    pub fn reserve(&mut self, folder: &Path, bytes: u64) -> io::Result<()> {
        if self.left < bytes {
            self.left = STEP_BYTES + bytes;
            // Some network file systems report no size at all.
            let disk = fs4::statvfs(folder).ok().filter(|it| it.total_space() > 0);
            if disk.is_some_and(|it| it.available_space() < 2 * self.left) {
                return Err(ErrorKind::StorageFull.into());
            }
        }
        self.left -= bytes;
        Ok(())
    }
}

/// Catches what `Room` cannot foresee, such as a quota. After an error the workbook is of no use.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, XlsxError>) -> io::Result<T> {
    match crate::panics::contained(work) {
        Ok(Ok(outcome)) => Ok(outcome),
        Ok(Err(
            XlsxError::IoError(error)
            | XlsxError::TempFileError(_, error)
            | XlsxError::ZipError(zip::result::ZipError::Io(error)),
        )) => Err(error),
        Ok(Err(error)) => Err(io::Error::other(error)),
        Err(_) => Err(io::Error::other("the disk refused a working file, as under a quota")),
    }
}

/// The zipped file. Fails when cancelled, which is the only way to stop the library.
pub(super) struct Output<'a> {
    file: &'a File,
    cancel: &'a CancellationToken,
    has_failed: bool,
}

impl<'a> Output<'a> {
    pub fn new(file: &'a File, cancel: &'a CancellationToken) -> Self {
        Self { file, cancel, has_failed: false }
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A dropped zip writer tries to finish, and prints any error to standard error.
        if !self.has_failed {
            let outcome = match self.cancel.is_cancelled() {
                true => Err(io::Error::other("cancelled")),
                false => self.file.write_all(bytes),
            };
            outcome.inspect_err(|_| self.has_failed = true)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
