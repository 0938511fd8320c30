//! What can go wrong with the store. Every message names the cause and the fix, and no secret.

use std::path::PathBuf;

use querent_sources::SourceError;

use crate::{BackupError, FORMAT_VERSION, KeyPlace};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("a source named `{0}` exists already. Choose another name, or edit that source")]
    NameTaken(String),
    #[error("the source `{0}` has been removed. `querent source list` shows the others")]
    Removed(String),
    #[error(
        "the conversation `{name}` is about another source, {source_name}. Give that as --db, or \
         choose another --conversation"
    )]
    ConversationElsewhere { name: String, source_name: String },
    #[error("the conversation `{0}` was removed meanwhile. Ask again")]
    ConversationRemoved(String),
    #[error("the uploaded files were replaced or removed meanwhile. Try again")]
    UploadGone,
    #[error(transparent)]
    Backup(#[from] BackupError),
    #[error("the store cannot hold text with a NUL character in it. Take that out")]
    NulInText,

    #[error("a user named `{0}` exists already. Choose another name, or edit that user")]
    UserNameTaken(String),
    #[error("that user was removed meanwhile")]
    UserRemoved,
    #[error("{0} is the only admin. Make another user an admin first")]
    LastAdmin(String),
    #[error("a user may have {0} keys. Revoke one first")]
    TooManyKeys(u64),

    #[error(
        "the store {store} has format {version}, and this Querent knows up to {FORMAT_VERSION}. \
         It was left untouched. Upgrade Querent, or choose another --home or --store"
    )]
    Newer { store: String, version: i64 },
    #[error(
        "{0} is not a Querent store, and was left untouched. Move it away, or choose another \
         --home or --store"
    )]
    Foreign(String),
    #[error(
        "the store {0} is corrupt. Restore it: move it away, then run `querent store restore` with \
         a backup, or start afresh"
    )]
    Corrupt(String),
    #[error("the store has a damaged record: {0}. Restore the store from a backup")]
    Damaged(String),
    #[error("the store {0} stayed busy. Let the program that is using it finish, then try again")]
    Busy(String),
    #[error("the program stopped before the store had saved a change. Make it again")]
    Stopping,
    #[error("the disk that holds the store {0} is full. Free some space, then try again")]
    DiskFull(String),
    #[error("cannot use {path}: {cause}. Check its permissions and free space, or change --home")]
    File { path: PathBuf, cause: String },
    #[error("--store takes a PostgreSQL URL, such as postgres://USER:PASSWORD@HOST/DATABASE")]
    NotPostgres,
    #[error("cannot use the store: {0}")]
    Server(SourceError),
    #[error(
        "the store {store} refused: {cause}. Give --store a primary server, and a login that owns \
         the schema `querent` or may create it"
    )]
    Denied { store: String, cause: String },
    #[error("the store already has that record. Try again, and report it if it repeats")]
    Duplicate,
    #[error("the store {store} failed: {cause}. Try again, and report it if it repeats")]
    Failed { store: String, cause: String },

    #[error(
        "{0} does not hold valid keys. Each is 64 hexadecimal digits, as `openssl rand -hex 32` \
         prints, with commas or new lines between them"
    )]
    MalformedKey(KeyPlace),
    #[error(
        "the location of `{name}` is encrypted under a key that is not in {place}. Copy store.key \
         from the home that wrote it, or put that key in QUERENT_STORE_KEY. If the key is lost, \
         give the location again with `querent source edit {name}`"
    )]
    MissingKey { name: String, place: KeyPlace },
    #[error(
        "the store has secrets under a key that is not in {0}, and a second key would split it. \
         Copy store.key from the home that wrote them, or put that key in QUERENT_STORE_KEY. If \
         the key is lost, give each source its location again with `querent source edit`, or \
         remove it"
    )]
    OtherKeyInUse(KeyPlace),
    #[error(
        "the stored location of `{0}` was altered, and cannot be decrypted. Give it again with \
         `querent source edit {0}`"
    )]
    Altered(String),
    #[error("cannot encrypt: {0}. Try again, and report it if it repeats")]
    Encryption(String),
}

impl StoreError {
    pub(crate) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default().to_owned();
        Self::File { path: path.into(), cause }
    }
}
