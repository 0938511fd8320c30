//! From what `--db` names to a source.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use querent_sql::Dialect;
use tokio_util::sync::CancellationToken;

use crate::files::{self, ImportOptions};
use crate::server::Address;
use crate::sqlite::SqliteSource;
use crate::{Source, SourceError, demo, mssql, oracle};

#[derive(Clone, Debug)]
pub struct Options {
    /// Holds what can be rebuilt, such as imports and the demo database.
    pub cache: PathBuf,
    pub import: ImportOptions,
}

impl Options {
    pub fn new(cache: &Path) -> Self {
        Self { cache: cache.to_owned(), import: ImportOptions::default() }
    }
}

pub struct Opened {
    pub source: Arc<dyn Source>,
    /// Present when files were read.
    pub report: Option<files::Report>,
}

pub async fn open(
    location: &str,
    options: &Options,
    cancel: &CancellationToken,
) -> Result<Opened, SourceError> {
    let mut report = None;
    let source: Arc<dyn Source> = if location.contains("://") {
        let address = Address::parse(location)?;
        match address.dialect {
            Dialect::Mssql => Arc::new(mssql::MssqlSource::open(address).await?),
            _ => Arc::new(oracle::OracleSource::open(address).await?),
        }
    } else if location == demo::NAME {
        Arc::new(SqliteSource::open(&demo::ensure(&options.cache).await?).await?)
    } else if Path::new(location).is_dir() || files::is_importable(Path::new(location)) {
        let imported =
            files::import(&[location.into()], &options.import, &options.cache, cancel).await?;
        report = Some(imported.report);
        Arc::new(SqliteSource::open_imported(&imported.database).await?)
    } else {
        Arc::new(SqliteSource::open(Path::new(location)).await?)
    };
    Ok(Opened { source, report })
}
