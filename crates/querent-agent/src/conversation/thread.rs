//! Where a message stands in its conversation: what it asks, and what it builds on.

use querent_sql::catalog::Catalog;
use querent_sql::words;
use serde::{Deserialize, Serialize};

use super::follow_up::{self, Bond};
use crate::playbook::Followed;

/// Earlier exchanges that a thread keeps: its first, and its last ones.
const THREAD_LENGTH: usize = 5;
const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

/// What a finished turn leaves for later ones. It is stored: add fields, and never change one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// Without any statements, and joined to the question that it clarified. Empty if it asked nothing.
    pub(crate) question: String,
    /// With the earlier questions of its thread, so that it can be read alone.
    pub(crate) standalone: String,
    pub(crate) is_follow_up: bool,
    /// Only a query that gave the answer.
    pub(crate) sql: Option<String>,
    /// What Querent asked back, where a reply adds to the question instead of replacing it.
    pub(crate) asked_back: Option<String>,
    /// By the program, which may be wrong.
    pub(crate) was_declined: bool,
    pub(crate) choices: Vec<String>,
    /// Whether each choice is a whole question, rather than a reply to `asked_back`.
    pub(crate) choices_stand_alone: bool,
    pub(crate) lessons: Vec<Followed>,
}

#[derive(Clone, Debug)]
pub(crate) struct Thread {
    pub question: String,
    /// Oldest first, each with its query. Empty when the question starts clean.
    pub earlier: Vec<Exchange>,
    pub bond: Bond,
    /// The person has replied to a doubt, or insists, so the program must not raise one again.
    pub is_clarified: bool,
}

impl Thread {
    pub fn of(message: &str, history: &[Exchange], catalog: &Catalog) -> Self {
        let last = history.iter().rfind(|it| !it.question.is_empty());
        let resolved = last.and_then(|it| it.resolved_by(message, catalog));
        let is_clarified = resolved.is_some();
        let question = resolved.unwrap_or_else(|| message.to_owned());
        let bond = follow_up::bond(&question, catalog);

        // A turn with no query, such as one that failed, breaks no thread.
        let answered: Vec<&Exchange> = history.iter().filter(|it| it.sql.is_some()).collect();
        let start = answered.iter().rposition(|it| !it.is_follow_up).unwrap_or(0);
        let mut earlier: Vec<Exchange> = match bond {
            Bond::None => Vec::new(),
            _ => answered[start..].iter().copied().cloned().collect(),
        };
        if earlier.len() > THREAD_LENGTH {
            earlier.drain(1..=earlier.len() - THREAD_LENGTH);
        }
        Self { question, earlier, bond, is_clarified }
    }

    pub fn is_follow_up(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn last_sql(&self) -> Option<&str> {
        self.earlier.last()?.sql.as_deref()
    }

    pub fn standalone(&self) -> String {
        let questions = self.earlier.iter().map(|it| it.question.as_str());
        questions.chain([self.question.as_str()]).collect::<Vec<_>>().join(" → ")
    }

    /// Text that shows the asker's language: "2024" alone shows none.
    pub fn spoken(&self) -> String {
        let is_short = self.question.split_whitespace().count() < 4;
        if is_short { self.standalone() } else { self.question.clone() }
    }
}

impl Exchange {
    /// The question that stands, if `message` replies to what this exchange offered or asked.
    fn resolved_by(&self, message: &str, catalog: &Catalog) -> Option<String> {
        let reply = message.trim().trim_end_matches(['.', ')']);
        let said = words::split(reply);
        let ordinal = ORDINALS.iter().position(|it| said.iter().any(|word| word == it));
        let is_only_ordinal =
            said.iter().all(|it| ORDINALS.contains(&it.as_str()) || it == "the" || it == "one");
        let numbered = reply.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
        let numbered = numbered.or(ordinal.filter(|_| is_only_ordinal));
        let is_typed = |it: &&String| it.to_lowercase() == message.trim().to_lowercase();
        let choice = numbered.and_then(|it| self.choices.get(it));
        let choice = choice.or_else(|| self.choices.iter().find(is_typed));
        let joined = |reply: &str| format!("{} ({reply})", self.question);
        match choice {
            Some(choice) if self.choices_stand_alone => Some(choice.clone()),
            Some(choice) => Some(joined(choice)),
            None if self.was_declined && message.eq_ignore_ascii_case(&self.question) => {
                Some(message.to_owned())
            }
            None if follow_up::is_whole(message, catalog) => None,
            None if self.choices_stand_alone => {
                self.asked_back.as_ref().map(|_| joined(message.trim()))
            }
            None => self.asked_back.as_ref().map(|it| joined(&format!("{it} {}", message.trim()))),
        }
    }
}
