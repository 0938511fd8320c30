//! Opens connections for the pool, and checks them before each use.

use std::sync::Arc;

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use tiberius::error::Error;
use tiberius::{Config, EncryptionLevel, SqlBrowser};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::errors;
use super::settings::Settings;
use crate::SourceError;
use crate::server::{AllowedHosts, GRACE, SslMode};

/// Boxed, as it holds a TLS session of some kilobytes.
pub(super) type Client = Box<tiberius::Client<Compat<TcpStream>>>;

/// The guard reads `"…"` as a name. A login's language could make `'2024-03-04'` the 3rd of April,
/// and a server's text size could cut long values short. In a deadlock the other side should win.
const SESSION: &str = "SET QUOTED_IDENTIFIER, ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, \
    CONCAT_NULL_YIELDS_NULL ON; SET IMPLICIT_TRANSACTIONS, NUMERIC_ROUNDABORT OFF; \
    SET DATEFORMAT ymd; SET TEXTSIZE 2147483647; SET DEADLOCK_PRIORITY LOW";

/// Runs a batch to its end, which is where the driver reports the server's errors.
pub(super) async fn execute(client: &mut Client, batch: &str) -> Result<(), Error> {
    client.simple_query(batch).await?.into_results().await.map(drop)
}

impl Manager for Settings {
    type Type = Client;
    type Error = SourceError;

    /// In a task of its own, since the login takes much of a stack in a debug build.
    async fn create(&self) -> Result<Client, SourceError> {
        let session = start_session(self.config.clone(), self.mode, self.confined_to.clone());
        let login = timeout(self.connect_timeout, session);
        match tokio::spawn(login).await.map_err(SourceError::driver)? {
            Ok(outcome) => outcome.map_err(|error| errors::at_login(&self.name, error)),
            Err(_) => Err(SourceError::silent(&self.name, self.connect_timeout)),
        }
    }

    async fn recycle(&self, client: &mut Client, _: &Metrics) -> RecycleResult<SourceError> {
        match timeout(GRACE, execute(client, "SELECT 1")).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection has ended")),
        }
    }
}

async fn start_session(
    mut config: Config,
    mode: SslMode,
    confined_to: Option<Arc<AllowedHosts>>,
) -> Result<Client, Error> {
    let mut outcome = log_in(&config).await;
    if mode == SslMode::Prefer && outcome.as_ref().is_err_and(errors::is_lack_of_tls) {
        config.encryption(EncryptionLevel::NotSupported);
        outcome = log_in(&config).await;
    }
    // Azure's gateways and availability groups send the client on to another server.
    if let Err(Error::Routing { host, port }) = &outcome {
        let host = host.split('\\').next().unwrap_or(host).to_owned();
        if confined_to.is_some_and(|it| !it.allow(&host, *port)) {
            let message = format!("it redirects to {host}:{port}, which no admin has allowed");
            return Err(Error::Io { kind: std::io::ErrorKind::PermissionDenied, message });
        }
        let socket = TcpStream::connect((host.as_str(), *port)).await?;
        socket.set_nodelay(true)?;
        config.host(host);
        outcome = shake_hands(config, socket).await;
    }
    let mut client = outcome?;
    execute(&mut client, SESSION).await?;
    Ok(client)
}

async fn log_in(config: &Config) -> Result<Client, Error> {
    shake_hands(config.clone(), TcpStream::connect_named(config).await?).await
}

/// The driver's future is so large that its copies in each caller would overflow the stack.
async fn shake_hands(config: Config, socket: TcpStream) -> Result<Client, Error> {
    Box::pin(tiberius::Client::connect(config, socket.compat_write())).await.map(Box::new)
}
