//! The turns that this process runs, and the last few that it ran.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use querent_agent::Database;

use super::Turn;

/// Past either, a client that comes back gets the saved answer and not the steps to it.
const KEPT_FOR: Duration = Duration::from_secs(120);
const KEPT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Turns(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    by_id: HashMap<String, Entry>,
    /// Oldest first, each with its weight.
    retired: VecDeque<(Instant, String, usize)>,
    retired_bytes: usize,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub turn: Arc<Turn>,
    /// A change of policy gives its caller another.
    pub database: Weak<Database>,
    started: Instant,
}

impl Turns {
    pub(super) fn add(&self, turn: &Arc<Turn>, database: &Arc<Database>) {
        let (turn, database) = (Arc::clone(turn), Arc::downgrade(database));
        self.lock()
            .by_id
            .insert(turn.id.clone(), Entry { turn, database, started: Instant::now() });
    }

    pub(super) fn find(&self, owner: &str, id: &str) -> Option<Entry> {
        self.lock().by_id.get(id).filter(|it| it.turn.owner == owner).cloned()
    }

    pub(super) fn running_longer_than(&self, age: Duration) -> Vec<Arc<Turn>> {
        let is_due = |it: &&Entry| it.started.elapsed() > age && !it.turn.has_ended();
        self.lock().by_id.values().filter(is_due).map(|it| Arc::clone(&it.turn)).collect()
    }

    pub(super) fn retire(&self, turn: &Turn) {
        let weight = turn.weight();
        {
            let mut registry = self.lock();
            registry.retired.push_back((Instant::now(), turn.id.clone(), weight));
            registry.retired_bytes += weight;
        }
        self.prune();
    }

    pub(super) fn prune(&self) {
        let Registry { by_id, retired, retired_bytes } = &mut *self.lock();
        while let Some((_, id, weight)) =
            retired.pop_front_if(|it| it.0.elapsed() > KEPT_FOR || *retired_bytes > KEPT_BYTES)
        {
            by_id.remove(&id);
            *retired_bytes -= weight;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Registry> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
