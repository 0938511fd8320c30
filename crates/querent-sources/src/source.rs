//! What every engine offers.

use std::time::Duration;

use async_trait::async_trait;
use querent_sql::catalog::{Catalog, Kind};
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::{Dialect, Value};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::SourceError;

#[async_trait]
pub trait Source: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Tells this database from any other, and holds no secret.
    fn identity(&self) -> String;

    /// Changes when the schema or the data may have.
    async fn version(&self) -> String;

    /// The tables and their declared keys, without profiles.
    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError>;

    /// Has the engine read the query without running it.
    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError>;

    async fn run(
        &self,
        query: &ReadOnlyQuery,
        limits: Limits,
        cancel: &CancellationToken,
    ) -> Result<Rows, SourceError>;
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub rows: usize,
    pub bytes: usize,
    pub time: Duration,
}

impl Limits {
    /// Keeps a few huge cells from filling memory before the row limit is reached.
    const DEFAULT_BYTES: usize = 256 << 20;

    pub fn new(rows: usize, time: Duration) -> Self {
        Self { rows, bytes: Self::DEFAULT_BYTES, time }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Rows {
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Vec<Value>>,
    /// The query had more rows than the limits let through.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResultColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
}
