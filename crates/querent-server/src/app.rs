//! What every request shares, and the work that goes on between requests.

use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use querent_agent::jobs::Until;
use querent_agent::{CancellationToken, Error, Querent, TablePatterns};
use querent_store::{Store, StoreError};
use tokio_util::task::TaskTracker;

use crate::ServerSettings;
use crate::auth::Auth;
use crate::limits::Limits;
use crate::observe::{Observer, logged_notices};
use crate::transfers::Transfers;
use crate::turns::{self, Turns};

const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// Enough to tell a database to stop a query, or to save the last records.
const TIDYING_TIME: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub querent: Querent,
    pub settings: ServerSettings,
    pub(crate) store: Store,
    /// The operator's `--include-tables` and `--exclude-tables`, which hold for every caller.
    pub(crate) tables: TablePatterns,
    pub(crate) auth: Auth,
    pub(crate) limits: Limits,
    pub(crate) observer: Observer,
    pub(crate) turns: Turns,
    pub(crate) transfers: Transfers,
    /// No new work is taken after this.
    pub(crate) draining: CancellationToken,
    /// What is still running after this is cut short.
    pub(crate) stopping: CancellationToken,
    /// Connections and turns, which a shutdown waits for.
    pub(crate) in_flight: TaskTracker,
    /// Loops that end on `stopping`.
    pub(crate) chores: TaskTracker,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {address}: {cause}. Choose another --listen")]
    Listen { address: SocketAddr, cause: String },
    /// The settings make no sense together.
    #[error("{0}")]
    Settings(String),
    #[error(transparent)]
    Agent(#[from] Error),
}

impl From<StoreError> for StartError {
    fn from(error: StoreError) -> Self {
        Self::Agent(error.into())
    }
}

impl App {
    pub async fn new(
        querent: Querent,
        settings: ServerSettings,
        tables: TablePatterns,
    ) -> Result<Self, StartError> {
        let store = querent.store().await?.clone();
        Ok(Self(Arc::new(Shared {
            auth: Auth::new(&settings, &store).await?,
            limits: Limits::new(&settings, querent.settings())?,
            observer: Observer::new(&settings)?,
            turns: Turns::default(),
            transfers: Transfers::default(),
            draining: CancellationToken::new(),
            stopping: CancellationToken::new(),
            in_flight: TaskTracker::new(),
            chores: TaskTracker::new(),
            querent,
            settings,
            store,
            tables,
        })))
    }

    /// A replica without the store's key would look healthy, and fail every question.
    pub async fn require_key(&self) -> Result<(), StartError> {
        match self.store.locked_secrets().await? {
            0 => Ok(()),
            _ => Err(StoreError::OtherKeyInUse(self.store.key_place()).into()),
        }
    }

    pub(crate) fn start_chores(&self) {
        self.chores.spawn(turns::announce(self.clone()));
        self.chores.spawn(crate::observe::run(self.clone()));
        self.chores.spawn(crate::auth::purge_removed_users(self.clone()));
        self.chores.spawn(self.clone().sweep_cache());
        if self.settings.runs_jobs {
            self.chores.spawn(self.clone().run_jobs());
        }
    }

    /// Lets the work in flight end, for as long as the settings allow, then saves what is unsaved.
    pub(crate) async fn shut_down(&self) {
        self.draining.cancel();
        self.in_flight.close();
        let is_drained = tokio::time::timeout(self.settings.drain, self.in_flight.wait()).await;
        self.stopping.cancel();
        if is_drained.is_err() {
            tracing::warn!(
                "turns were still running at the end of --drain-seconds, and are stopped"
            );
            let _ = tokio::time::timeout(TIDYING_TIME, self.in_flight.wait()).await;
        }
        self.chores.close();
        let tidying = async {
            self.chores.wait().await;
            self.observer.flush(self).await;
        };
        let _ = tokio::time::timeout(TIDYING_TIME, tidying).await;
    }

    async fn sweep_cache(self) {
        let sweeps = async {
            loop {
                if let Err(error) = self.querent.sources().sweep().await {
                    tracing::warn!(%error, "what removed sources left was not cleared away");
                }
                tokio::time::sleep(SWEEP_EVERY).await;
            }
        };
        self.stopping.run_until_cancelled(sweeps).await;
    }

    async fn run_jobs(self) {
        let events = logged_notices();
        let work = self.querent.work(None, Until::Cancelled, &events, &self.stopping);
        if let Err(error) = work.await {
            tracing::error!(%error, "this process runs no more jobs");
        }
    }
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}
