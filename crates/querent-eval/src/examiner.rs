//! Asks one question through the facade, as any caller would, and scores what came of it.

use std::collections::HashMap;

use querent_agent::{
    Answer, Ask, Caller, CancellationToken, Database, Error, Events, Exchange, Querent, Rows,
    Status, words,
};
use serde_json::json;

use crate::report::{Draft, Explanation, Outcome, ScoredAttempt, Tables};
use crate::{Case, scoring};

pub(crate) struct Examiner<'a> {
    pub querent: &'a Querent,
    pub judge: Option<&'a Querent>,
    pub caller: &'a Caller,
    pub database: &'a Database,
    /// Where the right queries run, when `database` is a copy in another engine.
    pub original: Option<(&'a Caller, &'a Database)>,
    pub allows_extra_columns: bool,
    pub events: &'a Events,
    pub cancel: &'a CancellationToken,
}

/// The right results of a case, and the queries that have been held against them.
#[derive(Default)]
struct Key {
    /// Each with whether its order counts.
    right: Vec<(Rows, bool)>,
    error: Option<String>,
    /// Absent for a query that does not run.
    marks: HashMap<String, Option<bool>>,
}

impl Key {
    fn matches(&self, given: &Rows, allows_extra_columns: bool) -> bool {
        let compare =
            if allows_extra_columns { scoring::holds_result } else { scoring::same_result };
        self.right.iter().any(|(rows, in_order)| compare(rows, given, *in_order))
    }
}

impl Examiner<'_> {
    /// Unless it `learns`, nothing is stored, so that it teaches nothing and fills no history.
    pub async fn examine(
        &self,
        case: &Case,
        history: &[Exchange],
        learns: bool,
    ) -> Result<(Outcome, Exchange), Error> {
        let mut key = self.key(case).await?;
        let dialogue = case.dialogue.as_ref().filter(|_| learns);
        let ask = Ask {
            question: case.question.clone(),
            hint: case.evidence.clone(),
            draft: case.draft.clone(),
            unsaved: !learns,
            is_from_an_agent: learns,
            conversation: dialogue.map(|it| words::shortened(&format!("{it} {}", case.db_id), 60)),
            history: history.to_vec(),
            ..Ask::default()
        };
        let replayed = || self.querent.settings().replies.as_ref().map(|it| it.replayed());
        let replayed_before = replayed();
        let asking = self.querent.ask(self.caller, self.database, &ask, self.events, self.cancel);
        let mut answer = match asking.await {
            Ok(answer) => answer,
            // These would fail every other case too.
            Err(error @ (Error::Cancelled | Error::Model(_) | Error::Replies(_))) => Err(error)?,
            Err(error) => Answer::failed(error),
        };
        let replayed = replayed().zip(replayed_before).map(|(after, before)| {
            let (timings, replayed) = (&mut answer.timings_ms, after.time - before.time);
            timings.model += replayed;
            timings.total =
                (timings.total + replayed).saturating_sub(after.warm_up - before.warm_up);
            replayed
        });
        let explanation = self.explanation(case, &answer).await?;

        let given = self.comparable(std::mem::take(&mut answer.result));
        let [strictly, loosely] = [false, true].map(|allows_extra_columns| match case.query {
            Some(_) => {
                answer.status == Status::Answered && key.matches(&given, allows_extra_columns)
            }
            None => answer.status == Status::Unanswerable,
        });
        let correct = if self.allows_extra_columns { loosely } else { strictly };
        if let Some(sql) = answer.sql.as_ref().filter(|_| answer.ran) {
            key.marks.insert(sql.clone(), Some(correct));
        }
        let attempts = self.attempts(&answer, &mut key).await?;
        let first_draft_correct = match answer.attempts.iter().find(|it| !it.composed) {
            Some(first) => Some(self.is_right(first.sql.as_deref(), &mut key).await?),
            None => None,
        };
        let draft = match &case.draft {
            Some(sql) if ask.validate().is_ok() => Some(self.draft(case, sql, &mut key).await?),
            _ => None,
        };
        let tables = self.tables(case, &answer).await?;
        if learns {
            self.teach(case, &answer, correct).await?;
        }
        let outcome = Outcome {
            id: case.id.clone(),
            db_id: case.db_id.clone(),
            question: case.question.clone(),
            difficulty: case.difficulty.clone(),
            turn: case.dialogue.as_ref().map(|_| history.len() + 1),
            status: answer.status,
            message: answer.message,
            model: answer.model,
            sql: answer.sql,
            gold_sql: case.query.clone(),
            correct,
            correct_strictly: strictly,
            correct_with_extra_columns: loosely,
            gold_error: key.error.filter(|_| key.right.is_empty()),
            confidence: answer.confidence,
            findings: answer.findings.iter().map(|it| json!(it)).collect(),
            attempts,
            first_draft_correct,
            draft,
            tables,
            explanation,
            verified: answer.verified,
            cited: answer.citations.iter().map(|it| it.kind).collect(),
            passed_a_tool_limit: self.querent.settings().tools.are_passed_by(&answer.tool_uses),
            tool_uses: answer.tool_uses,
            usage: answer.usage,
            timings_ms: json!(answer.timings_ms),
            replayed_ms: replayed.map(|it| it.as_millis() as f64),
        };
        Ok((outcome, answer.exchange))
    }

    fn gold_side(&self) -> (&Caller, &Database) {
        self.original.unwrap_or((self.caller, self.database))
    }

    async fn key(&self, case: &Case) -> Result<Key, Error> {
        let mut key = Key::default();
        for sql in case.query.iter().chain(&case.alternatives) {
            match self.rows(self.gold_side(), sql, self.events).await? {
                Ok(rows) => key.right.push((rows, scoring::sorts(sql))),
                Err(message) => key.error = key.error.or(Some(message)),
            }
        }
        Ok(key)
    }

    async fn attempts(&self, answer: &Answer, key: &mut Key) -> Result<Vec<ScoredAttempt>, Error> {
        let mut scored = Vec::new();
        for attempt in answer.attempts.iter().map(|it| json!(it)) {
            let sql = attempt["mended_sql"].as_str().or(attempt["sql"].as_str());
            let correct = self.is_right(sql.filter(|_| attempt["error"].is_null()), key).await?;
            scored.push(ScoredAttempt { attempt, correct });
        }
        Ok(scored)
    }

    async fn is_right(&self, sql: Option<&str>, key: &mut Key) -> Result<bool, Error> {
        match sql.filter(|_| !key.right.is_empty()) {
            Some(sql) => Ok(self.mark(sql, key).await? == Some(true)),
            None => Ok(false),
        }
    }

    async fn mark(&self, sql: &str, key: &mut Key) -> Result<Option<bool>, Error> {
        let sql = sql.trim().trim_end_matches(';');
        if let Some(mark) = key.marks.get(sql) {
            return Ok(*mark);
        }
        // Nobody is asked to approve the cost of a draft that lost.
        let rows = self.rows((self.caller, self.database), sql, &Events::ignored()).await?;
        let mark = rows.ok().map(|it| key.matches(&it, self.allows_extra_columns));
        key.marks.insert(sql.to_owned(), mark);
        Ok(mark)
    }

    async fn draft(&self, case: &Case, sql: &str, key: &mut Key) -> Result<Draft, Error> {
        let Self { querent, caller, database, events, cancel, .. } = *self;
        let mark = self.mark(sql, key).await?;
        let report =
            querent.check(caller, database, sql, Some(&case.question), events, cancel).await?;
        Ok(Draft {
            ran: mark.is_some(),
            correct: mark == Some(true),
            findings: report.findings.iter().map(|it| json!(it)).collect(),
            check_ms: report.timings_ms.unwrap_or_default().check.as_micros() as f64 / 1e3,
        })
    }

    async fn tables(&self, case: &Case, answer: &Answer) -> Result<Option<Tables>, Error> {
        let (Some(gold), Some(sql)) = (&case.query, &answer.sql) else { return Ok(None) };
        let (caller, database) = self.gold_side();
        let needed = self.querent.tables_read(caller, database, gold, self.cancel).await?;
        let used = self.querent.tables_read(self.caller, self.database, sql, self.cancel).await?;
        let lacking_in = |names: &[String]| {
            let is_lacking = |name: &&String| !names.iter().any(|it| it.eq_ignore_ascii_case(name));
            Vec::from_iter(needed.iter().filter(is_lacking).cloned())
        };
        let not_shown = answer.excerpt.as_deref().map(lacking_in).unwrap_or_default();
        let not_used = lacking_in(&used);
        Ok((!needed.is_empty()).then_some(Tables { needed, not_shown, not_used }))
    }

    async fn explanation(
        &self,
        case: &Case,
        answer: &Answer,
    ) -> Result<Option<Explanation>, Error> {
        if !answer.ran {
            return Ok(None);
        }
        let Self { querent, caller, database, events, cancel, .. } = *self;
        let checking = querent.unsupported_figures(caller, database, answer, cancel);
        Ok(Some(Explanation {
            text: answer.summary.clone(),
            unsupported_figures: checking.await?,
            replaced: answer.findings.iter().any(|it| it.code == "unsupported-figure"),
            judged_faithful: match self.judge {
                Some(judge) => judge.finds_faithful(&case.question, answer, events, cancel).await?,
                None => None,
            },
        }))
    }

    /// A query's rows, or why it has none.
    async fn rows(
        &self,
        (caller, database): (&Caller, &Database),
        sql: &str,
        events: &Events,
    ) -> Result<Result<Rows, String>, Error> {
        let outcome =
            self.querent.run_sql(caller, database, sql, None, events, self.cancel).await?;
        Ok(match outcome.message {
            Some(message) => Err(message),
            None if outcome.result.truncated => Err("it has too many rows to compare".to_owned()),
            None => Ok(self.comparable(outcome.result)),
        })
    }

    fn comparable(&self, rows: Rows) -> Rows {
        if self.original.is_some() { scoring::portable(rows) } else { rows }
    }
}
