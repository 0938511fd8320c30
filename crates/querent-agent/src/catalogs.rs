//! The profiled catalogs that an open database keeps, and when each is read again.
//!
//! A busy database has always changed. So a process that serves many questions lets a catalog rest
//! for a while, during which its profiles count as samples and the checker trusts them no further.
//! A change of schema ends the rest, or a new column's name would be mended into an old one's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use querent_sources::profile::{self, Plan};
use querent_sql::catalog::Catalog;
use querent_sql::profile::TableProfile;
use querent_sql::words;

use crate::sources::{TableOutline, outline};
use crate::threads::{aside, locked};
use crate::view::View;
use crate::{Error, Event, TablePatterns};

/// For a database on a server, where any write counts as a change, and for an unfinished profile.
const SHORT_REST: Duration = Duration::from_secs(5);
/// A catalog that took longer than this to read,
const SLOW: Duration = Duration::from_secs(1);
/// rests for this many times as long as it took.
const SLOW_REST: u32 = 5;
/// A schema that takes longer to list is not listed again for each question.
const SLOW_LISTING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Catalogs(Mutex<HashMap<TablePatterns, Arc<Slot>>>);

#[derive(Default)]
struct Slot {
    last: Mutex<Option<Arc<Reading>>>,
    /// Held by the one who reads the next.
    reader: tokio::sync::Mutex<()>,
}

struct Reading {
    catalog: Arc<Catalog>,
    version: String,
    began: Instant,
    /// Its tables and columns, unless they are slow to list.
    outline: Option<Vec<TableOutline>>,
    /// Nothing was left unread for lack of time.
    is_finished: bool,
    rests_until: Instant,
    /// The same catalog, for when the database is known to have changed.
    outdated: OnceLock<Arc<Catalog>>,
}

impl Catalogs {
    pub fn clear(&self) {
        locked(&self.0).clear();
    }
}

impl View<'_> {
    /// The caller's tables with their profiles. Those that `focus` names are read first.
    pub async fn profiled(&self, focus: &str) -> Result<Arc<Catalog>, Error> {
        let tables = self.caller.tables.clone();
        let slot = Arc::clone(locked(&self.database.catalogs.0).entry(tables).or_default());
        let last = || locked(&slot.last).clone();
        let asked_at = Instant::now();
        let asking = self.cancel.run_until_cancelled(self.database.source.version());
        let version = asking.await.ok_or(Error::Cancelled)?;
        let serves = |it: &Arc<Reading>| it.rests() || (it.is_finished && it.version == version);
        let need_not_wait = || self.settings.rests_catalogs && slot.reader.try_lock().is_err();
        let known = last().filter(|it| serves(it) || need_not_wait());
        if let Some(reading) = &known
            && (reading.version == version || self.has_schema_of(reading).await?)
        {
            return Ok(reading.as_of(&version));
        }

        let waiting = self.cancel.run_until_cancelled(slot.reader.lock());
        let _reader = waiting.await.ok_or(Error::Cancelled)?;
        let is_fresh = |it: &Arc<Reading>| it.version == version || it.began > asked_at;
        if let Some(reading) = last().filter(|it| serves(it) && is_fresh(it)) {
            return Ok(reading.as_of(&version));
        }
        let reading = aside(self.read_catalog(focus, version)).await?;
        let catalog = Arc::clone(&reading.catalog);
        *locked(&slot.last) = Some(Arc::new(reading));
        Ok(catalog)
    }

    /// Taken to be so of a schema that is slow to list.
    async fn has_schema_of(&self, reading: &Reading) -> Result<bool, Error> {
        let Some(outline) = &reading.outline else { return Ok(true) };
        let whole = self.database.source.introspect(self.cancel).await?;
        Ok(outline::of(&whole.keeping(|_, table| self.caller.tables.admit(table))) == *outline)
    }

    async fn read_catalog(&self, focus: &str, version: String) -> Result<Reading, Error> {
        let (started, source) = (Instant::now(), &*self.database.source);
        let mut catalog = self.schema().await?;
        let is_watched = self.settings.rests_catalogs && started.elapsed() < SLOW_LISTING;
        let outline = is_watched.then(|| outline::of(&catalog));
        let report = |table: &str| self.events.send(Event::Profiling { table: table.to_owned() });
        let folder = self.settings.profile_folder();
        let plan =
            Plan { folder: &folder, budget: self.settings.profile_budget, focus, report: &report };
        let outcome = profile::enrich(source, &mut catalog, &plan, self.cancel).await?;
        if outcome.unread_tables > 0 {
            let unread = words::counted(outcome.unread_tables as u64, "table");
            let line = format!(
                "--profile-seconds ran out with {unread} unread. The next run goes on from there."
            );
            self.events.send(Event::Notice(line));
        }
        if let Some(error) = outcome.not_saved {
            self.events.send(Event::Notice(format!("The profile was not kept: {error}.")));
        }
        let rest = match started.elapsed() {
            _ if !self.settings.rests_catalogs => Duration::ZERO,
            time if time > SLOW => time * SLOW_REST,
            _ if source.dialect().runs_on_a_server() || !outcome.finished => SHORT_REST,
            _ => Duration::ZERO,
        };
        Ok(Reading {
            catalog: Arc::new(catalog),
            version,
            began: started,
            outline,
            is_finished: outcome.finished,
            rests_until: Instant::now() + rest,
            outdated: OnceLock::new(),
        })
    }
}

impl Reading {
    fn rests(&self) -> bool {
        Instant::now() < self.rests_until
    }

    fn as_of(&self, version: &str) -> Arc<Catalog> {
        match self.version == version {
            true => Arc::clone(&self.catalog),
            false => Arc::clone(self.outdated.get_or_init(|| as_a_sample(&self.catalog))),
        }
    }
}

fn as_a_sample(catalog: &Arc<Catalog>) -> Arc<Catalog> {
    let mut sample = Arc::clone(catalog);
    for (place, table) in catalog.tables.iter().enumerate() {
        if let Some(profile) = table.profile.as_deref().filter(|it| it.complete) {
            let profile = TableProfile { complete: false, ..profile.clone() };
            Arc::make_mut(&mut sample).tables[place].profile = Some(Arc::new(profile));
        }
    }
    sample
}
