//! The loop: draft, try, tell the model what went wrong, and go on while that may help.

use querent_models::{Candidate, ModelError};
use querent_sql::check::{Severity, Subject};
use querent_sql::guard::RefusalKind;
use querent_sql::question::Question;

use super::Turn;
use super::calls::Purpose;
use crate::attempt::{self, Outcome, Tried};
use crate::objection::Objection;
use crate::prompt::Drafting;
use crate::recall::{self, Budget, Recalled};
use crate::view::Known;
use crate::{Effort, Error, Event, reply, summary};

/// Candidates in one search of the embedded model. Four cost about three times as much as one.
const BEAM_WIDTH: usize = 4;

pub(super) struct Drafts {
    pub recalled: Recalled,
    pub subject: Subject,
    pub tried: Vec<Tried>,
    pub objection: Option<Objection>,
    /// Whether the embedded model has been asked for several candidates.
    has_searched: bool,
}

impl Drafts {
    pub fn new(recalled: Recalled, subject: Subject) -> Self {
        Self { recalled, subject, tried: Vec::new(), objection: None, has_searched: false }
    }

    pub fn question(&self) -> Result<&Question, Error> {
        self.subject.question.as_deref().ok_or(Error::EmptyQuestion)
    }

    pub fn has_result(&self) -> bool {
        self.tried.iter().any(Tried::is_runnable)
    }

    /// The earliest of the best, since a model's first thought is its likeliest.
    pub fn best(&self) -> Option<usize> {
        (0..self.tried.len()).min_by_key(|at| self.tried[*at].penalty())
    }

    fn is_worth_going_on(&self, effort: Effort, is_between_drafts: bool) -> bool {
        if self.objection.is_some() {
            return false;
        }
        let Some(best) = self.best().map(|at| &self.tried[at]) else { return true };
        match &best.outcome {
            Outcome::Refused(refusal) if refusal.kind == RefusalKind::NotReadOnly => {
                !self.question().is_ok_and(summary::asks_for_a_change)
            }
            _ if !best.is_runnable() => true,
            _ if effort == Effort::Fast => false,
            // Each draft of the embedded model takes seconds, so only an error earns a third.
            _ if self.has_searched && is_between_drafts => {
                best.doubts().any(|it| it.severity == Severity::Error)
            }
            _ => best.doubts().next().is_some(),
        }
    }
}

impl Turn<'_> {
    pub(super) async fn draft_and_repair(&mut self, drafts: &mut Drafts) -> Result<(), Error> {
        let effort = self.view.settings.effort;
        let repairs = self.view.settings.repairs.min(self.ask.repairs.unwrap_or(usize::MAX));
        for round in 0..=repairs {
            // A small model does better with its other candidates than with being told what was wrong.
            let searches = !drafts.has_searched
                && self.is_embedded()
                && (effort == Effort::Thorough || (round > 0 && effort == Effort::Balanced));
            let known = drafts.tried.len();
            let candidates = match &self.ask.draft {
                Some(text) if round == 0 => {
                    vec![Candidate { text: text.clone(), ..Candidate::default() }]
                }
                _ => match self.draft(drafts, round, searches).await {
                    Ok(candidates) => candidates,
                    // A doubtful answer in hand beats none.
                    Err(error) if error.is_about_the_model() && drafts.has_result() => {
                        self.view.events.send(Event::Notice(format!("No further draft: {error}.")));
                        break;
                    }
                    Err(error) => return Err(error),
                },
            };
            for candidate in &candidates {
                self.attempt(drafts, candidate).await?;
                if !drafts.is_worth_going_on(effort, false) {
                    break;
                }
            }
            // The embedded model is deterministic, so a repair that repeats a draft is its last word.
            let is_stuck = drafts.tried.len() == known && !searches && self.is_embedded();
            if is_stuck || !drafts.is_worth_going_on(effort, true) {
                break;
            }
        }
        Ok(())
    }

    /// The model's next reply that is no tool call.
    async fn draft(
        &mut self,
        drafts: &mut Drafts,
        round: usize,
        searches: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let model = self.calls.model(&self.thread.question).await?;
        self.view.events.send(Event::Drafting { attempt: round + 1 });
        drafts.has_searched |= searches;
        loop {
            let drafting = Drafting {
                settings: self.view.settings,
                model: model.info(),
                recalled: &drafts.recalled,
                thread: &self.thread,
                question: drafts.question()?,
                hint: self.ask.hint.as_deref(),
                earlier: if searches { &[] } else { &drafts.tried },
                investigated: &self.investigation.messages,
                tools: self.tools(),
                candidates: if searches { BEAM_WIDTH } else { 1 },
            };
            let mut request = drafting.request();
            let may_call_tools = self.may_call_tools();
            request.may_call_tools = may_call_tools;
            match self.calls.complete(Purpose::Draft, request).await {
                Err(Error::Model(ModelError::PromptTooLong { detail })) => {
                    self.show_less(drafts, detail).await?;
                }
                outcome => {
                    let candidates = outcome?.candidates;
                    match candidates
                        .first()
                        .filter(|it| may_call_tools && !it.tool_calls.is_empty())
                    {
                        Some(reply) => {
                            let Drafts { recalled, subject, tried, .. } = &*drafts;
                            self.investigate(reply, recalled, subject, tried.len()).await?;
                        }
                        None => return Ok(candidates),
                    }
                }
            }
        }
    }

    async fn show_less(&self, drafts: &mut Drafts, detail: String) -> Result<(), Error> {
        let Recalled { budget, shown, catalog, .. } = &drafts.recalled;
        let is_first_try = *budget == Budget::of(self.view.settings);
        let budget = budget.below(shown, catalog).ok_or(Error::PromptTooLong { detail })?;
        let notice = "The prompt was too long for the model, so it is shown fewer tables. \
            A lower --schema-tokens saves this try.";
        if is_first_try {
            self.view.events.send(Event::Notice(notice.to_owned()));
        }
        let known =
            &Known { catalog: catalog.clone(), knowledge: drafts.recalled.knowledge.clone() };
        drafts.recalled =
            recall::recall(self.querent, self.view, known, &self.thread, self.ask, budget).await?;
        drafts.subject = drafts.recalled.subject(self.view, &self.thread, self.ask.hint.as_deref());
        Ok(())
    }

    async fn attempt(&mut self, drafts: &mut Drafts, candidate: &Candidate) -> Result<(), Error> {
        let may_object = |it: &Objection| {
            self.view.settings.asks_back || matches!(it, Objection::Unanswerable(_))
        };
        let read = attempt::read(self.view, candidate);
        let in_prose =
            || Objection::in_prose(&candidate.text).filter(|_| read.is_err() && !candidate.cut_off);
        drafts.objection = Objection::marked(&candidate.text).or_else(in_prose).filter(may_object);
        if drafts.objection.is_some() {
            return Ok(());
        }
        // A model that has run its query often ends with the answer in words.
        let has_spoken =
            !candidate.cut_off && !reply::without_reasoning(&candidate.text).trim().is_empty();
        let looked_at = self.investigation.last_query.take_if(|_| has_spoken && read.is_err());
        let is_new = |draft: &str| drafts.tried.iter().all(|it| it.draft != draft);
        let tried = match (read, looked_at) {
            (Ok(draft), _) if is_new(&draft) => self.try_out(draft, &drafts.subject).await?,
            (Ok(_), _) => return Ok(()),
            // A query that was only a look at the data will be doubted as an answer.
            (Err(without_sql), Some(query)) => Some(self.try_out(query, &drafts.subject).await?)
                .filter(|it| it.is_runnable() && it.doubts().next().is_none())
                .unwrap_or(*without_sql),
            (Err(without_sql), None) => *without_sql,
        };
        if is_new(&tried.draft) {
            self.view.events.send(Event::Attempted(tried.record()));
            drafts.tried.push(tried);
        }
        Ok(())
    }

    async fn try_out(&mut self, draft: String, subject: &Subject) -> Result<Tried, Error> {
        let may_run = !self.ask.only_draft;
        let outcome =
            attempt::outcome(self.view, subject, &draft, may_run, &mut self.timings).await?;
        Ok(Tried { draft, outcome })
    }
}
