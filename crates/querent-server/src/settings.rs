//! Every choice and limit of the server, with its default.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use crate::auth::AuthSettings;
use crate::limits::LimitSettings;
use crate::observe::ObserveSettings;

#[derive(Clone)]
pub struct ServerSettings {
    pub listen: SocketAddr,
    /// How long the turns in flight may go on after a signal to stop.
    pub drain: Duration,
    /// The longest wait for a client to send or to read.
    pub client_timeout: Duration,
    /// Whether this process runs jobs, or leaves them to workers.
    pub runs_jobs: bool,
    pub auth: AuthSettings,
    pub limits: LimitSettings,
    pub observe: ObserveSettings,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8484).into(),
            drain: Duration::from_secs(25),
            client_timeout: Duration::from_secs(30),
            runs_jobs: true,
            auth: AuthSettings::default(),
            limits: LimitSettings::default(),
            observe: ObserveSettings::default(),
        }
    }
}
