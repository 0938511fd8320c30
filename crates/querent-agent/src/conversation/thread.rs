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
    pub(crate) awaited: Awaited,
    pub(crate) choices: Vec<String>,
    pub(crate) lessons: Vec<Followed>,
    /// The fingerprint of the policies under which it was answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) policy: Option<String>,
}

/// What the next message is expected to be. Choices are whole questions, but for `Reply`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Awaited {
    #[default]
    Question,
    /// To what the model asked back.
    Reply(String),
    /// Words that settle which of the choices is meant.
    Detail,
    /// The program declined, and may have been wrong.
    Insistence,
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
        let message = message.trim();
        let joined = |reply: &str| format!("{} ({reply})", self.question);
        match (&self.awaited, self.chosen_by(message)) {
            (Awaited::Reply(_), Some(choice)) => Some(joined(choice)),
            (_, Some(choice)) => Some(choice.clone()),
            (Awaited::Insistence, None) => {
                message.eq_ignore_ascii_case(&self.question).then(|| message.to_owned())
            }
            (Awaited::Question, None) => None,
            _ if follow_up::is_whole(message, catalog) => None,
            (Awaited::Detail, None) => Some(joined(message)),
            (Awaited::Reply(asked), None) => Some(joined(&format!("{asked} {message}"))),
        }
    }

    /// By its text, or as "2" or "the second one".
    fn chosen_by(&self, message: &str) -> Option<&String> {
        let mut said = words::split(message);
        said.retain(|it| it != "the" && it != "one");
        let place = match &said[..] {
            [word] => ORDINALS
                .iter()
                .position(|it| it == word)
                .or_else(|| word.parse::<usize>().ok()?.checked_sub(1)),
            _ => None,
        };
        let is_typed = |it: &&String| it.to_lowercase() == message.to_lowercase();
        self.choices.iter().find(is_typed).or_else(|| self.choices.get(place?))
    }
}
