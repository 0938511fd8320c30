//! Asks each question through the facade, as any caller would.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use querent_agent::{
    Answer, Ask, Caller, CancellationToken, Database, Error, Events, Exchange, Querent, Rows,
    Status,
};

use crate::report::Draft;
use crate::{Case, EvalError, Outcome, Report, scoring};

/// Results are compared up to this many rows, so the agent's own limit must be no lower.
pub const COMPARED_ROWS: usize = 200_000;

pub struct Evaluation<'a> {
    pub querent: &'a Querent,
    pub caller: &'a Caller,
    /// A source's name, in which `{db_id}` is replaced.
    pub source: &'a str,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

impl Evaluation<'_> {
    /// Tells `on_outcome` of each case as it finishes. The report has them in the file's order.
    pub async fn run(
        &self,
        cases: &[Case],
        mut on_outcome: impl FnMut(&Outcome),
    ) -> Result<Report, EvalError> {
        // One database after another, so that the model's cached prompt is reused.
        let mut by_source: BTreeMap<(String, Option<PathBuf>), Vec<usize>> = BTreeMap::new();
        for (place, case) in cases.iter().enumerate() {
            let own = |name: &str| name.replace("{db_id}", &case.db_id);
            let knowledge = self.querent.settings().knowledge.as_ref();
            let knowledge = knowledge.map(|it| own(&it.to_string_lossy()).into());
            by_source.entry((own(self.source), knowledge)).or_default().push(place);
        }
        // A missing database should stop the run now, not an hour into it.
        for (source, _) in by_source.keys() {
            self.querent.open(self.caller, source, self.events, self.cancel).await?;
        }

        let mut outcomes = BTreeMap::new();
        for ((source, knowledge), places) in by_source {
            let mut database =
                self.querent.open(self.caller, &source, &Events::ignored(), self.cancel).await?;
            database.use_knowledge(knowledge);
            let mut dialogues: HashMap<String, Vec<Exchange>> = HashMap::new();
            for place in places {
                let case = &cases[place];
                let history = match &case.dialogue {
                    Some(dialogue) => dialogues.entry(dialogue.to_string()).or_default(),
                    None => &mut Vec::new(),
                };
                let outcome = self.score(&database, case, history).await?;
                on_outcome(&outcome);
                outcomes.insert(place, outcome);
            }
        }
        Ok(Report::of(outcomes.into_values().collect()))
    }

    /// Nothing is stored, so that an evaluation teaches nothing and fills no history.
    async fn score(
        &self,
        database: &Database,
        case: &Case,
        history: &mut Vec<Exchange>,
    ) -> Result<Outcome, Error> {
        let (mut right, mut gold_error) = (Vec::new(), None);
        for sql in case.query.iter().chain(&case.alternatives) {
            match self.rows(database, sql).await? {
                Ok(rows) => right.push((rows, scoring::sorts(sql))),
                Err(message) => gold_error = gold_error.or(Some(message)),
            }
        }
        let is_right = |given: &Rows| {
            right.iter().any(|(rows, in_order)| scoring::same_result(rows, given, *in_order))
        };

        let ask = Ask {
            question: case.question.clone(),
            hint: case.evidence.clone(),
            draft: case.draft.clone(),
            unsaved: true,
            history: history.clone(),
            ..Ask::default()
        };
        let replayed = || self.querent.settings().replies.as_ref().map(|it| it.replayed().time);
        let replayed_before = replayed();
        let answer =
            match self.querent.ask(self.caller, database, &ask, self.events, self.cancel).await {
                Ok(answer) => answer,
                // These would fail every other case too.
                Err(error @ (Error::Cancelled | Error::Model(_) | Error::Replies(_))) => {
                    return Err(error);
                }
                Err(error) => Answer::failed(error),
            };
        history.push(answer.exchange.clone());
        let draft = match &case.draft {
            Some(sql) if ask.validate().is_ok() => {
                let rows = self.rows(database, sql).await?.ok();
                let report = self
                    .querent
                    .check(
                        self.caller,
                        database,
                        sql,
                        Some(&case.question),
                        self.events,
                        self.cancel,
                    )
                    .await?;
                let check_time = report.timings_ms.unwrap_or_default().check;
                Some(Draft {
                    ran: rows.is_some(),
                    correct: rows.as_ref().is_some_and(is_right),
                    findings: report.findings,
                    check_time,
                })
            }
            _ => None,
        };
        let correct = match case.query {
            Some(_) => answer.status == Status::Answered && is_right(&answer.result),
            None => answer.status == Status::Unanswerable,
        };
        Ok(Outcome {
            id: case.id.clone(),
            db_id: case.db_id.clone(),
            question: case.question.clone(),
            turn: case.dialogue.as_ref().map(|_| history.len()),
            status: answer.status,
            message: answer.message,
            model: answer.model,
            sql: answer.sql,
            correct,
            gold_error: gold_error.filter(|_| right.is_empty()),
            confidence: answer.confidence,
            findings: answer.findings,
            attempts: answer.attempts,
            draft,
            usage: answer.usage,
            timings_ms: answer.timings_ms,
            replayed_ms: replayed()
                .zip(replayed_before)
                .map(|(after, before)| (after - before).as_secs_f64() * 1e3),
        })
    }

    /// A query's rows, or why it has none.
    async fn rows(&self, database: &Database, sql: &str) -> Result<Result<Rows, String>, Error> {
        let outcome = self
            .querent
            .run_sql(self.caller, database, sql, None, self.events, self.cancel)
            .await?;
        Ok(match outcome.message {
            Some(message) => Err(message),
            None if outcome.result.truncated => Err("it has too many rows to compare".to_owned()),
            None => Ok(outcome.result),
        })
    }
}
