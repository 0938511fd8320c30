//! Who a request is from, and whether it may come in.

mod browser;
mod cookies;
mod credentials;
mod error;
mod gate;
mod keys;
pub(crate) mod oidc;
mod open_webui;
mod passwords;
mod recent;
mod rules;
mod secret;
pub(crate) mod sessions;
mod users;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use querent_store::Store;
pub use url::Url;

pub(crate) use browser::is_loopback;
pub use error::AccountError;
pub(crate) use error::unauthenticated;
pub(crate) use gate::{gate, identify};
pub use keys::{CreatedKey, KeySummary, NewKey};
use oidc::Oidc;
pub use oidc::OidcSettings;
use recent::Recent;
pub use users::{Accounts, NewUser, UserEdit, UserSummary};

use crate::error::ApiError;
use crate::identity::Identity;
use crate::{App, ServerSettings, StartError};

const PURGE_EVERY: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct AuthSettings {
    /// Where people reach the server, when that is through a proxy.
    pub public_url: Option<Url>,
    /// How long a browser stays signed in.
    pub session: Duration,
    pub oidc: OidcSettings,
}

impl Default for AuthSettings {
    fn default() -> Self {
        let session = Duration::from_secs(12 * 3600);
        Self { public_url: None, session, oidc: OidcSettings::default() }
    }
}

pub(crate) struct Auth {
    pub oidc: Option<Oidc>,
    /// It is never unset, so a server whose users are gone does not fall open.
    is_closed: AtomicBool,
    has_users: Recent<bool>,
    /// By what proved them.
    identities: Recent<Identity>,
}

impl Auth {
    pub async fn new(settings: &ServerSettings, store: &Store) -> Result<Self, StartError> {
        let public_url = settings.auth.public_url.as_ref();
        if public_url.is_some_and(|it| !is_origin(it)) {
            let rule = "--public-url is a scheme and a host with no path, such as \
                 https://querent.example.com";
            return Err(StartError::Settings(rule.to_owned()));
        }
        let is_local = settings.listen.ip().to_canonical().is_loopback();
        let oidc = Oidc::new(&settings.auth.oidc, is_local || public_url.is_some())?;
        let is_closed = oidc.is_some() || store.has_users().await?;
        let reached_at = (public_url.map(Url::to_string))
            .or_else(|| (!is_local).then(|| settings.listen.ip().to_string()));
        if let Some(address) = reached_at.filter(|_| !is_closed) {
            return Err(StartError::Settings(format!(
                "other machines can reach {address}, so it needs authentication, and there is no \
                 user. Make the first admin with `querent user add NAME`, or give --oidc-issuer"
            )));
        }
        Ok(Self {
            oidc,
            is_closed: is_closed.into(),
            has_users: Recent::default(),
            identities: Recent::default(),
        })
    }

    /// Whether anyone on this machine is the operator.
    pub async fn is_open(&self, store: &Store) -> Result<bool, ApiError> {
        let read = || async { store.has_users().await.map_err(ApiError::from) };
        if !self.is_closed.load(Ordering::Relaxed) && self.has_users.get("", read).await? {
            self.is_closed.store(true, Ordering::Relaxed);
        }
        Ok(!self.is_closed.load(Ordering::Relaxed))
    }
}

fn is_origin(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.as_str().trim_end_matches('/') == url.origin().ascii_serialization()
}

pub(crate) async fn purge_removed_users(app: App) {
    let purging = async {
        loop {
            let outcome = async { Accounts::of(&app.querent).await?.purge_again().await };
            if let Err(error) = outcome.await {
                tracing::warn!(%error, "removed users were not purged");
            }
            tokio::time::sleep(PURGE_EVERY).await;
        }
    };
    let _: Option<()> = app.stopping.run_until_cancelled(purging).await;
}
