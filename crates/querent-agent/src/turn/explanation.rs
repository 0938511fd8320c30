//! An answer's words: by program, and then by a hosted model if its figures hold.

use std::pin::pin;
use std::sync::Arc;

use querent_models::{Progress, Reply, Request};
use querent_sources::Rows;
use querent_sql::check::{Checked, Finding};
use tokio::sync::mpsc;

use super::Turn;
use super::calls::Purpose;
use super::drafts::Drafts;
use crate::explain::{self, Reading, Rejected};
use crate::{Answer, Error, Event, Note, NoteKind, checking, summary};

const EXPLANATION_TOKENS: usize = 500;

impl Turn<'_> {
    pub(super) async fn explain(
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
        let accepted = match self.write_aloud(request, &reading, &notes).await {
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

    /// Passes on each sentence of the summary as soon as it is whole, and its figures hold.
    async fn write_aloud(
        &mut self,
        request: Request,
        reading: &Reading<'_>,
        notes: &[Note],
    ) -> Result<Reply, Error> {
        let (events, (sender, mut pieces)) = (self.view.events, mpsc::unbounded_channel());
        let others = events.reporter();
        let reporter = Arc::new(move |progress| match progress {
            Progress::Text(piece) => drop(sender.send(piece)),
            other => others(other),
        });
        let mut call = pin!(self.calls.complete_reporting(Purpose::Explanation, request, reporter));
        let (mut written, mut told, mut checked) = (String::new(), String::new(), 0);
        loop {
            tokio::select! {
                biased;
                reply = &mut call => return reply,
                Some(piece) = pieces.recv() => written += &piece,
            }
            let whole = explain::whole_sentences(&written);
            if std::mem::replace(&mut checked, whole.len()) == whole.len() {
                continue;
            }
            let summary =
                explain::accept(whole, reading, notes).map(|it| it.summary).unwrap_or_default();
            if let Some(more) = summary.strip_prefix(&told).filter(|it| !it.is_empty()) {
                events.send(Event::Explained(more.to_owned()));
                told = summary;
            }
        }
    }
}
