//! The sources of a server, which callers reach by name or id, and never by location.

use std::sync::{Arc, OnceLock};

use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::access::{Access, Decisions, chosen};
use super::pool::Pool;
use super::{Registration, Sources, TableOutline, outline};
use crate::{Caller, Database, Error, Events};

#[derive(Default)]
pub(super) struct Served {
    offered: OnceLock<Offered>,
    pub decisions: Decisions,
    pool: Pool,
}

/// What `--db` names. It is open to all only while a server is told so.
struct Offered {
    id: String,
    /// As it was given and as it is shown, unless it was given by its registered name.
    location: Option<(SecretString, String)>,
}

/// A source that a caller may ask. Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Available {
    pub id: String,
    /// What this caller calls it: `owner/name`, if another of theirs has the same name.
    pub name: String,
    pub dialect: String,
    pub description: String,
    pub created_at: jiff::Timestamp,
    /// A user's login, or `local` for the operator.
    pub owner: String,
    /// Whether this caller may edit it, share it, and change its knowledge and policies.
    pub can_manage: bool,
    /// Whether a policy binds this caller.
    pub is_restricted: bool,
    /// It is what the server's `--db` names, so every user may ask it.
    pub is_offered: bool,
    /// If not, it cannot be shared, edited or removed.
    pub is_registered: bool,
    /// Without its password, and only for those who manage it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
}

impl Served {
    pub fn offered_id(&self) -> Option<&str> {
        self.offered.get().map(|it| it.id.as_str())
    }

    /// The id of the offered source, if registering this location would take it over.
    pub fn displaced_by(&self, caller: &Caller, shown_location: &str) -> Option<&str> {
        let offered = self.offered.get().filter(|_| caller.name == Caller::OPERATOR)?;
        offered.location.as_ref().filter(|it| it.1 == shown_location).map(|_| offered.id.as_str())
    }
}

impl Sources {
    /// Lets every caller ask what `--db` names, and returns the name that it goes by.
    pub async fn offer(
        &self,
        operator: &Caller,
        location: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<String, Error> {
        let database = Box::pin(self.open(operator, location, events, cancel)).await?;
        let record = self.writable_scope(operator, &database).await?.record;
        let location = (database.registration.is_none())
            .then(|| (location.into(), record.shown_location.clone()));
        self.served.offered.get_or_init(|| Offered { id: record.id.clone(), location });
        self.served.decisions.clear();
        let access = chosen(&self.accesses(operator).await?, Some(&record.id))?;
        let opening = self.made_to_serve(database, &access);
        self.served.pool.database(&access, &self.settings, opening).await?;
        Ok(access.name)
    }

    /// Their own, the offered one and those that are shared with them, by name.
    pub async fn available(&self, caller: &Caller) -> Result<Vec<Available>, Error> {
        Ok(self.accesses(caller).await?.into_iter().map(Available::of).collect())
    }

    /// A source as the caller may see it, and its name. Callers with equal rights get the same one.
    /// With no name or id, it is the offered source, or else the caller's only one.
    pub async fn served(
        &self,
        caller: &Caller,
        name: Option<&str>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<(String, Arc<Database>), Error> {
        let serving = async {
            let access = self.recent_access(caller, name).await?;
            let database = self.database(&access, events, cancel).await?;
            Ok((access.name, database))
        };
        cancel.run_until_cancelled(serving).await.ok_or(Error::Cancelled)?
    }

    /// A source's tables, as the caller may see them now.
    pub async fn outline(
        &self,
        caller: &Caller,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<(Available, Vec<TableOutline>), Error> {
        let access = chosen(&self.accesses(caller).await?, Some(name))?;
        let database = cancel.run_until_cancelled(self.database(&access, events, cancel)).await;
        let database = database.ok_or(Error::Cancelled)??;
        let catalog = database.view(caller, &self.settings, events, cancel).schema().await?;
        Ok((Available::of(access), outline::of(&catalog)))
    }

    /// The source of that name or id, if the caller may change it.
    pub async fn managed(&self, caller: &Caller, name: &str) -> Result<Registration, Error> {
        let access = chosen(&self.accesses(caller).await?, Some(name))?;
        let registration =
            Registration { store: self.store().await?.clone(), record: access.record };
        registration.require_manager(caller)?;
        Ok(registration)
    }

    /// Whether it is the one that this process offers to all.
    pub(crate) fn offers(&self, source_id: &str) -> bool {
        self.served.offered_id() == Some(source_id)
    }

    /// Call it after a source is added, edited, refreshed or removed.
    pub(super) fn changed(&self, source_id: &str) {
        self.served.decisions.clear();
        self.served.pool.close(source_id);
    }

    async fn database(
        &self,
        access: &Access,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Arc<Database>, Error> {
        // Boxed only when it is needed, since it is large and nearly every call finds it open.
        let opening = async { Box::pin(self.open_to_serve(access, events, cancel)).await };
        self.served.pool.database(access, &self.settings, opening).await
    }

    async fn open_to_serve(
        &self,
        access: &Access,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        // What an import says of its files is for those who know them.
        let (record, ignored) = (&access.record, Events::ignored());
        let events = if access.can_manage { events } else { &ignored };
        let offered = self.served.offered.get().filter(|_| access.is_offered);
        let given = offered.and_then(|it| it.location.as_ref());
        let database = match given.filter(|(_, shown)| *shown == record.shown_location) {
            Some((location, _)) => {
                let import = self.import_options(record);
                self.open_location(location.expose_secret(), import, events, cancel).await?
            }
            None => {
                let (store, record) = (self.store().await?.clone(), record.clone());
                self.open_registered(Registration { store, record }, events, cancel).await?
            }
        };
        self.made_to_serve(database, access).await
    }

    async fn made_to_serve(
        &self,
        mut database: Database,
        access: &Access,
    ) -> Result<Database, Error> {
        let (store, record) = (self.store().await?.clone(), access.record.clone());
        // `--knowledge` is about the operator's data, and nobody else may read it or write to it.
        let has_folder = match self.served.offered_id() {
            Some(_) => access.is_offered,
            None => record.owner == Caller::OPERATOR,
        };
        if !has_folder {
            database.use_knowledge(None);
        }
        let registration = Registration { store, record };
        database.scopes.serve(registration.clone());
        database.registration = Some(registration);
        Ok(database)
    }
}

impl Available {
    fn of(access: Access) -> Self {
        let Access { record, name, owner, can_manage, restriction, is_offered } = access;
        Self {
            id: record.id,
            name,
            dialect: record.engine,
            description: record.description,
            created_at: record.created_at,
            owner,
            can_manage,
            is_restricted: restriction.is_some(),
            is_offered,
            is_registered: record.is_registered,
            location: can_manage.then_some(record.shown_location),
        }
    }
}
