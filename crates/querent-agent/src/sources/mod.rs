//! Registered sources: databases that a caller has given a name, with their logins kept encrypted.

mod access;
mod backups;
mod description;
mod editing;
mod explanation;
mod hosts;
mod lazy_store;
mod leftovers;
mod location;
mod opening;
pub(crate) mod outline;
pub(crate) mod policies;
mod pool;
mod registration;
mod restriction;
mod scope;
mod served;
pub(crate) mod shares;
mod staging;
mod tables;
mod uploads;

use std::path::Path;

use querent_sources::demo;
use querent_sources::files::ImportOptions;
use querent_store::{Rotation, SourceRecord, Store};
use tokio_util::sync::CancellationToken;

pub(crate) use access::{Access, name_of};
pub use description::{Indexing, IndexingState, SourceDescription, SourceSummary};
pub use editing::{NewSource, SourceEdit, SourceTrial};
pub use hosts::host_rule;
use lazy_store::LazyStore;
pub use outline::{ColumnOutline, TableOutline};
pub use registration::Registration;
use registration::StoredOptions;
pub(crate) use restriction::Restriction;
pub(crate) use scope::Scopes;
pub use served::Available;
pub use staging::Staging;
pub use tables::{ColumnDetail, TableDetail, TablePage, TableReference};
pub use uploads::{Delivery, UploadedFile};

use crate::{Caller, Database, Error, Events, Settings};

const NAME_CHARACTERS: usize = 64;

pub struct Sources {
    settings: Settings,
    store: LazyStore,
    served: served::Served,
}

impl Sources {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { store: LazyStore::new(settings.store.clone()), settings, served: Default::default() }
    }

    /// A registered name goes before a file of the same name, which `./NAME` still reaches.
    pub(crate) async fn open(
        &self,
        caller: &Caller,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        match cancel
            .run_until_cancelled(self.find(caller, name))
            .await
            .ok_or(Error::Cancelled)??
        {
            Some(registration) => self.open_registered(registration, events, cancel).await,
            None if is_name(name) && !Path::new(name).exists() => {
                Err(Error::NeitherSourceNorPath(name.to_owned()))
            }
            None => self.open_location(name, self.settings.import.clone(), events, cancel).await,
        }
    }

    /// Where the state is, if there is any yet. Fails if this machine cannot read all its secrets.
    pub async fn describe_store(&self) -> Result<Option<String>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(None) };
        match store.locked_secrets().await? {
            0 => Ok(Some(store.describe())),
            secrets => Err(Error::LockedSecrets { secrets, place: store.key_place().to_string() }),
        }
    }

    pub async fn rotate_key(&self) -> Result<Rotation, Error> {
        Ok(self.store().await?.rotate_key().await?)
    }

    pub(crate) async fn store(&self) -> Result<&Store, Error> {
        self.store.created().await
    }

    /// Creates nothing.
    pub(crate) async fn existing_store(&self) -> Result<Option<&Store>, Error> {
        self.store.existing().await
    }

    async fn find(&self, caller: &Caller, name: &str) -> Result<Option<Registration>, Error> {
        let store = if is_name(name) { self.existing_store().await? } else { None };
        let Some(store) = store else { return Ok(None) };
        let record = store.source(&caller.name, name).await?;
        Ok(record.map(|record| Registration { store: store.clone(), record }))
    }

    fn import_options(&self, record: &SourceRecord) -> ImportOptions {
        self.settings.import.clone().or(StoredOptions::of(record).import)
    }
}

/// With no dot or slash, a name is seldom also a path, and a path never needs the store.
fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
        && text.chars().count() <= NAME_CHARACTERS
        && text != demo::NAME
}
