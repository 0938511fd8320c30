//! The store's format, and how an older store reaches it.
//!
//! A released migration is never edited: add another, and a store of its format to the tests. Each
//! is SQL that both engines take. Times are BIGINT microseconds since 1970, and JSON is TEXT. A table
//! of people's records has `owner`, by which a removed user's rows are found. A source's rows go
//! when it is removed.

use jiff::Timestamp;

use crate::StoreError;
use crate::backend::{Access, Backend, Session, cells};

pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001-sources.sql"),
    include_str!("../migrations/002-agent.sql"),
    include_str!("../migrations/003-team.sql"),
];

/// The format that this version writes, and the newest that it reads.
pub const FORMAT_VERSION: i64 = MIGRATIONS.len() as i64;

/// Writes nothing until the store is known to be ours, and no newer than we are.
pub(crate) async fn migrate(backend: &Backend) -> Result<(), StoreError> {
    upgrade(backend).await?;
    backend.session().await?.adopt().await
}

/// A SQLite file stays one file, with no log beside it.
pub(crate) async fn upgrade(backend: &Backend) -> Result<(), StoreError> {
    let version = version_of(backend, &backend.session().await?).await?;
    backend.session().await?.verify().await?;
    if version < FORMAT_VERSION {
        let transaction = backend.begin(Access::Migration).await?;
        // Another process may have migrated while this one waited for the lock.
        let version = version_of(backend, &transaction).await?;
        for (number, script) in (1..).zip(MIGRATIONS).filter(|(number, _)| *number > version) {
            transaction.script(script).await?;
            let record = "INSERT INTO store_migrations (version, applied_at) VALUES ($1, $2)";
            transaction.execute(record, cells![number, Timestamp::now()]).await?;
        }
        transaction.commit().await?;
    }
    Ok(())
}

/// Zero for an empty store.
async fn version_of(backend: &Backend, session: &Session) -> Result<i64, StoreError> {
    match session.tables().await? {
        tables if tables.is_empty() => Ok(0),
        tables if tables.iter().any(|it| it == "store_migrations") => {
            known_version(backend, session).await
        }
        _ => Err(StoreError::Foreign(backend.to_string())),
    }
}

pub(crate) async fn known_version(backend: &Backend, session: &Session) -> Result<i64, StoreError> {
    let latest = "SELECT version FROM store_migrations ORDER BY version DESC LIMIT 1";
    let row = session.first(latest, cells![]).await?;
    match row.ok_or_else(|| StoreError::Corrupt(backend.to_string()))?.integer()? {
        version if version <= FORMAT_VERSION => Ok(version),
        version => Err(StoreError::Newer { store: backend.to_string(), version }),
    }
}
