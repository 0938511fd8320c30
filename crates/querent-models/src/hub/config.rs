//! Which hub to ask, and how long to keep asking.

use std::time::Duration;

use secrecy::SecretString;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";

#[derive(Clone, Debug)]
pub struct HubConfig {
    pub endpoint: String,
    /// Sent to the endpoint's origin alone.
    pub token: Option<SecretString>,
    /// Refuse to download.
    pub offline: bool,
}

impl HubConfig {
    /// Reads `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE`. An empty variable counts as unset.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    /// As [`Self::from_env`], with `lookup` in place of the environment.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| {
            lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.to_owned()),
            token: variable("HF_TOKEN").map(SecretString::from),
            offline: variable("HF_HUB_OFFLINE").is_some_and(|value| {
                matches!(value.to_ascii_lowercase().as_str(), "1" | "on" | "true" | "yes")
            }),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// How long a server may send nothing. Default: 60 s.
    pub silence: Duration,
    /// Tries in a row that may bring no new byte. Default: 5.
    pub attempts: u32,
    /// Doubles with each retry. Default: 0.5 s.
    pub first_pause: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            silence: Duration::from_secs(60),
            attempts: 5,
            first_pause: Duration::from_millis(500),
        }
    }
}
