//! Registered sources: databases that a caller has given a name, with their logins kept encrypted.

mod access;
mod file_stamps;
mod lazy_store;
mod location;
pub(crate) mod outline;
pub(crate) mod policies;
mod pool;
mod registration;
mod restriction;
mod scope;
mod served;
pub(crate) mod shares;

use std::path::Path;

use querent_sources::files::ImportOptions;
use querent_sources::server::without_password;
use querent_sources::{demo, profile};
use querent_sql::catalog::Catalog;
use querent_store::{Rotation, SourceChange, SourceDetails, SourceRecord, Store};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

pub(crate) use access::{Access, name_of};
use lazy_store::LazyStore;
use location::{settled, shown};
pub use outline::{ColumnOutline, TableOutline};
pub use registration::Registration;
use registration::StoredOptions;
pub(crate) use restriction::Restriction;
pub(crate) use scope::Scopes;
pub use served::Available;

use crate::{Caller, Database, Error, Events, Settings};

const NAME_CHARACTERS: usize = 64;

pub struct Sources {
    settings: Settings,
    store: LazyStore,
    served: served::Served,
}

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SourceSummary {
    pub name: String,
    pub dialect: String,
    /// Without its password.
    pub location: String,
    pub description: String,
    pub import: ImportOptions,
    pub created_at: jiff::Timestamp,
    pub updated_at: jiff::Timestamp,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SourceDescription {
    #[serde(flatten)]
    pub summary: SourceSummary,
    /// As they were last seen.
    pub tables: Vec<TableOutline>,
    /// How they differ from those seen before this call.
    pub changes: Vec<String>,
}

/// What is absent stays as it is. The import options come from the settings.
#[derive(Default)]
pub struct SourceEdit {
    pub name: Option<String>,
    pub location: Option<SecretString>,
    pub description: Option<String>,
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

    /// Stores nothing unless the database opens and has tables.
    pub async fn add(
        &self,
        caller: &Caller,
        name: &str,
        location: &SecretString,
        description: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        check_name(name)?;
        let (location, import) = (settled(location.expose_secret()), self.settings.import.clone());
        let catalog = self.try_out(&location, import.clone(), events, cancel).await?;
        let details = SourceDetails {
            shown_location: shown(&location),
            location: location.into(),
            engine: catalog.dialect.to_string(),
            description: description.to_owned(),
            options: json!(StoredOptions { import, had_parameters: false }),
        };
        let store = self.store().await?.clone();
        let record = store.add_source(&caller.name, name, &details).await?;
        described(&Registration { store, record }, Some(&catalog)).await
    }

    pub async fn list(&self, caller: &Caller) -> Result<Vec<SourceSummary>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(Vec::new()) };
        Ok(store.sources(&caller.name).await?.iter().map(summary).collect())
    }

    /// Does not connect.
    pub async fn show(&self, caller: &Caller, name: &str) -> Result<SourceDescription, Error> {
        described(&self.get(caller, name).await?, None).await
    }

    /// Changes nothing unless the database still opens.
    pub async fn edit(
        &self,
        caller: &Caller,
        name: &str,
        edit: SourceEdit,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        edit.name.as_deref().map(check_name).transpose()?;
        let Registration { store, record } = self.get(caller, name).await?;
        let import = self.import_options(&record);
        let mut change = SourceChange {
            name: edit.name,
            location: None,
            description: edit.description,
            options: None,
        };
        let mut catalog = None;
        if edit.location.is_some() || import != StoredOptions::of(&record).import {
            let location = match edit.location {
                Some(new) => settled(new.expose_secret()),
                None => store.location(&record).await?.expose_secret().to_owned(),
            };
            let tried =
                catalog.insert(self.try_out(&location, import.clone(), events, cancel).await?);
            change.location =
                Some((location.as_str().into(), shown(&location), tried.dialect.to_string()));
            change.options = Some(json!(StoredOptions { import, had_parameters: false }));
        }
        let record = store.edit_source(&record, &change).await?;
        described(&Registration { store, record }, catalog.as_ref()).await
    }

    /// Reads the schema again, and profiles the data afresh.
    pub async fn refresh(
        &self,
        caller: &Caller,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        let registration = self.get(caller, name).await?;
        let database = self.open_registered(registration.clone(), events, cancel).await?;
        let description =
            described(&registration, Some(&database.source.introspect(cancel).await?)).await?;
        profile::forget(&self.settings.profile_folder(), &database.source.identity());
        database.view(caller, &self.settings, events, cancel).catalog("").await?;
        Ok(description)
    }

    /// Takes a name, or the location of an unnamed source. The database itself is not touched.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<SourceSummary, Error> {
        let Registration { store, record } = match self.get(caller, name).await {
            Err(unknown @ Error::UnknownSource(_)) => {
                self.find_unnamed(caller, name).await?.ok_or(unknown)
            }
            outcome => outcome,
        }?;
        store.remove_source(&record).await?;
        Ok(summary(&record))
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

    async fn get(&self, caller: &Caller, name: &str) -> Result<Registration, Error> {
        self.find(caller, name).await?.ok_or_else(|| Error::UnknownSource(without_password(name)))
    }

    async fn open_registered(
        &self,
        registration: Registration,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        let location = registration.store.location(&registration.record).await?;
        let import = self.import_options(&registration.record);
        let mut database =
            self.open_location(location.expose_secret(), import, events, cancel).await?;
        database.scopes.set(registration.clone());
        database.registration = Some(registration);
        Ok(database)
    }

    async fn open_location(
        &self,
        location: &str,
        import: ImportOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        let scopes = Scopes::new(self.store.clone(), location, import.clone());
        Database::open(location, import, scopes, &self.settings, events, cancel).await
    }

    async fn try_out(
        &self,
        location: &str,
        import: ImportOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Catalog, Error> {
        let database = self.open_location(location, import, events, cancel).await?;
        Ok(database.source.introspect(cancel).await?)
    }

    fn import_options(&self, record: &SourceRecord) -> ImportOptions {
        let (given, stored) = (self.settings.import.clone(), StoredOptions::of(record).import);
        ImportOptions {
            date_order: given.date_order.or(stored.date_order),
            decimal_mark: given.decimal_mark.or(stored.decimal_mark),
            separator: given.separator.or(stored.separator),
            encoding: given.encoding.or(stored.encoding),
            header_row: given.header_row.or(stored.header_row),
        }
    }
}

/// With no dot or slash, a name is seldom also a path, and a path never needs the store.
fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_'))
        && text.chars().count() <= NAME_CHARACTERS
        && text != demo::NAME
}

fn check_name(text: &str) -> Result<(), Error> {
    let is_free = is_name(text) && !text.eq_ignore_ascii_case(demo::NAME);
    if is_free { Ok(()) } else { Err(Error::BadSourceName) }
}

fn summary(record: &SourceRecord) -> SourceSummary {
    SourceSummary {
        name: record.name.clone(),
        dialect: record.engine.clone(),
        location: record.shown_location.clone(),
        description: record.description.clone(),
        import: StoredOptions::of(record).import,
        created_at: record.created_at,
        updated_at: record.updated_at,
    }
}

/// `seen` is the schema, if it was just read.
async fn described(
    registration: &Registration,
    seen: Option<&Catalog>,
) -> Result<SourceDescription, Error> {
    let changes = match seen {
        Some(catalog) => registration.notice_changes(catalog).await?,
        None => Vec::new(),
    };
    let tables = registration.outline().await?.unwrap_or_default();
    Ok(SourceDescription { summary: summary(&registration.record), tables, changes })
}
