//! SQL Server, through `tiberius`. Written from the documentation: it has not met a live server.
//!
//! SQL Server has no read-only transaction. Each request runs in one that is rolled back.

mod connect;
mod errors;
mod introspect;
mod plan;
mod request;
mod settings;
mod values;

use async_trait::async_trait;
use deadpool::managed::Pool;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use tokio_util::sync::CancellationToken;

use crate::server::{Address, pool, supervised};
use crate::{Feed, Rows, Source, SourceError, listing};
use request::Request;
use settings::Settings;

pub struct MssqlSource {
    pool: Pool<Settings>,
}

impl MssqlSource {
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
        request: Request,
        cancel: &CancellationToken,
    ) -> Result<Rows, SourceError> {
        Ok(self.send(request, Feed::new(listing::LIMITS), cancel).await?.finish().await)
    }
}

#[async_trait]
impl Source for MssqlSource {
    fn dialect(&self) -> Dialect {
        Dialect::Mssql
    }

    fn identity(&self) -> String {
        self.pool.manager().name.clone()
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        let columns = self.list(Request::Run(introspect::COLUMNS.into()), cancel).await?.rows;
        let keys = self.list(Request::Run(introspect::KEYS.into()), cancel).await?.rows;
        listing::catalog(Dialect::Mssql, &self.identity(), &columns, &keys, introspect::kind_of)
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        self.list(Request::Describe(query.statement().into()), cancel).await.map(drop)
    }

    async fn estimate(
        &self,
        query: &ReadOnlyQuery,
        wanted: Option<usize>,
        cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        let request = Request::Plan(query.statement().into());
        match self.send(request, Feed::new(listing::PLAN_LIMITS), cancel).await {
            Ok(feed) => Ok(plan::work(&feed.finish().await, wanted)),
            // The login lacks SHOWPLAN, or the query has a fault that running it will show.
            Err(SourceError::Query(_)) => Ok(None),
            Err(error) => Err(error),
        }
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
        let powers = self.list(Request::Run(introspect::POWERS.into()), cancel).await?;
        Ok(powers.rows.iter().flat_map(|row| introspect::powers(row)).collect())
    }
}
