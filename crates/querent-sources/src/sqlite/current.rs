//! Connects again when another file has taken a database's place.
//!
//! SQLite sees writes to a file that it has open, but goes on reading one that was replaced.

use std::path::Path;

use super::connection::ReadOnlyConnection;
use crate::SourceError;
use crate::schemas::Schema;

pub(super) struct Current {
    files: Vec<Schema>,
    is_imported: bool,
    /// Absent when connecting has failed.
    connection: Option<ReadOnlyConnection>,
    /// Of each file, from just before connecting.
    inodes: Vec<Option<u64>>,
}

impl Current {
    pub fn open(files: Vec<Schema>, is_imported: bool) -> Result<Self, SourceError> {
        let mut current = Self { files, is_imported, connection: None, inodes: Vec::new() };
        current.connection()?;
        Ok(current)
    }

    /// A file that is only gone is still read: its successor may be on the way.
    pub fn connection(&mut self) -> Result<&mut ReadOnlyConnection, SourceError> {
        let inodes = Vec::from_iter(self.files.iter().map(|it| inode(&it.path)));
        if inodes.iter().zip(&self.inodes).any(|(now, then)| now.is_some() && now != then) {
            // Closed first, or it would release the new one's locks on the side files.
            self.connection = None;
        }
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                self.inodes = inodes;
                self.connect()?
            }
        };
        Ok(self.connection.insert(connection))
    }

    fn connect(&self) -> Result<ReadOnlyConnection, SourceError> {
        let connection = ReadOnlyConnection::open(self.files.clone())?;
        if self.is_imported {
            crate::files::register_functions(&connection.sqlite)
                .map_err(|it| connection.explain(it))?;
        }
        Ok(connection)
    }
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::ino(&it))
}

/// Windows lets nobody replace a file that SQLite has open.
#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}
