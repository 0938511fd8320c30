//! Audit entries, traces and usage, written many at a time.

use std::collections::{BTreeSet, HashSet};

use crate::backend::{BATCH_KEYS, BATCH_ROWS, Cell, Transaction, placeholders, value_rows};
use crate::{AuditEntry, NewTrace, Store, StoreError, UsageRecord, audit, traces, usage};

#[derive(Clone, Debug, Default)]
pub struct Observations {
    pub audit: Vec<AuditEntry>,
    pub traces: Vec<NewTrace>,
    pub usage: Vec<UsageRecord>,
}

impl Observations {
    pub fn is_empty(&self) -> bool {
        self.audit.is_empty() && self.traces.is_empty() && self.usage.is_empty()
    }
}

impl Store {
    /// All or none. The audit entries tell a batch that was written before, so one whose commit
    /// was in doubt can be given again. A trace whose source is gone is left out.
    pub async fn observe(&self, batch: &Observations) -> Result<(), StoreError> {
        let transaction = self.write().await?;
        let sources = held_sources(&transaction, &batch.traces).await?;
        let entries = &batch.audit;
        let added = insert(&transaction, "audit_log", audit::COLUMNS, entries, AuditEntry::cells);
        if added.await? == 0 && !entries.is_empty() {
            return transaction.commit().await;
        }
        let is_wanted =
            |trace: &&NewTrace| trace.source_id.as_ref().is_none_or(|it| sources.contains(it));
        let traces = Vec::from_iter(batch.traces.iter().filter(is_wanted));
        insert(&transaction, "traces", traces::COLUMNS, &traces, |it| it.cells()).await?;
        // In one order, or two replicas could deadlock.
        let mut records = Vec::from_iter(&batch.usage);
        records.sort_by_key(|it| (&it.owner, it.day));
        for record in records {
            usage::add(&transaction, record).await?;
        }
        transaction.commit().await
    }
}

/// Those that still exist, and now cannot be removed until the transaction ends.
async fn held_sources(
    transaction: &Transaction,
    traces: &[NewTrace],
) -> Result<HashSet<String>, StoreError> {
    let ids = BTreeSet::from_iter(traces.iter().filter_map(|it| it.source_id.as_ref()));
    let (ids, mut held) = (Vec::from_iter(ids), HashSet::new());
    for batch in ids.chunks(BATCH_KEYS) {
        let (list, lock) = (placeholders(1, batch.len()), transaction.row_locks().keep);
        let select = format!("SELECT id FROM sources WHERE id IN ({list}) {lock}");
        let parameters = batch.iter().map(|it| Cell::from(*it)).collect();
        for mut row in transaction.query(&select, parameters).await? {
            held.insert(row.text()?);
        }
    }
    Ok(held)
}

/// Returns how many rows were new.
async fn insert<T: Sync>(
    transaction: &Transaction,
    table: &str,
    columns: &str,
    records: &[T],
    cells: fn(&T) -> Vec<Cell>,
) -> Result<u64, StoreError> {
    let (width, mut added) = (columns.split(',').count(), 0);
    for batch in records.chunks(BATCH_ROWS) {
        let rows = value_rows(0, width, batch.len());
        let insert =
            format!("INSERT INTO {table} ({columns}) VALUES {rows} ON CONFLICT DO NOTHING");
        let parameters = batch.iter().flat_map(cells).collect();
        added += transaction.execute(&insert, parameters).await?;
    }
    Ok(added)
}
