//! The loop: draft, try, tell the model what went wrong, and keep the best attempt.

use querent_models::{Candidate, Model, ModelError};
use querent_sql::check::{Finding, Inspection, Severity, Subject};
use querent_sql::guard::RefusalKind;
use querent_sql::question::Question;

use crate::answer::timed;
use crate::attempt::{self, Outcome, Tried};
use crate::prompt::{Detail, Drafting};
use crate::view::View;
use crate::{
    Answer, Ask, Confidence, Effort, Error, Event, Models, Status, Timings, Usage, checking,
    summary,
};

/// Candidates in one search of the embedded model. Four cost about three times as much as one.
const BEAM_WIDTH: usize = 4;

struct Turn<'a> {
    view: &'a View<'a>,
    models: &'a Models,
    subject: &'a Subject,
    question: &'a Question,
    ask: &'a Ask,
    tried: Vec<Tried>,
    model: Option<&'a dyn Model>,
    /// Whether the embedded model has been asked for several candidates.
    has_searched: bool,
    usage: Usage,
    timings: Timings,
}

pub(crate) async fn answer(
    view: &View<'_>,
    models: &Models,
    subject: Subject,
    ask: &Ask,
    timings: Timings,
) -> Result<Answer, Error> {
    let question = subject.question.as_deref().ok_or(Error::EmptyQuestion)?;
    let (tried, usage) = (Vec::new(), Usage::default());
    let mut turn = Turn {
        view,
        models,
        subject: &subject,
        question,
        ask,
        tried,
        model: None,
        has_searched: false,
        usage,
        timings,
    };
    for round in 0..=view.settings.repairs {
        let (known, is_search) = (turn.tried.len(), turn.would_search(round));
        let candidates = match &ask.draft {
            Some(text) if round == 0 => {
                vec![Candidate { text: text.clone(), ..Candidate::default() }]
            }
            _ => match turn.draft(round).await {
                Ok(candidates) => candidates,
                // A doubtful answer in hand beats none.
                Err(error @ (Error::Model(_) | Error::SchemaTooLarge { .. }))
                    if turn.has_result() =>
                {
                    view.events.send(Event::Notice(format!("No further draft: {error}.")));
                    break;
                }
                Err(error) => return Err(error),
            },
        };
        for candidate in &candidates {
            turn.attempt(candidate).await?;
            if !turn.is_worth_going_on(false) {
                break;
            }
        }
        // The embedded model is deterministic, so a repair that repeats a draft is its last word.
        let is_stuck = turn.tried.len() == known && !is_search && turn.is_embedded();
        if is_stuck || !turn.is_worth_going_on(true) {
            break;
        }
    }
    turn.conclude().await
}

impl<'a> Turn<'a> {
    fn is_embedded(&self) -> bool {
        self.model.is_some_and(|it| it.info().embedded)
    }

    fn has_result(&self) -> bool {
        self.tried.iter().any(Tried::is_runnable)
    }

    /// A small model does better with its other candidates than with being told what was wrong.
    fn would_search(&self, round: usize) -> bool {
        let effort = self.view.settings.effort;
        !self.has_searched
            && !self.view.settings.model.choice.is_hosted()
            && (effort == Effort::Thorough || (round > 0 && effort == Effort::Balanced))
    }

    async fn draft(&mut self, round: usize) -> Result<Vec<Candidate>, Error> {
        let (events, cancel) = (self.view.events, self.view.cancel);
        let model = self.models.get(events, cancel).await?;
        self.model = Some(model);
        events.send(Event::Drafting { attempt: round + 1 });
        let searches = self.would_search(round);
        self.has_searched |= searches;
        let drafting = Drafting {
            subject: self.subject,
            question: self.question,
            hint: self.ask.hint.as_deref(),
            model: model.info(),
            earlier: if searches { &[] } else { &self.tried },
            candidates: if searches { BEAM_WIDTH } else { 1 },
            allowed_functions: &self.view.settings.allowed_functions,
        };
        let mut too_long = String::new();
        for detail in [Detail::Full, Detail::Lean] {
            match timed(
                &mut self.timings.model,
                model.complete(drafting.request(detail), events.reporter(), cancel),
            )
            .await
            {
                Err(ModelError::PromptTooLong { detail }) => too_long = detail,
                outcome => {
                    let reply = outcome?;
                    if detail == Detail::Lean && round == 0 {
                        events.send(Event::Notice(
                            "The schema is large, so the model saw it without values or examples."
                                .to_owned(),
                        ));
                    }
                    self.usage.model_calls += 1;
                    self.usage.input_tokens += reply.usage.input_tokens;
                    self.usage.cached_input_tokens += reply.usage.cached_input_tokens;
                    self.usage.output_tokens += reply.usage.output_tokens;
                    return Ok(reply.candidates);
                }
            }
        }
        Err(Error::SchemaTooLarge { tables: self.subject.catalog.tables.len(), detail: too_long })
    }

    async fn attempt(&mut self, candidate: &Candidate) -> Result<(), Error> {
        let is_new = |draft: &str| self.tried.iter().all(|it| it.draft != draft);
        match attempt::read(self.view, candidate) {
            Ok(draft) if is_new(&draft) => {
                let outcome = attempt::outcome(
                    self.view, self.subject, &draft, !self.ask.only_draft, &mut self.timings,
                )
                .await?;
                self.tried.push(Tried { draft, outcome });
            }
            Err(without_sql) if is_new(&without_sql.draft) => self.tried.push(*without_sql),
            _ => {}
        }
        Ok(())
    }

    /// The earliest of the best, since a model's first thought is its likeliest.
    fn best(&self) -> Option<usize> {
        (0..self.tried.len()).min_by_key(|at| self.tried[*at].penalty())
    }

    fn is_worth_going_on(&self, is_between_drafts: bool) -> bool {
        let Some(best) = self.best().map(|at| &self.tried[at]) else { return true };
        match &best.outcome {
            Outcome::Refused(refusal) if refusal.kind == RefusalKind::NotReadOnly => {
                !summary::asks_for_a_change(self.question)
            }
            _ if !best.is_runnable() => true,
            _ if self.view.settings.effort == Effort::Fast => false,
            // Each draft of the embedded model takes seconds, so only an error earns a third.
            _ if self.has_searched && is_between_drafts => {
                best.doubts().any(|it| it.severity == Severity::Error)
            }
            _ => best.doubts().next().is_some(),
        }
    }

    async fn conclude(mut self) -> Result<Answer, Error> {
        let mut answer = Answer {
            model: self.model.map(|it| it.info().name.clone()),
            attempts: self.tried.iter().map(Tried::record).collect(),
            usage: self.usage,
            ..Answer::failed("the model gave no reply")
        };
        let Some(best) = self.best() else { return Ok(answer) };
        let Tried { draft, outcome } = self.tried.swap_remove(best);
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
                answer.status = if refusal.kind == RefusalKind::Syntax {
                    Status::Failed
                } else {
                    Status::Refused
                };
                answer.message = Some(format!(
                    "the model's query was not run, because {}",
                    attempt::in_words(&refusal)
                ));
                (answer.findings, answer.sql) = (vec![Finding::from(&refusal)], Some(draft));
            }
            Outcome::Failed { checked, message } => {
                answer.message = Some(summary::of_failure(&message, answer.attempts.len()));
                answer.findings = summary::findings_for(&checked, &draft);
                answer.sql = Some(checked.query.statement().to_owned());
            }
            Outcome::Ready { checked, rows } => {
                answer.findings = summary::findings_for(&checked, &draft);
                if rows.as_ref().is_some_and(checking::is_blank) {
                    let inspection = Inspection::explaining_emptiness(
                        self.subject.clone(),
                        checked.query.clone(),
                    );
                    let reasons = checking::inspect(self.view, inspection, true, &mut self.timings)
                        .await?
                        .findings;
                    let is_new = |it: &Finding| {
                        answer.findings.iter().all(|known| known.message != it.message)
                    };
                    answer.findings.extend(reasons.into_iter().filter(is_new).collect::<Vec<_>>());
                }
                (answer.status, answer.message) = (Status::Answered, None);
                answer.sql = Some(checked.query.statement().to_owned());
                if let Some((path, rows)) = self.ask.output.as_deref().zip(rows.as_ref()) {
                    let export = self.view.export_rest(&checked.query, rows, is_approved, path);
                    match timed(&mut self.timings.query, export).await? {
                        Ok(written) => answer.output = Some(written),
                        Err(cost) => {
                            (answer.status, answer.message) =
                                (Status::Refused, Some(cost.refusal()));
                            answer.findings.push(cost.finding());
                        }
                    }
                }
                answer.summary =
                    summary::of_result(rows.as_ref(), answer.output.as_ref(), &answer.findings);
                answer.assumptions = summary::assumptions(self.question, &checked.timings);
                answer.confidence = confidence(&answer.findings, self.is_embedded());
                (answer.ran, answer.result) = (rows.is_some(), rows.unwrap_or_default());
            }
        }
        Ok(Answer { timings_ms: self.timings, ..answer })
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
