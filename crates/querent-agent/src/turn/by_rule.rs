//! What rules make of the question: a query of their own, and an account of any query.

use std::sync::Arc;

use querent_sql::catalog::Catalog;
use querent_sql::compose::{self, Account};
use querent_sql::guard::ReadOnlyQuery;
use querent_sql::question::Question;

use super::Turn;
use super::drafts::Drafts;
use crate::attempt::{Origin, Tried};
use crate::recall::Shown;
use crate::{Error, Event, Stage, summary};

/// Up to this, a composed query that leaves no word unread is right more often than a small model's.
const SURE_STRAIN: f32 = 1.5;
/// Up to this, and with no close rival, it is right about nine times in ten.
const PLAIN_STRAIN: f32 = 0.9;
const PLAIN_LEAD: f32 = 0.15;
/// Past this, it answers some other question.
const MOST_STRAIN: f32 = 4.5;

impl Turn<'_> {
    /// The question, with the tables that the model is shown. Absent unless it is in English.
    fn readable(&self, drafts: &Drafts) -> Option<(Arc<Question>, Arc<Catalog>)> {
        let question = drafts.subject.question.as_ref().filter(|_| self.language.is_english())?;
        let (catalog, shown) = (&drafts.recalled.catalog, &drafts.recalled.shown);
        if matches!(shown, Shown::Whole(_)) {
            return Some((Arc::clone(question), Arc::clone(catalog)));
        }
        let catalog = catalog.keeping(|table, _| shown.has(table));
        let question = Question::read(&question.text, question.now.clone(), &catalog);
        Some((Arc::new(question), Arc::new(catalog)))
    }

    /// Whether something beside the question's words says what the query should do.
    fn is_instructed(&self, drafts: &Drafts) -> bool {
        self.thread.is_follow_up() || self.ask.hint.is_some() || drafts.recalled.instructs()
    }

    pub(super) async fn compose(&mut self, drafts: &mut Drafts) -> Result<(), Error> {
        let is_wanted = self.is_embedded()
            && self.view.settings.uses(Stage::Composer)
            && self.ask.draft.is_none()
            && !self.is_instructed(drafts)
            && !summary::asks_for_a_change(drafts.question()?);
        let readable = is_wanted.then(|| self.readable(drafts)).flatten();
        let composed =
            readable.and_then(|(question, catalog)| compose::compose(&question, &catalog));
        let Some(composed) = composed else { return Ok(()) };
        drafts.foreseen.push(composed.plain_sql);
        if composed.strain > MOST_STRAIN {
            return Ok(());
        }
        let is_sure = composed.unread.is_empty() && composed.strain <= SURE_STRAIN;
        let origin = Origin::Composer {
            strain: composed.strain,
            is_sure,
            is_plain: is_sure && composed.strain <= PLAIN_STRAIN && composed.lead >= PLAIN_LEAD,
            assumptions: composed.assumptions,
        };
        let mut tried = self.try_out(composed.sql, origin, drafts).await?;
        // Its strain already counts what it leaves out.
        tried.account = Some(Account { unread: composed.unread, ..Account::default() });
        if tried.is_runnable() {
            self.view.events.send(Event::Attempted(tried.record()));
            drafts.tried.push(tried);
        }
        Ok(())
    }

    pub(super) fn account(&self, query: &ReadOnlyQuery, drafts: &Drafts) -> Option<Account> {
        let is_wanted = self.view.settings.uses(Stage::Checks) && !self.is_instructed(drafts);
        let (question, catalog) = is_wanted.then(|| self.readable(drafts))??;
        compose::account(&question, &catalog, query)
    }
}

/// What the person should know of how the winner reads their words.
pub(super) fn assumptions(winner: &Tried, is_embedded: bool) -> Vec<String> {
    let mut assumptions = Vec::new();
    let mut left_out = winner.account.iter().flat_map(|it| &it.unmet).collect::<Vec<_>>();
    if let Origin::Composer { assumptions: own, .. } = &winner.origin {
        assumptions.extend(own.iter().cloned());
        left_out.extend(winner.account.iter().flat_map(|it| &it.unread));
    }
    if is_embedded && !left_out.is_empty() {
        let quoted = Vec::from_iter(left_out.iter().map(|it| format!("\"{it}\"")));
        let words = querent_sql::words::listed(&quoted, "or");
        assumptions.push(format!("Nothing in the query seems to stand for {words}."));
    }
    assumptions
}
