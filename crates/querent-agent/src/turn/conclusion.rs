//! Turns the best attempt into an answer.

use querent_models::Request;
use querent_sources::Rows;
use querent_sql::check::{Checked, Finding, Inspection, Severity};
use querent_sql::guard::RefusalKind;

use super::Turn;
use super::calls::Purpose;
use super::drafts::Drafts;
use crate::answer::timed;
use crate::attempt::{self, Outcome, Tried};
use crate::explain::{self, Reading, Rejected};
use crate::objection::Objection;
use crate::playbook::{Advice, Pieces};
use crate::{Answer, Confidence, Error, Event, Note, NoteKind, Status, checking, summary, triage};

const EXPLANATION_TOKENS: usize = 500;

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
                self.ask_back(&mut answer, question, choices, false);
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
        let first = drafts.tried[0].draft.clone();
        let Tried { draft, outcome } = drafts.tried.swap_remove(best);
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
                    None => {
                        self.reflect(&mut answer, &drafts, &checked, (best > 0).then_some(&first))
                    }
                }
                answer.confidence = confidence(
                    &answer.findings,
                    self.is_embedded() && !answer.verified && self.calls.model.is_some(),
                );
                self.explain(&mut answer, &drafts, &checked, rows.as_ref()).await?;
                (answer.ran, answer.result) = (rows.is_some(), rows.unwrap_or_default());
            }
        }
        Ok(answer)
    }

    pub(super) fn ask_back(
        &self,
        answer: &mut Answer,
        question: String,
        choices: Vec<String>,
        stand_alone: bool,
    ) {
        (answer.status, answer.message) = (Status::NeedsClarification, Some(question.clone()));
        (answer.exchange.asked_back, answer.exchange.choices_stand_alone) =
            (Some(question), stand_alone);
        answer.choices = choices;
    }

    /// The retries ran out. The attempts and findings keep the reasons.
    fn offer_rewordings(&self, answer: &mut Answer, drafts: &Drafts) -> Result<(), Error> {
        if self.view.settings.asks_back && self.calls.model.is_some() {
            let choices = triage::rewordings(drafts.question()?, &drafts.recalled.nearby());
            self.ask_back(
                answer,
                self.language.no_query_worked(answer.attempts.len()),
                choices,
                true,
            );
            answer.exchange.asked_back = None;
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

    /// Notes what the answer rests on, and what it teaches. `replaced` is a first draft that lost.
    fn reflect(
        &mut self,
        answer: &mut Answer,
        drafts: &Drafts,
        checked: &Checked,
        replaced: Option<&String>,
    ) {
        let (recalled, subject) = (&drafts.recalled, &drafts.subject);
        let pieces = |sql: &str| Pieces::of(sql, &subject.guard, &subject.catalog);
        let has_work = replaced.is_some() || !recalled.lessons.is_empty();
        if let Some(last) = has_work.then(|| pieces(checked.query.statement())).flatten() {
            let first = replaced.and_then(|it| pieces(it));
            let is_sound = !self.ask.only_draft && !answer.findings.iter().any(Finding::is_open);
            for lesson in &recalled.lessons {
                if lesson.advice.is_followed_by(&last) {
                    answer.exchange.lessons.push(lesson.clone());
                    self.reflection
                        .helped
                        .extend((is_sound && replaced.is_none()).then(|| lesson.id.clone()));
                } else if is_sound
                    && first.as_ref().is_some_and(|it| lesson.advice.is_followed_by(it))
                {
                    self.reflection.harmed.push(lesson.id.clone());
                }
            }
            let first = first.filter(|_| is_sound);
            self.reflection.learned =
                first.and_then(|it| Advice::between(&it, &last, &self.thread.standalone()));
        }
        answer.citations = recalled.citations(checked, &answer.exchange.lessons);
    }

    async fn explain(
        &mut self,
        answer: &mut Answer,
        drafts: &Drafts,
        checked: &Checked,
        rows: Option<&Rows>,
    ) -> Result<(), Error> {
        let (question, recalled, settings) =
            (drafts.question()?, &drafts.recalled, self.view.settings);
        answer.assumptions = summary::assumptions(question, &checked.timings);
        answer.filters = explain::filters(&checked.query, &recalled.catalog, self.language);
        let reading = Reading {
            question,
            language: self.language,
            query: &checked.query,
            catalog: &recalled.catalog,
            rows,
            output: answer.output.as_ref(),
            findings: &answer.findings,
        };
        answer.summary = explain::summary(&reading);
        // With no rows there is nothing to analyse, and the program knows the reason.
        let is_worth_a_call = rows.is_some_and(|it| !checking::is_blank(it))
            && self.calls.model.is_some()
            && !self.is_embedded();
        if !(is_worth_a_call && settings.model_explains && settings.shares_values) {
            return Ok(());
        }

        let is_wording = |it: &&Note| !matches!(it.kind, NoteKind::Example | NoteKind::Lesson);
        let notes = Vec::from_iter(
            recalled.notes.iter().chain(&recalled.preferences).filter(is_wording).cloned(),
        );
        let prompt = explain::prompt(&reading, &answer.assumptions, &notes);
        self.view.events.send(Event::Explaining);
        let request = Request::new(prompt, EXPLANATION_TOKENS);
        let accepted = match self.calls.complete(Purpose::Explanation, request).await {
            Ok(reply) => (reply.candidates.first().filter(|it| !it.cut_off))
                .map_or(Err(Rejected::NotAnExplanation), |it| {
                    explain::accept(&it.text, &reading, &notes)
                }),
            Err(error) if error.is_about_the_model() => {
                self.view
                    .events
                    .send(Event::Notice(format!("The model wrote no summary: {error}.")));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        match accepted {
            Ok(explanation) => {
                answer.summary = explanation.summary;
                answer.assumptions.extend(explanation.assumptions);
            }
            Err(Rejected::Unsupported(_)) => answer.findings.push(Finding::note(
                "unsupported-figure",
                "the model's summary gave a figure that the rows do not support, so Querent wrote this one",
            )),
            Err(Rejected::NotAnExplanation) => {}
        }
        Ok(())
    }
}

/// A small model misreads questions in ways that no check sees, so its answers stop at medium.
fn confidence(findings: &[Finding], is_embedded: bool) -> Confidence {
    let of_finding = |finding: &Finding| match finding.severity {
        Severity::Error if !finding.fixed => Confidence::Low,
        Severity::Warning if !finding.fixed && (is_embedded || !finding.is_for_the_asker) => {
            Confidence::Low
        }
        Severity::Note if finding.fixed || finding.code == "empty-result" => Confidence::High,
        _ => Confidence::Medium,
    };
    let ceiling = if is_embedded { Confidence::Medium } else { Confidence::High };
    findings.iter().map(of_finding).fold(ceiling, Confidence::min)
}
