//! The tools with which a model may look around before it answers.
//!
//! Its queries take the path of any draft, through the guard, the checker and the cost gate. No
//! tool changes anything: a proposed fact is inert until a person approves it.

use std::fmt::Write;
use std::time::Duration;

use querent_models::{Candidate, Message, Tool, ToolCall};
use querent_sql::check::Subject;
use querent_sql::words;
use serde_json::{Value, json};

use super::Turn;
use crate::attempt::{self, Outcome};
use crate::prompt::schema::{self, Style};
use crate::prompt::{feedback, notes};
use crate::recall::{Recalled, Shown};
use crate::retrieval::{self, Query};
use crate::{Error, Event, Memory, NoteKind, Settings, ToolLimits, ToolUse, explain, memory};

const TABLES_FOUND: usize = 6;
const OTHER_THINGS_FOUND: usize = 6;
/// Calls in one reply. A server takes no transcript with a call that has no result.
const MOST_CALLS: usize = 16;
const RESULT_CHARACTERS: usize = 12_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Search,
    Query,
    Proposal,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Search, Self::Query, Self::Proposal];

    /// Its name, its one argument, and what it does.
    fn definition(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Search => (
                "search",
                "words",
                "Finds tables, stored values, business terms and documents by a few words.",
            ),
            Self::Query => (
                "run_query",
                "sql",
                "Checks and runs one read-only query, and returns a digest of its rows.",
            ),
            Self::Proposal => (
                "propose_fact",
                "fact",
                "Offers one lasting fact about this database that you found out, for a person to approve.",
            ),
        }
    }

    fn limit(self, settings: &Settings, is_kept: bool) -> usize {
        match self {
            Self::Search => settings.tools.searches,
            // Even a count of rows would tell what is stored.
            Self::Query if !settings.shares_values => 0,
            Self::Query => settings.tools.queries,
            Self::Proposal if !is_kept => 0,
            Self::Proposal => settings.tools.proposals,
        }
    }
}

impl ToolLimits {
    /// Whether these calls of one turn name some tool more often than it may be used.
    pub fn are_passed_by(&self, uses: &[ToolUse]) -> bool {
        let count = |kind: Kind| uses.iter().filter(|it| it.tool == kind.definition().0).count();
        let limits = [self.searches, self.queries, self.proposals];
        Kind::ALL.into_iter().zip(limits).any(|(kind, limit)| count(kind) > limit)
    }
}

#[derive(Default)]
pub(super) struct Investigation {
    pub messages: Vec<(usize, Message)>,
    pub uses: Vec<ToolUse>,
    pub proposals: Vec<Memory>,
    /// The last query that ran, as the model wrote it.
    pub last_query: Option<String>,
    used: [usize; 3],
    replies: usize,
}

impl Turn<'_> {
    fn limit(&self, kind: Kind) -> usize {
        let is_barred = !self.view.settings.model.choice.is_hosted()
            || (kind == Kind::Query && self.ask.only_draft);
        if is_barred { 0 } else { kind.limit(self.view.settings, self.journal.is_kept()) }
    }

    pub(super) fn tools(&self) -> Vec<Tool> {
        let tool = |kind: Kind| {
            let (name, argument, description) = kind.definition();
            let properties = json!({argument: {"type": "string"}});
            let parameters =
                json!({"type": "object", "properties": properties, "required": [argument]});
            Tool { name, description, parameters }
        };
        Kind::ALL.into_iter().filter(|it| self.limit(*it) > 0).map(tool).collect()
    }

    /// A reply whose calls are all faulty or past their limits still counts, so the loop ends.
    pub(super) fn may_call_tools(&self) -> bool {
        let Investigation { used, replies, .. } = &self.investigation;
        let limits = Kind::ALL.map(|it| self.limit(it));
        *replies < limits.iter().sum() && used.iter().zip(limits).any(|(used, limit)| *used < limit)
    }

    pub(super) async fn investigate(
        &mut self,
        reply: &Candidate,
        recalled: &Recalled,
        subject: &Subject,
        drafts: usize,
    ) -> Result<(), Error> {
        self.investigation.replies += 1;
        let calls = &reply.tool_calls[..reply.tool_calls.len().min(MOST_CALLS)];
        self.investigation.messages.push((drafts, Message::calling(&reply.text, calls.to_vec())));
        for call in calls {
            let (input, outcome) = match self.admit(call) {
                Err(refusal) => (call.arguments.clone(), Err(refusal)),
                Ok((kind, input)) => {
                    let tool = kind.definition().0;
                    self.view.events.send(Event::UsingTool { tool, input: input.clone() });
                    let outcome = self.view.tool(tool, &input).end_tool(match kind {
                        Kind::Search => self.search(&input, recalled).await.map(Ok),
                        Kind::Query => self.query(&input, subject).await,
                        Kind::Proposal => self.propose(&input).await,
                    })?;
                    self.view.events.send(Event::ToolResult { tool, outcome: outcome.clone() });
                    (input, outcome)
                }
            };
            let (Ok(text) | Err(text)) = &outcome;
            let result = Message::tool_result(call, words::shortened(text, RESULT_CHARACTERS));
            self.investigation.messages.push((drafts, result));
            self.investigation.uses.push(ToolUse {
                tool: words::shortened(&call.name, 60),
                input: words::shortened(&input, RESULT_CHARACTERS),
                error: outcome.err(),
            });
        }
        Ok(())
    }

    fn admit(&mut self, call: &ToolCall) -> Result<(Kind, String), String> {
        let is_named = |it: &Kind| it.definition().0 == call.name && self.limit(*it) > 0;
        let kind = Kind::ALL.into_iter().find(is_named).ok_or("There is no such tool.")?;
        let (limit, argument) = (self.limit(kind), kind.definition().1);
        if self.investigation.used[kind as usize] >= limit {
            return Err(format!(
                "The limit of {limit} for this tool is reached. Answer with what you have."
            ));
        }
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let input = arguments[argument].as_str().map(str::trim).filter(|it| !it.is_empty());
        let input =
            input.ok_or_else(|| format!("Give a JSON object with the text `{argument}`."))?;
        self.investigation.used[kind as usize] += 1;
        Ok((kind, input.to_owned()))
    }

    async fn search(&self, words: &str, recalled: &Recalled) -> Result<String, Error> {
        let Recalled { catalog, library, budget, shown, .. } = recalled;
        let text = words::shortened(words, 400);
        let (wait, keeps) = (Duration::ZERO, self.journal.is_kept());
        let query =
            Query { text: &text, catalog, notes: library, tables: TABLES_FOUND, wait, keeps };
        let found = retrieval::find(self.view, self.querent.embeddings(), query).await?;
        let Style { values, .. } = shown.style();
        let mut result = match budget.excerpt(catalog, &[], &found.tables) {
            excerpt @ Shown::Excerpt(..) if !found.tables.is_empty() => excerpt.describe(catalog),
            _ => "-- No table matches.".to_owned(),
        };
        for hit in found.values.iter().filter(|_| values).take(OTHER_THINGS_FOUND) {
            let (column, value) =
                (schema::qualified(catalog, hit.column), schema::literal(catalog, &hit.value));
            let _ = write!(result, "\n-- {column} has {value}");
        }
        let notes = found.notes.iter().map(|it| &library[it.note]);
        for note in
            notes.filter(|it| values || it.kind != NoteKind::Example).take(OTHER_THINGS_FOUND)
        {
            let _ = write!(result, "\n-- {}", notes::line(note));
        }
        Ok(result)
    }

    async fn query(
        &mut self,
        sql: &str,
        subject: &Subject,
    ) -> Result<Result<String, String>, Error> {
        // A look at the data need not answer the question, and must not be mended until it does.
        let subject = Subject { question: None, ..subject.clone() };
        Ok(match attempt::outcome(self.view, &subject, sql, true, &mut self.timings).await? {
            Outcome::Ready { checked, rows } => {
                self.investigation.last_query = Some(sql.to_owned());
                let mut result = explain::digest(&rows.unwrap_or_default());
                if checked.is_mended {
                    let _ = write!(
                        result,
                        "\nIt was mended, and ran as: {}",
                        checked.query.statement()
                    );
                }
                Ok(result + &feedback::findings(&checked.findings, true))
            }
            Outcome::Failed { checked, message } => {
                Err(words::shortened(&message, 400) + &feedback::findings(&checked.findings, true))
            }
            Outcome::Costly { cost, .. } => Err(format!("It was not run: {cost}.")),
            Outcome::Refused(refusal) => Err(attempt::in_words(&refusal)),
            Outcome::NoSql { .. } => Err("That is no query.".to_owned()),
        })
    }

    async fn propose(&mut self, fact: &str) -> Result<Result<String, String>, Error> {
        match memory::propose(self.view, self.view.settings.model.choice.name(), fact).await {
            Ok(memory) if memory.approved => Ok(Ok("That is known already.".to_owned())),
            Ok(memory) => {
                self.investigation.proposals.push(memory);
                Ok(Ok("A person will decide on it. Now answer the question.".to_owned()))
            }
            Err(error @ Error::BadMemory { .. }) => Ok(Err(error.to_string())),
            Err(error) => Err(error),
        }
    }
}
