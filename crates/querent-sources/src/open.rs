//! From what `--db` names to a source.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use querent_sql::Dialect;
use tokio_util::sync::CancellationToken;

use crate::duckdb::DuckdbSource;
use crate::files::{self, ImportOptions};
use crate::mssql::MssqlSource;
use crate::mysql::MysqlSource;
use crate::oracle::OracleSource;
use crate::postgres::PostgresSource;
use crate::server::{Address, AllowedHosts, may_hold_a_password};
use crate::sqlite::SqliteSource;
use crate::{Source, SourceError, demo, schemas};

#[derive(Clone, Debug)]
pub struct Options {
    /// Holds what can be rebuilt, such as imports and the demo database.
    pub cache: PathBuf,
    pub import: ImportOptions,
    /// The library or its folder. The usual places are searched when it is absent.
    pub duckdb_library: Option<PathBuf>,
    /// For a location from someone who may not use this machine: only `demo`, or a URL of these.
    pub confined_to: Option<Arc<AllowedHosts>>,
    /// The most that the rows of imported files may take, once they are unpacked.
    pub import_bytes: u64,
}

impl Options {
    pub fn new(cache: &Path) -> Self {
        Self {
            cache: cache.to_owned(),
            import: ImportOptions::default(),
            duckdb_library: None,
            confined_to: None,
            import_bytes: u64::MAX,
        }
    }
}

pub struct Opened {
    pub source: Arc<dyn Source>,
    /// Present when files were imported.
    pub report: Option<files::Report>,
}

/// `location` is `demo`, a URL, or paths of files and folders, separated by commas or line breaks.
pub async fn open(
    location: &str,
    options: &Options,
    cancel: &CancellationToken,
) -> Result<Opened, SourceError> {
    if is_url(location) {
        let address = match &options.confined_to {
            Some(hosts) => Address::parse(location)?.confined(hosts)?,
            None => Address::parse(location)?,
        };
        // Boxed, since each driver's future is large.
        let connecting = Box::pin(connect(address));
        let connected = cancel.run_until_cancelled(connecting).await;
        return Ok(Opened { source: connected.ok_or(SourceError::Cancelled)??, report: None });
    }
    let paths = match location {
        demo::NAME => vec![demo::ensure(&options.cache).await?],
        _ if options.confined_to.is_some() => {
            return Err(SourceError::NotAllowed(
                "only an admin may name a path on the server. Upload the file, or give a URL such \
                 as postgres://USER:PASSWORD@HOST/DATABASE"
                    .to_owned(),
            ));
        }
        _ => paths_in(location),
    };
    if paths.iter().any(|it| !it.exists()) && may_hold_a_password(location) {
        return Err(SourceError::Url(
            "write it as SCHEME://USER:PASSWORD@HOST:PORT/DATABASE".into(),
        ));
    }
    let Found { sqlite, duckdb, importable } = Found::at(&paths)?;
    if let Some(first) = duckdb.first() {
        if let Some(other) = sqlite.iter().chain(&importable).next() {
            return Err(SourceError::MixedFiles(first.clone(), other.clone()));
        }
        let source = DuckdbSource::open(options.duckdb_library.clone(), schemas::named(&duckdb));
        return Ok(Opened { source: Arc::new(source.await?), report: None });
    }
    if importable.is_empty() {
        return Ok(Opened {
            source: Arc::new(SqliteSource::open(None, &sqlite).await?),
            report: None,
        });
    }
    let Options { import, cache, import_bytes, .. } = options;
    let imported = files::import_within(*import_bytes, &importable, import, cache, cancel).await?;
    let source = Arc::new(SqliteSource::open(Some(&imported.database), &sqlite).await?);
    Ok(Opened { source, report: Some(imported.report) })
}

pub fn is_url(location: &str) -> bool {
    location.contains("://")
}

/// A name that has a comma in it is tried whole first.
pub fn paths_in(location: &str) -> Vec<PathBuf> {
    let separator =
        if location.contains('\n') || Path::new(location).exists() { '\n' } else { ',' };
    let paths = location.split(separator).filter(|it| !it.is_empty()).map(PathBuf::from);
    let paths: Vec<PathBuf> = paths.collect();
    if separator == '\n' || paths.iter().any(|it| it.exists()) {
        paths
    } else {
        vec![location.into()]
    }
}

async fn connect(address: Address) -> Result<Arc<dyn Source>, SourceError> {
    Ok(match address.dialect {
        Dialect::Mssql => Arc::new(MssqlSource::open(address).await?),
        Dialect::Oracle => Arc::new(OracleSource::open(address).await?),
        Dialect::Mysql => Arc::new(MysqlSource::open(address).await?),
        _ => Arc::new(PostgresSource::open(address).await?),
    })
}

#[derive(Default)]
struct Found {
    sqlite: Vec<PathBuf>,
    duckdb: Vec<PathBuf>,
    /// Files, and folders of them.
    importable: Vec<PathBuf>,
}

impl Found {
    fn at(paths: &[PathBuf]) -> Result<Self, SourceError> {
        let mut found = Self::default();
        for path in paths {
            match engine_of(path) {
                _ if path.is_dir() => found.add_folder(path)?,
                _ if !path.exists() => return Err(SourceError::Missing(path.clone())),
                Some(Dialect::Duckdb) => found.duckdb.push(path.clone()),
                None if files::is_importable(path) => found.importable.push(path.clone()),
                // SQLite says best what is wrong with a file that is none of these.
                _ => found.sqlite.push(path.clone()),
            }
        }
        match paths {
            [] => Err(SourceError::Missing(PathBuf::new())),
            _ => Ok(found),
        }
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), SourceError> {
        let paths = files::visible_entries(folder).map_err(|error| SourceError::Unreadable {
            path: folder.to_owned(),
            cause: error.kind().to_string(),
        })?;
        let (mut has_databases, mut has_tables) = (false, false);
        for path in paths {
            let engine = engine_of(&path);
            has_databases |= engine.is_some();
            match engine {
                Some(Dialect::Duckdb) => self.duckdb.push(path),
                Some(_) => self.sqlite.push(path),
                None => has_tables |= files::is_importable_in_folder(&path),
            }
        }
        if has_tables || !has_databases {
            self.importable.push(folder.to_owned());
        }
        Ok(())
    }
}

/// By the file's first bytes, since both engines' files are often named `.db`.
pub fn engine_of(path: &Path) -> Option<Dialect> {
    let mut start = [0; 16];
    File::open(Some(path).filter(|it| it.is_file())?).ok()?.read_exact(&mut start).ok()?;
    match (&start, &start[8..12]) {
        (b"SQLite format 3\0", _) => Some(Dialect::Sqlite),
        (_, b"DUCK") if str::from_utf8(&start).is_err() || start.contains(&0) => {
            Some(Dialect::Duckdb)
        }
        _ => None,
    }
}
