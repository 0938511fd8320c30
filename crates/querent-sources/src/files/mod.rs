//! CSV, Excel, Parquet and JSON files, imported into a cached SQLite file.
//!
//! Each file is read once (`read`), and its tables are found among titles and footers (`layout`).
//! Their rows wait in a spool on disk until all have been seen. Only then is each column given a
//! type (`infer`) and written (`load`), so no late value can contradict a decision.

mod build;
mod cache;
mod draft;
mod error;
mod infer;
mod inputs;
mod layout;
mod load;
mod names;
mod read;
mod row;
mod spool;
mod sum;
mod values;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::SourceError;
use crate::worker::Worker;
use cache::Entry;

pub use cache::forget;
pub use error::ImportError;
pub(crate) use inputs::visible_entries;
pub(crate) use sum::register_functions;

/// What the user settled. Whatever is absent is inferred.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ImportOptions {
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<char>,
    pub separator: Option<char>,
    /// A WHATWG label, such as `windows-1251`.
    pub encoding: Option<String>,
    /// The line or row that holds the names, from 1; 0 when there is none.
    pub header_row: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// It quotes the files' own text, which must be escaped for a terminal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// False when the cached import was still good.
    pub is_new: bool,
    /// What was read, decided or dropped, one short line each.
    pub lines: Vec<String>,
    /// What could make an answer wrong, each with the option that settles it. Shown on every run.
    pub doubts: Vec<String>,
}

pub struct Imported {
    pub database: PathBuf,
    pub report: Report,
}

impl ImportOptions {
    /// These options, and `other`'s where these have none.
    pub fn or(self, other: Self) -> Self {
        Self {
            date_order: self.date_order.or(other.date_order),
            decimal_mark: self.decimal_mark.or(other.decimal_mark),
            separator: self.separator.or(other.separator),
            encoding: self.encoding.or(other.encoding),
            header_row: self.header_row.or(other.header_row),
        }
    }

    fn check(&self) -> Result<(), ImportError> {
        if let Some(mark) = self.decimal_mark.filter(|it| !matches!(it, '.' | ',')) {
            return Err(ImportError::DecimalMark(mark));
        }
        let is_unfit = |it: &char| !it.is_ascii() || matches!(it, '"' | '\r' | '\n');
        if let Some(separator) = self.separator.filter(is_unfit) {
            return Err(ImportError::Separator(separator));
        }
        match &self.encoding {
            Some(label) if self.known_encoding().is_none() => {
                Err(ImportError::Encoding(label.clone()))
            }
            _ => Ok(()),
        }
    }

    fn known_encoding(&self) -> Option<&'static encoding_rs::Encoding> {
        encoding_rs::Encoding::for_label_no_replacement(self.encoding.as_ref()?.as_bytes())
    }
}

impl Report {
    /// Takes over what was said about one file or table.
    fn add(&mut self, subject: &str, notes: Report) {
        let about = |line: String| format!("{subject}: {line}");
        self.lines.extend(notes.lines.into_iter().map(about));
        self.doubts.extend(notes.doubts.into_iter().map(about));
    }
}

/// By its extension.
pub fn is_importable(path: &Path) -> bool {
    inputs::Format::of(path).is_some()
}

/// Whether it would be imported with its folder.
pub(crate) fn is_importable_in_folder(path: &Path) -> bool {
    inputs::format_in_folder(path).is_some()
}

/// Each path is a file or a folder of them.
pub async fn import(
    paths: &[PathBuf],
    options: &ImportOptions,
    cache: &Path,
    cancel: &CancellationToken,
) -> Result<Imported, SourceError> {
    import_within(u64::MAX, paths, options, cache, cancel).await
}

/// A file that would take the unpacked rows past `most_bytes` is left out.
pub(crate) async fn import_within(
    most_bytes: u64,
    paths: &[PathBuf],
    options: &ImportOptions,
    cache: &Path,
    cancel: &CancellationToken,
) -> Result<Imported, SourceError> {
    options.check()?;
    let (paths, options, cache) = (paths.to_owned(), options.clone(), cache.to_owned());
    let work = move |_: &mut (), stop: CancellationToken| {
        let inputs = inputs::list(&paths)?;
        let build = |path: &Path| build::database(&inputs, &options, most_bytes, path, &stop);
        Entry::new(&cache, &inputs, &options).get_or_build(&stop, build)
    };
    Worker::start("import", || Ok(())).await?.run(cancel, work).await
}
