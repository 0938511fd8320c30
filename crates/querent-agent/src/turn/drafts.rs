//! The loop: draft, try, tell the model what went wrong, and go on while that may help.

use std::time::Instant;

use querent_models::{Candidate, ModelError};
use querent_sql::check::{Severity, Subject};
use querent_sql::guard::RefusalKind;
use querent_sql::parts;
use querent_sql::question::Question;

use super::calls::Purpose;
use super::{Turn, choice};
use crate::attempt::{self, Origin, Outcome, Tried};
use crate::objection::Objection;
use crate::prompt::Drafting;
use crate::recall::{self, Budget, Recalled};
use crate::view::Known;
use crate::{Effort, Error, Event, Stage, reply, summary};

/// Candidates in one search. Four of the embedded model's cost about three times as much as one.
const SEARCH_WIDTH: usize = 4;

pub(super) struct Drafts {
    pub recalled: Recalled,
    pub subject: Subject,
    pub tried: Vec<Tried>,
    pub objection: Option<Objection>,
    /// Queries that the model's may resemble.
    pub foreseen: Vec<String>,
    has_searched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Draft,
    /// Several candidates for the first prompt.
    Search,
    /// A draft after being told what was wrong.
    Repair,
}

impl Drafts {
    pub fn new(recalled: Recalled, subject: Subject) -> Self {
        let (tried, foreseen) = (Vec::new(), Vec::new());
        Self { recalled, subject, tried, objection: None, foreseen, has_searched: false }
    }

    pub fn question(&self) -> Result<&Question, Error> {
        self.subject.question.as_deref().ok_or(Error::EmptyQuestion)
    }

    pub fn has_result(&self) -> bool {
        self.tried.iter().any(Tried::is_runnable)
    }

    pub fn best(&self) -> Option<usize> {
        choice::best(&self.tried)
    }

    fn has_sure_composition(&self) -> bool {
        let is_sure = |it: &Tried| matches!(it.origin, Origin::Composer { is_sure: true, .. });
        self.tried.iter().any(|it| is_sure(it) && it.is_sound())
    }
}

impl Turn<'_> {
    pub(super) async fn draft_and_repair(&mut self, drafts: &mut Drafts) -> Result<(), Error> {
        self.compose(drafts).await?;
        if self.view.settings.effort == Effort::Fast && drafts.has_sure_composition() {
            return Ok(());
        }
        let repairs = self.view.settings.repairs.min(self.ask.repairs.unwrap_or(usize::MAX));
        let mut step = Step::Draft;
        for round in 0..=repairs {
            let known = drafts.tried.len();
            let candidates = match &self.ask.draft {
                Some(text) if round == 0 => {
                    vec![Candidate { text: text.clone(), ..Candidate::default() }]
                }
                _ => match self.candidates(drafts, round, step).await {
                    Ok(candidates) => candidates,
                    // A doubtful answer in hand beats none.
                    Err(error)
                        if error.is_about_the_model()
                            && drafts
                                .tried
                                .iter()
                                .any(|it| it.is_runnable() && !it.is_composed()) =>
                    {
                        self.view.events.send(Event::Notice(format!("No further draft: {error}.")));
                        break;
                    }
                    Err(error) => return Err(error),
                },
            };
            for candidate in &candidates {
                self.attempt(drafts, candidate, step).await?;
            }
            // The embedded model is deterministic, so a repair that repeats a draft is its last word.
            let is_stuck =
                drafts.tried.len() == known && step == Step::Repair && self.is_embedded();
            match self.next_step(drafts).filter(|_| !is_stuck) {
                Some(next) => step = next,
                None => break,
            }
        }
        Ok(())
    }

    fn next_step(&self, drafts: &Drafts) -> Option<Step> {
        let settings = self.view.settings;
        let repair = settings.uses(Stage::Repair).then_some(Step::Repair);
        let may_search = settings.uses(Stage::Search) && !drafts.has_searched;
        let Some(best) = drafts.best().map(|at| &drafts.tried[at]) else {
            return repair.filter(|_| drafts.objection.is_none());
        };
        let is_write =
            matches!(&best.outcome, Outcome::Refused(it) if it.kind == RefusalKind::NotReadOnly);
        if drafts.objection.is_some()
            || (is_write && drafts.question().is_ok_and(summary::asks_for_a_change))
        {
            return None;
        }
        let is_confirmed = best.is_runnable()
            && best.doubts().next().is_none()
            && (best.is_sound() && !best.is_composed()
                || drafts.has_sure_composition()
                || choice::has_second_opinion(best, &drafts.tried));
        match settings.effort {
            Effort::Thorough if may_search => Some(Step::Search),
            // A small model does better with its other candidates than with being told what was wrong.
            Effort::Balanced if may_search && self.is_embedded() && !is_confirmed => {
                Some(Step::Search)
            }
            _ if !best.is_runnable() => repair,
            Effort::Fast => None,
            // Each draft of the embedded model takes seconds, so only an error earns a third.
            _ if self.is_embedded() && drafts.has_searched => {
                repair.filter(|_| best.doubts().any(|it| it.severity == Severity::Error))
            }
            _ => repair.filter(|_| best.doubts().next().is_some()),
        }
    }

    async fn candidates(
        &mut self,
        drafts: &mut Drafts,
        round: usize,
        step: Step,
    ) -> Result<Vec<Candidate>, Error> {
        self.calls.model(&self.thread.question).await?;
        self.view.events.send(Event::Drafting { attempt: round + 1 });
        if step != Step::Search {
            return self.draft(drafts, 1).await;
        }
        drafts.has_searched = true;
        let mut candidates = self.draft(drafts, SEARCH_WIDTH).await?;
        // Some servers give one sample for each request. The first draft makes up the number.
        for _ in 1..SEARCH_WIDTH {
            let missing = SEARCH_WIDTH.saturating_sub(candidates.len());
            if missing > 1 && !self.is_embedded() {
                candidates.extend(self.draft(drafts, missing).await?);
            }
        }
        Ok(candidates)
    }

    /// The model's next reply that is no tool call.
    async fn draft(&mut self, drafts: &mut Drafts, width: usize) -> Result<Vec<Candidate>, Error> {
        let (model, searches) = (self.calls.model(&self.thread.question).await?, width > 1);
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
                candidates: width,
                foreseen: &drafts.foreseen,
            };
            let mut request = drafting.request();
            let may_call_tools = self.may_call_tools() && !searches;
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

    async fn attempt(
        &mut self,
        drafts: &mut Drafts,
        candidate: &Candidate,
        step: Step,
    ) -> Result<(), Error> {
        let may_object = |it: &Objection| {
            self.view.settings.asks_back || matches!(it, Objection::Unanswerable(_))
        };
        let read = attempt::read(self.view, candidate);
        let in_prose =
            || Objection::in_prose(&candidate.text).filter(|_| read.is_err() && !candidate.cut_off);
        let objection = Objection::marked(&candidate.text).or_else(in_prose).filter(may_object);
        if objection.is_some() {
            drafts.objection = objection;
            return Ok(());
        }
        // A model that has run its query often ends with the answer in words.
        let has_spoken =
            !candidate.cut_off && !reply::without_reasoning(&candidate.text).trim().is_empty();
        let looked_at = self.investigation.last_query.take_if(|_| has_spoken && read.is_err());
        // A beam gives each reply once, with its probability. Sampling repeats the likely ones.
        let probability = candidate.log_probability.filter(|_| self.is_embedded()).map(f32::exp);
        let weight = probability.unwrap_or(1.0).max(f32::MIN_POSITIVE);
        let origin = Origin::Model { weight, is_sampled: step == Step::Search };
        let earlier =
            |draft: &str| drafts.tried.iter().position(|it| it.draft == draft && !it.is_composed());
        let tried = match (read, looked_at) {
            (Ok(draft), _) => match earlier(&draft) {
                None => self.try_out(draft, origin, drafts).await?,
                Some(at) => {
                    if step == Step::Search && probability.is_none() {
                        let weight = drafts.tried[at].weight() + 1.0;
                        drafts.tried[at].origin = Origin::Model { weight, is_sampled: true };
                    }
                    return Ok(());
                }
            },
            // A query that was only a look at the data will be doubted as an answer.
            (Err(without_sql), Some(query)) => Some(self.try_out(query, origin, drafts).await?)
                .filter(|it| it.is_runnable() && it.doubts().next().is_none())
                .unwrap_or(*without_sql),
            (Err(without_sql), None) => Tried { origin, ..*without_sql },
        };
        if earlier(&tried.draft).is_none() {
            self.view.events.send(Event::Attempted(tried.record()));
            drafts.tried.push(tried);
        }
        Ok(())
    }

    pub(super) async fn try_out(
        &mut self,
        draft: String,
        origin: Origin,
        drafts: &Drafts,
    ) -> Result<Tried, Error> {
        let (subject, may_run) = (&drafts.subject, !self.ask.only_draft);
        let outcome =
            attempt::outcome(self.view, subject, &draft, may_run, &mut self.timings).await?;
        let mut tried = Tried { origin, ..Tried::plain(draft, outcome) };
        if let Some(query) = tried.checked().filter(|_| tried.is_runnable()).map(|it| &it.query) {
            let started = Instant::now();
            let account = if tried.is_composed() { None } else { self.account(query, drafts) };
            let meaning = self.is_embedded().then(|| parts::meaning(query, &subject.catalog));
            (tried.account, tried.meaning) = (account, meaning);
            self.timings.check += started.elapsed();
        }
        Ok(tried)
    }
}
