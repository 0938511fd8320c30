//! The turns that replicas are running, so that another can wait for one or cancel it.

use std::time::Duration;

use jiff::Timestamp;

use crate::backend::{BATCH_KEYS, BATCH_ROWS, Cell, cells, placeholders, value_rows};
use crate::text::plain;
use crate::time::ago;
use crate::{Store, StoreError};

/// The turns of a replica that died are forgotten after this.
const KEPT_FOR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveTurn {
    pub seen_at: Timestamp,
}

impl Store {
    /// `alive` holds owners and answers' ids. Returns the ids of those that are to be cancelled.
    pub async fn announce_turns(
        &self,
        alive: &[(String, String)],
        ended: &[String],
    ) -> Result<Vec<String>, StoreError> {
        let (transaction, now, mut cancelled) = (self.write().await?, Timestamp::now(), Vec::new());
        for batch in alive.chunks(BATCH_ROWS) {
            let upsert = format!(
                "INSERT INTO live_turns (seen_at, is_cancelled, owner, answer_id) VALUES {} \
                 ON CONFLICT (answer_id) DO UPDATE SET seen_at = excluded.seen_at \
                 RETURNING answer_id, is_cancelled",
                value_rows(2, 2, batch.len())
            );
            let mut parameters = cells![now, false];
            parameters.extend(batch.iter().flat_map(|(owner, id)| cells![owner, id]));
            for mut row in transaction.query(&upsert, parameters).await? {
                let id = row.text()?;
                cancelled.extend(row.flag()?.then_some(id));
            }
        }
        for batch in ended.chunks(BATCH_KEYS) {
            let delete = format!(
                "DELETE FROM live_turns WHERE seen_at < $1 OR answer_id IN ({})",
                placeholders(2, batch.len())
            );
            let mut parameters = cells![ago(KEPT_FOR)];
            parameters.extend(batch.iter().map(Cell::from));
            transaction.execute(&delete, parameters).await?;
        }
        transaction.commit().await?;
        Ok(cancelled)
    }

    pub async fn live_turn(&self, owner: &str, id: &str) -> Result<Option<LiveTurn>, StoreError> {
        let select = "SELECT seen_at FROM live_turns WHERE owner = $1 AND answer_id = $2";
        let row = self.read().await?.first(select, cells![owner, plain(id)]).await?;
        row.map(|mut it| Ok(LiveTurn { seen_at: it.time()? })).transpose()
    }

    pub async fn cancel_live_turn(&self, owner: &str, id: &str) -> Result<bool, StoreError> {
        let update = "UPDATE live_turns SET is_cancelled = 1 WHERE owner = $1 AND answer_id = $2";
        self.change(update, cells![owner, plain(id)]).await
    }
}
