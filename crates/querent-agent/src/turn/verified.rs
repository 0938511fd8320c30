//! A question that a person has verified runs its query as they left it, with no model.

use querent_sql::check::{Checked, Finding, Inspection, Severity, Subject};
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::question::Question;

use super::Turn;
use crate::attempt::{self, Outcome, Tried};
use crate::{Error, Event, Note, checking};

impl Turn<'_> {
    /// Absent when the query no longer serves, and the model must answer after all.
    pub(super) async fn try_verified(
        &mut self,
        example: &Note,
        subject: &Subject,
    ) -> Result<Option<Tried>, Error> {
        let (Some(sql), Some(question)) = (&example.sql, &subject.question) else {
            return Ok(None);
        };
        let query = match subject.guard.admit(sql) {
            Ok(query) => query,
            Err(refusal) => return Ok(self.passed_over(&attempt::in_words(&refusal))),
        };
        let may_run = !self.ask.only_draft;
        let inspection = Inspection::checking(subject.clone(), query.clone());
        let checked = checking::inspect(self.view, inspection, may_run, &mut self.timings).await?;
        let is_confirmed = checked.findings.iter().all(|it| !it.code.starts_with("period-"))
            && !checked.timings.is_empty()
            && checked.timings.iter().all(|it| it.confirmed);
        let whole = Question::alone(&example.name, question.now.clone());
        if may_be_dated(&whole, &query, self.language.is_english()) && !is_confirmed {
            return Ok(self.passed_over("its dates were written on another day"));
        }
        let checked = as_written(query, checked);
        Ok(match attempt::settle(self.view, checked, may_run, &mut self.timings).await? {
            Outcome::Failed { message, .. } => self.passed_over(&message),
            outcome => Some(Tried::plain(sql.clone(), outcome)),
        })
    }

    fn passed_over(&self, reason: &str) -> Option<Tried> {
        let line = format!("The verified query for this question was not used: {reason}.");
        self.view.events.send(Event::Notice(line));
        None
    }
}

/// Whether it has dates that stood for "last month" or the like when it was written.
fn may_be_dated(question: &Question, query: &ReadOnlyQuery, is_english: bool) -> bool {
    let years = |text: &str| -> Vec<i32> {
        let runs =
            text.split(|it: char| !it.is_ascii_digit()).filter(|it| matches!(it.len(), 4 | 6 | 8));
        runs.filter_map(|it| it[..4].parse().ok()).filter(|it| (1990..2100).contains(it)).collect()
    };
    let (asked, written) = (years(&question.text), years(query.statement()));
    let is_asked = |year: &i32| asked.iter().any(|it| (year - it).abs() <= 1);
    let is_relative = question.periods.iter().any(|it| it.relative);
    (is_relative && !written.is_empty())
        || ((question.concerns_time() || !is_english) && !written.iter().all(is_asked))
}

/// A person's word goes before the checker's doubts, but not before its proofs. The one mend that
/// stays is the clock's, which only says what "now" is.
fn as_written(query: ReadOnlyQuery, checked: Checked) -> Checked {
    if checked.is_mended && checked.findings.iter().all(|it| !it.fixed || it.code == "clock") {
        let findings =
            checked.findings.into_iter().filter(|it| it.fixed || it.severity == Severity::Error);
        return Checked { findings: findings.collect(), ..checked };
    }
    let errors = checked.findings.into_iter().filter(|it| it.severity == Severity::Error);
    let findings = errors.map(|it| Finding { fixed: false, ..it }).collect();
    let timings = if checked.is_mended { Vec::new() } else { checked.timings };
    Checked { query, is_mended: false, findings, timings }
}
