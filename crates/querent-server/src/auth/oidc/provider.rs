//! What the provider publishes: its endpoints, and the keys that it signs with.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use crate::StartError;
use crate::auth::browser::is_loopback;
use crate::error::ApiError;

const TIMEOUT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 1 << 20;
/// How long a key that was withdrawn can go on working.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// The same while the provider is down, and how often it is then tried.
const USABLE_FOR: Duration = Duration::from_secs(12 * 3600);
const RETRY_EVERY: Duration = Duration::from_secs(30);
/// However many tokens name a key that is unknown.
const LEAST_INTERVAL: Duration = Duration::from_secs(1);

pub struct Provider {
    /// With no slash at its end.
    pub issuer: String,
    pub http: Client,
    published: Mutex<Option<Arc<Published>>>,
    /// When the last fetch began. It is held during one.
    fetching: tokio::sync::Mutex<Option<Instant>>,
}

pub struct Published {
    pub metadata: Metadata,
    keys: Vec<(Option<String>, DecodingKey)>,
    fetched_at: Instant,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub issuer: String,
    jwks_uri: String,
    pub authorization_endpoint: Option<String>,
    pub token_endpoint: Option<String>,
    pub userinfo_endpoint: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Provider {
    pub fn new(issuer: &str) -> Result<Self, StartError> {
        let url = trusted(issuer).ok_or_else(|| {
            StartError::Settings("--oidc-issuer is an https URL, or an http one on loopback".into())
        })?;
        let http = Client::builder().timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none());
        let http = if is_loopback(&url) { http.no_proxy() } else { http };
        let http = http.build().map_err(|error| {
            StartError::Settings(format!("cannot make a client for --oidc-issuer: {error}"))
        })?;
        let issuer = issuer.trim_end_matches('/').to_owned();
        Ok(Self { issuer, http, published: Mutex::default(), fetching: Default::default() })
    }

    /// Fetched anew when it is old, or when it does not suit, as after a rotation of keys.
    pub async fn published(
        &self,
        suits: impl Fn(&Published) -> bool,
    ) -> Result<Arc<Published>, ApiError> {
        let asked_at = Instant::now();
        match self.known().filter(|it| suits(it)) {
            Some(known) if known.fetched_at.elapsed() < FRESH_FOR => return Ok(known),
            Some(_) => {
                if let Ok(mut last) = self.fetching.try_lock()
                    && last.is_none_or(|it| it.elapsed() > RETRY_EVERY)
                {
                    self.refresh(&mut last).await;
                }
            }
            None => {
                let mut last = self.fetching.lock().await;
                if last.is_none_or(|it| it < asked_at) {
                    tokio::time::sleep_until(last.map_or(asked_at, |it| it + LEAST_INTERVAL)).await;
                    self.refresh(&mut last).await;
                }
            }
        }
        self.known().ok_or_else(|| unavailable("its keys could not be fetched"))
    }

    fn known(&self) -> Option<Arc<Published>> {
        let known = self.published.lock().unwrap_or_else(PoisonError::into_inner).clone();
        known.filter(|it| it.fetched_at.elapsed() < USABLE_FOR)
    }

    async fn refresh(&self, last: &mut Option<Instant>) {
        *last = Some(Instant::now());
        match self.fetch().await {
            Ok(published) => {
                *self.published.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some(Arc::new(published));
            }
            Err(cause) => tracing::warn!(%cause, "the identity provider's keys were not fetched"),
        }
    }

    async fn fetch(&self) -> Result<Published, String> {
        let discovery = format!("{}/.well-known/openid-configuration", self.issuer);
        let metadata: Metadata = read(self.http.get(discovery)).await.map_err(|it| it.cause)?;
        if metadata.issuer.trim_end_matches('/') != self.issuer {
            return Err(format!("it calls itself {}, and --oidc-issuer must", metadata.issuer));
        }
        let url = trusted(&metadata.jwks_uri).ok_or("its jwks_uri is not an https URL")?;
        let set: KeySet = read(self.http.get(url)).await.map_err(|it| it.cause)?;
        // One key of a kind that is unknown here must not spoil the others.
        let usable = |key: Value| {
            let key: Jwk = serde_json::from_value(key).ok()?;
            let signs = matches!(key.common.public_key_use, None | Some(PublicKeyUse::Signature));
            DecodingKey::from_jwk(&key).ok().filter(|_| signs).map(|it| (key.common.key_id, it))
        };
        let keys = set.keys.into_iter().filter_map(usable).collect();
        Ok(Published { metadata, keys, fetched_at: Instant::now() })
    }
}

impl Published {
    pub fn key(&self, header: &Header) -> Option<&DecodingKey> {
        let is_named = |id: &Option<String>| header.kid.is_none() || *id == header.kid;
        let mut keys = self.keys.iter().filter(|it| is_named(&it.0)).map(|it| &it.1);
        keys.find(|it| it.family() == header.alg.family())
    }
}

pub struct Unanswered {
    /// It said no, as opposed to failing.
    pub is_refusal: bool,
    /// For the log. It holds no token.
    pub cause: String,
}

pub async fn read<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Unanswered> {
    let failed = |cause: String| Unanswered { is_refusal: false, cause };
    let broken = |error: reqwest::Error| failed(format!("{error:?}"));
    let mut response = request.header("accept", "application/json").send().await.map_err(broken)?;
    let (status, path, mut body) = (response.status(), response.url().path().to_owned(), vec![]);
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_BYTES {
            return Err(failed(format!("{path} gave more than {MOST_BYTES} bytes")));
        }
    }
    if !status.is_success() {
        let said: Value = serde_json::from_slice(&body).unwrap_or_default();
        let cause =
            format!("{path} gave {status}: {} {}", said["error"], said["error_description"]);
        let is_refusal = status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS;
        return Err(Unanswered { is_refusal, cause });
    }
    serde_json::from_slice(&body).map_err(|_| failed(format!("{path} gave unexpected content")))
}

/// An address that nobody on the way can answer for.
pub fn trusted(url: &str) -> Option<Url> {
    let is_safe = |it: &Url| it.scheme() == "https" || (it.scheme() == "http" && is_loopback(it));
    Url::parse(url).ok().filter(is_safe)
}

pub fn unavailable(cause: impl Display) -> ApiError {
    let message = "the identity provider cannot be used just now";
    ApiError::logged(StatusCode::SERVICE_UNAVAILABLE, "provider_unavailable", message, cause)
}
