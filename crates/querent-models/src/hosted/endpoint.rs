//! Where requests go, with which credentials, and how that place is named in messages.

use std::net::IpAddr;

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Url};
use secrecy::ExposeSecret;

use super::redact::Redactor;
use super::{Api, HostedConfig, HostedError, Purpose, anthropic};
use crate::http::{client_builder, root_cause};

const CHAT_ROUTE: &str = "/chat/completions";

pub(super) struct Endpoint {
    pub api: Api,
    pub model: String,
    pub has_key: bool,
    /// Whether this is OpenAI's or Anthropic's own server.
    pub is_vendor: bool,
    url: Url,
    headers: HeaderMap,
    client: Client,
    redactor: Redactor,
}

impl Endpoint {
    pub fn new(config: &HostedConfig, purpose: Purpose) -> Result<Self, HostedError> {
        let api = config.api;
        let default = api.default_base_url();
        let url = request_url(api, purpose, config.base_url.as_deref().unwrap_or(default))?;
        let model = config.model.trim().to_owned();
        if model.is_empty() {
            return Err(HostedError::MissingModel);
        }

        let key = config.api_key.as_ref().map(|key| key.expose_secret().trim());
        let key = key.filter(|key| !key.is_empty());
        let is_vendor =
            api != Api::Ollama && url.host() == request_url(api, purpose, default)?.host();
        if is_vendor && key.is_none() {
            return Err(HostedError::MissingKey { api, url: without_secrets(&url) });
        }

        let headers = headers(api, key)?;
        let client = client(&url)?;
        let redactor = redactor(&client, &url, key);
        Ok(Self { api, model, has_key: key.is_some(), is_vendor, url, headers, client, redactor })
    }

    pub fn post(&self) -> RequestBuilder {
        self.client.post(self.url.clone()).headers(self.headers.clone())
    }

    pub fn shown_url(&self) -> String {
        without_secrets(&self.url)
    }

    pub fn shown_redirect(&self, location: Option<&str>) -> String {
        match location.and_then(|location| self.url.join(location).ok()) {
            Some(url) => self.quote(&without_secrets(&url)),
            None => "another address".to_owned(),
        }
    }

    pub fn quote(&self, text: &str) -> String {
        self.redactor.quote(text)
    }

    pub fn quote_error(&self, error: reqwest::Error) -> String {
        self.quote(&root_cause(error))
    }
}

fn request_url(api: Api, purpose: Purpose, base_url: &str) -> Result<Url, HostedError> {
    let base_url = base_url.trim();
    let lower_case = base_url.to_ascii_lowercase();
    if !lower_case.starts_with("http://") && !lower_case.starts_with("https://") {
        let reason = "it does not start with http:// or https://".to_owned();
        return Err(HostedError::BadUrl { reason });
    }
    let mut url =
        Url::parse(base_url).map_err(|error| HostedError::BadUrl { reason: error.to_string() })?;

    let route = match (purpose, api) {
        (Purpose::Embedding, _) => "/embeddings",
        (Purpose::Chat, Api::Anthropic) => "/messages",
        (Purpose::Chat, Api::OpenAi | Api::Ollama) => CHAT_ROUTE,
    };
    let path = url.path().trim_end_matches('/');
    // OpenAI-compatible servers have paths of their own, such as Gemini's /v1beta/openai.
    let has_version = path.ends_with("/v1") || (api == Api::OpenAi && !path.is_empty());
    let path = if path.ends_with(route) {
        path.to_owned()
    } else if let Some(base) = path.strip_suffix(CHAT_ROUTE) {
        format!("{base}{route}")
    } else if has_version {
        format!("{path}{route}")
    } else {
        format!("{path}/v1{route}")
    };
    url.set_path(&path);
    Ok(url)
}

fn headers(api: Api, key: Option<&str>) -> Result<HeaderMap, HostedError> {
    let mut headers = HeaderMap::new();
    if api == Api::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
    }
    let Some(key) = key else { return Ok(headers) };
    if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(HostedError::MalformedKey { api });
    }
    let (name, value) = match api {
        Api::Anthropic => (HeaderName::from_static("x-api-key"), key.to_owned()),
        Api::OpenAi | Api::Ollama => (AUTHORIZATION, format!("Bearer {key}")),
    };
    let mut value = HeaderValue::try_from(value).map_err(|_| HostedError::MalformedKey { api })?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(headers)
}

fn client(url: &Url) -> Result<Client, HostedError> {
    // reqwest would carry x-api-key along to another host.
    let mut builder = client_builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            // A local server must work on a system without CA certificates.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| HostedError::Setup { detail: root_cause(error) })
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Knows each secret in every spelling that the server sees.
fn redactor(client: &Client, url: &Url, key: Option<&str>) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.hide(key.unwrap_or_default());

    let pairs = url.query().unwrap_or_default().split('&');
    let values = pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
    for secret in values.chain([url.username(), url.password().unwrap_or_default()]) {
        redactor.hide(secret);
        redactor.hide(&percent_decode(secret));
    }

    // reqwest turns credentials in the URL into a header.
    if let Ok(request) = client.post(url.clone()).build()
        && let Some(Ok(basic)) = request.headers().get(AUTHORIZATION).map(HeaderValue::to_str)
    {
        redactor.hide(basic.trim_start_matches("Basic "));
    }
    redactor
}

fn percent_decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.split_at_checked(2).map(|(digits, rest)| (hex::decode(digits), rest)) {
            Some((Ok(byte), rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            _ => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn without_secrets(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
