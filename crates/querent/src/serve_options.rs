//! The options that only `querent serve` takes. Their doc comments are the help.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use querent_server::ServerSettings;

use crate::config::set;
use crate::exit::Failure;
use crate::options::{options, seconds, some_seconds, switch};

options! {
    ServeOptions, global: false;

    /// The address and port [default: 127.0.0.1:8484]
    #[arg(value_name = "ADDR", value_parser = address)]
    listen: SocketAddr = "QUERENT_LISTEN" in "Server",
    /// Seconds that the turns in flight get after a signal to stop [default: 25]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    drain_seconds: Duration = "QUERENT_DRAIN_SECONDS" in "Server",
    /// Seconds to wait for a client to send or to read [default: 30]
    #[arg(value_name = "SECONDS", value_parser = some_seconds)]
    client_timeout: Duration = "QUERENT_CLIENT_TIMEOUT" in "Server",
    /// Run jobs here too, and not only in `querent worker`: on or off [default: on]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    run_jobs: bool = "QUERENT_RUN_JOBS" in "Server",
}

impl ServeOptions {
    pub fn settings(self) -> Result<ServerSettings, Failure> {
        let mut settings = ServerSettings::default();
        set(&mut settings.listen, self.listen);
        set(&mut settings.drain, self.drain_seconds);
        set(&mut settings.client_timeout, self.client_timeout);
        set(&mut settings.runs_jobs, self.run_jobs);
        Ok(settings)
    }
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give an address and a port, such as 127.0.0.1:8484".to_owned())
}
