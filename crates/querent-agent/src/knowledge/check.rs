//! Finds the entries that do not fit the schema. No query is run.

use std::sync::Arc;

use querent_sql::catalog::Catalog;
use querent_sql::check::{Finding, Inspection, Subject};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::entry::{Content, Entry, Place};
use super::error::{Fault, in_words};
use super::fragment;
use super::holdings::{Holdings, keep_visible};
use super::names::Names;
use crate::view::View;
use crate::{Caller, Database, Error, Events, Querent, Timings, checking};

const NAME_CODES: [&str; 3] = ["unknown-table", "unknown-column", "ambiguous-column"];

/// Public JSON: add, never rename.
#[derive(Debug, Serialize, ToSchema)]
pub struct KnowledgeReport {
    /// How many were checked.
    pub entries: usize,
    pub findings: Vec<Fault>,
}

pub(super) enum Misfit {
    Refused(Finding),
    Found(Finding),
}

impl Querent {
    pub async fn check_knowledge(
        &self,
        caller: &Caller,
        database: &Database,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<KnowledgeReport, Error> {
        let view = database.view(caller, self.settings(), events, cancel);
        view.require_manager()?;
        let (holdings, catalog) = (Holdings::read(&view).await?, Arc::new(view.schema().await?));
        let (names, mut entries) = (Names::of(&catalog), holdings.entries());
        keep_visible(&mut entries, &catalog);
        let mut findings = holdings.faults.clone();
        for held in &entries {
            let (Some(Misfit::Refused(finding)) | Some(Misfit::Found(finding))) =
                misfit(&view, &catalog, &names, &held.entry).await?
            else {
                continue;
            };
            let folder = holdings.folder.as_ref().filter(|_| held.place != Place::Store);
            findings.push(Fault {
                code: finding.code,
                file: folder.map(|it| it.path_of(held).display().to_string()).or(held.file.clone()),
                line: held.line,
                id: Some(held.id.clone()),
                message: in_words(&finding),
            });
        }
        findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        // An unknown table is told once, and not again for each of its columns.
        findings.dedup_by(|a, b| {
            let is_column = a.id.as_ref().is_some_and(|it| it.starts_with("column"));
            a.file == b.file
                && a.message == b.message
                && (is_column || a.line == b.line && a.line.is_some())
        });
        Ok(KnowledgeReport { entries: entries.len(), findings })
    }
}

pub(super) async fn misfit(
    view: &View<'_>,
    catalog: &Arc<Catalog>,
    names: &Names<'_>,
    entry: &Entry,
) -> Result<Option<Misfit>, Error> {
    if view.cancel.is_cancelled() {
        return Err(Error::Cancelled);
    }
    let missed = |miss| Some(Misfit::Found(names.finding(&miss)));
    match &entry.content {
        Content::Description { target, .. } | Content::Synonyms { target, .. } => {
            Ok(names.target(target).err().and_then(missed))
        }
        Content::Relationship { from, to } => {
            Ok(names.relationship(from, to).err().and_then(missed))
        }
        Content::Term { sql: Some(sql), .. } if !fragment::is_statement(sql, catalog.dialect) => {
            let [as_expression, as_condition] = match fragment::queries(sql, names) {
                Ok(queries) => queries,
                Err(miss) => return Ok(missed(miss)),
            };
            match of_query(view, catalog, &as_expression).await? {
                Some(first) => {
                    Ok(of_query(view, catalog, &as_condition).await?.map(|_| of_fragment(first)))
                }
                None => Ok(None),
            }
        }
        Content::Term { sql: Some(sql), .. } | Content::Example { sql, .. } => {
            of_query(view, catalog, sql).await
        }
        _ => Ok(None),
    }
}

/// Without the words that are only about the query that was put around it.
fn of_fragment(misfit: Misfit) -> Misfit {
    match misfit {
        Misfit::Refused(finding) if finding.code == "syntax" => {
            let message = finding.message.replace("at `FROM`", "at its end, or at a FROM");
            let finding = Finding { message, ..finding };
            Misfit::Refused(finding.hint("write an expression, a condition or a whole query"))
        }
        Misfit::Found(finding) if finding.message.contains(" in this FROM has") => {
            let message = finding.message.replace(" in this FROM has", " has");
            Misfit::Found(Finding { message, ..finding }.hint("write each column as TABLE.COLUMN"))
        }
        other => other,
    }
}

/// The guard, then the binder, whose words are the best, then the engine.
async fn of_query(
    view: &View<'_>,
    catalog: &Arc<Catalog>,
    sql: &str,
) -> Result<Option<Misfit>, Error> {
    let query = match view.guard().admit(sql) {
        Ok(query) => query,
        Err(refusal) => return Ok(Some(Misfit::Refused((&refusal).into()))),
    };
    let subject =
        Subject { catalog: Arc::clone(catalog), guard: view.guard(), question: None, clock: None };
    let inspection = Inspection::checking(subject, query.clone());
    let checked = checking::inspect(view, inspection, false, &mut Timings::default()).await?;
    match checked.findings.into_iter().find(|it| NAME_CODES.contains(&it.code)) {
        Some(finding) => Ok(Some(Misfit::Found(finding))),
        None => Ok(view.rejection(&query).await?.map(Misfit::Found)),
    }
}
