//! The calls that every front end makes. Each names its caller, and each can be cancelled.

use std::path::{Path, PathBuf};
use std::time::Instant;

use querent_sources::{Rows, SourceError};
use querent_sql::Dialect;
use querent_sql::check::{Finding, Inspection, Severity};
use querent_sql::guard::{Guard, Refusal};
use querent_store::Store;
use tokio_util::sync::CancellationToken;

use crate::answer::timed;
use crate::{
    Answer, Caller, CheckReport, Database, Embeddings, Error, Event, Events, Exchange, Models,
    QueryResult, Settings, Sources, Status, Timings, checking, conversation, recall, turn,
};

const QUESTION_CHARACTERS: usize = 4000;

pub struct Querent {
    settings: Settings,
    models: Models,
    embeddings: Embeddings,
    sources: Sources,
}

#[derive(Clone, Debug, Default)]
pub struct Ask {
    pub question: String,
    /// The answer's id, for a caller that must know it beforehand.
    pub id: Option<String>,
    /// Something that the model should know, such as what a term means.
    pub hint: Option<String>,
    /// Used in place of the model's first reply.
    pub draft: Option<String>,
    /// Write and check the query, and run nothing.
    pub only_draft: bool,
    /// A file for the whole result.
    pub output: Option<PathBuf>,
    /// The conversation to continue or to start. A question without one starts its own.
    pub conversation: Option<String>,
    /// Store nothing, and learn nothing.
    pub unsaved: bool,
    /// A model wrote the question, so nothing that it states is remembered.
    pub is_from_an_agent: bool,
    /// For an unsaved question: the `exchange` of each earlier answer.
    pub history: Vec<Exchange>,
    /// The chat as a client shows it, oldest first. It takes the place of the conversation's turns.
    pub transcript: Option<Vec<conversation::Earlier>>,
    /// Further drafts after the first, where that is fewer than the settings allow.
    pub repairs: Option<usize>,
}

impl Ask {
    /// Lets a front end refuse a question before it opens anything.
    pub fn validate(&self) -> Result<(), Error> {
        self.conversation.as_deref().map(conversation::check_id).transpose()?;
        validate(&self.question)
    }
}

impl Querent {
    pub fn new(settings: Settings) -> Self {
        let models = Models::new(settings.model.clone(), &settings.cache);
        let embeddings = Embeddings::new(&settings);
        Self { models, embeddings, sources: Sources::new(settings.clone()), settings }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    pub fn embeddings(&self) -> &Embeddings {
        &self.embeddings
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// For the records that a server keeps itself, such as its users. Creates it if need be.
    pub async fn store(&self) -> Result<&Store, Error> {
        self.sources.store().await
    }

    /// `name` is one of the caller's registered sources, `demo`, a URL, or paths.
    pub async fn open(
        &self,
        caller: &Caller,
        name: &str,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Database, Error> {
        self.sources.open(caller, name, events, cancel).await
    }

    /// What the database's login could change, were all of Querent's own defences to fail.
    pub async fn write_powers(
        &self,
        _caller: &Caller,
        database: &Database,
        cancel: &CancellationToken,
    ) -> Result<Vec<String>, Error> {
        Ok(database.source.write_powers(cancel).await?)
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
        ask.output.as_deref().map(|it| database.check_output(it)).transpose()?;
        let view = database.view(caller, &self.settings, events, cancel);
        Box::pin(turn::take(self, &view, ask)).await
    }

    /// Guards a query and runs it as written. `output` is a file for its whole result.
    pub async fn run_sql(
        &self,
        caller: &Caller,
        database: &Database,
        sql: &str,
        output: Option<&Path>,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<QueryResult, Error> {
        let started = Instant::now();
        output.map(|it| database.check_output(it)).transpose()?;
        let view = database.view(caller, &self.settings, events, cancel);
        let ended = |status, message, finding: Option<Finding>| QueryResult {
            status,
            message,
            sql: sql.to_owned(),
            result: Rows::default(),
            output: None,
            assumptions: database.doubts().collect(),
            findings: finding.into_iter().collect(),
            timings_ms: Timings { total: started.elapsed(), ..Timings::default() },
        };
        let query = match view.guard().admit(sql) {
            Ok(query) => query,
            Err(refusal) => {
                let message = crate::attempt::in_words(&refusal);
                return Ok(ended(Status::Refused, Some(message), Some((&refusal).into())));
            }
        };
        let wanted = output.is_none().then_some(self.settings.max_rows);
        if let Some(cost) = view.unapproved_cost(&query, wanted).await? {
            return Ok(ended(Status::Refused, Some(cost.refusal()), Some(cost.finding())));
        }
        let outcome = match output {
            Some(path) => {
                view.export(&query, path).await.map(|(rows, written)| (rows, Some(written)))
            }
            None => view.run(&query).await.map(|rows| (rows, None)),
        };
        match outcome {
            Ok((result, output)) => {
                Ok(QueryResult { result, output, ..ended(Status::Answered, None, None) })
            }
            Err(SourceError::Forbidden(message)) => {
                let finding = Finding::error("policy", message.clone());
                Ok(ended(Status::Refused, Some(message), Some(finding)))
            }
            Err(error) if error.is_about_the_query() => {
                Ok(ended(Status::Failed, Some(error.to_string()), None))
            }
            Err(error) => Err(error.into()),
        }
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
        let known = timed(&mut timings.catalog, view.known(sql)).await?;
        let subject = match question {
            Some(question) => {
                timed(&mut timings.retrieval, recall::subject_of(self, &view, &known, question))
                    .await?
            }
            None => view.subject(&known.catalog, None),
        };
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

pub(crate) fn validate(question: &str) -> Result<(), Error> {
    match question.trim().chars().count() {
        0 => Err(Error::EmptyQuestion),
        length if length > QUESTION_CHARACTERS => {
            Err(Error::LongQuestion { length, limit: QUESTION_CHARACTERS })
        }
        _ => Ok(()),
    }
}
