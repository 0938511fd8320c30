//! An open database, and each caller's view of it.

use std::collections::HashMap;
use std::sync::Arc;

use querent_sources::profile::{self, Plan};
use querent_sources::{Limits, Rows, Source, SourceError};
use querent_sql::catalog::Catalog;
use querent_sql::check::Finding;
use querent_sql::guard::{Guard, ReadOnlyQuery};
use querent_sql::{Dialect, words};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Caller, Error, Event, Events, Settings};

pub struct Database {
    source: Arc<dyn Source>,
    /// Each caller's catalog, with the version of the database that it describes.
    catalogs: Mutex<HashMap<Caller, (String, Arc<Catalog>)>>,
}

/// The only way from the agent to a catalog, a stored value or a row.
pub(crate) struct View<'a> {
    database: &'a Database,
    caller: &'a Caller,
    pub settings: &'a Settings,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

impl Database {
    pub(crate) fn new(source: Arc<dyn Source>) -> Self {
        Self { source, catalogs: Mutex::default() }
    }

    pub fn dialect(&self) -> Dialect {
        self.source.dialect()
    }

    pub(crate) fn view<'a>(
        &'a self,
        caller: &'a Caller,
        settings: &'a Settings,
        events: &'a Events,
        cancel: &'a CancellationToken,
    ) -> View<'a> {
        View { database: self, caller, settings, events, cancel }
    }
}

impl View<'_> {
    pub fn guard(&self) -> Guard {
        Guard::new(self.database.dialect())
            .allowing(self.settings.allowed_functions.iter().cloned())
    }

    /// The caller's tables, without profiles.
    pub async fn schema(&self) -> Result<Catalog, Error> {
        let whole = self.database.source.introspect(self.cancel).await?;
        let catalog = whole.keeping(|_, table| self.caller.tables.admit(table));
        if catalog.tables.is_empty() { Err(Error::NoTables) } else { Ok(catalog) }
    }

    /// The caller's tables with their profiles. Those that `focus` names are read first.
    pub async fn catalog(&self, focus: &str) -> Result<Arc<Catalog>, Error> {
        let source = &*self.database.source;
        let mut catalogs = self.database.catalogs.lock().await;
        let version = source.version().await;
        if let Some((_, catalog)) = catalogs.get(self.caller).filter(|(known, _)| *known == version)
        {
            return Ok(Arc::clone(catalog));
        }

        let mut catalog = self.schema().await?;
        let report = |table: &str| self.events.send(Event::Profiling { table: table.to_owned() });
        let folder = self.settings.cache.join("profiles");
        let plan =
            Plan { folder: &folder, budget: self.settings.profile_budget, focus, report: &report };
        let outcome = profile::enrich(source, &mut catalog, &plan, self.cancel).await?;
        if outcome.unread_tables > 0 {
            let unread = words::counted(outcome.unread_tables as u64, "table");
            let line = format!(
                "--profile-seconds ran out with {unread} unread. The next run goes on from there."
            );
            self.events.send(Event::Notice(line));
        }
        if let Some(error) = outcome.not_saved {
            self.events.send(Event::Notice(format!("The profile was not kept: {error}.")));
        }
        let catalog = Arc::new(catalog);
        if outcome.finished {
            catalogs.insert(self.caller.clone(), (version, Arc::clone(&catalog)));
        }
        Ok(catalog)
    }

    pub async fn run(&self, query: &ReadOnlyQuery) -> Result<Rows, SourceError> {
        self.events.send(Event::Running);
        self.run_within(query, Limits::new(self.settings.max_rows, self.settings.query_timeout))
            .await
    }

    /// What the engine has against a query, found without running it.
    pub async fn rejection(&self, query: &ReadOnlyQuery) -> Result<Option<Finding>, Error> {
        match self.database.source.compile(query, self.cancel).await {
            Ok(()) => Ok(None),
            Err(SourceError::Query(message)) => Ok(Some(Finding::error("invalid-query", message))),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn run_within(
        &self,
        query: &ReadOnlyQuery,
        limits: Limits,
    ) -> Result<Rows, SourceError> {
        self.database.source.run(query, limits, self.cancel).await
    }
}
