//! Oracle, through `oracledb`. Written from the documentation: it has not met a live server.
//!
//! The driver blocks, so each connection has a thread. It cannot be interrupted: a cancelled call
//! returns at once, but the server works on until its next rows are ready or the time runs out.
//! There is no estimate, because `EXPLAIN PLAN` writes to a table.

mod connect;
mod errors;
mod introspect;
mod request;
mod settings;
mod text;
mod values;

use async_trait::async_trait;
use deadpool::managed::Pool;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::{Dialect, Value};
use tokio_util::sync::CancellationToken;

use crate::server::{Address, pool, supervised};
use crate::{Feed, Source, SourceError, listing};
use request::Request;
use settings::Settings;

pub struct OracleSource {
    pool: Pool<Settings>,
}

impl OracleSource {
    pub async fn open(address: Address) -> Result<Self, SourceError> {
        Ok(Self { pool: pool(Settings::read(address)?).await? })
    }

    async fn send(
        &self,
        request: Request,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        supervised(cancel, |stop| request::perform(self.pool.clone(), request, feed, stop)).await
    }

    async fn list(
        &self,
        sql: &str,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<Value>>, SourceError> {
        let feed = self.send(Request::Run(sql.into()), Feed::new(listing::LIMITS), cancel).await?;
        Ok(feed.finish().await.rows)
    }
}

#[async_trait]
impl Source for OracleSource {
    fn dialect(&self) -> Dialect {
        Dialect::Oracle
    }

    fn identity(&self) -> String {
        self.pool.manager().name.clone()
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        let columns = self.list(introspect::COLUMNS, cancel).await?;
        let keys = self.list(introspect::KEYS, cancel).await?;
        listing::catalog(Dialect::Oracle, &self.identity(), &columns, &keys, introspect::kind_of)
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let request = Request::Parse(query.statement().into());
        self.send(request, Feed::new(listing::LIMITS), cancel).await.map(drop)
    }

    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        self.send(Request::Run(query.statement().into()), feed, cancel).await
    }

    async fn write_powers(&self, cancel: &CancellationToken) -> Result<Vec<String>, SourceError> {
        let counts = self.list(introspect::POWERS, cancel).await?;
        let mut privileges = self.list(introspect::SYSTEM_PRIVILEGES, cancel).await?;
        match self.list(introspect::SCHEMA_PRIVILEGES, cancel).await {
            Ok(more) => privileges.extend(more),
            // The view came with release 23.
            Err(SourceError::Query(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(introspect::powers(&counts.concat(), &privileges.concat()))
    }
}
