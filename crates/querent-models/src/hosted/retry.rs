//! Whether to send a request again, and how long to wait first.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;

use super::HostedError;
use super::endpoint::Endpoint;
use super::exchange::Failure;
use super::rejection::Cause;
use crate::{Progress, Reporter};

/// Beyond this, someone waiting for an answer would rather be told.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(16);

/// Those of one request.
pub(super) struct Retries<'a> {
    endpoint: &'a Endpoint,
    report: &'a Reporter,
    made: u32,
    most: u32,
}

impl<'a> Retries<'a> {
    pub fn new(endpoint: &'a Endpoint, most: u32, report: &'a Reporter) -> Self {
        Self { endpoint, report, made: 0, most }
    }

    /// Returns when it is time to send again, or gives the failure back.
    pub async fn wait(&mut self, failure: Failure, has_answered: bool) -> Result<(), Failure> {
        let Some(trouble) = passing_trouble(&failure, has_answered) else { return Err(failure) };
        let wait = self.bearable_wait(&failure)?.unwrap_or_else(|| backoff(self.made));
        if self.made == self.most {
            return Err(failure);
        }
        self.made += 1;
        (self.report)(Progress::Notice(format!(
            "{trouble}. Trying again in {:.1} s (retry {} of {}).",
            wait.as_secs_f64(),
            self.made,
            self.most
        )));
        tokio::time::sleep(wait).await;
        Ok(())
    }

    fn bearable_wait(&self, failure: &Failure) -> Result<Option<Duration>, HostedError> {
        let Failure::Rejected(rejection) = failure else { return Ok(None) };
        match rejection.retry_after {
            Some(wait) if wait > LONGEST_WAIT => Err(HostedError::WaitTooLong {
                url: self.endpoint.shown_url(),
                wait,
                detail: rejection.detail(self.endpoint),
            }),
            wait => Ok(wait),
        }
    }
}

/// Names a failure that is worth a retry. A timeout is not: the user set it as the limit.
fn passing_trouble(failure: &Failure, has_answered: bool) -> Option<&'static str> {
    match failure {
        Failure::Rejected(rejection) => match rejection.cause() {
            Cause::RateLimit => Some("The rate limit was reached"),
            Cause::Server => Some("The model server failed"),
            _ => None,
        },
        Failure::Error(HostedError::Interrupted { .. }) => Some("The reply broke off"),
        // A server that has answered may be restarting. One that never has is likely absent.
        Failure::Error(HostedError::Unreachable { .. }) if has_answered => {
            Some("The model server cannot be reached")
        }
        Failure::Error(_) => None,
    }
}

/// Doubles each time. Up to a quarter is added, so that parallel requests drift apart.
fn backoff(retries_so_far: u32) -> Duration {
    let wait = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(retries_so_far));
    let jitter = (RandomState::new().hash_one(retries_so_far) % 250) as f64 / 1000.0;
    wait.min(LONGEST_BACKOFF).mul_f64(1.0 + jitter)
}

pub(super) fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    if let Some(wait) = header("retry-after-ms").and_then(seconds) {
        return Some(wait / 1000);
    }
    let value = header("retry-after")?;
    seconds(value).or_else(|| {
        // The server's own date is immune to a wrong clock here.
        let now = header("date").and_then(http_date).unwrap_or_else(Timestamp::now);
        Duration::try_from(http_date(value)?.duration_since(now)).ok()
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

fn http_date(text: &str) -> Option<Timestamp> {
    DateTimeParser::new().parse_timestamp(text).ok()
}
