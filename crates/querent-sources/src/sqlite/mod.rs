//! SQLite files. One thread owns the one connection, and takes jobs in turn.

mod connection;
mod introspect;
mod math;
mod run;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use tokio_util::sync::CancellationToken;

use crate::worker::Worker;
use crate::{Feed, Source, SourceError};
use connection::ReadOnlyConnection;

pub struct SqliteSource {
    path: PathBuf,
    worker: Worker<ReadOnlyConnection>,
}

pub fn library_version() -> &'static str {
    rusqlite::version()
}

impl SqliteSource {
    pub async fn open(path: &Path) -> Result<Self, SourceError> {
        let owned_path = path.to_owned();
        let worker = Worker::start("sqlite", move || ReadOnlyConnection::open(&owned_path)).await?;
        Ok(Self { path: fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), worker })
    }

    /// Opens what `files::import` wrote.
    pub async fn open_imported(path: &Path) -> Result<Self, SourceError> {
        let source = Self::open(path).await?;
        let register = |connection: &mut ReadOnlyConnection, _| {
            crate::files::register_functions(&connection.sqlite)
                .map_err(|it| connection.explain(it))
        };
        source.worker.run(&CancellationToken::new(), register).await?;
        Ok(source)
    }
}

#[async_trait]
impl Source for SqliteSource {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn identity(&self) -> String {
        self.path.display().to_string()
    }

    async fn version(&self) -> String {
        let stamp = |path: &Path| {
            let file = fs::metadata(path).ok().filter(|it| it.len() > 0)?;
            Some((file.len(), file.modified().ok()))
        };
        // The log's header tells its generations apart, where the clock is too coarse to.
        let log = connection::log_path(&self.path);
        let mut header = [0; 32];
        let _ = File::open(&log).and_then(|mut file| file.read_exact(&mut header));
        format!("{:?} {:?} {}", stamp(&self.path), stamp(&log), hex::encode(header))
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        self.worker.run(cancel, |connection, _| introspect::catalog(connection)).await
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let query = query.clone();
        let work = move |connection: &mut ReadOnlyConnection, _| {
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
        mut feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        let query = query.clone();
        let work = move |connection: &mut ReadOnlyConnection, stop| {
            run::rows(connection, query.statement(), &mut feed, stop).map(|()| feed)
        };
        self.worker.run(cancel, work).await
    }
}

fn unreadable(path: &Path, cause: impl ToString) -> SourceError {
    SourceError::Unreadable { path: path.to_owned(), cause: cause.to_string() }
}
