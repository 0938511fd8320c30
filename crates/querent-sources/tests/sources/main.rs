mod confinement;
mod conformance;
mod demo;
mod duckdb;
mod export;
mod files;
mod fuzz;
mod mssql;
mod mysql;
mod oracle;
mod policy;
mod postgres;
mod profile;
mod servers;
mod sqlite;
mod writable;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use querent_sources::{Limits, Options, Rows, Source, SourceError};
use querent_sql::guard::Guard;
use tokio_util::sync::CancellationToken;

struct Scratch {
    folder: tempfile::TempDir,
    path: PathBuf,
}

impl Scratch {
    fn with(sql: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Self { path: folder.path().join("my data?#1.sqlite"), folder };
        scratch.writer().execute_batch(sql).unwrap();
        scratch
    }

    fn writer(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(&self.path).unwrap()
    }

    async fn open(&self) -> Result<Arc<dyn Source>, SourceError> {
        open(self.path.to_str().unwrap(), self.folder.path()).await
    }
}

async fn open(location: &str, cache: &Path) -> Result<Arc<dyn Source>, SourceError> {
    let duckdb_library = Some(querent_testing::duckdb_library());
    let options = Options { duckdb_library, ..Options::new(cache) };
    Ok(querent_sources::open(location, &options, &CancellationToken::new()).await?.source)
}

/// For what needs no cache.
async fn connect(location: &str) -> Result<Arc<dyn Source>, SourceError> {
    open(location, Path::new(env!("CARGO_TARGET_TMPDIR"))).await
}

async fn run_within(
    source: &dyn Source,
    sql: &str,
    limits: Limits,
    cancel: &CancellationToken,
) -> Result<Rows, SourceError> {
    source.run(&Guard::new(source.dialect()).admit(sql).unwrap(), limits, cancel).await
}

async fn json(source: &dyn Source, sql: &str) -> String {
    let limits = Limits::new(100, Duration::from_secs(60));
    let result = run_within(source, sql, limits, &CancellationToken::new()).await.unwrap();
    serde_json::to_string(&result.rows).unwrap()
}
