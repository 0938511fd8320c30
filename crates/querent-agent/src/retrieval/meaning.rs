//! Gets a search its vectors: from memory, from the store, or from the model as far as time allows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use querent_models::{Embedder, TextKind};
use querent_sql::words;
use tokio::sync::Mutex;

use super::held::Held;
use super::vector::{Key, Texts, Topic, Vector};
use super::{Query, job};
use crate::sources::Registration;
use crate::view::View;
use crate::{Embeddings, Error, Event, TablePatterns};

/// So many missing vectors take less time to make than a job would be worth.
const HANDFUL: usize = 48;
/// A model or a store that failed is left alone this long, so that each question does not wait for it anew.
const REST: Duration = Duration::from_secs(60);

/// How much longer than it meant to a search waits for an embedding server.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

/// How close the question is to each text.
pub(super) struct Meaning {
    question: Vector,
    vectors: Arc<HashMap<Key, Arc<Vector>>>,
    /// A ranking of only some tables would be unfair to the rest, so these topics go unused.
    lacking: Vec<Topic>,
}

impl Meaning {
    pub fn similarity(&self, key: &Key) -> Option<f32> {
        if key.topic != Topic::Note && self.lacking.contains(&key.topic) {
            return None;
        }
        self.vectors.get(key)?.cosine(&self.question)
    }

    /// Whether every table and note has its vector.
    pub fn is_whole(&self) -> bool {
        self.lacking.iter().all(|it| *it == Topic::Column)
    }
}

pub(super) struct Supply<'a> {
    pub view: &'a View<'a>,
    pub embeddings: &'a Embeddings,
    pub query: Query<'a>,
    pub model: &'a str,
    pub texts: Vec<&'a Texts>,
    /// Never locked while the model works.
    pub held: &'a Mutex<Held>,
}

pub(super) struct Prepared {
    /// Absent when it could not be of use.
    embedder: Option<Arc<dyn Embedder>>,
    lacking: Vec<Topic>,
}

type Missing<'a> = [&'a (Key, String)];

impl<'a> Supply<'a> {
    pub async fn prepare(&self) -> Result<Prepared, Error> {
        let mut missing = self.missing().await?;
        let scope = if missing.is_empty() { None } else { self.register(&missing).await? };
        let due = self.due(&missing);
        let is_usable = |texts: &&Texts| {
            texts
                .all
                .first()
                .is_some_and(|(key, _)| missing[due..].iter().all(|it| it.0.topic != key.topic))
        };
        let mut embedder = None;
        if due > 0 || self.texts.iter().any(is_usable) {
            embedder = self.embedder().await?;
        }
        if let Some(model) = embedder.clone().filter(|_| due > 0) {
            let made = self
                .in_time(self.query.wait, self.make(&*model, &missing[..due], scope.as_ref()))
                .await;
            embedder = self.despite_the_model(made).await?.and(embedder);
            missing = self.held.lock().await.missing(&self.texts);
        }
        let mut has_job = false;
        if let Some(scope) = scope.filter(|_| !missing.is_empty()) {
            has_job = self.held.lock().await.has_job;
            has_job = has_job
                || self.despite_the_store(job::enqueue(&scope, self.model)).await?.is_some();
        }
        let mut lacking: Vec<Topic> = missing.iter().map(|it| it.0.topic).collect();
        lacking.dedup();
        let mut held = self.held.lock().await;
        held.has_job = has_job;
        let is_well = missing.is_empty() && embedder.is_some();
        if !std::mem::replace(&mut held.has_said_so, !is_well) && !is_well {
            self.view.events.send(Event::Notice(shortfall(missing.len(), &lacking, has_job)));
        }
        Ok(Prepared { embedder, lacking })
    }

    pub async fn meaning(&self, prepared: Prepared) -> Result<Option<Meaning>, Error> {
        let Prepared { embedder: Some(embedder), lacking } = prepared else { return Ok(None) };
        let text = [self.query.text.to_owned()];
        let embedding =
            async { Ok(embedder.embed(&text, TextKind::Query, self.view.cancel).await?) };
        let embedded =
            self.despite_the_model(self.in_time(Duration::ZERO, embedding).await).await?;
        let vectors = Arc::clone(&self.held.lock().await.vectors);
        let question = embedded.and_then(|it| it.first().map(|it| Vector::of(it)));
        if question
            .as_ref()
            .zip(vectors.values().next())
            .is_some_and(|(one, other)| one.cosine(other).is_none())
        {
            self.start_over().await?;
            return Ok(None);
        }
        Ok(question.map(|question| Meaning { question, vectors, lacking }))
    }

    /// A server has another model under the same name.
    async fn start_over(&self) -> Result<(), Error> {
        let held = std::mem::replace(&mut *self.held.lock().await, Held::of(self.model));
        self.view.events.send(Event::Notice(format!(
            "{} now gives vectors of another length, so words serve until they are made anew.",
            self.model
        )));
        let dropping = async {
            let Some(scope) = self.view.scope().await?.filter(|_| self.query.keeps) else {
                return Ok(());
            };
            let keys = Vec::from_iter(held.stored.iter().map(|it| it.stored()));
            Ok(scope.store.drop_vectors(&scope.record, &keys).await?)
        };
        self.despite_the_store(dropping).await.map(drop)
    }

    /// The model in this process is slow at worst, and never silent.
    async fn in_time<T>(
        &self,
        wait: Duration,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        match self.view.settings.embedding.choice.is_hosted() {
            true => tokio::time::timeout(wait + PATIENCE, work)
                .await
                .map_err(|_| Error::SlowEmbedder)?,
            false => work.await,
        }
    }

    /// The texts that have no vector in memory or in the store.
    async fn missing(&self) -> Result<Vec<&'a (Key, String)>, Error> {
        let mut held = self.held.lock().await;
        if held.model != self.model {
            *held = Held::of(self.model);
        }
        let (missing, known) = (held.missing(&self.texts), held.vectors.len());
        drop(held);
        if missing.is_empty() {
            return Ok(missing);
        }
        let reading = async {
            let Some(scope) = self.view.scope().await? else { return Ok(()) };
            Ok(self.held.lock().await.catch_up(&scope).await?)
        };
        self.despite_the_store(reading).await?;
        let mut held = self.held.lock().await;
        Ok(if held.vectors.len() == known { missing } else { held.missing(&self.texts) })
    }

    /// Leaves the texts in the store, where any worker can find them.
    async fn register(&self, missing: &Missing<'_>) -> Result<Option<Registration>, Error> {
        if !self.query.keeps {
            return Ok(None);
        }
        let registering = async {
            let scope = self.view.writable_scope().await?;
            let Registration { store, record } = &scope;
            let mut held = self.held.lock().await;
            let new: Vec<_> = missing.iter().filter(|it| !held.stored.contains(&it.0)).collect();
            if new.is_empty() {
                return Ok(scope);
            }
            let texts: Vec<_> =
                new.iter().map(|(key, text)| (key.stored(), text.clone())).collect();
            if store.want_vectors(record, self.model, &texts).await? {
                self.view.events.send(Event::Notice(format!(
                    "The embedding model is now {}, so this source's vectors are made anew.",
                    self.model
                )));
            }
            held.stored.extend(new.iter().map(|it| it.0));
            held.wrote(store.vector_version(record).await?);
            held.has_job = false;

            // A run that sees only some of the tables cannot tell which others are gone.
            let sees_all = self.view.caller.tables == TablePatterns::default()
                && self.view.database.restricted.is_none();
            let mut stale = Vec::new();
            for topic in Topic::ALL.into_iter().filter(|it| sees_all || *it == Topic::Note) {
                stale.extend(
                    self.texts.iter().flat_map(|it| held.take_stale(topic, it)).map(Key::stored),
                );
            }
            if !stale.is_empty() {
                store.drop_vectors(record, &stale).await?;
            }
            Ok(scope)
        };
        self.despite_the_store(registering).await
    }

    /// How many of the missing vectors to make now: with no time to wait, whole topics that are small.
    fn due(&self, missing: &Missing<'_>) -> usize {
        match missing.get(HANDFUL).filter(|_| self.query.wait.is_zero()) {
            Some((beyond, _)) => missing.partition_point(|it| it.0.topic < beyond.topic),
            None => missing.len(),
        }
    }

    async fn embedder(&self) -> Result<Option<Arc<dyn Embedder>>, Error> {
        if self.held.lock().await.model_failed_at.is_some_and(|it| it.elapsed() < REST) {
            return Ok(None);
        }
        let View { events, cancel, .. } = self.view;
        let embedder = match self.query.wait.is_zero() {
            true => self.embeddings.ready(events, cancel).await,
            false => self.embeddings.obtain(events, cancel).await,
        };
        Ok(self.despite_the_model(embedder).await?.flatten())
    }

    async fn make(
        &self,
        embedder: &dyn Embedder,
        texts: &Missing<'_>,
        scope: Option<&Registration>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        for (at, batch) in texts.chunks(job::BATCH).enumerate() {
            if at > 0 && started.elapsed() >= self.query.wait {
                break;
            }
            if texts.len() > HANDFUL {
                self.view
                    .events
                    .send(Event::Indexing { done: at * job::BATCH, total: Some(texts.len()) });
            }
            let (keys, texts): (Vec<Key>, Vec<String>) = batch.iter().copied().cloned().unzip();
            let vectors = job::embed(embedder, &texts, self.view.cancel).await?;
            if let Some(Registration { store, record }) = scope {
                let stored: Vec<_> = keys
                    .iter()
                    .zip(&vectors)
                    .map(|(key, it)| (key.stored(), it.to_bytes()))
                    .collect();
                self.despite_the_store(async {
                    Ok(store.put_vectors(record, self.model, &stored).await?)
                })
                .await?;
            }
            self.held.lock().await.add(keys.into_iter().zip(vectors));
        }
        Ok(())
    }

    async fn despite_the_model<T>(&self, outcome: Result<T, Error>) -> Result<Option<T>, Error> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(Error::Cancelled) => Err(Error::Cancelled),
            Err(error) => {
                let mut held = self.held.lock().await;
                (held.model_failed_at, held.has_said_so) = (Some(Instant::now()), true);
                self.view.events.send(Event::Notice(format!(
                    "Searching by words alone, since the embedding model failed: {error}. \
                     `querent worker --once` tries again, and --embedding-model none does without."
                )));
                Ok(None)
            }
        }
    }

    /// Without the store, vectors stay in memory.
    async fn despite_the_store<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<Option<T>, Error> {
        if self.held.lock().await.store_failed_at.is_some_and(|it| it.elapsed() < REST) {
            return Ok(None);
        }
        match self.view.cancel.run_until_cancelled(work).await {
            Some(Ok(value)) => Ok(Some(value)),
            None | Some(Err(Error::Cancelled)) => Err(Error::Cancelled),
            Some(Err(error)) => {
                self.held.lock().await.store_failed_at = Some(Instant::now());
                self.view.events.send(Event::Notice(format!("The vectors are not kept: {error}.")));
                Ok(None)
            }
        }
    }
}

fn shortfall(missing: usize, lacking: &[Topic], has_job: bool) -> String {
    let what = if lacking == [Topic::Column] { "Matching columns" } else { "Searching" };
    let until = format!(
        "{what} by words alone, with {} still to make",
        words::counted(missing as u64, "vector")
    );
    match (missing, has_job) {
        (0, _) => "Searching by words alone, since the embedding model is not here. `querent search` downloads it.".to_owned(),
        (_, true) => format!("{until}. `querent worker --once` makes them, unless `querent job list` shows a dead job."),
        (_, false) => format!("{until}. `querent search` waits for them."),
    }
}
