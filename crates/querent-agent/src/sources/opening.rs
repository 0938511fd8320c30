//! Opening a source on the terms of whoever gave its location.

use std::pin::Pin;
use std::sync::Arc;

use querent_sources::Options;
use querent_sources::files::ImportOptions;
use querent_sql::catalog::Catalog;
use querent_store::{SourceRecord, StoreError};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::uploads::Upload;
use super::{Registration, Scopes, Sources, StoredOptions};
use crate::{Database, Error, Events};

/// Where a source's location came from. It is stored: add, never rename.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    /// Or the operator. It may use the server's files, sockets and settings.
    #[default]
    Admin,
    /// It is confined to the allowed hosts, whoever opens it.
    Member,
    Upload(Upload),
}

/// A database that opened and has tables.
pub(super) struct Tried {
    pub database: Database,
    pub catalog: Catalog,
}

impl Origin {
    pub fn of(record: &SourceRecord) -> Self {
        StoredOptions::of(record).origin
    }

    /// What its leftovers are kept under. An upload's go when its files are replaced.
    pub fn cache_id<'a>(&'a self, record: &'a SourceRecord) -> &'a str {
        match self {
            Self::Upload(upload) => &upload.id,
            _ => &record.id,
        }
    }
}

impl Registration {
    /// The terms are read last, so that a member's new location never opens on an admin's old terms.
    pub(super) async fn target(&self) -> Result<(SecretString, StoredOptions), Error> {
        let location = self.store.location(&self.record).await?;
        let record = self.store.source_by_id(&self.record.id).await?;
        let record = record.ok_or_else(|| StoreError::Removed(self.record.name.clone()))?;
        Ok((location, StoredOptions::of(&record)))
    }
}

impl Sources {
    pub(super) async fn open_registered(
        &self,
        registration: Registration,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        let (location, mut options) = registration.target().await?;
        let Registration { store, record } = &registration;
        // A server's own options for files are about the operator's.
        if options.origin == Origin::Admin || record.owner == crate::Caller::OPERATOR {
            options.import = self.settings.import.clone().or(options.import);
        }
        let opened = self.open_on_terms(location.expose_secret(), &options, events, cancel).await;
        let mut database = opened.map_err(|error| match error {
            // Those with whom it is shared are not told where it is.
            Error::Forbidden(_) => Error::Forbidden(format!(
                "the host of {} is no longer allowed. Ask an admin to allow it",
                record.name
            )),
            other => other,
        })?;
        self.leftovers(store).note(options.origin.cache_id(record), &database);
        database.scopes.set(registration.clone());
        database.registration = Some(registration);
        Ok(database)
    }

    /// On an admin's terms.
    pub(super) async fn open_location(
        &self,
        location: &str,
        import: ImportOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        let options = StoredOptions { import, ..StoredOptions::default() };
        self.open_on_terms(location, &options, events, cancel).await
    }

    pub(super) async fn try_out(
        &self,
        location: &str,
        options: &StoredOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Tried, Error> {
        let database = self.open_on_terms(location, options, events, cancel).await?;
        Ok(Tried { catalog: database.source.introspect(cancel).await?, database })
    }

    /// Its type is erased, since the drivers' futures nest past the compiler's limit in a caller's.
    fn open_on_terms<'a>(
        &'a self,
        location: &'a str,
        terms: &'a StoredOptions,
        events: &'a Events,
        cancel: &'a CancellationToken,
    ) -> Pin<Box<dyn Future<Output = Result<Database, Error>> + Send + 'a>> {
        Box::pin(self.connect(location, terms, events, cancel))
    }

    async fn connect(
        &self,
        location: &str,
        terms: &StoredOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        let mut scopes = Scopes::new(self.store.clone(), location, terms.import.clone());
        let mut options = Options {
            import: terms.import.clone(),
            duckdb_library: self.settings.duckdb_library.clone(),
            ..Options::new(&self.settings.cache)
        };
        let mut location = location.to_owned();
        match &terms.origin {
            Origin::Admin => {}
            Origin::Member => options.confined_to = Some(Arc::new(self.hosts_in_force().await?)),
            Origin::Upload(upload) => {
                let store = self.store().await?;
                let folder = self.leftovers(store).folder(&upload.id);
                let copying = cancel.run_until_cancelled(upload.copy_to(&folder, store)).await;
                let paths = copying.ok_or(Error::Cancelled)??;
                scopes.location = std::mem::replace(&mut location, paths);
                (options.cache, options.import_bytes) = (folder, upload.most_unpacked_bytes());
            }
        }
        Database::open(&location, &options, scopes, events, cancel).await
    }
}
