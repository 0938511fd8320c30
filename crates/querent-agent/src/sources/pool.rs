//! The databases that a server holds open: one for each source, as its record and its files are now,
//! and over it one for each set of policies. All that a database caches is thus keyed by them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::access::Access;
use crate::threads::locked;
use crate::{Database, Error, Settings};

/// One more closes the one that has been idle longest, once the calls that use it have ended.
const MOST_SOURCES: usize = 64;
/// Sets of policies on one source. Each holds a catalog and its indexes, and no connection.
const MOST_RESTRICTIONS: usize = 128;
const IDLE_TIME: Duration = Duration::from_secs(15 * 60);
const SWEEP_TIME: Duration = Duration::from_secs(60);

/// By the source's id, each with the time of its last use.
type Slots = HashMap<String, (Instant, Arc<tokio::sync::Mutex<Slot>>)>;

pub(super) struct Pool {
    slots: Arc<Mutex<Slots>>,
    sweeping: Once,
}

#[derive(Default)]
enum Slot {
    #[default]
    Empty,
    Open(Open),
    Failed {
        at: Instant,
        message: String,
    },
}

struct Open {
    version: Timestamp,
    whole: Arc<Database>,
    /// By fingerprint, each with the time of its last use.
    restricted: HashMap<String, (Instant, Arc<Database>)>,
}

impl Default for Pool {
    fn default() -> Self {
        Self { slots: Arc::default(), sweeping: Once::new() }
    }
}

impl Pool {
    /// `opening` is awaited only if need be, and by one call at a time for each source.
    pub async fn database(
        &self,
        access: &Access,
        settings: &Settings,
        opening: impl Future<Output = Result<Database, Error>>,
    ) -> Result<Arc<Database>, Error> {
        let (record, arrived) = (&access.record, Instant::now());
        let slot = self.slot(&record.id);
        let mut slot = slot.lock().await;
        match &mut *slot {
            Slot::Open(open) => {
                if open.is_current(record.updated_at) {
                    return Ok(open.seen_with(access, settings));
                }
            }
            // Or each call in the queue would sit out a timeout of its own, one after another.
            Slot::Failed { at, message } if *at > arrived => {
                return Err(Error::Unopened(message.clone()));
            }
            Slot::Failed { .. } | Slot::Empty => {}
        }
        *slot = Slot::Empty;
        let whole = Arc::new(opening.await.inspect_err(|error| {
            if let Error::Source(cause) = error {
                *slot = Slot::Failed { at: Instant::now(), message: cause.to_string() };
            }
        })?);
        let mut open = Open { version: record.updated_at, whole, restricted: HashMap::new() };
        let database = open.seen_with(access, settings);
        *slot = Slot::Open(open);
        Ok(database)
    }

    pub fn close(&self, id: &str) {
        locked(&self.slots).remove(id);
    }

    fn slot(&self, id: &str) -> Arc<tokio::sync::Mutex<Slot>> {
        self.sweeping.call_once(|| self.start_sweeping());
        let mut slots = locked(&self.slots);
        if !slots.contains_key(id) {
            make_room(&mut slots, MOST_SOURCES);
        }
        let (used, slot) =
            slots.entry(id.to_owned()).or_insert_with(|| (Instant::now(), Arc::default()));
        *used = Instant::now();
        Arc::clone(slot)
    }

    fn start_sweeping(&self) {
        let slots = Arc::downgrade(&self.slots);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SWEEP_TIME).await;
                let Some(slots) = slots.upgrade() else { return };
                locked(&slots).retain(|_, (used, _)| used.elapsed() < IDLE_TIME);
            }
        });
    }
}

impl Open {
    fn seen_with(&mut self, access: &Access, settings: &Settings) -> Arc<Database> {
        let Some(restriction) = &access.restriction else { return Arc::clone(&self.whole) };
        if let Some((used, database)) = self.restricted.get_mut(&restriction.fingerprint) {
            *used = Instant::now();
            return Arc::clone(database);
        }
        make_room(&mut self.restricted, MOST_RESTRICTIONS);
        let database = Arc::new(self.whole.under(restriction, settings));
        let entry = (Instant::now(), Arc::clone(&database));
        self.restricted.insert(restriction.fingerprint.clone(), entry);
        database
    }

    fn is_current(&self, version: Timestamp) -> bool {
        self.version == version && !self.whole.is_outdated()
    }
}

/// Drops what has been idle longest, if there is no room for one more.
fn make_room<T>(entries: &mut HashMap<String, (Instant, T)>, most: usize) {
    let oldest = entries.iter().min_by_key(|(_, (used, _))| *used).map(|(key, _)| key.clone());
    if let Some(key) = oldest.filter(|_| entries.len() >= most) {
        entries.remove(&key);
    }
}
