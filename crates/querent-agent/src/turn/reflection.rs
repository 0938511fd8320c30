//! What an answer rests on, and what it teaches.

use querent_sql::check::{Checked, Finding};

use super::Turn;
use super::drafts::Drafts;
use crate::Answer;
use crate::playbook::{Advice, Pieces};

impl Turn<'_> {
    /// `replaced` is a first draft that lost.
    pub(super) fn reflect(
        &mut self,
        answer: &mut Answer,
        drafts: &Drafts,
        checked: &Checked,
        replaced: Option<&str>,
    ) {
        let (recalled, subject) = (&drafts.recalled, &drafts.subject);
        let pieces = |sql: &str| Pieces::of(sql, &subject.guard, &subject.catalog);
        let has_work = replaced.is_some() || !recalled.lessons.is_empty();
        if let Some(last) = has_work.then(|| pieces(checked.query.statement())).flatten() {
            let first = replaced.and_then(pieces);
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
}
