//! How long to wait before sending a request again.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;

/// Beyond this, someone waiting for an answer would rather be told.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(16);

/// Doubles each time. Up to a quarter is added, so that parallel requests drift apart.
pub(super) fn backoff(retries_so_far: u32) -> Duration {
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
