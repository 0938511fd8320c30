//! The vectors in memory, and what is known of those in the store.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use querent_store::StoreError;

use super::vector::{Key, Texts, Topic, Vector};
use crate::sources::Registration;

/// While a worker adds to more vectors than this, they are read again only now and then.
const QUICKLY_READ: usize = 5000;
const REREADING: Duration = Duration::from_secs(10);
/// Notes come and go, so sets of texts are remembered only up to this many.
const MOST_SETS: usize = 16;

#[derive(Default)]
pub(super) struct Held {
    pub model: String,
    /// Copied on a write only while a search is reading it.
    pub vectors: Arc<HashMap<Key, Arc<Vector>>>,
    /// Those that the store has, with a vector or waiting for one.
    pub stored: HashSet<Key>,
    /// The store's version when it was last read, and when that was.
    read: Option<(i64, Instant)>,
    /// By the fingerprint of a set of texts, the places of those that had no vector.
    missing: HashMap<u64, Vec<usize>>,
    pub has_job: bool,
    /// Whether a notice has said that words alone are searched.
    pub has_said_so: bool,
    pub model_failed_at: Option<Instant>,
    pub store_failed_at: Option<Instant>,
}

impl Held {
    pub fn of(model: &str) -> Self {
        Self { model: model.to_owned(), ..Self::default() }
    }

    /// The texts that have no vector, in the order in which to make them.
    pub fn missing<'a>(&mut self, sets: &[&'a Texts]) -> Vec<&'a (Key, String)> {
        if self.missing.len() > MOST_SETS {
            self.missing.clear();
        }
        let mut all = Vec::new();
        for texts in sets {
            let every = || (0..texts.all.len()).collect();
            let places = self.missing.entry(texts.fingerprint).or_insert_with(every);
            if !self.vectors.is_empty() {
                places.retain(|it| !self.vectors.contains_key(&texts.all[*it].0));
            }
            all.extend(places.iter().map(|it| &texts.all[*it]));
        }
        all.sort_by_key(|it| it.0.topic);
        all
    }

    pub fn add(&mut self, made: impl IntoIterator<Item = (Key, Vector)>) {
        let shared = made.into_iter().map(|(key, vector)| (key, Arc::new(vector)));
        Arc::make_mut(&mut self.vectors).extend(shared);
    }

    /// Takes in what others have stored since it last looked.
    pub async fn catch_up(&mut self, scope: &Registration) -> Result<(), StoreError> {
        let is_large = self.stored.len() > QUICKLY_READ;
        if is_large && self.read.is_some_and(|(_, at)| at.elapsed() < REREADING) {
            return Ok(());
        }
        let version = scope.store.vector_version(&scope.record).await?;
        if self.read.is_some_and(|(known, _)| known == version) {
            return Ok(());
        }
        let rows = scope.store.vectors(&scope.record, &self.model).await?;
        self.stored.clear();
        for (stored, bytes) in rows {
            let Some(key) = Key::parse(&stored) else { continue };
            self.stored.insert(key);
            let new = bytes.filter(|_| !self.vectors.contains_key(&key));
            self.add(new.map(|it| (key, Vector::from_bytes(&it))));
        }
        self.read = Some((version, Instant::now()));
        Ok(())
    }

    /// After a write of its own, spares the next search from reading all again, unless others wrote too.
    pub fn wrote(&mut self, version: i64) {
        if version == self.read.map_or(0, |(known, _)| known) + 1 {
            self.read = Some((version, Instant::now()));
        }
    }

    /// Forgets the stored vectors that no text needs, once they are many, and returns their keys.
    ///
    /// Some may belong to runs with other knowledge files, so as many as are in use may stay.
    pub fn take_stale(&mut self, topic: Topic, texts: &Texts) -> Vec<Key> {
        let spare = if topic == Topic::Note { 2000 } else { 100 };
        let in_use = texts.all.iter().filter(|it| it.0.topic == topic).count();
        let is_stale = |key: &&Key| key.topic == topic && !texts.has(key);
        let stale: Vec<Key> = self.stored.iter().filter(is_stale).copied().collect();
        if in_use == 0 || stale.len() <= in_use + spare {
            return Vec::new();
        }
        for key in &stale {
            self.stored.remove(key);
            Arc::make_mut(&mut self.vectors).remove(key);
        }
        self.missing.clear();
        stale
    }
}
