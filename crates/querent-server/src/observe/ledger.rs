//! Audit entries, traces and usage on their way to the store, which gets them in batches.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use querent_store::{AuditEntry, NewTrace, Observations, Spending, Store, StoreError, UsageRecord};
use tokio::sync::{Notify, RwLock};

const GATHERING: Duration = Duration::from_millis(100);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// Of what waits. As much again may be in the batch that is being written.
const MOST_BYTES: usize = 16 << 20;
/// Traces give way first.
const MOST_BYTES_WITH_TRACES: usize = MOST_BYTES / 2;
const RECORD_BYTES: usize = 600;

pub struct Ledger {
    waiting: Mutex<Waiting>,
    /// It stays as it is until the store has taken it, so a write may fail or be dropped.
    writing: RwLock<Observations>,
    added: Notify,
    dropped: Counter,
}

#[derive(Default)]
struct Waiting {
    batch: Observations,
    bytes: usize,
    has_overflowed: bool,
}

impl Ledger {
    pub(super) fn new(dropped: Counter) -> Self {
        Self {
            waiting: Mutex::default(),
            writing: RwLock::default(),
            added: Notify::new(),
            dropped,
        }
    }

    /// Usage is summed for each user and day, and so is never dropped.
    pub(super) fn add(
        &self,
        entries: Vec<AuditEntry>,
        trace: Option<NewTrace>,
        usage: Option<UsageRecord>,
    ) {
        let mut waiting = self.lock();
        let mut dropped = 0;
        for entry in entries {
            match waiting.makes_room(entry.sql.as_ref().map_or(0, String::len), MOST_BYTES) {
                true => waiting.batch.audit.push(entry),
                false => dropped += 1,
            }
        }
        match trace {
            Some(trace) if waiting.makes_room(trace.body.len(), MOST_BYTES_WITH_TRACES) => {
                waiting.batch.traces.push(trace);
            }
            Some(_) => dropped += 1,
            None => {}
        }
        if let Some(usage) = usage {
            let records = &mut waiting.batch.usage;
            match records.iter_mut().find(|it| it.owner == usage.owner && it.day == usage.day) {
                Some(record) => record.spending += usage.spending,
                None => records.push(usage),
            }
        }
        let is_news = dropped > 0 && !std::mem::replace(&mut waiting.has_overflowed, true);
        drop(waiting);
        if is_news {
            tracing::error!("the store is not keeping up: traces, then audit entries, are dropped");
        }
        self.dropped.inc_by(dropped);
        self.added.notify_one();
    }

    /// What was added before this call is in the store when it succeeds.
    pub async fn flush(&self, store: &Store) -> Result<(), StoreError> {
        let mut writing = self.writing.write().await;
        if !writing.is_empty() {
            store.observe(&writing).await?;
        }
        *writing = std::mem::take(&mut *self.lock()).batch;
        if !writing.is_empty() {
            store.observe(&writing).await?;
        }
        *writing = Observations::default();
        Ok(())
    }

    /// What the store holds, and what has not reached it. No batch moves between the two meanwhile.
    pub async fn spending(
        &self,
        store: &Store,
        owner: &str,
        day: i64,
    ) -> Result<Spending, StoreError> {
        let writing = self.writing.read().await;
        let mut sum = store.spending(owner, day).await?;
        let waiting = self.lock();
        let records = writing.usage.iter().chain(&waiting.batch.usage);
        records.filter(|it| it.owner == owner && it.day == day).for_each(|it| sum += it.spending);
        Ok(sum)
    }

    pub(super) fn waiting_bytes(&self) -> usize {
        self.lock().bytes
    }

    pub(super) async fn run(&self, store: &Store) {
        loop {
            self.added.notified().await;
            tokio::time::sleep(GATHERING).await;
            if let Err(error) = self.flush(store).await {
                tracing::warn!(%error, "traces, audit entries and usage wait for the store");
                tokio::time::sleep(RETRY_AFTER).await;
                while self.flush(store).await.is_err() {
                    tokio::time::sleep(RETRY_AFTER).await;
                }
                tracing::info!("the store has taken the records that waited");
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Waiting {
    fn makes_room(&mut self, text_bytes: usize, bound: usize) -> bool {
        let has_room = self.bytes < bound;
        self.bytes += if has_room { RECORD_BYTES + text_bytes } else { 0 };
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_counts_what_it_drops_and_keeps_all_usage() {
        let ledger = Ledger::new(Counter::default());
        let entry = AuditEntry { sql: Some("x".repeat(1 << 20)), ..AuditEntry::default() };
        let spending = Spending { turns: 1, ..Spending::default() };
        let usage = UsageRecord { owner: "1".into(), login: "ann".into(), day: 0, spending };
        (0..40).for_each(|_| ledger.add(vec![entry.clone()], None, Some(usage.clone())));
        let batch = &ledger.lock().batch;
        assert_eq!((batch.audit.len(), ledger.dropped.get()), (16, 24));
        assert_eq!(Vec::from_iter(batch.usage.iter().map(|it| it.spending.turns)), [40]);
    }
}
