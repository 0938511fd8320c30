//! SQLite files. One thread owns the one connection, and takes jobs in turn.

mod connection;
mod introspect;
mod math;
mod run;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use async_trait::async_trait;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::ReadOnlyQuery;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{Limits, Rows, Source, SourceError};
use connection::ReadOnlyConnection;

type Job = Box<dyn FnOnce(&mut ReadOnlyConnection) + Send>;

pub struct SqliteSource {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
}

pub fn library_version() -> &'static str {
    rusqlite::version()
}

impl SqliteSource {
    pub async fn open(path: &Path) -> Result<Self, SourceError> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let (opened, outcome) = oneshot::channel();
        let owned_path = path.to_owned();
        let serve = move || match ReadOnlyConnection::open(&owned_path) {
            Ok(mut connection) => {
                let _ = opened.send(Ok(()));
                inbox.iter().for_each(|job| job(&mut connection));
            }
            Err(error) => drop(opened.send(Err(error))),
        };
        let thread = std::thread::Builder::new().name("sqlite".into()).stack_size(8 << 20);
        thread.spawn(serve).map_err(|error| unreadable(path, error))?;
        outcome.await.map_err(|error| unreadable(path, error))??;
        Ok(Self { path: fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()), jobs })
    }

    async fn on_its_thread<T: Send + 'static>(
        &self,
        cancel: &CancellationToken,
        work: impl FnOnce(&mut ReadOnlyConnection, CancellationToken) -> Result<T, SourceError>
        + Send
        + 'static,
    ) -> Result<T, SourceError> {
        // Dropping this future stops the work too.
        let stop = cancel.child_token();
        let _stop_on_drop = stop.clone().drop_guard();
        let (done, outcome) = oneshot::channel();
        let job: Job = Box::new(move |connection| drop(done.send(work(connection, stop))));
        self.jobs.send(job).map_err(|error| unreadable(&self.path, error))?;
        let outcome = cancel.run_until_cancelled(outcome).await.ok_or(SourceError::Cancelled)?;
        outcome.map_err(|error| unreadable(&self.path, error))?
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
        self.on_its_thread(cancel, |connection, _| introspect::catalog(connection)).await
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
        self.on_its_thread(cancel, work).await
    }

    async fn run(
        &self,
        query: &ReadOnlyQuery,
        limits: Limits,
        cancel: &CancellationToken,
    ) -> Result<Rows, SourceError> {
        let query = query.clone();
        let work = move |connection: &mut ReadOnlyConnection, stop| {
            run::rows(connection, query.statement(), limits, stop)
        };
        self.on_its_thread(cancel, work).await
    }
}

fn unreadable(path: &Path, cause: impl ToString) -> SourceError {
    SourceError::Unreadable { path: path.to_owned(), cause: cause.to_string() }
}
