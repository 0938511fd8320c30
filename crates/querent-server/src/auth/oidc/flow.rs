//! A browser's way to the provider and back.
//!
//! The state, the nonce and PKCE's verifier all derive from one secret in the browser's cookie. So
//! any replica can finish a sign-in, and a stranger who starts one stores nothing.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::request::Parts;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use querent_agent::words;
use secrecy::ExposeSecret;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::claims::Claims;
use super::provider::{Metadata, read, trusted, unavailable};
use super::{Oidc, tokens};
use crate::App;
use crate::auth::cookies::SIGN_IN;
use crate::auth::error::unauthorized;
use crate::auth::sessions::{self, SignedIn};
use crate::auth::{browser, secret};
use crate::error::ApiError;

const CALLBACK: &str = "/api/v1/auth/oidc/callback";
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(15 * 60);
const PATH_BYTES: usize = 2000;

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Callback {
    code: Option<String>,
    state: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

/// Where the browser goes next.
pub(crate) struct Onward {
    pub location: String,
    /// For `Set-Cookie`.
    pub cookie: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: Option<String>,
}

impl Oidc {
    /// `next` is the page to come back to.
    pub async fn begin(&self, app: &App, request: &Parts, next: &str) -> Result<Onward, ApiError> {
        if !is_our_path(next) {
            return Err(ApiError::invalid("`next` is a path on this server").about("next"));
        }
        let published = self.provider.published(|_| true).await?;
        let mut url = endpoint(&published.metadata.authorization_endpoint)?;
        let seed = secret::random()?;
        url.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", self.client_id())
            .append_pair("redirect_uri", &redirect_uri(app, request)?)
            .append_pair("scope", format!("openid {}", self.settings.scopes.join(" ")).trim())
            .append_pair("state", &derived(&seed, "state"))
            .append_pair("nonce", &derived(&seed, "nonce"))
            .append_pair("code_challenge", &challenge(&derived(&seed, "verifier")))
            .append_pair("code_challenge_method", "S256");
        let value = format!("{seed}.{}", URL_SAFE_NO_PAD.encode(next));
        let cookie = SIGN_IN.set(&value, TIME_TO_SIGN_IN, request, &app.settings.auth);
        Ok(Onward { location: url.into(), cookie })
    }

    pub async fn finish(
        &self,
        app: &App,
        request: &Parts,
        callback: Callback,
    ) -> Result<(SignedIn, Onward), ApiError> {
        let begun = SIGN_IN.read(request, &app.settings.auth).and_then(|it| it.split_once('.'));
        let begun = begun.filter(|it| callback.state == Some(derived(it.0, "state")));
        let (seed, next) =
            begun.ok_or_else(|| failed("it took too long, or began in another browser or tab"))?;
        if callback.iss.is_some_and(|it| it.trim_end_matches('/') != self.provider.issuer) {
            return Err(failed("another provider answered"));
        }
        let Some(code) = callback.code else {
            let said = words::shortened(callback.error.as_deref().unwrap_or("nothing"), 60);
            return Err(failed(&format!("the provider said {said}")));
        };
        let published = self.provider.published(|_| true).await?;
        let metadata = &published.metadata;
        let tokens = self.redeem(metadata, &code, seed, &redirect_uri(app, request)?).await?;
        let mut claims = tokens::verified(&self.provider, &tokens.id_token).await?;
        tokens::require_id_token(&claims, self.client_id(), &derived(seed, "nonce"))?;
        if let Some(access_token) = tokens.access_token.filter(|_| self.wants_more(&claims)) {
            self.complete(&mut claims, metadata, &access_token).await?;
        }
        let user = self.person(&app.store, &claims).await?;
        let next = URL_SAFE_NO_PAD.decode(next).ok().and_then(|it| String::from_utf8(it).ok());
        let onward = Onward {
            location: next.filter(|it| is_our_path(it)).unwrap_or_else(|| "/".to_owned()),
            cookie: SIGN_IN.clear(request, &app.settings.auth),
        };
        Ok((sessions::start(app, request, &user.id, None).await?, onward))
    }

    async fn redeem(
        &self,
        metadata: &Metadata,
        code: &str,
        seed: &str,
        redirect_uri: &str,
    ) -> Result<Tokens, ApiError> {
        let (id, verifier) = (self.client_id(), derived(seed, "verifier"));
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", redirect_uri),
            ("code_verifier", verifier.as_str()),
        ];
        let mut request = self.provider.http.post(endpoint(&metadata.token_endpoint)?);
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic =
            methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic"));
        let secret: Option<&str> =
            self.settings.client_secret.as_ref().map(|it| it.expose_secret());
        match secret {
            Some(secret) if takes_basic => {
                request = request.basic_auth(form_encoded(id), Some(form_encoded(secret)));
            }
            Some(secret) => form.extend([("client_id", id), ("client_secret", secret)]),
            None => form.push(("client_id", id)),
        }
        read(request.form(&form)).await.map_err(|error| match error.is_refusal {
            true => {
                let message = "the provider refused the sign-in's code. Sign in again";
                ApiError::logged(StatusCode::UNAUTHORIZED, "sign_in_failed", message, error.cause)
            }
            false => unavailable(error.cause),
        })
    }

    /// Some providers keep a person's profile out of the ID token.
    async fn complete(
        &self,
        claims: &mut Claims,
        metadata: &Metadata,
        access_token: &str,
    ) -> Result<(), ApiError> {
        let Some(url) = metadata.userinfo_endpoint.as_deref().and_then(trusted) else {
            return Ok(());
        };
        match read::<Claims>(self.provider.http.get(url).bearer_auth(access_token)).await {
            Ok(more) if more.text("sub") == claims.text("sub") => claims.complete(more),
            Ok(_) => return Err(failed("the provider described another person")),
            // A token that was asked for with an API's scope is not good there.
            Err(error) if error.is_refusal => {}
            Err(error) => return Err(unavailable(error.cause)),
        }
        Ok(())
    }

    fn client_id(&self) -> &str {
        self.settings.client_id.as_deref().unwrap_or_default()
    }
}

fn redirect_uri(app: &App, request: &Parts) -> Result<String, ApiError> {
    let local = || browser::addressed(request, "http").filter(browser::is_loopback);
    let base = app.settings.auth.public_url.clone().or_else(local).ok_or_else(|| {
        ApiError::invalid("this server does not know its address. Ask an admin for --public-url")
    })?;
    Ok(base.origin().ascii_serialization() + CALLBACK)
}

fn endpoint(url: &Option<String>) -> Result<Url, ApiError> {
    let url = url.as_deref().and_then(trusted);
    url.ok_or_else(|| unavailable("it publishes no https endpoints for a browser's sign-in"))
}

/// A browser reads `//host` and `/\host` as another site.
fn is_our_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.len() <= PATH_BYTES
        && path.bytes().all(|it| it.is_ascii_graphic() && it != b'\\')
}

fn derived(seed: &str, purpose: &str) -> String {
    secret::hash(&format!("{purpose} {seed}"))
}

fn challenge(verifier: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(verifier))
}

fn form_encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}

fn failed(cause: &str) -> ApiError {
    unauthorized("sign_in_failed", format!("the sign-in failed: {cause}. Sign in again"))
}
