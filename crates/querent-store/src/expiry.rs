//! Removing what has been kept long enough, a batch at a time.
//!
//! Each batch passes over the rows that others have locked, so replicas may expire side by side.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::backend::cells;
use crate::{Store, StoreError};

/// An answer may take megabytes, and all of a batch are in memory.
const ANSWERS: usize = 20;
const RECORDS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiring {
    /// The answer stays, and is marked `expired`.
    Rows,
    /// The model's replies to turns that were never finished.
    Checkpoints,
    Traces,
    Audit,
}

impl Store {
    /// Expires one batch of what was made before that moment. Returns 0 when none is left.
    pub async fn expire(&self, what: Expiring, before: Timestamp) -> Result<u64, StoreError> {
        let (table, key, due) = match what {
            Expiring::Rows => {
                ("turns", "id", "will_expire = 1 AND answer_id IS NOT NULL AND created_at < $1")
            }
            Expiring::Checkpoints => (
                "checkpoints",
                "turn_id",
                "turn_id IN (SELECT id FROM turns WHERE answer_id IS NULL AND created_at < $1)",
            ),
            Expiring::Traces => ("traces", "answer_id", "created_at < $1"),
            Expiring::Audit => ("audit_log", "id", "created_at < $1"),
        };
        // Most often nothing is due, and finding that out should hold no writer up.
        let any = format!("SELECT {key} FROM {table} WHERE {due} LIMIT 1");
        if self.read().await?.first(&any, cells![before]).await?.is_none() {
            return Ok(0);
        }
        let transaction = self.write().await?;
        let lock = transaction.row_locks().update_if_free;
        let mut expired = 0;
        if what == Expiring::Rows {
            let select = format!("SELECT id, answer FROM turns WHERE {due} LIMIT {ANSWERS} {lock}");
            for mut row in transaction.query(&select, cells![before]).await? {
                let (id, answer) = (row.text()?, without_rows(row.json()?));
                let update = "UPDATE turns SET answer = $2, will_expire = 0 WHERE id = $1";
                expired += transaction.execute(update, cells![id, &answer]).await?;
            }
        } else {
            let delete = format!(
                "DELETE FROM {table} WHERE {key} IN \
                 (SELECT {key} FROM {table} WHERE {due} LIMIT {RECORDS} {lock})"
            );
            expired = transaction.execute(&delete, cells![before]).await?;
        }
        transaction.commit().await?;
        Ok(expired)
    }
}

/// An answer that had no rows has lost nothing, and is not marked.
fn without_rows(mut answer: Value) -> Value {
    if answer["rows"].as_array().is_some_and(|it| !it.is_empty()) {
        answer["rows"] = json!([]);
        answer["expired"] = json!(true);
    }
    answer
}
