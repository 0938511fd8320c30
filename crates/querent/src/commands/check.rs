//! `querent check`.

use std::path::{Path, PathBuf};

use querent_agent::{
    CancellationToken, CheckReport, Database, Dialect, Events, Finding, Querent, Span, guard_only,
    statements, words,
};
use serde::Serialize;

use crate::arguments::Check;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::input;
use crate::output::{self, Format, diagnostics, progress::Display};

const MOST_QUERIES: usize = 100_000;

struct Checker<'a> {
    config: &'a Config,
    arguments: &'a Check,
    querent: Querent,
    /// Absent when only the guard is wanted.
    database: Option<Database>,
    dialect: Dialect,
    cancel: &'a CancellationToken,
}

#[derive(Serialize)]
struct FileReport {
    file: String,
    #[serde(flatten)]
    report: CheckReport,
    #[serde(skip)]
    text: String,
}

/// The files' reports taken together, and each on its own.
#[derive(Serialize)]
struct Overall<'a> {
    #[serde(flatten)]
    report: CheckReport,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    files: &'a [FileReport],
}

pub async fn run(
    arguments: Check,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (database, dialect) = match (arguments.dialect, &config.db) {
        (Some(dialect), _) => (None, dialect),
        (None, Some(source)) => {
            let database = super::open(&querent, source, config, cancel).await?;
            let dialect = database.dialect();
            (Some(database), dialect)
        }
        (None, None) => {
            return Err(Failure::usage(
                "give --db to check against a database, or --dialect for the guard alone",
            ));
        }
    };
    let checker = Checker { config, arguments: &arguments, querent, database, dialect, cancel };

    let (reports, is_inline, unreadable) = match &arguments.inputs[..] {
        [only] if !names_a_file(only) => {
            let text = super::text_of(only.clone(), cancel).await?;
            let report =
                Display::brief().during(async |events| checker.query(&text, events).await).await?;
            (vec![FileReport { file: "query".to_owned(), report, text }], true, 0)
        }
        inputs => {
            let (reports, unreadable) =
                Display::brief().during(async |events| checker.files(inputs, events).await).await?;
            (reports, false, unreadable)
        }
    };

    let mut report = CheckReport::clean();
    report.allowed = reports.iter().all(|it| it.report.allowed);
    report.findings = reports.iter().flat_map(|it| it.report.findings.clone()).collect();
    if let [only] = &reports[..] {
        (report.fixed_sql, report.timings_ms) =
            (only.report.fixed_sql.clone(), only.report.timings_ms);
    }
    let is_open = |finding: &Finding| !(arguments.fix && finding.fixed);
    let exit = match report.allowed {
        false => Exit::Refused,
        true if unreadable > 0 || report.findings.iter().any(is_open) => Exit::Failed,
        true => Exit::Done,
    };
    match config.format {
        Format::Json => {
            output::print_json(&Overall { report, files: if is_inline { &[] } else { &reports } })?
        }
        _ => checker.show(&reports, is_inline)?,
    }
    Ok(exit)
}

fn names_a_file(argument: &str) -> bool {
    let is_sql_name =
        argument.to_lowercase().ends_with(".sql") && !argument.contains(char::is_whitespace);
    is_sql_name || (argument != "-" && Path::new(argument).exists())
}

fn sql_files(path: &Path, found: &mut Vec<PathBuf>) {
    let Ok(entries) = std::fs::read_dir(path) else { return found.push(path.to_owned()) };
    let mut entries: Vec<_> =
        entries.flatten().filter(|it| !it.file_name().to_string_lossy().starts_with('.')).collect();
    entries.sort_by_key(std::fs::DirEntry::path);
    for entry in entries {
        let is_sql = entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("sql"));
        if is_sql || entry.file_type().is_ok_and(|it| it.is_dir()) {
            sql_files(&entry.path(), found);
        }
    }
}

/// By semicolons, which is far quicker than splitting the script.
fn query_count(script: &str) -> usize {
    script.matches(';').count().max(1)
}

fn admit(queries: usize) -> Result<(), Failure> {
    if queries <= MOST_QUERIES {
        return Ok(());
    }
    let most = words::grouped(MOST_QUERIES as u64);
    Err(Failure::usage(format!(
        "these files hold more than {most} queries, counted by semicolons. Check fewer at a time"
    )))
}

impl Checker<'_> {
    async fn query(&self, sql: &str, events: &Events) -> Result<CheckReport, Failure> {
        let question = self.arguments.question.as_deref();
        Ok(match &self.database {
            Some(database) => {
                self.querent
                    .check(&self.config.caller, database, sql, question, events, self.cancel)
                    .await?
            }
            None => guard_only(self.dialect, &self.config.settings.allowed_functions, sql),
        })
    }

    /// Also counts the files that could not be read, which do not stop the rest.
    async fn files(
        &self,
        inputs: &[String],
        events: &Events,
    ) -> Result<(Vec<FileReport>, usize), Failure> {
        let mut paths = Vec::new();
        inputs.iter().for_each(|it| sql_files(Path::new(it), &mut paths));
        if paths.is_empty() {
            return Err(Failure::usage(format!(
                "there are no .sql files in {}. Name a file, or give a query",
                inputs.join(", ")
            )));
        }
        // Before any is checked or rewritten. A pipe can be read only once, so it is counted then.
        let mut queries = 0;
        for path in paths.iter().filter(|it| it.is_file()) {
            queries += input::read(path).map_or(0, |it| query_count(&it.text));
            admit(queries)?;
        }
        let (mut reports, mut unreadable) = (Vec::new(), 0);
        for path in &paths {
            let file = match input::read(path) {
                Ok(file) => file,
                Err(failure) if paths.len() == 1 => return Err(failure),
                Err(failure) => {
                    output::error(&failure.message);
                    unreadable += 1;
                    continue;
                }
            };
            admit(query_count(&file.text))?;
            let report = self.script(&file.text, events).await?;
            if let Some(fixed) = report.fixed_sql.as_ref().filter(|_| self.arguments.fix) {
                input::replace(&file, path, fixed)?;
            }
            reports.push(FileReport { file: path.display().to_string(), report, text: file.text });
        }
        Ok((reports, unreadable))
    }

    /// Checks each statement, and leaves the text between them as it is.
    async fn script(&self, script: &str, events: &Events) -> Result<CheckReport, Failure> {
        let mut whole = CheckReport::clean();
        let (mut fixed, mut copied) = (String::new(), 0);
        for place in statements(self.dialect, script) {
            let report = self.query(place.text(script), events).await?;
            let moved =
                |span: Span| Span { start: place.start + span.start, end: place.start + span.end };
            whole.allowed &= report.allowed;
            whole.findings.extend(
                report.findings.into_iter().map(|it| Finding { span: it.span.map(moved), ..it }),
            );
            if let Some(mended) = report.fixed_sql {
                fixed.extend([&script[copied..place.start], &mended]);
                copied = place.end;
            }
        }
        whole.fixed_sql = (copied > 0).then(|| fixed + &script[copied..]);
        Ok(whole)
    }

    fn show(&self, reports: &[FileReport], is_inline: bool) -> Result<(), Failure> {
        // With --fix, standard output is for the mended query alone.
        let prints_query = self.arguments.fix && is_inline;
        let in_colour = if prints_query {
            diagnostics::wants_colour(&std::io::stderr())
        } else {
            diagnostics::wants_colour(&std::io::stdout())
        };
        let mut text = String::new();
        for FileReport { file, report, text: source } in reports {
            text.extend(
                report.findings.iter().map(|it| diagnostics::render(it, file, source, in_colour)),
            );
        }
        if let (Some(fixed), true) = (
            reports.first().and_then(|it| it.report.fixed_sql.as_ref()),
            is_inline && !prints_query,
        ) {
            text += &format!("Mended:\n\n{}\n\n", output::harmless(fixed.trim()));
        }
        text += &self.tally(reports, is_inline);
        if !prints_query {
            return output::print(&text);
        }
        output::aside(&text);
        let query = reports[0].report.fixed_sql.as_ref().unwrap_or(&reports[0].text).trim_end();
        let is_terminal = std::io::IsTerminal::is_terminal(&std::io::stdout());
        output::print(
            &(if is_terminal { output::harmless(query) } else { query.to_owned() } + "\n"),
        )
    }

    fn tally(&self, reports: &[FileReport], is_inline: bool) -> String {
        let findings = || reports.iter().flat_map(|it| &it.report.findings);
        let (all, fixed) = (findings().count() as u64, findings().filter(|it| it.fixed).count());
        let place = if is_inline {
            String::new()
        } else {
            format!(" in {}", words::counted(reports.len() as u64, "file"))
        };
        let found = words::counted(all, "finding");
        match (all, fixed) {
            (0, _) if self.database.is_none() => {
                format!("Allowed: nothing{place} writes or leaves the database.\n")
            }
            (0, _) => format!("Nothing found{place}.\n"),
            (_, 0) => format!("{found}{place}.\n"),
            _ if self.arguments.fix => format!("{found}{place}, {fixed} mended.\n"),
            _ => format!("{found}{place}; --fix mends {fixed}.\n"),
        }
    }
}
