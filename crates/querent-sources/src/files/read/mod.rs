//! The readers. Each turns a file into rows of text, once, and knows nothing of types.

mod archive;
mod delimited;
mod encoding;
mod json;
mod ods;
mod parquet;
mod separator;
mod sheet;
mod split;
mod text;
mod workbook;

use std::fs::File;
use std::io::Read;

use super::Report;
use super::draft::{self, Draft, Job, MOST_COLUMNS};
use super::error::{Fault, Outcome};
use super::inputs::{self, Format, Input};

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
const GZIP: &[u8] = b"\x1f\x8b";

/// What one file holds.
#[derive(Default)]
pub(super) struct Contents {
    pub drafts: Vec<Draft>,
    pub notes: Report,
    pub has_semicolons: bool,
}

/// At least one table, each with at least one column.
pub(super) fn file(job: &mut Job, input: &Input) -> Outcome<Contents> {
    let mut contents = contained(|| by_content(job, input))?;
    let is_too_wide = |draft: &Draft| draft.used_columns().len() > MOST_COLUMNS;
    if contents.drafts.iter().any(is_too_wide) {
        return Err(draft::too_wide());
    }
    contents.drafts.retain(|draft| !draft.used_columns().is_empty());
    if contents.drafts.is_empty() {
        return Err(Fault::input("it is empty. Export it again, or name another file"));
    }
    Ok(contents)
}

/// Exports often bear the wrong extension, so the first bytes have the first word.
fn by_content(job: &mut Job, input: &Input) -> Outcome<Contents> {
    let (path, mut start) = (&input.path, Vec::new());
    File::open(path)
        .and_then(|it| it.take(512).read_to_end(&mut start))
        .map_err(Fault::unreadable)?;
    let markup = String::from_utf8_lossy(&start).to_lowercase();
    let markup = markup.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    match input.format {
        _ if start.is_empty() => Ok(Contents::default()),
        _ if start.starts_with(ZIP) => workbook::read_zipped(job, path),
        _ if start.starts_with(COMPOUND_FILE) => workbook::read_xls(job, path),
        _ if start.starts_with(GZIP) => Err(Fault::input("it is compressed. Unpack it first")),
        _ if ["<!doctype", "<html", "<?xml", "<table"].iter().any(|it| markup.starts_with(it)) => {
            Err(Fault::input("it is a web page or XML. Open it, and save it as CSV or xlsx"))
        }
        _ if markup.starts_with("version https://git-lfs") => {
            Err(Fault::input("it is only a pointer to Git LFS. Run `git lfs pull`"))
        }
        Format::Parquet => parquet::read(job, path),
        Format::Json | Format::JsonLines => json::read(job, input),
        Format::Workbook if inputs::extension(path) != "xls" => {
            Err(Fault::input("it is damaged, or is not a workbook. Save it again, or rename it"))
        }
        _ => delimited::read(job, input),
    }
}

/// The libraries that read workbooks and Parquet can panic on a damaged file.
fn contained<T>(read: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    crate::panics::contained(read)
        .map_err(|it| Fault::damaged(format!("its reader gave up: {it}")))?
}
