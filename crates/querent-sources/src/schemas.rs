//! Database files that make one source together, each as a schema.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The engines have schemas of these names already.
const TAKEN: [&str; 6] = ["main", "temp", "system", "memory", "pg_catalog", "information_schema"];

#[derive(Clone, Debug)]
pub(crate) struct Schema {
    pub name: String,
    pub path: PathBuf,
}

/// Names each after its file, up to the first dot, as DuckDB does.
pub(crate) fn named(paths: &[PathBuf]) -> Vec<Schema> {
    let mut schemas: Vec<Schema> = Vec::new();
    for path in paths {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = file.split('.').find(|it| !it.is_empty()).unwrap_or("data");
        let is_free = |name: &String| {
            let mut known = TAKEN.into_iter().chain(schemas.iter().map(|it| it.name.as_str()));
            !known.any(|it| it.eq_ignore_ascii_case(name))
        };
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|it| format!("{stem}_{it}")));
        let name = names.find(is_free).unwrap_or_default();
        schemas.push(Schema { name, path: path.clone() });
    }
    schemas
}

pub(crate) fn identity(schemas: &[Schema]) -> String {
    let whole = |it: &Schema| fs::canonicalize(&it.path).unwrap_or(it.path.clone());
    schemas.iter().map(|it| whole(it).display().to_string()).collect::<Vec<_>>().join(", ")
}

/// `log_suffix` turns a file's name into that of its write-ahead log.
pub(crate) fn version(schemas: &[Schema], log_suffix: &str) -> String {
    let stamp = |path: &Path| {
        let file = fs::metadata(path).ok().filter(|it| it.len() > 0)?;
        Some((file.len(), file.modified().ok()))
    };
    let of_file = |schema: &Schema| {
        // The log's header tells its generations apart, where the clock is too coarse to.
        let log = beside(&schema.path, log_suffix);
        let mut header = [0; 32];
        let _ = File::open(&log).and_then(|mut file| file.read_exact(&mut header));
        format!("{:?} {:?} {}", stamp(&schema.path), stamp(&log), hex::encode(header))
    };
    schemas.iter().map(of_file).collect::<Vec<_>>().join(", ")
}

/// SQLite keeps its log beside the file that a link leads to.
pub(crate) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = fs::canonicalize(database).unwrap_or(database.to_owned()).into_os_string();
    name.push(suffix);
    name.into()
}
