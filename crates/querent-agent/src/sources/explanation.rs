//! Why a location or an upload cannot be used, for the person who gave it from another machine.

use std::path::Path;

use querent_sources::files::ImportError;
use querent_sources::{SourceError, is_url};

use crate::Error;

impl Error {
    /// `Unusable`, if the fault lies in what they gave. A file goes by its name alone.
    pub fn explained(self) -> Self {
        match &self {
            Self::Source(error) => explanation(error).map_or(self, Self::Unusable),
            _ => self,
        }
    }
}

fn explanation(error: &SourceError) -> Option<String> {
    use SourceError::*;
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    Some(match error {
        Url(_) | UnsupportedScheme(_) | Unreachable { .. } | Denied { .. } | Tls { .. } => {
            error.to_string()
        }
        Lost { .. } | NothingReadable(_) | TooManyFiles(_) | Query(_) | Blocked => {
            error.to_string()
        }
        Timeout(_) => "the database took too long to list its tables. Try again later".to_owned(),
        Missing(path) => format!("the server has no file or folder {}. Check the path", name(path)),
        Empty(location) => {
            let shown = if is_url(location) { location.clone() } else { name(location.as_ref()) };
            format!("{shown} has no tables. Give a database that holds data")
        }
        Unreadable { path, cause } => {
            Unreadable { path: name(path).into(), cause: cause.clone() }.to_string()
        }
        NotSqlite(path) => NotSqlite(name(path).into()).to_string(),
        Corrupt(path) => Corrupt(name(path).into()).to_string(),
        Locked(path) => Locked(name(path).into()).to_string(),
        MixedFiles(one, other) => MixedFiles(name(one).into(), name(other).into()).to_string(),
        NotDuckdb { path, .. } => {
            format!("DuckDB cannot open {}. Check that it is whole, and not too new", name(path))
        }
        NoDuckdb(_) => "the server lacks DuckDB's library. Start it with --duckdb-library".into(),
        Import(ImportError::File { path, cause }) => {
            format!("cannot import {}: {cause}", name(path))
        }
        Import(ImportError::NoFiles(path)) => {
            format!("{} holds no CSV, Excel, Parquet or JSON file. Name one that does", name(path))
        }
        Import(ImportError::TooManyFiles { path, count, limit }) => {
            ImportError::TooManyFiles { path: name(path).into(), count: *count, limit: *limit }
                .to_string()
        }
        Import(
            ImportError::Encoding(_) | ImportError::Separator(_) | ImportError::DecimalMark(_),
        ) => error.to_string(),
        _ => return None,
    })
}
