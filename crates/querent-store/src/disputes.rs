//! Answers that were marked wrong, and wait for one of their source's managers.

use jiff::Timestamp;
use serde_json::Value;

use crate::backend::{Cell, Row, cells};
use crate::sharing::login_of;
use crate::text::plain;
use crate::{SourceRecord, Store, StoreError, TurnRecord};

/// It holds nothing of the answer, and so no row.
#[derive(Clone, Debug, PartialEq)]
pub struct DisputeRecord {
    pub turn_id: String,
    pub answer_id: String,
    pub owner_name: String,
    pub question: String,
    pub trail: Option<Value>,
    pub verdict: Option<Value>,
    pub created_at: Timestamp,
}

impl Store {
    pub async fn open_dispute(&self, turn: &TurnRecord) -> Result<(), StoreError> {
        let upsert = "INSERT INTO disputes (turn_id, owner, source_id, created_at) \
             SELECT id, owner, source_id, $2 FROM turns WHERE id = $1 \
             ON CONFLICT (turn_id) DO UPDATE SET created_at = excluded.created_at";
        self.change(upsert, cells![&turn.id, Timestamp::now()]).await.map(drop)
    }

    pub async fn close_dispute(&self, turn_id: &str) -> Result<(), StoreError> {
        self.change("DELETE FROM disputes WHERE turn_id = $1", cells![turn_id]).await.map(drop)
    }

    /// The latest first, or only the one about that answer.
    pub async fn disputes(
        &self,
        source: &SourceRecord,
        answer_id: Option<&str>,
        limit: usize,
    ) -> Result<Vec<DisputeRecord>, StoreError> {
        let mut parameters = cells![&source.id, limit];
        parameters.extend(answer_id.map(|it| Cell::from(plain(it))));
        let select = format!(
            "SELECT turn_id, answer_id, {}, question, trail, verdict, disputes.created_at \
             FROM disputes JOIN turns ON turns.id = turn_id WHERE disputes.source_id = $1 {} \
             ORDER BY disputes.created_at DESC, turn_id LIMIT $2",
            login_of("disputes.owner"),
            if answer_id.is_some() { "AND answer_id = $3" } else { "" },
        );
        self.read().await?.query(&select, parameters).await?.into_iter().map(record).collect()
    }
}

fn record(mut row: Row) -> Result<DisputeRecord, StoreError> {
    Ok(DisputeRecord {
        turn_id: row.text()?,
        answer_id: row.text()?,
        owner_name: row.text()?,
        question: row.text()?,
        trail: row.optional(Row::json)?,
        verdict: row.optional(Row::json)?,
        created_at: row.time()?,
    })
}
