//! One call of a tool, in a process that has the sources.

use futures_util::StreamExt;
use querent_agent::{Ask, Available, Error, Status, words};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, Tool};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::bounds::fitted;
use super::handler::{Progress, failure};
use super::text;
use super::tools::{
    AskArguments, CheckArguments, HistoryArguments, RunArguments, Schema, SearchArguments,
};
use crate::error::ApiError;
use crate::identity::Identity;
use crate::queries::{CheckRequest, SqlRequest};
use crate::turns::{Question, Step, TurnEvent};
use crate::work::Work;
use crate::{App, extract};

const TABLES: usize = 8;
const HISTORY_ENTRIES: usize = 20;
const GREATEST_LIMIT: usize = 100;
/// The most that an error names.
const NAMED_SOURCES: usize = 30;

pub struct Call<'a> {
    pub app: &'a App,
    pub who: &'a Identity,
    pub only: Option<&'a Only>,
    /// The caller started this process, and may be told its paths and hosts.
    pub is_local: bool,
    pub progress: Progress,
}

/// The source that `--db` confines an agent to.
pub struct Only {
    pub name: String,
    /// What the store may call it.
    pub aliases: Vec<String>,
}

type Outcome = Result<CallToolResult, ApiError>;

impl Only {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|it| it == name)
    }
}

impl Call<'_> {
    pub async fn run(&self, tool: &Tool, arguments: JsonObject) -> CallToolResult {
        let arguments = without_blanks(tool, arguments).to_string();
        let outcome = match &*tool.name {
            "ask" => self.ask(&arguments).await,
            "search_schema" => self.search_schema(&arguments).await,
            "run_sql" => self.run_sql(&arguments).await,
            "check_sql" => self.check_sql(&arguments).await,
            _ => self.history(&arguments).await,
        };
        match outcome {
            Ok(result) => result,
            Err(error) => failure(self.explained(error).await),
        }
    }

    async fn ask(&self, arguments: &str) -> Outcome {
        let AskArguments { question, source, conversation } = self.parsed("ask", arguments)?;
        let source = self.permitted("ask", source)?;
        let ask = Ask { question, conversation, is_from_an_agent: true, ..Ask::default() };
        let question = Question { source, ask, ..Question::default() };
        let turn = self.app.start_turn(self.who, question).await?;
        let steps = turn.follow(0).for_each(|(_, event)| {
            step_of(&event).into_iter().for_each(|it| self.progress.tell(it));
            std::future::ready(())
        });
        let answer = tokio::join!(turn.outcome(), steps).0?;
        Ok(result(fitted(&answer, Vec::new()), text::answer, has_failed(answer.status)))
    }

    async fn run_sql(&self, arguments: &str) -> Outcome {
        let RunArguments { sql, source } = self.parsed("sql", arguments)?;
        let source = self.permitted("sql", source)?;
        let request = SqlRequest { source, sql, check: true, ..SqlRequest::default() };
        let ran = self.app.run_sql(self.who, &request).await?;
        Ok(result(fitted(&ran, Vec::new()), text::query, has_failed(ran.status)))
    }

    async fn check_sql(&self, arguments: &str) -> Outcome {
        let CheckArguments { sql, source, question } = self.parsed("check", arguments)?;
        let source = self.permitted("check", source)?;
        let request = CheckRequest { source, sql, question, ..CheckRequest::default() };
        let report = self.app.check_sql(self.who, &request).await?;
        Ok(result(fitted(&report, Vec::new()), text::report, false))
    }

    async fn search_schema(&self, arguments: &str) -> Outcome {
        let SearchArguments { words, source, limit } = self.parsed("search", arguments)?;
        let source = self.permitted("search", source)?;
        let limit = self.limit("search", limit.unwrap_or(TABLES))?;
        let (work, mut schema) = (Work::new(self.app, self.who, "search"), Schema::default());
        if words.is_none() {
            schema.sources = work.run(self.sources()).await?;
        }
        let (Work { events, cancel, .. }, words) = (&work, words.as_deref());
        let opened = match work.open(source.as_deref()).await {
            Err(error) if is_undecided(&error) && !schema.sources.is_empty() => None,
            opened => Some(opened?),
        };
        work.activity().outcome = "ok";
        if let Some(database) = opened {
            let (querent, caller) = (&self.app.querent, &self.who.caller);
            let surveying = querent.survey(caller, &database, words, limit, events, cancel);
            schema.survey = work.run(surveying).await?;
            schema.source = work.activity().source.clone();
        }
        Ok(result(fitted(&schema, Vec::new()), text::schema, false))
    }

    async fn history(&self, arguments: &str) -> Outcome {
        let HistoryArguments { conversation, limit } = self.parsed("history", arguments)?;
        let limit = self.limit("history", limit.unwrap_or(HISTORY_ENTRIES))?;
        let work = Work::new(self.app, self.who, "history");
        let (history, has_more) = work.run(self.recall(conversation.as_deref(), limit)).await?;
        let omitted = has_more
            .then(|| format!("All but the latest {limit}. `limit` may be up to {GREATEST_LIMIT}."));
        Ok(result(fitted(&history, Vec::from_iter(omitted)), text::history, false))
    }

    async fn sources(&self) -> Result<Vec<Available>, Error> {
        let mut sources = self.app.querent.sources().available(&self.who.caller).await?;
        if let Some(only) = self.only {
            sources = Vec::from_iter(sources.into_iter().find(|it| it.name == only.name));
        }
        Ok(sources)
    }

    fn parsed<T: DeserializeOwned>(
        &self,
        action: &'static str,
        arguments: &str,
    ) -> Result<T, ApiError> {
        extract::parsed(arguments.as_bytes()).map_err(|error| {
            let message = format!("{}. See the tool's input schema", error.message);
            self.audited(action, ApiError::invalid(message))
        })
    }

    fn permitted(
        &self,
        action: &'static str,
        source: Option<String>,
    ) -> Result<Option<String>, ApiError> {
        match (self.only, source) {
            (Some(only), Some(name)) if name != only.name => {
                Err(self.audited(action, Error::UnknownSource(name).into()))
            }
            (Some(only), _) => Ok(Some(only.name.clone())),
            (None, source) => Ok(source),
        }
    }

    fn limit(&self, action: &'static str, limit: usize) -> Result<usize, ApiError> {
        let refusal = || ApiError::invalid(format!("limit: give 1 to {GREATEST_LIMIT}"));
        let is_fitting = (1..=GREATEST_LIMIT).contains(&limit);
        is_fitting.then_some(limit).ok_or_else(|| self.audited(action, refusal()))
    }

    /// For a call that is refused before any work has begun.
    fn audited(&self, action: &'static str, error: ApiError) -> ApiError {
        Work::new(self.app, self.who, action).activity().outcome = error.code;
        error
    }

    /// An agent sees no status, header or log, so the message holds all that it can act on.
    async fn explained(&self, error: ApiError) -> String {
        let ApiError { code, message, cause, retry_after, .. } = &error;
        let mut text = match cause.as_deref().filter(|_| self.is_local) {
            Some(cause) => format!("{code}: {cause}."),
            None => format!("{code}: {message}."),
        };
        if (*code == "unknown_source" || is_undecided(&error))
            && let Ok(sources) = self.sources().await
        {
            let names = sources.iter().take(NAMED_SOURCES).map(|it| format!("`{}`", it.name));
            let names = words::listed(&Vec::from_iter(names), "or");
            text += &match sources.len() {
                0 if self.is_local => " Or start `querent mcp` with --db.".to_owned(),
                0 => String::new(),
                1..=NAMED_SOURCES => format!(" `source` may be {names}."),
                _ => format!(" `source` may be {names}, and search_schema lists more."),
            };
        }
        if *code == "model_failed" {
            text += " search_schema and run_sql need no model.";
        }
        if let Some(wait) = retry_after {
            text += &format!(" Try again in {}.", words::counted(wait.as_secs().max(1), "second"));
        }
        text
    }
}

/// Models often write "" for an argument that they mean to leave out.
fn without_blanks(tool: &Tool, mut arguments: JsonObject) -> Value {
    let required = tool.input_schema.get("required").and_then(Value::as_array);
    arguments.retain(|name, value| {
        value.as_str().is_none_or(|it| !it.trim().is_empty())
            || required.is_some_and(|all| all.iter().any(|it| it == name))
    });
    arguments.into()
}

/// There are several sources, and none was named.
fn is_undecided(error: &ApiError) -> bool {
    error.code == "invalid_request" && error.param.as_deref() == Some("source")
}

fn has_failed(status: Status) -> bool {
    matches!(status, Status::Refused | Status::Failed)
}

fn result(value: Value, text: fn(&Value) -> Vec<String>, is_error: bool) -> CallToolResult {
    let lines = [text(&value), text::omissions(&value)].concat();
    let mut result = CallToolResult::success(vec![ContentBlock::text(lines.join("\n"))]);
    (result.structured_content, result.is_error) = (Some(value), Some(is_error));
    result
}

fn step_of(event: &TurnEvent) -> Option<String> {
    let TurnEvent::Step { step, message, done, total } = event else { return None };
    Some(match (done, total) {
        (_, Some(ahead)) if *step == Step::Queued => format!("{message}: {ahead} ahead"),
        (Some(done), Some(total @ 1..)) => format!("{message}: {}%", done * 100 / total),
        _ => (*message).to_owned(),
    })
}
