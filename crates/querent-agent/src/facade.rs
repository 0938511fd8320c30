//! The calls that every front end makes. Each names its caller, and each can be cancelled.

use std::sync::Arc;
use std::time::Instant;

use jiff::ZonedDateTime;
use querent_sources::Rows;
use querent_sql::Dialect;
use querent_sql::check::{Finding, Inspection, Severity, Subject};
use querent_sql::guard::{Guard, Refusal};
use querent_sql::question::Question;
use tokio_util::sync::CancellationToken;

use crate::answer::timed;
use crate::database::View;
use crate::{
    Answer, Caller, CheckReport, Database, Error, Event, Events, Models, QueryResult, Settings,
    Status, Timings, checking, turn,
};

const QUESTION_CHARACTERS: usize = 4000;

pub struct Querent {
    settings: Settings,
    models: Models,
}

#[derive(Clone, Debug, Default)]
pub struct Ask {
    pub question: String,
    /// Something that the model should know, such as what a term means.
    pub hint: Option<String>,
    /// Used in place of the model's first reply.
    pub draft: Option<String>,
    /// Write and check the query, and run nothing.
    pub only_draft: bool,
}

impl Ask {
    /// Lets a front end refuse a question before it opens anything.
    pub fn validate(&self) -> Result<(), Error> {
        validate(&self.question)
    }
}

impl Querent {
    pub fn new(settings: Settings) -> Self {
        Self { models: Models::new(settings.model.clone(), &settings.cache), settings }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub async fn open(&self, name: &str) -> Result<Database, Error> {
        Ok(Database::new(
            querent_sources::open(
                name,
                &querent_sources::Options::new(&self.settings.cache),
                &CancellationToken::new(),
            )
            .await?
            .source,
        ))
    }

    pub async fn table_names(
        &self,
        caller: &Caller,
        database: &Database,
        cancel: &CancellationToken,
    ) -> Result<Vec<String>, Error> {
        let events = Events::ignored();
        let catalog = database.view(caller, &self.settings, &events, cancel).schema().await?;
        Ok(catalog.tables.iter().map(|it| it.full_name()).collect())
    }

    /// An `Err` means that no draft could be tried. Drafts that all fail make a failed answer.
    pub async fn ask(
        &self,
        caller: &Caller,
        database: &Database,
        ask: &Ask,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Answer, Error> {
        ask.validate()?;
        let (started, mut timings) = (Instant::now(), Timings::default());
        let view = database.view(caller, &self.settings, events, cancel);
        let subject =
            timed(&mut timings.catalog, subject(&view, &ask.question, Some(&ask.question))).await?;
        let mut answer = turn::answer(&view, &self.models, subject, ask, timings).await?;
        answer.timings_ms.total = started.elapsed();
        Ok(answer)
    }

    /// Guards a query and runs it as written.
    pub async fn run_sql(
        &self,
        caller: &Caller,
        database: &Database,
        sql: &str,
        cancel: &CancellationToken,
    ) -> Result<QueryResult, Error> {
        let (started, events) = (Instant::now(), Events::ignored());
        let view = database.view(caller, &self.settings, &events, cancel);
        let (mut result, mut findings) = (Rows::default(), Vec::new());
        let (status, message) = match view.guard().admit(sql) {
            Err(refusal) => {
                findings.push(Finding::from(&refusal));
                (Status::Refused, Some(crate::attempt::in_words(&refusal)))
            }
            Ok(query) => match view.run(&query).await {
                Ok(rows) => {
                    result = rows;
                    (Status::Answered, None)
                }
                Err(error) if error.is_about_the_query() => {
                    (Status::Failed, Some(error.to_string()))
                }
                Err(error) => return Err(error.into()),
            },
        };
        let timings_ms = Timings { total: started.elapsed(), ..Timings::default() };
        Ok(QueryResult { status, message, sql: sql.to_owned(), result, findings, timings_ms })
    }

    /// Guards and checks a query, and proposes a mended one. Only probes are run.
    pub async fn check(
        &self,
        caller: &Caller,
        database: &Database,
        sql: &str,
        question: Option<&str>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<CheckReport, Error> {
        question.map(validate).transpose()?;
        let (started, mut timings) = (Instant::now(), Timings::default());
        let view = database.view(caller, &self.settings, events, cancel);
        let query = match view.guard().admit(sql) {
            Ok(query) => query,
            Err(refusal) => return Ok(refused(&refusal)),
        };
        timings.check = started.elapsed();
        let subject = timed(&mut timings.catalog, subject(&view, sql, question)).await?;
        events.send(Event::Checking);
        let checked =
            checking::inspect(&view, Inspection::checking(subject, query), true, &mut timings)
                .await?;

        let mut findings = checked.findings;
        if findings.iter().all(|it| it.fixed || it.severity < Severity::Error) {
            findings.extend(timed(&mut timings.probes, view.rejection(&checked.query)).await?);
        }
        timings.total = started.elapsed();
        let fixed_sql = checked.is_mended.then(|| checked.query.sql().to_owned());
        Ok(CheckReport { allowed: true, findings, fixed_sql, timings_ms: Some(timings) })
    }
}

/// The guard's verdict alone, which needs no database.
pub fn guard_only(dialect: Dialect, allowed_functions: &[String], sql: &str) -> CheckReport {
    match Guard::new(dialect).allowing(allowed_functions.iter().cloned()).admit(sql) {
        Ok(_) => CheckReport::clean(),
        Err(refusal) => refused(&refusal),
    }
}

fn refused(refusal: &Refusal) -> CheckReport {
    CheckReport {
        allowed: false,
        findings: vec![refusal.into()],
        fixed_sql: None,
        timings_ms: None,
    }
}

fn validate(question: &str) -> Result<(), Error> {
    match question.trim().chars().count() {
        0 => Err(Error::EmptyQuestion),
        length if length > QUESTION_CHARACTERS => {
            Err(Error::LongQuestion { length, limit: QUESTION_CHARACTERS })
        }
        _ => Ok(()),
    }
}

async fn subject(view: &View<'_>, focus: &str, question: Option<&str>) -> Result<Subject, Error> {
    let catalog = view.catalog(focus).await?;
    let now = view.settings.now.clone().unwrap_or_else(ZonedDateTime::now);
    // SQLite's clock is in UTC, where it may be another day.
    let is_other_day = now.date() != now.with_time_zone(jiff::tz::TimeZone::UTC).date();
    let clock =
        (view.settings.now.is_some() || (is_other_day && question.is_some())).then(|| now.clone());
    let question = question.map(|text| Arc::new(Question::read(text.trim(), now, &catalog)));
    Ok(Subject { catalog, guard: view.guard(), question, clock })
}
