//! SQLite files. One thread owns the one connection, and takes jobs in turn.

mod connection;
mod current;
mod introspect;
mod math;
mod run;

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use tokio_util::sync::CancellationToken;

use crate::schemas::{self, Schema};
use crate::worker::Worker;
use crate::{Feed, Source, SourceError};
use current::Current;

const MAIN: &str = "main";
const LOG_SUFFIX: &str = "-wal";

pub struct SqliteSource {
    files: Vec<Schema>,
    worker: Worker<Current>,
}

pub fn library_version() -> &'static str {
    rusqlite::version()
}

impl SqliteSource {
    /// `imported` is what `files::import` wrote. One file alone is the main schema, and each of
    /// several is a schema named after it.
    pub(crate) async fn open(
        imported: Option<&Path>,
        paths: &[PathBuf],
    ) -> Result<Self, SourceError> {
        let main = |path: &Path| Schema { name: MAIN.to_owned(), path: path.to_owned() };
        let files: Vec<Schema> = match (imported, paths) {
            (None, [only]) => vec![main(only)],
            _ => imported.map(main).into_iter().chain(schemas::named(paths)).collect(),
        };
        let (owned, is_imported) = (files.clone(), imported.is_some());
        let connect = move || Current::open(owned, is_imported);
        Ok(Self { files, worker: Worker::start("sqlite", connect).await? })
    }

    pub(crate) async fn stream_text(
        &self,
        sql: &str,
        mut feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        let sql = sql.to_owned();
        let work = move |current: &mut Current, stop| {
            run::rows(current.connection()?, &sql, &mut feed, stop).map(|()| feed)
        };
        self.worker.run(cancel, work).await
    }
}

#[async_trait]
impl Source for SqliteSource {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn identity(&self) -> String {
        schemas::identity(&self.files)
    }

    async fn version(&self) -> String {
        schemas::version(&self.files, LOG_SUFFIX)
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        self.worker.run(cancel, |current, _| introspect::catalog(current.connection()?)).await
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let query = query.clone();
        let work = move |current: &mut Current, _| {
            let connection = current.connection()?;
            connection
                .sqlite
                .prepare(query.statement())
                .map(drop)
                .map_err(|error| connection.explain(error))
        };
        self.worker.run(cancel, work).await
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
