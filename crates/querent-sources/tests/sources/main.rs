mod demo;
mod export;
mod files;
mod mssql;
mod oracle;
mod profile;
mod sqlite;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use querent_sources::{Limits, Rows, Source, SourceError};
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
    let options = querent_sources::Options::new(cache);
    Ok(querent_sources::open(location, &options, &CancellationToken::new()).await?.source)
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
