//! From files to a database, in three steps: read them all, decide, and write.

use std::path::Path;

use querent_sql::words;
use tokio_util::sync::CancellationToken;

use super::draft::Job;
use super::error::{Fault, Outcome};
use super::infer::{self, Table};
use super::inputs::Inputs;
use super::read::{self, Contents};
use super::spool::Spool;
use super::{ImportError, ImportOptions, Report, load, names};
use crate::SourceError;

pub(super) fn database(
    inputs: &Inputs,
    options: &ImportOptions,
    most_bytes: u64,
    path: &Path,
    cancel: &CancellationToken,
) -> Result<Report, SourceError> {
    let folder = path.parent().unwrap_or(path);
    build(inputs, options, most_bytes, path, folder, cancel).map_err(|fault| match fault {
        Fault::Input(cause) => {
            ImportError::File { path: inputs.files[0].path.clone(), cause }.into()
        }
        Fault::Cache(cause) => SourceError::Cache { folder: folder.to_owned(), cause },
        Fault::Cancelled => SourceError::Cancelled,
    })
}

/// When no file can be read, the fault is that of the first.
fn build(
    inputs: &Inputs,
    options: &ImportOptions,
    most_bytes: u64,
    path: &Path,
    folder: &Path,
    cancel: &CancellationToken,
) -> Outcome<Report> {
    let spool = Spool::new(folder).map_err(Fault::cache)?;
    let mut job = Job { options, cancel, spool, most_bytes };
    let mut report = Report::default();
    let (mut files, mut first_cause) = (Vec::new(), None);
    for input in &inputs.files {
        job.check_cancelled()?;
        match read::file(&mut job, input) {
            Ok(contents) => files.push((input, contents)),
            Err(Fault::Input(cause)) => {
                report.doubts.push(format!("{} is left out: {cause}", input.name()));
                first_cause.get_or_insert(cause);
            }
            Err(fault) => return Err(fault),
        }
    }
    if let Some(cause) = first_cause.filter(|_| files.is_empty()) {
        return Err(Fault::Input(cause));
    }

    let mut names = names::of_tables(&files).into_iter();
    let mut tables: Vec<Table> = Vec::new();
    for (input, Contents { drafts, notes, has_semicolons }) in files {
        report.add(&input.name(), notes);
        let conventions = infer::Conventions::of(&drafts, has_semicolons, options);
        for (draft, name) in drafts.into_iter().zip(&mut names) {
            let part = draft.part.as_ref().map(|it| format!("{it:?} in ")).unwrap_or_default();
            let origin = format!("{part}{}", input.name());
            let table = infer::table(name, draft, &conventions);
            let rows = words::counted(table.rows, "row");
            let columns = words::counted(table.columns.len() as u64, "column");
            report.lines.push(format!("{}: {rows} and {columns} from {origin}", table.name));
            report.add(&table.name, table.notes.clone());
            tables.push(table);
        }
    }
    report.lines.extend(infer::align_keys(&mut tables));
    if !inputs.subfolders.is_empty() {
        report.lines.push(format!("subfolders are not read: {}", names::few(&inputs.subfolders)));
    }
    load::tables(path, &tables, job.spool.replay().map_err(Fault::cache)?, cancel)?;
    Ok(report)
}
