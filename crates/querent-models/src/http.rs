//! The HTTP settings that hosted models and downloads share.

use std::time::Duration;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) fn client_builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("querent/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
}
