//! Registering, changing and removing sources.

use querent_sources::files::ImportOptions;
use querent_sources::{demo, profile};
use querent_store::{SourceChange, SourceDetails, StoreError};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::description::{described, summary};
use super::location::shown;
use super::opening::{Origin, Tried};
use super::{
    Registration, SourceDescription, SourceSummary, Sources, StoredOptions, TableOutline, is_name,
    outline,
};
use crate::{Caller, Error, Events};

const DESCRIPTION_CHARACTERS: usize = 4000;
const MOST_SOURCES_OF_A_MEMBER: usize = 200;
/// `demo` is a location, so it cannot be a name.
const DEMO_NAME: &str = "music-store";
const DEMO_DESCRIPTION: &str = "A made-up music store, with sales from 2024 to 2026.";

#[derive(Clone, Debug, Default)]
pub struct NewSource {
    pub name: String,
    pub description: String,
    pub import: ImportOptions,
}

/// What is absent stays as it is.
#[derive(Default)]
pub struct SourceEdit {
    pub name: Option<String>,
    pub location: Option<SecretString>,
    pub description: Option<String>,
    /// In place of all the stored ones.
    pub import: Option<ImportOptions>,
}

/// What a location holds. Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SourceTrial {
    pub dialect: String,
    /// Without its password.
    pub location: String,
    pub tables: Vec<TableOutline>,
    /// What the login could change, such as "may write to 3 tables". It should be empty.
    pub write_powers: Vec<String>,
}

impl Sources {
    /// With the import options of the settings.
    pub async fn add(
        &self,
        caller: &Caller,
        name: &str,
        location: &SecretString,
        description: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        let import = self.settings.import.clone();
        let new = NewSource { name: name.to_owned(), description: description.to_owned(), import };
        self.register(caller, new, location, events, cancel).await
    }

    /// Stores nothing unless the database opens and has tables.
    pub async fn register(
        &self,
        caller: &Caller,
        new: NewSource,
        location: &SecretString,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        self.check_new(caller, &new).await?;
        let (location, options) = given(caller, location, new.import);
        if self.served.displaced_by(caller, &shown(&location)).is_some() {
            let fix = "the server was started with that database, so it is a source already";
            return Err(Error::BadSource(fix.to_owned()));
        }
        let tried = self.try_out(&location, &options, events, cancel).await?;
        let details = details(&location, &tried, new.description, &options);
        let store = self.store().await?.clone();
        let record = store.add_source(&caller.name, &new.name, &details).await?;
        self.recorded(Registration { store, record }, Some(&tried)).await
    }

    /// Registers the demo database, unless the caller has it already.
    pub async fn add_demo(
        &self,
        caller: &Caller,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        if let Some(offered) = self.served.displaced_by(caller, demo::NAME) {
            return self.show(caller, offered).await;
        }
        let own = self.list(caller).await?;
        if let Some(demo) = own.iter().find(|it| it.location == demo::NAME) {
            return self.show(caller, &demo.id).await;
        }
        let (mut name, mut number) = (DEMO_NAME.to_owned(), 1);
        while own.iter().any(|it| it.name.eq_ignore_ascii_case(&name)) {
            number += 1;
            name = format!("{DEMO_NAME}-{number}");
        }
        let new = NewSource { name, description: DEMO_DESCRIPTION.into(), ..NewSource::default() };
        self.register(caller, new, &demo::NAME.into(), events, cancel).await
    }

    /// Connects as `register` would, and stores nothing.
    pub async fn test(
        &self,
        caller: &Caller,
        location: &SecretString,
        import: ImportOptions,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceTrial, Error> {
        let (location, options) = given(caller, location, import);
        let Tried { database, catalog } = self.try_out(&location, &options, events, cancel).await?;
        Ok(SourceTrial {
            dialect: catalog.dialect.to_string(),
            location: shown(&location),
            tables: outline::of(&catalog),
            write_powers: database.source.write_powers(cancel).await?,
        })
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
        let SourceEdit { name: new_name, location, description, import } = edit;
        new_name.as_deref().map(check_name).transpose()?;
        description.as_deref().map(check_description).transpose()?;
        let registration = self.changeable(caller, name).await?;
        let stored = StoredOptions::of(&registration.record);
        let import = import.unwrap_or_else(|| stored.import.clone());
        let target = match location {
            Some(_) if matches!(stored.origin, Origin::Upload(_)) => {
                let fix = "an uploaded source has no location. Upload other files in its place";
                return Err(Error::BadSource(fix.to_owned()));
            }
            Some(location) => Some(given(caller, &location, import)),
            None if import != stored.import => {
                let (location, options) = registration.target().await?;
                Some((location.expose_secret().to_owned(), StoredOptions { import, ..options }))
            }
            None => None,
        };

        let mut change = SourceChange { name: new_name, description, ..SourceChange::default() };
        let mut tried = None;
        if let Some((location, options)) = target {
            let tried = tried.insert(self.try_out(&location, &options, events, cancel).await?);
            let engine = tried.catalog.dialect.to_string();
            change.location = Some((location.as_str().into(), shown(&location), engine));
            change.options = Some(json!(options));
        }
        let Registration { store, record } = registration;
        let record = store.edit_source(&record, &change).await?;
        self.recorded(Registration { store, record }, tried.as_ref()).await
    }

    /// Reads the schema again, and profiles the data afresh.
    pub async fn refresh(
        &self,
        caller: &Caller,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<SourceDescription, Error> {
        let registration = self.managed(caller, name).await?;
        let id = &registration.record.id;
        self.changed(id);
        let (_, database) = self.served(caller, Some(id), events, cancel).await?;
        let catalog = database.source.introspect(cancel).await?;
        let description = described(&registration, Some((&database, &catalog))).await?;
        profile::forget(&self.settings.profile_folder(), &database.source.identity());
        // Another caller may have read the old profile into it meanwhile.
        database.catalogs.clear();
        database.view(caller, &self.settings, events, cancel).catalog("").await?;
        Ok(description)
    }

    /// Takes a name, or the location of an unnamed source. The database itself is not touched.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<SourceSummary, Error> {
        let Registration { store, record } = match self.changeable(caller, name).await {
            Err(unknown @ Error::UnknownSource(_)) if caller.person.is_none() => {
                self.find_unnamed(caller, name).await?.ok_or(unknown)
            }
            outcome => outcome,
        }?;
        if self.offers(&record.id) {
            return Err(started_with(&record.name));
        }
        store.remove_source(&record).await?;
        self.changed(&record.id);
        self.leftovers(&store).purge(Origin::of(&record).cache_id(&record)).await;
        Ok(summary(&record))
    }

    /// Refuses now what would be refused after the work of connecting or importing.
    pub(super) async fn check_new(&self, caller: &Caller, new: &NewSource) -> Result<(), Error> {
        check_name(&new.name)?;
        check_description(&new.description)?;
        let Some(store) = self.existing_store().await? else { return Ok(()) };
        if store.source(&caller.name, &new.name).await?.is_some() {
            return Err(StoreError::NameTaken(new.name.clone()).into());
        }
        if !caller.is_admin()
            && store.sources(&caller.name).await?.len() >= MOST_SOURCES_OF_A_MEMBER
        {
            return Err(Error::Forbidden(format!(
                "you have {MOST_SOURCES_OF_A_MEMBER} sources, the most that a member may. Remove one"
            )));
        }
        Ok(())
    }

    /// What `querent serve --db` names has no entry to change, unless it is a registered name.
    pub(super) async fn changeable(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<Registration, Error> {
        let registration = self.managed(caller, name).await?;
        match registration.record.is_registered {
            true => Ok(registration),
            false => Err(started_with(&registration.record.name)),
        }
    }

    /// The last step of every change to a source's entry.
    pub(super) async fn recorded(
        &self,
        registration: Registration,
        tried: Option<&Tried>,
    ) -> Result<SourceDescription, Error> {
        let Registration { store, record } = &registration;
        self.changed(&record.id);
        if let Some(tried) = tried {
            self.leftovers(store).note(Origin::of(record).cache_id(record), &tried.database);
        }
        described(&registration, tried.map(|it| (&it.database, &it.catalog))).await
    }
}

pub(super) fn details(
    location: &str,
    tried: &Tried,
    description: String,
    options: &StoredOptions,
) -> SourceDetails {
    SourceDetails {
        location: location.into(),
        shown_location: shown(location),
        engine: tried.catalog.dialect.to_string(),
        description,
        options: json!(options),
    }
}

/// Settling a member's location would look for files on their behalf.
fn given(
    caller: &Caller,
    location: &SecretString,
    import: ImportOptions,
) -> (String, StoredOptions) {
    let (location, origin) = match caller.is_admin() {
        true => (super::location::settled(location.expose_secret()), Origin::Admin),
        false => (location.expose_secret().trim().to_owned(), Origin::Member),
    };
    (location, StoredOptions { import, origin, ..StoredOptions::default() })
}

fn started_with(name: &str) -> Error {
    Error::Forbidden(format!("{name} is what the server was started with. Change its --db instead"))
}

fn check_name(text: &str) -> Result<(), Error> {
    let is_free = is_name(text) && !text.eq_ignore_ascii_case(demo::NAME);
    if is_free { Ok(()) } else { Err(Error::BadSourceName) }
}

fn check_description(text: &str) -> Result<(), Error> {
    match text.chars().count() {
        0..=DESCRIPTION_CHARACTERS => Ok(()),
        _ => Err(Error::BadSource(format!(
            "a description is up to {DESCRIPTION_CHARACTERS} characters. Keep more as knowledge"
        ))),
    }
}
