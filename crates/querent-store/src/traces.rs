//! The traces of turns. A trace holds none of its turn's words, so they go with the conversation.

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::backend::{Cell, Row, cells};
use crate::filter::Filter;
use crate::text::plain;
use crate::{Store, StoreError};

pub(crate) const COLUMNS: &str =
    "answer_id, owner, login, source_id, turn_id, outcome, created_at, body";

#[derive(Clone, Debug)]
pub struct NewTrace {
    pub answer_id: String,
    pub owner: String,
    pub login: String,
    /// Absent, as is the turn's id, when the turn was not stored.
    pub source_id: Option<String>,
    pub turn_id: Option<String>,
    pub outcome: &'static str,
    pub created_at: Timestamp,
    /// JSON.
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct TraceRecord<Body> {
    pub owner: String,
    pub body: Body,
    /// Absent, as is the conversation's name, once the turn is gone.
    pub question: Option<String>,
    pub conversation: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct TraceFilter {
    pub answer_id: Option<String>,
    pub owner: Option<String>,
    pub login: Option<String>,
    pub outcome: Option<String>,
    /// An answer's id.
    pub before: Option<String>,
}

impl Store {
    /// The latest first.
    pub async fn traces<Body: DeserializeOwned>(
        &self,
        wanted: &TraceFilter,
        limit: usize,
    ) -> Result<Vec<TraceRecord<Body>>, StoreError> {
        let mut filter = Filter::default();
        for (comparison, text) in [
            ("traces.answer_id =", &wanted.answer_id),
            ("traces.owner =", &wanted.owner),
            ("traces.login =", &wanted.login),
            ("traces.outcome =", &wanted.outcome),
            ("traces.answer_id <", &wanted.before),
        ] {
            filter.add(comparison, text.as_deref().map(plain));
        }
        let (ending, parameters) = filter.ordered("traces.answer_id DESC", limit);
        let select = format!(
            "SELECT traces.owner, traces.body, turns.question, conversations.name FROM traces \
             LEFT JOIN turns ON turns.id = traces.turn_id \
             LEFT JOIN conversations ON conversations.id = turns.conversation_id {ending}"
        );
        let record = |mut row: Row| {
            Ok(TraceRecord {
                owner: row.text()?,
                body: row.json()?,
                question: row.optional(Row::text)?,
                conversation: row.optional(Row::text)?,
            })
        };
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }
}

impl NewTrace {
    pub(crate) fn cells(&self) -> Vec<Cell> {
        cells![
            &self.answer_id,
            &self.owner,
            plain(&self.login),
            self.source_id.as_ref(),
            self.turn_id.as_ref(),
            self.outcome,
            self.created_at,
            &self.body,
        ]
    }
}
