//! DuckDB files, through ADBC, with the library loaded at run time.

mod engine;
mod introspect;
mod library;
mod plan;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use adbc_core::{Connection, Database};
use adbc_driver_manager::ManagedConnection;
use async_trait::async_trait;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::{Dialect, Value};
use tokio_util::sync::CancellationToken;

use crate::schemas::{self, Schema};
use crate::server::{supervised, within};
use crate::{Feed, Source, SourceError, listing};
use engine::Engine;

/// An interrupt that comes between two statements is lost, so it is repeated this often.
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(50);

pub struct DuckdbSource {
    engine: Arc<Engine>,
    files: Vec<Schema>,
}

impl DuckdbSource {
    pub(crate) async fn open(
        library: Option<PathBuf>,
        files: Vec<Schema>,
    ) -> Result<Self, SourceError> {
        let open =
            move || Ok(Self { engine: Arc::new(Engine::open(library.as_deref(), &files)?), files });
        tokio::task::spawn_blocking(open).await.map_err(SourceError::driver)?
    }

    /// Each piece of work has a connection of its own, so no temporary object outlives it.
    async fn perform<T: Send + 'static>(
        &self,
        time: Duration,
        cancel: &CancellationToken,
        work: impl FnOnce(&mut ManagedConnection) -> Result<T, SourceError> + Send + 'static,
    ) -> Result<T, SourceError> {
        let engine = Arc::clone(&self.engine);
        let watched = |stop| async move {
            let mut connection = engine.database.new_connection().map_err(engine::rejected)?;
            let interrupt = connection.get_cancel_handle();
            let mut task = tokio::task::spawn_blocking(move || work(&mut connection));
            let outcome = within(time, Duration::ZERO, &stop, &mut task).await;
            while outcome.is_err() && !task.is_finished() && interrupt.try_cancel().is_ok() {
                tokio::time::sleep(INTERRUPT_INTERVAL).await;
            }
            outcome?.map_err(SourceError::driver)?
        };
        supervised(cancel, watched).await
    }

    pub(crate) async fn stream_text(
        &self,
        sql: &str,
        mut feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        let (sql, time) = (sql.to_owned(), feed.time());
        self.perform(time, cancel, move |it| engine::read(it, &sql, &mut feed).map(|()| feed)).await
    }

    async fn list(
        &self,
        sql: &str,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<Value>>, SourceError> {
        Ok(self.stream_text(sql, Feed::new(listing::LIMITS), cancel).await?.finish().await.rows)
    }
}

#[async_trait]
impl Source for DuckdbSource {
    fn dialect(&self) -> Dialect {
        Dialect::Duckdb
    }

    fn identity(&self) -> String {
        schemas::identity(&self.files)
    }

    async fn version(&self) -> String {
        schemas::version(&self.files, ".wal")
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        introspect::catalog(self, cancel).await
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let sql = query.statement().to_owned();
        self.perform(listing::PLAN_LIMITS.time, cancel, move |it| {
            engine::describe(it, &sql).map(drop)
        })
        .await
    }

    async fn estimate(
        &self,
        query: &ReadOnlyQuery,
        wanted: Option<usize>,
        cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        let sql = query.statement().to_owned();
        let explain = move |connection: &mut ManagedConnection| {
            engine::ensure_one_query(connection, &sql)?;
            engine::texts(connection, &format!("EXPLAIN (FORMAT JSON) SELECT * FROM (\n{sql}\n)"))
        };
        let plan = self.perform(listing::PLAN_LIMITS.time, cancel, explain).await?;
        Ok(plan.last().and_then(|row| plan::work(row.last()?, wanted)))
    }

    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        self.stream_text(query.statement(), feed, cancel).await
    }
}
