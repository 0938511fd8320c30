//! Which entry in the store an open database's state hangs on.
//!
//! A path or a URL that was never registered gets an unnamed entry when there is first something to
//! keep. A caller who has registered that location gets the registered source's state. A
//! served database has one entry for all its callers.

use std::collections::HashMap;

use querent_sources::files::ImportOptions;
use querent_sources::{SourceError, is_url};
use querent_store::{SourceChange, SourceRecord};
use serde_json::json;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::leftovers::Leftovers;
use super::location::{openable, settled, shown};
use super::{LazyStore, Registration, Sources, StoredOptions};
use crate::view::View;
use crate::{Caller, Database, Error, Events, Settings};

pub(crate) struct Scopes {
    store: LazyStore,
    /// Settled, and without its password.
    pub location: String,
    /// What an unnamed entry must know to open the database again.
    options: StoredOptions,
    /// By owner.
    found: Mutex<HashMap<String, Registration>>,
    served: Option<Registration>,
}

impl Scopes {
    pub(super) fn new(store: LazyStore, location: &str, import: ImportOptions) -> Self {
        let had_parameters = is_url(location) && location.contains('?');
        let options = StoredOptions { import, had_parameters, ..StoredOptions::default() };
        let location = shown(&settled(location));
        Self { store, location, options, found: Mutex::default(), served: None }
    }

    pub(super) fn set(&mut self, registration: Registration) {
        self.found.get_mut().insert(registration.record.owner.clone(), registration);
    }

    pub(super) fn serve(&mut self, registration: Registration) {
        self.served = Some(registration);
    }

    pub(crate) fn for_another_view(&self) -> Self {
        Self {
            store: self.store.clone(),
            location: self.location.clone(),
            options: self.options.clone(),
            found: Mutex::default(),
            served: self.served.clone(),
        }
    }

    fn served_to(&self, user: &str) -> Option<Registration> {
        let Registration { store, record } = self.served.clone()?;
        Some(Registration { store, record: record.used_by(user) })
    }

    async fn existing(&self, owner: &str) -> Result<Option<Registration>, Error> {
        if let Some(served) = self.served_to(owner) {
            return Ok(Some(served));
        }
        let mut found = self.found.lock().await;
        if !found.contains_key(owner)
            && let Some(store) = self.store.existing().await?
            && let Some(record) = store.source_at(owner, &self.location).await?
        {
            found.insert(owner.to_owned(), Registration { store: store.clone(), record });
        }
        Ok(found.get(owner).cloned())
    }

    async fn created(&self, owner: &str, engine: &str) -> Result<Registration, Error> {
        if let Some(served) = self.served_to(owner) {
            return Ok(served);
        }
        let mut found = self.found.lock().await;
        let store = self.store.created().await?.clone();
        let mut record = match found.get(owner) {
            Some(registration) => registration.record.clone(),
            None => store.unnamed_source(owner, &self.location, engine).await?,
        };
        if !record.is_registered && StoredOptions::of(&record) != self.options {
            let change = SourceChange { options: Some(json!(self.options)), ..Default::default() };
            record = store.edit_source(&record, &change).await?;
        }
        let registration = Registration { store, record };
        found.insert(owner.to_owned(), registration.clone());
        Ok(registration)
    }
}

impl Database {
    async fn writable_scope(
        &self,
        caller: &Caller,
        settings: &Settings,
    ) -> Result<Registration, Error> {
        let scope = self.scopes.created(&caller.name, &self.dialect().to_string()).await?;
        // A registered or served source was noted when it was opened.
        if self.registration.is_none() && self.scopes.served.is_none() {
            Leftovers::of(settings, &scope.store).note(&scope.record.id, self);
        }
        Ok(scope)
    }
}

impl Sources {
    /// From now on, all that is kept about a database that was opened elsewhere is in this store.
    pub fn adopt(&self, database: &mut Database) {
        let (store, scopes) = (self.store.clone(), database.scopes.for_another_view());
        (database.scopes, database.registration) = (Scopes { store, served: None, ..scopes }, None);
        database.knowledge.get_mut().clear();
    }

    /// Where the caller's state for this database is, if there is any. Creates nothing.
    pub async fn scope(
        &self,
        caller: &Caller,
        database: &Database,
    ) -> Result<Option<Registration>, Error> {
        database.scopes.existing(&caller.name).await
    }

    /// Creates the store, and an unnamed source in it, if need be.
    pub async fn writable_scope(
        &self,
        caller: &Caller,
        database: &Database,
    ) -> Result<Registration, Error> {
        database.writable_scope(caller, &self.settings).await
    }

    /// An unnamed source opens from its location, which has no password.
    pub async fn open_record(
        &self,
        caller: &Caller,
        record: &SourceRecord,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        if record.owner != caller.name {
            return Err(Error::UnknownSource(record.name.clone()));
        }
        let registration =
            Registration { store: self.store().await?.clone(), record: record.clone() };
        if record.is_registered {
            return self.open_registered(registration, events, cancel).await;
        }
        let needs_url = || Error::UnnamedLogin(record.shown_location.clone());
        // Without them it might reach another server, or this one in the clear.
        if StoredOptions::of(record).had_parameters {
            return Err(needs_url());
        }
        let (location, import) = (openable(&record.shown_location), self.import_options(record));
        let mut database = match self.open_location(&location, import, events, cancel).await {
            Err(Error::Source(SourceError::Denied { .. } | SourceError::Url(_))) => {
                Err(needs_url())
            }
            outcome => outcome,
        }?;
        database.scopes.set(registration);
        Ok(database)
    }

    /// The unnamed source at a location, as a person would type it.
    pub(super) async fn find_unnamed(
        &self,
        caller: &Caller,
        location: &str,
    ) -> Result<Option<Registration>, Error> {
        let Some(store) = self.existing_store().await? else { return Ok(None) };
        let forms = [shown(&settled(location)), location.to_owned()];
        let sources = store.unnamed_sources(&caller.name).await?;
        let record = sources.into_iter().find(|it| forms.contains(&it.shown_location));
        Ok(record.map(|record| Registration { store: store.clone(), record }))
    }
}

impl View<'_> {
    /// A database that is not served is its caller's own.
    pub fn require_manager(&self) -> Result<(), Error> {
        self.database.scopes.served.iter().try_for_each(|it| it.require_manager(self.caller))
    }

    pub fn manages(&self) -> bool {
        self.require_manager().is_ok()
    }

    /// Where the caller's state for this database is, if there is any. Creates nothing.
    pub async fn scope(&self) -> Result<Option<Registration>, Error> {
        let scope = self.database.scopes.existing(&self.caller.name);
        self.cancel.run_until_cancelled(scope).await.ok_or(Error::Cancelled)?
    }

    /// Creates the store, and an unnamed source in it, if need be.
    pub async fn writable_scope(&self) -> Result<Registration, Error> {
        let scope = self.database.writable_scope(self.caller, self.settings);
        self.cancel.run_until_cancelled(scope).await.ok_or(Error::Cancelled)?
    }
}
