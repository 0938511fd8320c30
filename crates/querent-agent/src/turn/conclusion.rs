//! Turns the best attempt into an answer.

use std::sync::Arc;

use querent_sources::Rows;
use querent_sql::check::{Checked, Finding, Inspection};
use querent_sql::guard::RefusalKind;

use super::choice::{self, Standing};
use super::drafts::Drafts;
use super::{Turn, by_rule};
use crate::answer::timed;
use crate::attempt::{self, Outcome, Tried};
use crate::conversation::Awaited;
use crate::objection::Objection;
use crate::{Answer, Error, Event, Note, Status, checking, summary, triage};

impl Turn<'_> {
    /// `verified` is the example that the only attempt came from.
    pub(super) async fn conclude(
        &mut self,
        mut drafts: Drafts,
        verified: Option<&Note>,
    ) -> Result<Answer, Error> {
        let attempts =
            drafts.tried.iter().filter(|_| verified.is_none()).map(Tried::record).collect();
        let mut answer = Answer { attempts, ..Answer::failed("the model gave no reply") };
        match drafts.objection.take().filter(|_| !drafts.has_result()) {
            Some(Objection::Unclear { question, choices }) => {
                answer.ask_back(question.clone(), choices, Awaited::Reply(question));
                return Ok(answer);
            }
            Some(Objection::Unanswerable(reason)) => {
                let reason = Some(reason).filter(|it| !it.is_empty());
                answer.message = Some(reason.unwrap_or_else(|| self.language.cannot_answer(&[])));
                return Ok(Answer { status: Status::Unanswerable, ..answer });
            }
            None => {}
        }
        let Some(best) = drafts.best() else { return Ok(answer) };
        let winner = &drafts.tried[best];
        // A verified query, or the caller's own, is not doubted as a small model's is.
        let is_embedded =
            self.is_embedded() && (self.calls.model.is_some() || winner.is_composed());
        let standing = Standing::of(winner, &drafts.tried, is_embedded);
        let assumptions = by_rule::assumptions(winner, is_embedded);
        // Only what a model itself put right makes a lesson for it.
        let first = drafts.tried.iter().position(|it| !it.is_composed());
        let replaced = first.filter(|it| *it != best && !winner.is_composed());
        let replaced = replaced.map(|it| drafts.tried[it].draft.clone());
        let Tried { draft, outcome, .. } = drafts.tried.swap_remove(best);
        let (outcome, is_approved) = match outcome {
            Outcome::Costly { checked, cost }
                if self.view.approves(&checked.query, cost).await? =>
            {
                (attempt::run(self.view, checked, &mut self.timings).await?, true)
            }
            other => (other, false),
        };
        match outcome {
            Outcome::Costly { checked, cost } => {
                (answer.status, answer.message) = (Status::Refused, Some(cost.refusal()));
                answer.findings = summary::findings_for(&checked, &draft);
                answer.findings.push(cost.finding());
                answer.sql = Some(checked.query.statement().to_owned());
            }
            Outcome::NoSql { cut_off } => {
                answer.message = Some(summary::of_reply_without_sql(&draft, cut_off))
            }
            Outcome::Refused(refusal) => {
                let cause = attempt::in_words(&refusal);
                answer.message = Some(format!("the model's query was not run, because {cause}"));
                (answer.findings, answer.sql) = (vec![Finding::from(&refusal)], Some(draft));
                match refusal.kind {
                    RefusalKind::Syntax => self.offer_rewordings(&mut answer, &drafts)?,
                    _ => answer.status = Status::Refused,
                }
            }
            Outcome::Failed { checked, message } => {
                answer.message = Some(summary::of_failure(&message, answer.attempts.len()));
                answer.findings = summary::findings_for(&checked, &draft);
                answer.sql = Some(checked.query.statement().to_owned());
                self.offer_rewordings(&mut answer, &drafts)?;
            }
            Outcome::Ready { checked, rows } => {
                (answer.status, answer.message) = (Status::Answered, None);
                answer.findings = summary::findings_for(&checked, &draft);
                answer.sql = Some(checked.query.statement().to_owned());
                answer.exchange.sql.clone_from(&answer.sql);
                if let Some(rows) = &rows {
                    self.explain_emptiness(&mut answer, &drafts, &checked, rows).await?;
                    self.export(&mut answer, &checked, rows, is_approved).await?;
                }
                match verified {
                    Some(example) => {
                        (answer.verified, answer.citations) = (true, vec![example.clone()])
                    }
                    None => self.reflect(&mut answer, &drafts, &checked, replaced.as_deref()),
                }
                answer.confidence = choice::confidence(&answer.findings, standing, is_embedded);
                let rows = rows.map(Arc::new);
                self.view.events.send(Event::Chosen {
                    sql: checked.query.statement().to_owned(),
                    findings: answer.findings.clone(),
                    rows: rows.clone(),
                });
                let span = self.view.stage("explain");
                span.end(self.explain(&mut answer, &drafts, &checked, rows.as_deref()).await)?;
                answer.assumptions.extend(assumptions);
                answer.ran = rows.is_some();
                answer.result = rows.map(Arc::unwrap_or_clone).unwrap_or_default();
            }
        }
        Ok(answer)
    }

    /// The retries ran out. The attempts and findings keep the reasons.
    fn offer_rewordings(&self, answer: &mut Answer, drafts: &Drafts) -> Result<(), Error> {
        if self.view.settings.asks_back && self.calls.model.is_some() {
            let choices = triage::rewordings(drafts.question()?, &drafts.recalled.nearby());
            let message = self.language.no_query_worked(answer.attempts.len());
            answer.ask_back(message, choices, Awaited::Question);
        }
        Ok(())
    }

    async fn explain_emptiness(
        &mut self,
        answer: &mut Answer,
        drafts: &Drafts,
        checked: &Checked,
        rows: &Rows,
    ) -> Result<(), Error> {
        if checking::is_blank(rows) {
            let inspection =
                Inspection::explaining_emptiness(drafts.subject.clone(), checked.query.clone());
            let mut reasons =
                checking::inspect(self.view, inspection, true, &mut self.timings).await?.findings;
            reasons.retain(|it| answer.findings.iter().all(|known| known.message != it.message));
            answer.findings.extend(reasons);
        }
        Ok(())
    }

    async fn export(
        &mut self,
        answer: &mut Answer,
        checked: &Checked,
        rows: &Rows,
        is_approved: bool,
    ) -> Result<(), Error> {
        let Some(path) = &self.ask.output else { return Ok(()) };
        let export = self.view.export_rest(&checked.query, rows, is_approved, path);
        match timed(&mut self.timings.query, export).await? {
            Ok(written) => answer.output = Some(written),
            Err(cost) => {
                (answer.status, answer.message) = (Status::Refused, Some(cost.refusal()));
                answer.findings.push(cost.finding());
            }
        }
        Ok(())
    }
}
