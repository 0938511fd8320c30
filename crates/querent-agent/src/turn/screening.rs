//! Messages that need no query: statements, questions about the schema, and those that the data
//! cannot answer or that could mean several things.

use querent_models::Embedder;
use querent_sources::{ResultColumn, Rows};
use querent_sql::catalog::{Catalog, Kind};
use querent_sql::question::Question;

use super::Turn;
use crate::conversation::Awaited;
use crate::conversation::follow_up;
use crate::memory::MemoryKind;
use crate::recall::Recalled;
use crate::{Answer, Confidence, Error, Event, Memory, Status, Value, summary, triage};

impl Turn<'_> {
    pub(super) async fn remember(
        &self,
        statements: &[(MemoryKind, String)],
    ) -> Result<Vec<Memory>, Error> {
        let mut memories = Vec::new();
        for (kind, text) in statements {
            let database = (*kind == MemoryKind::Fact).then_some(self.view.database);
            memories.push(self.querent.remember(self.view.caller, database, text).await?);
        }
        Ok(memories)
    }

    pub(super) fn acknowledge(&self, memories: &[Memory]) -> Answer {
        let lines = Vec::from_iter(memories.iter().map(|it| self.language.remembered(&it.text)));
        told(lines.join(" "))
    }

    /// What can be said before anything is retrieved.
    pub(super) async fn screen_early(&self, catalog: &Catalog) -> Result<Option<Answer>, Error> {
        let text = &self.thread.question;
        if self.view.settings.asks_back
            && !self.thread.is_follow_up()
            && !self.thread.is_clarified
            && follow_up::needs_history(text, catalog)
        {
            let mut answer = Answer::failed("");
            answer.ask_back(self.language.refers_to_nothing(), Vec::new(), Awaited::Question);
            return Ok(Some(answer));
        }
        let question = Question::alone(text, self.view.now());
        let Some(found) = triage::about_schema(&question, catalog) else { return Ok(None) };
        let column = |(at, name): (usize, &str)| {
            let kind = found.rows.iter().find_map(|row| match row[at] {
                Value::Integer(_) => Some(Kind::Integer),
                Value::Boolean(_) => Some(Kind::Boolean),
                _ => None,
            });
            ResultColumn { name: name.to_owned(), kind: kind.unwrap_or(Kind::Text) }
        };
        let columns = found.columns.iter().copied().enumerate().map(column).collect();
        let mut result = Rows { columns, rows: found.rows, truncated: false };
        let output = match &self.ask.output {
            Some(path) => {
                Some(querent_sources::export::rows(result.clone(), path, self.view.cancel).await?)
            }
            None => None,
        };
        result.truncated = result.rows.len() > self.view.settings.max_rows;
        result.rows.truncate(self.view.settings.max_rows);
        Ok(Some(Answer { result, output, ..told(found.summary) }))
    }

    pub(super) async fn screen(&self, recalled: &Recalled) -> Result<Option<Answer>, Error> {
        let (view, nearby) = (self.view, recalled.nearby());
        let question = Question::read(&self.thread.question, view.now(), &nearby);
        if summary::asks_for_a_change(&question) {
            return Ok(None);
        }
        let context = recalled.context(&self.thread, self.ask.hint.as_deref());
        let context = Vec::from_iter(context.iter().map(String::as_str));
        let mut answer = Answer::failed("");

        // A hosted model declines by itself, and knows more words than a program does.
        if self.is_embedded() && !self.thread.is_clarified {
            let embedder = match self.querent.embeddings().obtain(view.events, view.cancel).await {
                Err(error) if error.is_about_the_model() => {
                    view.events
                        .send(Event::Notice(format!("There is no embedding model: {error}.")));
                    None
                }
                outcome => outcome?,
            };
            let embedder = embedder.as_deref().map(|it| view.database.word_vectors.over(it));
            let embedder = embedder.as_ref().map(|it| it as &dyn Embedder);
            if let Some(found) =
                triage::unanswerable(&question, &nearby, &context, embedder, view.cancel).await?
            {
                (answer.status, answer.exchange.awaited) =
                    (Status::Unanswerable, Awaited::Insistence);

                answer.message = Some(self.language.cannot_answer(&found.missing));
                return Ok(Some(Answer {
                    choices: triage::rewordings(&question, &nearby),
                    ..answer
                }));
            }
        }
        let is_settled = self.thread.is_clarified || self.thread.is_follow_up();
        let may_ask = view.settings.asks_back && !is_settled;
        Ok(may_ask.then(|| triage::ambiguity(&question, &nearby, &context)).flatten().map(|it| {
            answer.ask_back(it.question, it.choices, Awaited::Detail);
            answer
        }))
    }
}

/// An answer that Querent knows without a query.
fn told(summary: String) -> Answer {
    let (status, confidence) = (Status::Answered, Confidence::High);
    Answer { status, message: None, summary, confidence, ..Answer::failed("") }
}
