//! A caller's view of a database: the only way from the agent to a catalog, a stored value or a row.

use std::path::Path;
use std::sync::Arc;

use querent_sources::export::{self, Written};
use querent_sources::{Limits, Rows, SourceError};
use querent_sql::catalog::Catalog;
use querent_sql::check::Finding;
use querent_sql::guard::{Guard, ReadOnlyQuery};
use tokio_util::sync::CancellationToken;

use crate::knowledge::Knowledge;
use crate::sources::outline;
use crate::{Approval, Caller, Cost, Database, Error, Event, Events, Settings};

pub(crate) struct View<'a> {
    pub database: &'a Database,
    pub caller: &'a Caller,
    pub settings: &'a Settings,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

/// A catalog, and the knowledge that was applied to it.
pub(crate) struct Known {
    pub catalog: Arc<Catalog>,
    pub knowledge: Arc<Knowledge>,
}

impl View<'_> {
    pub fn guard(&self) -> Guard {
        Guard::new(self.database.dialect())
            .allowing(self.settings.allowed_functions.iter().cloned())
    }

    /// The caller's tables, without profiles.
    pub async fn schema(&self) -> Result<Catalog, Error> {
        let whole = self.database.source.introspect(self.cancel).await?;
        if let Some(registration) = &self.database.registration {
            let noticed =
                self.cancel.run_until_cancelled(registration.notice_changes(&whole)).await;
            let line = match noticed.ok_or(Error::Cancelled)? {
                Ok(changes) => outline::announced(&registration.record.name, &changes),
                Err(error) => Some(format!("The schema was not recorded: {error}.")),
            };
            line.into_iter().for_each(|it| self.events.send(Event::Notice(it)));
        }
        let catalog = whole.keeping(|_, table| self.caller.tables.admit(table));
        if catalog.tables.is_empty() { Err(Error::NoTables) } else { Ok(catalog) }
    }

    pub fn knowledge_folder(&self) -> Option<&Path> {
        self.database.knowledge_folder.as_ref().unwrap_or(&self.settings.knowledge).as_deref()
    }

    /// What people have written about the caller's tables. It is read again when it has changed.
    pub async fn knowledge(&self) -> Result<Arc<Knowledge>, Error> {
        self.cancel.run_until_cancelled(Knowledge::of(self)).await.ok_or(Error::Cancelled)?
    }

    /// The caller's tables with their profiles, and with what the knowledge says of them.
    pub async fn catalog(&self, focus: &str) -> Result<Arc<Catalog>, Error> {
        Ok(self.known(focus).await?.catalog)
    }

    pub async fn known(&self, focus: &str) -> Result<Known, Error> {
        let knowledge = self.knowledge().await?;
        let catalog = knowledge.applied_to(self.profiled(focus).await?, self.events);
        Ok(Known { catalog, knowledge })
    }

    pub async fn run(&self, query: &ReadOnlyQuery) -> Result<Rows, SourceError> {
        self.events.send(Event::Running);
        let limits = Limits::new(self.settings.max_rows, self.settings.query_timeout);
        let span = self.statement("query", query);
        span.end_statement(self.run_within(query, limits).await, |it| it.rows.len() as u64)
    }

    /// The query's cost, if that is past the limit. `wanted` is absent when all its rows are.
    pub async fn excess(
        &self,
        query: &ReadOnlyQuery,
        wanted: Option<usize>,
    ) -> Result<Option<Cost>, Error> {
        let Some(limit) = self.settings.max_cost else { return Ok(None) };
        match self.in_time(self.database.source.estimate(query, wanted, self.cancel)).await {
            Ok(work) => {
                Ok(work.filter(|it| *it > limit).map(|predicted| Cost { predicted, limit }))
            }
            // Running it will say better what is wrong, and has its timeout.
            Err(error) if error.is_about_the_query() => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn approves(&self, query: &ReadOnlyQuery, cost: Cost) -> Result<bool, Error> {
        let (approval, answer) = Approval::of(query.statement(), cost);
        self.events.send(Event::Costly(approval));
        Ok(self.cancel.run_until_cancelled(answer).await.ok_or(Error::Cancelled)?.is_ok())
    }

    /// The cost, if it is past the limit and nobody says yes.
    pub async fn unapproved_cost(
        &self,
        query: &ReadOnlyQuery,
        wanted: Option<usize>,
    ) -> Result<Option<Cost>, Error> {
        match self.excess(query, wanted).await? {
            Some(cost) if !self.approves(query, cost).await? => Ok(Some(cost)),
            _ => Ok(None),
        }
    }

    /// Writes the whole result, and returns its first rows.
    pub async fn export(
        &self,
        query: &ReadOnlyQuery,
        path: &Path,
    ) -> Result<(Rows, Written), SourceError> {
        let limits = Limits::new(self.settings.max_rows, self.settings.export_timeout);
        let events = self.events.clone();
        let report = move |rows, bytes| events.send(Event::Exporting { rows, bytes });
        let writing =
            export::query(&*self.database.source, query, limits, path, report, self.cancel);
        self.statement("export", query).end_statement(writing.await, |it| it.1.rows)
    }

    /// For a query that has run: it runs again only if `shown` is not all of its result.
    pub async fn export_rest(
        &self,
        query: &ReadOnlyQuery,
        shown: &Rows,
        is_approved: bool,
        path: &Path,
    ) -> Result<Result<Written, Cost>, Error> {
        if !shown.truncated {
            return Ok(Ok(export::rows(shown.clone(), path, self.cancel).await?));
        }
        if !is_approved && let Some(cost) = self.unapproved_cost(query, None).await? {
            return Ok(Err(cost));
        }
        Ok(Ok(self.export(query, path).await?.1))
    }

    /// What the engine has against a query, found without running it.
    pub async fn rejection(&self, query: &ReadOnlyQuery) -> Result<Option<Finding>, Error> {
        match self.in_time(self.database.source.compile(query, self.cancel)).await {
            Ok(()) => Ok(None),
            Err(SourceError::Query(message)) => Ok(Some(Finding::error("invalid-query", message))),
            Err(SourceError::Forbidden(message)) => Ok(Some(Finding::error("policy", message))),
            Err(error) => Err(error.into()),
        }
    }

    /// Planning a query may take no longer than running it.
    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, SourceError>>,
    ) -> Result<T, SourceError> {
        let time = self.settings.query_timeout;
        tokio::time::timeout(time, work).await.map_err(|_| SourceError::Timeout(time))?
    }

    pub async fn run_within(
        &self,
        query: &ReadOnlyQuery,
        limits: Limits,
    ) -> Result<Rows, SourceError> {
        let waiting = self.cancel.run_until_cancelled(self.database.permits.take(self.caller));
        let _permit = waiting.await.ok_or(SourceError::Cancelled)?;
        self.database.source.run(query, limits, self.cancel).await
    }
}
