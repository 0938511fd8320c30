//! One turn, from a person's message to its saved answer.

mod by_rule;
mod calls;
mod choice;
mod conclusion;
mod drafts;
mod explanation;
mod investigation;
mod journal;
mod reflection;
mod screening;
mod verified;

use std::time::Instant;

use crate::answer::timed;
use crate::conversation::follow_up::Bond;
use crate::conversation::{Exchange, Thread, transcript};
use crate::language::Language;
use crate::memory::statements::{self, Message};
use crate::playbook::Reflection;
use crate::recall::{self, Budget};
use crate::view::{Known, View};
use crate::{Answer, Ask, Error, Querent, Stage, Status, Timings};
use calls::Calls;
use drafts::Drafts;
use investigation::Investigation;
use journal::Journal;

struct Turn<'a> {
    querent: &'a Querent,
    view: &'a View<'a>,
    ask: &'a Ask,
    journal: &'a Journal,
    thread: Thread,
    language: Language,
    calls: Calls<'a>,
    investigation: Investigation,
    reflection: Reflection,
    timings: Timings,
}

/// After an `Err` the turn stays unfinished in the store, and the same message resumes it.
pub(crate) async fn take(querent: &Querent, view: &View<'_>, ask: &Ask) -> Result<Answer, Error> {
    let (started, mut timings) = (Instant::now(), Timings::default());
    let reading = timed(&mut timings.catalog, view.known(&ask.question));
    let known = view.stage("catalog").end(reading.await)?;
    let catalog = &known.catalog;
    let journal = view.stage("begin").end(Journal::open(view, ask).await)?;
    let Message { statements, question } = match ask.unsaved || ask.is_from_an_agent {
        true => Message { statements: Vec::new(), question: ask.question.trim().to_owned() },
        false => statements::read(&ask.question),
    };
    let history = transcript::history(view, ask, &journal.history, catalog);
    let thread = Thread::of(&question, &history, catalog);
    let spoken = if question.is_empty() { ask.question.clone() } else { thread.spoken() };
    let mut turn = Turn {
        querent,
        view,
        ask,
        journal: &journal,
        thread,
        language: Language::of(&spoken),
        calls: Calls::new(view, querent.models(), &journal),
        investigation: Investigation::default(),
        reflection: Reflection::default(),
        timings,
    };

    let remembered = turn.remember(&statements).await?;
    let mut answer = match question.is_empty() {
        true => turn.acknowledge(&remembered),
        false => turn.answer(&known).await?,
    };
    answer.remembered = remembered;
    let reflection = turn.complete(&mut answer);
    answer.timings_ms.total = started.elapsed();
    view.stage("save").end(journal.close(&mut answer, reflection.job()).await)?;
    answer.timings_ms.total = started.elapsed();
    Ok(answer)
}

impl Turn<'_> {
    fn is_embedded(&self) -> bool {
        !self.view.settings.model.choice.is_hosted()
    }

    async fn answer(&mut self, known: &Known) -> Result<Answer, Error> {
        let Known { catalog, knowledge } = known;
        // A draft stands for the model's reply, so its question is one for a model.
        let is_open = self.ask.draft.is_none();
        let screens = is_open && self.view.settings.uses(Stage::Triage);
        let alone = knowledge.verified(&self.thread.question);
        let alone =
            alone.filter(|_| !self.thread.is_follow_up() || self.thread.bond < Bond::Changes);
        let example = knowledge
            .verified(&self.thread.standalone())
            .or(alone)
            .filter(|_| is_open && self.view.settings.uses(Stage::Notes));
        if screens
            && example.is_none()
            && let Some(answer) = self.screen_early(catalog).await?
        {
            return Ok(answer);
        }

        let budget = Budget::of(self.view.settings);
        let recalling =
            recall::recall(self.querent, self.view, known, &self.thread, self.ask, budget);
        let recalled = self
            .view
            .stage("retrieval")
            .end(timed(&mut self.timings.retrieval, recalling).await)?;
        let subject = recalled.subject(self.view, &self.thread, self.ask.hint.as_deref());
        let mut drafts = Drafts::new(recalled, subject);
        if let Some(example) = example {
            drafts.tried.extend(self.try_verified(example, &drafts.subject).await?);
            if !drafts.tried.is_empty() {
                return self.conclude(drafts, Some(example)).await;
            }
        } else if screens && let Some(answer) = self.screen(&drafts.recalled).await? {
            return Ok(answer);
        }
        match self.draft_and_repair(&mut drafts).await {
            Err(error @ (Error::TurnTokens { .. } | Error::ConversationTokens { .. })) => {
                let attempts = drafts.tried.iter().map(|it| it.record()).collect();
                Ok(Answer { status: Status::Refused, attempts, ..Answer::failed(error) })
            }
            Err(error) => Err(error),
            Ok(()) => {
                let excerpt = crate::assessment::excerpt(&drafts.recalled.shown, catalog);
                Ok(Answer { excerpt, ..self.conclude(drafts, None).await? })
            }
        }
    }

    /// Fills in what every answer has, however it came about.
    fn complete(self, answer: &mut Answer) -> Reflection {
        let Self { thread, calls, investigation, .. } = self;
        if let Some(id) = &self.ask.id {
            answer.id.clone_from(id);
        }
        answer.model = calls.model.map(|it| it.info().name.clone());
        (answer.usage, answer.timings_ms) =
            (calls.usage, Timings { model: calls.time, ..self.timings });
        (answer.tool_uses, answer.proposals) = (investigation.uses, investigation.proposals);
        answer.follow_up = thread.is_follow_up() && !thread.question.is_empty();
        answer.assumptions.extend(self.view.database.doubts());
        answer.exchange = Exchange {
            standalone: thread.standalone(),
            is_follow_up: answer.follow_up,
            choices: answer.choices.clone(),
            question: thread.question,
            policy: self.view.database.fingerprint(),
            ..std::mem::take(&mut answer.exchange)
        };
        let question = answer.exchange.standalone.clone();
        Reflection { answer_id: answer.id.clone(), question, ..self.reflection }
    }
}
