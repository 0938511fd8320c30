//! What people have written about a source. The store does not look inside an entry.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::backend::{
    BATCH_KEYS, BATCH_ROWS, Cell, Row, Transaction, cells, placeholders, value_rows,
};
use crate::text::{digest, plain};
use crate::{SourceRecord, Store, StoreError};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KnowledgeRecord {
    pub kind: String,
    /// Unique among a source's entries of that kind.
    pub key: String,
    pub body: Value,
    /// Where it was imported from.
    pub origin: Option<String>,
    /// What it was there, to tell which side has changed since.
    pub base: Option<String>,
    /// Set by the store.
    pub updated_at: Timestamp,
}

impl Store {
    /// By kind, then by key.
    pub async fn knowledge(
        &self,
        source: &SourceRecord,
    ) -> Result<Vec<KnowledgeRecord>, StoreError> {
        let select = "SELECT kind, key, body, origin, base, updated_at FROM knowledge \
             WHERE source_id = $1 AND owner = $2";
        let rows = self.read().await?.query(select, cells![&source.id, &source.owner]).await?;
        let mut entries = rows.into_iter().map(record).collect::<Result<Vec<_>, _>>()?;
        // A server would sort by its own collation.
        entries.sort_by(|a, b| (&a.kind, &a.key).cmp(&(&b.kind, &b.key)));
        Ok(entries)
    }

    /// Rises with each change. Read it before the entries, or a change between the two is missed.
    pub async fn knowledge_version(&self, source: &SourceRecord) -> Result<i64, StoreError> {
        let select = "SELECT knowledge_version FROM sources WHERE id = $1 AND owner = $2";
        let row = self.read().await?.first(select, cells![&source.id, &source.owner]).await?;
        row.ok_or_else(|| source.removed())?.integer()
    }

    /// All or nothing. `remove` holds kinds and keys, and goes first. Of two puts, the last stands.
    pub async fn change_knowledge(
        &self,
        source: &SourceRecord,
        put: &[KnowledgeRecord],
        remove: &[(String, String)],
    ) -> Result<(), StoreError> {
        let put: BTreeMap<_, _> = put.iter().map(|it| (digest(&[&it.kind, &it.key]), it)).collect();
        let transaction = self.write_alone(source).await?;
        let mut changed = 0;
        for batch in remove.chunks(BATCH_KEYS) {
            let delete = format!(
                "DELETE FROM knowledge WHERE source_id = $1 AND digest IN ({})",
                placeholders(2, batch.len())
            );
            let mut parameters = cells![&source.id];
            parameters.extend(batch.iter().map(|(kind, key)| Cell::from(digest(&[kind, key]))));
            changed += transaction.execute(&delete, parameters).await?;
        }
        let now = Timestamp::now();
        for batch in Vec::from_iter(put).chunks(BATCH_ROWS) {
            let upsert = format!(
                "INSERT INTO knowledge \
                 (source_id, owner, updated_at, digest, kind, key, origin, base, body) VALUES {} \
                 ON CONFLICT (source_id, digest) DO UPDATE SET updated_at = excluded.updated_at, \
                 origin = excluded.origin, base = excluded.base, body = excluded.body \
                 WHERE knowledge.body <> excluded.body \
                 OR knowledge.origin IS DISTINCT FROM excluded.origin \
                 OR knowledge.base IS DISTINCT FROM excluded.base",
                value_rows(3, 6, batch.len())
            );
            let mut parameters = cells![&source.id, &source.owner, now];
            for (digest, KnowledgeRecord { kind, key, body, origin, base, .. }) in batch {
                let (origin, base) = (origin.as_deref().map(plain), base.as_deref().map(plain));
                parameters.extend(cells![digest, plain(kind), plain(key), origin, base, body]);
            }
            changed += transaction.execute(&upsert, parameters).await?;
        }
        match changed {
            0 => transaction.commit().await,
            _ => commit_change(transaction, source).await,
        }
    }
}

/// What is published is read with the knowledge, so one version tells of a change to either.
pub(crate) async fn commit_change(
    transaction: Transaction,
    source: &SourceRecord,
) -> Result<(), StoreError> {
    let raise = "UPDATE sources SET knowledge_version = knowledge_version + 1 WHERE id = $1";
    transaction.execute(raise, cells![&source.id]).await?;
    transaction.commit().await
}

fn record(mut row: Row) -> Result<KnowledgeRecord, StoreError> {
    Ok(KnowledgeRecord {
        kind: row.text()?,
        key: row.text()?,
        body: row.json()?,
        origin: row.optional(Row::text)?,
        base: row.optional(Row::text)?,
        updated_at: row.time()?,
    })
}
