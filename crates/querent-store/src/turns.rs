//! A conversation's turns, as they are read back.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::backend::{Row, cells, placeholders};
use crate::text::plain;
use crate::{Store, StoreError};

pub(crate) const SELECT: &str = "SELECT turns.id, turns.owner, conversation_id, name, \
     turns.source_id, position, question, request, answer_id, answer, trail, verdict, \
     turns.tokens, turns.created_at \
     FROM turns JOIN conversations ON conversations.id = conversation_id";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TurnRecord {
    pub id: String,
    pub owner: String,
    pub conversation_id: String,
    pub conversation_name: String,
    pub source_id: String,
    /// The first turn is number 1.
    pub position: u64,
    pub question: String,
    pub request: Value,
    /// Absent, as are the answer and the trail, until the turn is finished.
    pub answer_id: Option<String>,
    pub answer: Option<Value>,
    /// The little that later turns need to know of this one.
    pub trail: Option<Value>,
    /// What a person said of the answer.
    pub verdict: Option<Value>,
    pub tokens: u64,
    pub created_at: Timestamp,
}

/// What a later turn needs to know of an answer, without its rows.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerTrail {
    pub answer_id: String,
    pub conversation_name: String,
    pub trail: Value,
}

impl Store {
    /// The last ones, oldest first.
    pub async fn turns(
        &self,
        owner: &str,
        conversation_id: &str,
        last: usize,
    ) -> Result<Vec<TurnRecord>, StoreError> {
        let select = format!(
            "{SELECT} WHERE turns.owner = $1 AND conversation_id = $2 \
             ORDER BY position DESC LIMIT $3"
        );
        let rows = self.read().await?.query(&select, cells![owner, conversation_id, last]).await?;
        rows.into_iter().rev().map(record).collect()
    }

    /// Those of the last finished turns, oldest first.
    pub async fn trails(
        &self,
        owner: &str,
        conversation_id: &str,
        last: usize,
    ) -> Result<Vec<Value>, StoreError> {
        let select = "SELECT trail FROM turns \
             WHERE owner = $1 AND conversation_id = $2 AND trail IS NOT NULL \
             ORDER BY position DESC LIMIT $3";
        let rows = self.read().await?.query(select, cells![owner, conversation_id, last]).await?;
        rows.into_iter().rev().map(|mut row| row.json()).collect()
    }

    /// Those of a few answers that are the owner's and about this source, in any order.
    pub async fn answer_trails(
        &self,
        owner: &str,
        source_id: &str,
        answer_ids: &[&str],
    ) -> Result<Vec<AnswerTrail>, StoreError> {
        if answer_ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut parameters = cells![owner, source_id];
        parameters.extend(answer_ids.iter().map(|it| plain(it).into()));
        let places = placeholders(3, answer_ids.len());
        let select = format!(
            "SELECT answer_id, name, trail \
             FROM turns JOIN conversations ON conversations.id = conversation_id \
             WHERE turns.owner = $1 AND turns.source_id = $2 AND trail IS NOT NULL \
             AND answer_id IN ({places})"
        );
        let trail = |mut row: Row| {
            let (answer_id, conversation_name) = (row.text()?, row.text()?);
            Ok(AnswerTrail { answer_id, conversation_name, trail: row.json()? })
        };
        self.read().await?.query(&select, parameters).await?.into_iter().map(trail).collect()
    }

    pub async fn turn_by_answer(
        &self,
        owner: &str,
        answer_id: &str,
    ) -> Result<Option<TurnRecord>, StoreError> {
        let select = format!("{SELECT} WHERE turns.owner = $1 AND answer_id = $2");
        let row = self.read().await?.first(&select, cells![owner, plain(answer_id)]).await?;
        row.map(record).transpose()
    }

    /// Returns the verdict that this one replaces.
    pub async fn set_verdict(
        &self,
        turn: &TurnRecord,
        verdict: &Value,
    ) -> Result<Option<Value>, StoreError> {
        let transaction = self.write().await?;
        let lock = transaction.row_locks().update;
        let select = format!("SELECT verdict FROM turns WHERE id = $1 AND owner = $2 {lock}");
        let row = transaction.first(&select, cells![&turn.id, &turn.owner]).await?;
        let before = row.ok_or_else(|| turn.removed())?.optional(Row::json)?;
        let update = "UPDATE turns SET verdict = $2 WHERE id = $1";
        transaction.execute(update, cells![&turn.id, verdict]).await?;
        transaction.commit().await?;
        Ok(before)
    }
}

impl TurnRecord {
    pub(crate) fn removed(&self) -> StoreError {
        StoreError::ConversationRemoved(self.conversation_name.clone())
    }
}

pub(crate) fn record(mut row: Row) -> Result<TurnRecord, StoreError> {
    Ok(TurnRecord {
        id: row.text()?,
        owner: row.text()?,
        conversation_id: row.text()?,
        conversation_name: row.text()?,
        source_id: row.text()?,
        position: row.count()?,
        question: row.text()?,
        request: row.json()?,
        answer_id: row.optional(Row::text)?,
        answer: row.optional(Row::json)?,
        trail: row.optional(Row::json)?,
        verdict: row.optional(Row::json)?,
        tokens: row.count()?,
        created_at: row.time()?,
    })
}
