//! An open database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use querent_sources::export::Writer;
use querent_sources::files::Report;
use querent_sources::{Opened, Options, Source, is_url, paths_in};
use querent_sql::Dialect;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::catalogs::Catalogs;
use crate::file_stamps::FileStamps;
use crate::recall::LastWhole;
use crate::retrieval::Indexes;
use crate::sources::{Registration, Restriction, Scopes};
use crate::threads::{Permits, locked};
use crate::triage::WordVectors;
use crate::view::View;
use crate::{Caller, Error, Event, Events, Settings, knowledge};

pub struct Database {
    pub(crate) source: Arc<dyn Source>,
    /// The policies that `source` obeys, and the source without them.
    pub(crate) restricted: Option<(Arc<Restriction>, Arc<dyn Source>)>,
    /// What importing its files decided.
    pub(crate) report: Option<Report>,
    /// The files and folders that it was opened from.
    paths: Vec<PathBuf>,
    stamps: std::sync::Mutex<FileStamps>,
    /// Present when it was opened as a registered source.
    pub(crate) registration: Option<Registration>,
    pub(crate) scopes: Scopes,
    pub(crate) catalogs: Catalogs,
    pub(crate) permits: Permits,
    pub(crate) word_vectors: WordVectors,
    pub(crate) knowledge: knowledge::Cache,
    /// In place of the one that the settings name.
    pub(crate) knowledge_folder: Option<Option<PathBuf>>,
    pub(crate) indexes: Indexes,
    pub(crate) last_whole: LastWhole,
}

impl Database {
    pub(crate) async fn open(
        location: &str,
        options: &Options,
        scopes: Scopes,
        events: &Events,
        cancel: &CancellationToken,
    ) -> Result<Self, Error> {
        events.send(Event::Opening);
        let paths = if is_url(location) { Vec::new() } else { paths_in(location) };
        let stamps = FileStamps::of(paths.clone()).into();
        let Opened { source, report } = querent_sources::open(location, options, cancel).await?;
        if let Some(Report { is_new, lines, doubts }) = &report {
            let news = lines.iter().filter(|_| *is_new);
            news.chain(doubts).for_each(|line| events.send(Event::Notice(line.clone())));
        }
        Ok(Self { report, paths, stamps, ..Self::of(source, scopes) })
    }

    fn of(source: Arc<dyn Source>, scopes: Scopes) -> Self {
        Self {
            source,
            restricted: None,
            report: None,
            paths: Vec::new(),
            stamps: FileStamps::of(Vec::new()).into(),
            registration: None,
            scopes,
            catalogs: Catalogs::default(),
            permits: Permits::default(),
            word_vectors: WordVectors::default(),
            knowledge: Mutex::default(),
            knowledge_folder: None,
            indexes: Indexes::default(),
            last_whole: LastWhole::default(),
        }
    }

    /// A served database as these policies show it. It shares no cache with this one, has no
    /// import's report, which quotes values, and does not record its tables as the source's.
    pub(crate) fn under(&self, restriction: &Arc<Restriction>, settings: &Settings) -> Self {
        let (whole, functions) = (Arc::clone(&self.source), settings.allowed_functions.clone());
        let source = querent_sources::restricted(whole, restriction.rules.clone(), functions);
        Self {
            restricted: Some((Arc::clone(restriction), Arc::clone(&self.source))),
            paths: self.paths.clone(),
            knowledge_folder: self.knowledge_folder.clone(),
            ..Self::of(source, self.scopes.for_another_view())
        }
    }

    /// Whether its files have changed in a way that it will not see until it is opened again.
    pub fn is_outdated(&self) -> bool {
        let follows_writes = self.dialect() == Dialect::Sqlite && self.report.is_none();
        locked(&self.stamps).are_outdated(follows_writes)
    }

    /// Of the policies that it obeys.
    pub(crate) fn fingerprint(&self) -> Option<String> {
        self.restricted.as_ref().map(|it| it.0.fingerprint.clone())
    }

    /// Readings of its files that could be wrong.
    pub(crate) fn doubts(&self) -> impl Iterator<Item = String> {
        self.report.iter().flat_map(|it| it.doubts.clone())
    }

    /// Fails now for what would fail after the query, and for a file that the source is made of.
    pub(crate) fn check_output(&self, path: &Path) -> Result<(), Error> {
        let existing = path.canonicalize().ok();
        let is_own = |own: PathBuf| {
            existing.as_ref().is_some_and(|it| *it == own || it.parent() == Some(&own))
        };
        if self.paths.iter().filter_map(|it| it.canonicalize().ok()).any(is_own) {
            return Err(Error::OutputIsSource(path.to_owned()));
        }
        Writer::create(path).map(drop).map_err(Error::Output)
    }

    /// The same from any folder, and without a password.
    pub fn location(&self) -> &str {
        &self.scopes.location
    }

    /// Reads this folder of knowledge files, or none, in place of the one that the settings name.
    pub fn use_knowledge(&mut self, folder: Option<PathBuf>) {
        self.knowledge_folder = Some(folder);
        self.knowledge.get_mut().clear();
    }

    pub fn dialect(&self) -> Dialect {
        self.source.dialect()
    }

    pub(crate) fn view<'a>(
        &'a self,
        caller: &'a Caller,
        settings: &'a Settings,
        events: &'a Events,
        cancel: &'a CancellationToken,
    ) -> View<'a> {
        View { database: self, caller, settings, events, cancel }
    }
}
