//! What every engine offers.

use async_trait::async_trait;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use tokio_util::sync::CancellationToken;

use crate::{Feed, Limits, Rows, SourceError};

/// Cancelling a call, or dropping it, stops its work in the engine too.
#[async_trait]
pub trait Source: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Tells this database from any other, and holds no secret.
    fn identity(&self) -> String;

    /// Changes when the schema or the data may have. An engine that cannot tell says that they did.
    async fn version(&self) -> String {
        jiff::Timestamp::now().to_string()
    }

    /// The tables and their declared keys, without profiles.
    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError>;

    /// Has the engine read the query without running it.
    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError>;

    /// The rows that the engine's plan expects to work through in order to give the first `wanted`,
    /// or all. Absent where the plan predicts nothing.
    async fn estimate(
        &self,
        _query: &ReadOnlyQuery,
        _wanted: Option<usize>,
        _cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        Ok(None)
    }

    /// Runs the query into `feed`, until its rows or the feed's time run out or the feed has enough.
    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError>;

    async fn run(
        &self,
        query: &ReadOnlyQuery,
        limits: Limits,
        cancel: &CancellationToken,
    ) -> Result<Rows, SourceError> {
        Ok(self.stream(query, Feed::new(limits), cancel).await?.finish().await)
    }

    /// What the login could change if the guard and the read-only mode both failed, each as words
    /// that follow "it", such as "may write to 3 tables".
    async fn write_powers(&self, _cancel: &CancellationToken) -> Result<Vec<String>, SourceError> {
        Ok(Vec::new())
    }
}
