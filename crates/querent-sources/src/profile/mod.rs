//! Learns what a database holds, gently: one query at a time, within a time budget.
//!
//! What a run does not reach is left for the next, and the tables in focus go first.

mod cache;
mod sample;
mod summary;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use querent_sql::catalog::Catalog;
use querent_sql::guard::Guard;
use querent_sql::profile::TableProfile;
use querent_sql::relationships::{self, Guess};
use querent_sql::words;
use tokio_util::sync::CancellationToken;

pub(crate) use summary::kind_of_values;

use crate::{Limits, Rows, Source, SourceError};
use cache::{Entry, ProfileCache};

/// The most text values indexed for one database: some 40 MB in memory.
const DATABASE_VALUES: usize = 300_000;
/// One slow table or view may take this share of the budget, and no more.
const TABLE_SHARE: f64 = 0.3;
/// On a server, a table that was read lately is read again only if it takes less than this share,
const QUICK_SHARE: f64 = 0.02;
/// and only within this first share of a run.
const REREADING_SHARE: f64 = 0.1;

pub struct Plan<'a> {
    /// Where profiles are kept between runs.
    pub folder: &'a Path,
    pub budget: Duration,
    /// A question or a query. The tables that it names are read first.
    pub focus: &'a str,
    /// Told the name of each table that has to be read.
    pub report: &'a (dyn Fn(&str) + Sync),
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// Tables that the budget did not reach.
    pub unread_tables: usize,
    /// Nothing is left for a later run.
    pub finished: bool,
    /// Why the profile could not be kept, which costs the next run time and nothing else.
    pub not_saved: Option<SourceError>,
}

/// Gives the catalog's tables their profiles, and adds the relationships that the data confirms.
pub async fn enrich(
    source: &dyn Source,
    catalog: &mut Catalog,
    plan: &Plan<'_>,
    cancel: &CancellationToken,
) -> Result<Outcome, SourceError> {
    let version =
        cancel.run_until_cancelled(source.version()).await.ok_or(SourceError::Cancelled)?;
    let is_server = source.dialect().runs_on_a_server();
    let mut cache = ProfileCache::load(plan.folder, &source.identity(), &version, is_server);
    let reader = Reader { source, cancel, budget: plan.budget, started: Instant::now() };
    let mut outcome = Outcome::default();

    let (mut room, mut is_current) = (DATABASE_VALUES, true);
    for place in in_order_of_need(catalog, plan.focus) {
        let table = &catalog.tables[place];
        let known = cache.get(table);
        let rests = known.is_some_and(|it| {
            is_server
                && it.is_recent()
                && (it.was_slow || reader.started.elapsed() > plan.budget.mul_f64(REREADING_SHARE))
        });
        if known.is_none_or(|it| it.version != version) && !rests && reader.has_time() {
            (plan.report)(&table.name);
            let started = Instant::now();
            let profile = match sample::read(&reader, table).await {
                Ok(sample) => Some(Arc::new(summary::of(catalog.dialect, table, &sample, room))),
                // A table that is too slow, or that we may not read, must not stop the rest.
                Err(error) if error.is_about_the_query() => None,
                Err(error) => return Err(error),
            };
            if profile.is_some() || reader.has_time() {
                cache.put(table, profile, started.elapsed() > plan.budget.mul_f64(QUICK_SHARE));
            }
        }
        let profile = match cache.get(table) {
            Some(Entry { version: read_at, profile, .. }) if *read_at == version => profile.clone(),
            older => {
                is_current = false;
                outcome.unread_tables += usize::from(!rests);
                let profile = older.and_then(|it| it.profile.as_deref());
                profile.map(|it| Arc::new(TableProfile { complete: false, ..it.clone() }))
            }
        };
        let values = profile.iter().flat_map(|it| &it.columns).map(|it| it.values.len());
        room = room.saturating_sub(values.sum());
        catalog.tables[place].profile = profile;
    }

    outcome.finished = infer_relationships(&reader, catalog, &mut cache).await? && is_current;
    outcome.not_saved = cache.save().err();
    Ok(outcome)
}

/// Drops what was learned of a database, under any policy or none, stored values included.
pub fn forget(folder: &Path, identity: &str) {
    cache::remove(folder, identity);
}

/// Returns whether there was time to try every guess.
async fn infer_relationships(
    reader: &Reader<'_>,
    catalog: &mut Catalog,
    cache: &mut ProfileCache,
) -> Result<bool, SourceError> {
    let mut finished = true;
    for guess in relationships::guesses(catalog) {
        let name = format!("{} > {}", catalog.name_of(guess.child), catalog.name_of(guess.parent));
        if cache.verdict(&name).is_none() && reader.has_time() {
            let confirmed = match reader.rows(&guess.probe(catalog), 1).await {
                Ok(counts) => counts.rows.first().is_some_and(|row| {
                    Guess::is_confirmed_by(
                        row[0].number().unwrap_or(0.0),
                        row[1].number().unwrap_or(0.0),
                    )
                }),
                Err(error) if error.is_about_the_query() => false,
                Err(error) => return Err(error),
            };
            if confirmed || reader.has_time() {
                cache.put_verdict(&name, confirmed);
            }
        }
        match cache.verdict(&name) {
            Some(true) => catalog.relationships.push(guess.relationship()),
            Some(false) => {}
            None => finished = false,
        }
    }
    Ok(finished)
}

fn in_order_of_need(catalog: &Catalog, focus: &str) -> Vec<usize> {
    let focus = words::stems(focus);
    let mut known = HashMap::new();
    let mut is_named = |name| {
        *known.entry(name).or_insert_with(|| words::stems(name).iter().all(|it| focus.contains(it)))
    };
    let mut places: Vec<usize> = (0..catalog.tables.len()).collect();
    places.sort_by_cached_key(|place| {
        let table = &catalog.tables[*place];
        let has_named_column = table.columns.iter().any(|it| is_named(it.name.as_str()));
        (!is_named(&table.name), !has_named_column, table.is_view)
    });
    places
}

/// Runs the profiler's own queries, which pass the guard like any other.
struct Reader<'a> {
    source: &'a dyn Source,
    cancel: &'a CancellationToken,
    budget: Duration,
    started: Instant,
}

impl Reader<'_> {
    const QUERY_BYTES: usize = 48 << 20;

    fn has_time(&self) -> bool {
        self.started.elapsed() < self.budget
    }

    fn table_time(&self) -> Duration {
        self.budget.mul_f64(TABLE_SHARE).min(self.budget.saturating_sub(self.started.elapsed()))
    }

    async fn rows(&self, sql: &str, rows: usize) -> Result<Rows, SourceError> {
        let admitted = Guard::new(self.source.dialect()).admit(sql);
        let query = admitted.map_err(|refusal| SourceError::Query(refusal.to_string()))?;
        let limits = Limits { rows, bytes: Self::QUERY_BYTES, time: self.table_time() };
        self.source.run(&query, limits, self.cancel).await
    }
}
