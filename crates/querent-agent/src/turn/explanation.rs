//! An answer's words: by program, and then by a hosted model if its figures hold.

use querent_models::Request;
use querent_sources::Rows;
use querent_sql::check::{Checked, Finding};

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
