//! Backing a store up, restoring one, and moving one from SQLite to PostgreSQL.
//!
//! A backup is itself a SQLite store, so all three are one copy from a store to another.

mod copy;
mod layout;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, OpenFlags};
use secrecy::SecretString;
use tempfile::{NamedTempFile, TempPath};

use crate::backend::Backend;
use crate::{FORMAT_VERSION, KeyPlace, Store, StoreError, StoreSettings, home, migrations};

const RESTORE_LOCK: &str = "restore.lock";
const RESTORING: &str = ".querent-restoring-";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Copied {
    /// A path, or a URL without its password.
    pub from: String,
    pub to: String,
    pub rows: u64,
    /// Where this process looks for the key, which is never copied.
    pub key_place: KeyPlace,
    /// How many of the secrets are under a key that is not there.
    pub locked_secrets: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("there is no store in {0} yet. Check --home, or give --store")]
    NoStore(PathBuf),
    #[error("{0} exists already, and was left as it is. Remove it, or choose another name")]
    Exists(PathBuf),
    #[error("cannot write {path}: {cause}. Check its folder, its permissions and the free space")]
    Unwritable { path: PathBuf, cause: String },
    #[error("cannot restore {path}: {cause}. Nothing was changed")]
    Unfit { path: PathBuf, cause: String },
    #[error(
        "the store {0} is not empty, and was left as it is. Give --replace to delete what it holds"
    )]
    NotEmpty(String),
    #[error(
        "only SQLite state is moved, and --store names PostgreSQL. Leave --store out, or back that \
         store up and restore it elsewhere"
    )]
    NotSqlite,
    #[error("the store moves to PostgreSQL. Give a URL: postgres://USER:PASSWORD@HOST/DATABASE")]
    NotPostgres,
    #[error(
        "{table} has {expected} rows, and its copy had {found}. Nothing was changed. Try again, and \
         report it if it repeats"
    )]
    Miscounted { table: String, expected: u64, found: u64 },
}

impl Store {
    /// Writes the store as it is at one moment. The file gets its name only when it is whole.
    pub async fn back_up(settings: &StoreSettings, path: &Path) -> Result<Copied, StoreError> {
        let unwritable = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => BackupError::Exists(path.to_owned()),
            kind => BackupError::Unwritable { path: path.to_owned(), cause: kind.to_string() },
        };
        if path.symlink_metadata().is_ok() {
            return Err(BackupError::Exists(path.to_owned()).into());
        }
        let store = Self::open_existing(settings).await?;
        let partial = partial_file(home::folder_of(path), ".querent-").map_err(unwritable)?;
        let rows = {
            let backup = Backend::sqlite(partial.to_path_buf())?;
            migrations::upgrade(&backup).await?;
            copy::all(&store.backend, &backup, true).await?
        };
        partial.persist_noclobber(path).map_err(|failure| unwritable(failure.error))?;
        if cfg!(unix) {
            File::open(home::folder_of(path)).and_then(|it| it.sync_all()).map_err(unwritable)?;
        }
        store.copied(&store.backend, path.display(), rows).await
    }

    /// Reads the backup through before it opens the store, and never changes it.
    pub async fn restore(
        settings: &StoreSettings,
        path: &Path,
        replaces: bool,
    ) -> Result<Copied, StoreError> {
        let unfit = |cause: String| BackupError::Unfit { path: path.to_owned(), cause };
        let lock_path = settings.home.join(RESTORE_LOCK);
        let staging = tokio::task::spawn_blocking(move || staging_file(&lock_path)).await;
        let staging = staging.map_err(|cause| StoreError::file(&settings.home, cause))?;
        let (_lock, partial) = staging.map_err(|cause| StoreError::file(&settings.home, cause))?;
        let (from, to) = (path.to_owned(), partial.to_path_buf());
        let copying = tokio::task::spawn_blocking(move || copy_checked(&from, &to)).await;
        copying.map_err(|cause| StoreError::file(path, cause))?.map_err(unfit)?;

        let backup = Backend::sqlite(partial.to_path_buf())?;
        migrations::upgrade(&backup).await?;
        let store = Self::open(settings).await?;
        let rows = copy::all(&backup, &store.backend, replaces).await?;
        store.copied(path.display(), &store.backend, rows).await
    }

    /// Leaves the SQLite file as it is.
    pub async fn move_to(
        settings: &StoreSettings,
        url: SecretString,
        replaces: bool,
    ) -> Result<Copied, StoreError> {
        if settings.url.is_some() {
            return Err(BackupError::NotSqlite.into());
        }
        let old = Self::open_existing(settings).await?;
        let new = match Self::open(&StoreSettings { url: Some(url), ..settings.clone() }).await {
            Err(StoreError::NotPostgres) => Err(BackupError::NotPostgres.into()),
            outcome => outcome,
        }?;
        let rows = copy::all(&old.backend, &new.backend, replaces).await?;
        new.copied(&old.backend, &new.backend, rows).await
    }

    async fn open_existing(settings: &StoreSettings) -> Result<Self, StoreError> {
        let store = Self::open_if_present(settings).await?;
        Ok(store.ok_or_else(|| BackupError::NoStore(settings.home.clone()))?)
    }

    async fn copied(
        &self,
        from: impl ToString,
        to: impl ToString,
        rows: u64,
    ) -> Result<Copied, StoreError> {
        let (from, to, key_place) = (from.to_string(), to.to_string(), self.key_place());
        Ok(Copied { from, to, rows, key_place, locked_secrets: self.locked_secrets().await? })
    }
}

/// Readable by its owner alone.
fn partial_file(folder: &Path, prefix: &str) -> io::Result<TempPath> {
    NamedTempFile::with_prefix_in(prefix, folder).map(NamedTempFile::into_temp_path)
}

/// The lock, and a file beside it. Restores take turns, so any other copy there is a killed one's.
fn staging_file(lock_path: &Path) -> io::Result<(File, TempPath)> {
    let (lock, folder) = (home::lock(lock_path)?, home::folder_of(lock_path));
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(RESTORING) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok((lock, partial_file(folder, RESTORING)?))
}

/// Through SQLite, which also reads a log that lies beside the file. An `Err` is the cause and its fix.
fn copy_checked(from: &Path, to: &Path) -> Result<(), String> {
    const DAMAGED: &str = "it is damaged or cut short. Use another backup";
    const FOREIGN: &str = "it is not a backup of a store. Give what `querent store backup` wrote";
    let explain = |error: rusqlite::Error| match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt) => DAMAGED.to_owned(),
        Some(ErrorCode::NotADatabase) => FOREIGN.to_owned(),
        Some(ErrorCode::DiskFull) => "there is no room for a copy in --home. Free some".to_owned(),
        _ => format!("{error}. Check the path and its permissions"),
    };
    let absolute = |path| std::path::absolute(path).map_err(|error| error.kind().to_string());
    if !from.is_file() {
        return Err("there is no such file. Check the path".to_owned());
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
    let backup = rusqlite::Connection::open_with_flags(absolute(from)?, flags).map_err(explain)?;
    let verdict = backup.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0));
    if verdict.map_err(explain)? != "ok" {
        return Err(DAMAGED.to_owned());
    }
    match backup.query_row("SELECT MAX(version) FROM store_migrations", [], |row| row.get(0)) {
        Ok(1..=FORMAT_VERSION) => {}
        Ok(version @ 1..) => {
            return Err(format!(
                "it has format {version}, and this Querent knows up to {FORMAT_VERSION}. Upgrade \
                 Querent"
            ));
        }
        _ => return Err(FOREIGN.to_owned()),
    }
    let to = absolute(to)?;
    backup.execute("VACUUM INTO ?1", [to.to_string_lossy()]).map(drop).map_err(explain)
}
