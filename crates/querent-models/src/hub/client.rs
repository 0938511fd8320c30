//! Requests about one repository: the token, redirects, and which failures are worth a retry.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Response, Url, redirect};
use secrecy::ExposeSecret;

use super::{HubConfig, HubError, Patience, Repo};
use crate::http::{client_builder, root_cause};

const MAX_REDIRECTS: usize = 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) struct Client {
    http: reqwest::Client,
    endpoint: Url,
    authorization: Option<HeaderValue>,
    patience: Patience,
    pub(super) repo: Repo,
}

/// Why one try failed.
pub(super) enum Failure {
    Transient { detail: String, retry_after: Option<Duration> },
    Final(HubError),
}

impl Failure {
    pub fn transient(detail: impl Into<String>) -> Self {
        Self::Transient { detail: detail.into(), retry_after: None }
    }
}

impl From<HubError> for Failure {
    fn from(error: HubError) -> Self {
        Self::Final(error)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::transient("the server went silent");
        }
        Self::transient(root_cause(error))
    }
}

impl Client {
    pub fn new(config: &HubConfig, patience: Patience, repo: Repo) -> Result<Self, HubError> {
        let endpoint = Url::parse(&config.endpoint)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(HubError::BadEndpoint)?;
        let authorization = match &config.token {
            Some(token) => {
                let mut value = HeaderValue::try_from(format!("Bearer {}", token.expose_secret()))
                    .map_err(|_| HubError::BadToken)?;
                value.set_sensitive(true);
                Some(value)
            }
            None => None,
        };
        let http = client_builder()
            .redirect(redirect::Policy::none())
            .read_timeout(patience.silence)
            .build()
            .map_err(|error| HubError::NoClient { detail: root_cause(error) })?;
        Ok(Self { http, endpoint, authorization, patience, repo })
    }

    /// The endpoint for messages, without any password that it holds.
    pub(super) fn hub(&self) -> String {
        self.endpoint.origin().ascii_serialization()
    }

    pub(super) fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    pub(super) fn bad_answer(&self, detail: impl Into<String>) -> HubError {
        HubError::BadAnswer { hub: self.hub(), what: self.repo.to_string(), detail: detail.into() }
    }

    /// Follows redirects itself, so that each hop's origin decides whether the token goes along.
    pub(super) async fn get(&self, mut url: Url, offset: u64) -> Result<Response, Failure> {
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.http.get(url.clone());
            if let Some(authorization) = &self.authorization
                && url.origin() == self.endpoint.origin()
            {
                request = request.header(AUTHORIZATION, authorization.clone());
            }
            if offset > 0 {
                request = request.header(RANGE, format!("bytes={offset}-"));
            }
            let response = request.send().await?;
            if !response.status().is_redirection() {
                return self.accept(response);
            }
            url = response
                .headers()
                .get(LOCATION)
                .and_then(|location| url.join(location.to_str().ok()?).ok())
                .ok_or_else(|| self.bad_answer("a redirect that leads nowhere"))?;
        }
        Err(self.bad_answer("too many redirects").into())
    }

    fn accept(&self, response: Response) -> Result<Response, Failure> {
        match response.status().as_u16() {
            200 | 206 => Ok(response),
            status @ (401 | 403 | 404) => {
                Err(HubError::Refused { hub: self.hub(), repo: self.repo.to_string(), status }
                    .into())
            }
            status @ (408 | 429 | 500..) => Err(Failure::Transient {
                detail: format!("HTTP {status}"),
                retry_after: response
                    .headers()
                    .get(RETRY_AFTER)
                    .and_then(|seconds| seconds.to_str().ok()?.parse().ok())
                    .map(Duration::from_secs),
            }),
            status => Err(self.bad_answer(format!("HTTP {status}")).into()),
        }
    }

    /// Pauses before another try, or gives up. `failures` counts this one.
    pub(super) async fn recover(
        &self,
        failure: Failure,
        failures: u32,
        what: &str,
    ) -> Result<(), HubError> {
        match failure {
            Failure::Final(error) => Err(error),
            Failure::Transient { detail, .. } if failures >= self.patience.attempts => {
                Err(HubError::Unreachable { hub: self.hub(), what: what.to_owned(), detail })
            }
            Failure::Transient { retry_after, .. } => {
                let doubling = 2_u32.saturating_pow(failures.saturating_sub(1));
                let backoff = self.patience.first_pause.saturating_mul(doubling);
                tokio::time::sleep(retry_after.unwrap_or(backoff).min(LONGEST_PAUSE)).await;
                Ok(())
            }
        }
    }
}
