//! Connecting as libpq would: the URL, then the PG* variables, then the password file.

use std::fmt;
use std::time::Duration;

use secrecy::ExposeSecret;
use tokio::task::AbortHandle;
use tokio_postgres::config::{self, ChannelBinding, TargetSessionAttrs};
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::environment::{self, PORT, variable};
use super::password_file;
use crate::SourceError;
use crate::server::{Address, GRACE, SslMode, TlsSettings, root_cause};

const PARAMETERS: &str = "host, port, sslmode, sslrootcert, sslcert, sslkey, connect_timeout, \
    application_name, options, passfile, channel_binding and target_session_attrs";

#[derive(Clone)]
pub struct Connector {
    address: Address,
    /// One for each host, to be tried in turn.
    configs: Vec<Config>,
    tls: MakeRustlsConnect,
    patience: Duration,
    /// Set in each transaction, since a pooler may refuse it at the login.
    pub(super) time_zone: Option<String>,
}

impl Connector {
    pub fn new(url: &str) -> Result<Self, SourceError> {
        match Address::parse(url)? {
            address if address.dialect == querent_sql::Dialect::Postgres => Self::of(address),
            _ => Err(SourceError::Url("it must start with postgres://".to_owned())),
        }
    }

    pub(crate) fn of(mut address: Address) -> Result<Self, SourceError> {
        let is_free = address.confined_to.is_none();
        if is_free {
            environment::fill(&mut address)?;
        } else {
            address.database = address.database.take().or(address.user.clone());
            address.hosts.iter_mut().for_each(|(_, port)| *port = port.or(Some(PORT)));
        }
        let patience = address.take_connect_timeout()?;
        let tls = TlsSettings::take_from(&mut address)?;
        let mut shared = Config::new();
        shared.keepalives_idle(Duration::from_secs(60));
        shared.application_name(address.take("application_name").unwrap_or("querent".into()));
        address.user.as_ref().map(|it| shared.user(it));
        address.database.as_ref().map(|it| shared.dbname(it));
        address.take("options").map(|it| shared.options(it));
        choose_modes(&mut address, &mut shared)?;
        let file = address.take("passfile");
        address.no_other_parameters(PARAMETERS)?;

        let for_host = |(host, port): &(String, Option<u16>)| {
            let (mut config, port) = (shared.clone(), port.unwrap_or(PORT));
            config.host(host).port(port).ssl_mode(match tls.mode {
                _ if host.starts_with('/') => config::SslMode::Disable,
                SslMode::Disable => config::SslMode::Disable,
                SslMode::Prefer => config::SslMode::Prefer,
                _ => config::SslMode::Require,
            });
            let typed = address.password.as_ref().map(|it| it.expose_secret().to_owned());
            let stored = || password_file::look_up(file.as_deref(), host, port, &address);
            typed.or_else(|| is_free.then(stored)?).map(|it| config.password(it));
            config
        };
        let configs = address.hosts.iter().map(for_host).collect();
        let tls = MakeRustlsConnect::new(tls.client_config()?);
        let time_zone = variable("PGTZ").filter(|_| is_free);
        Ok(Self { address, configs, tls, patience, time_zone })
    }

    pub async fn connect(&self) -> Result<Client, SourceError> {
        Ok(self.open().await?.0)
    }

    /// With a handle that closes the socket at once, where dropping the client would read on.
    pub(super) async fn open(&self) -> Result<(Client, AbortHandle), SourceError> {
        let mut outcome = Err(SourceError::Url("it names no host".to_owned()));
        for config in &self.configs {
            outcome = self.open_host(config).await;
            if matches!(outcome, Ok(_) | Err(SourceError::Denied { .. })) {
                break;
            }
        }
        outcome
    }

    async fn open_host(&self, config: &Config) -> Result<(Client, AbortHandle), SourceError> {
        let attempts = async {
            match config.connect(self.tls.clone()).await {
                Err(error) if may_go_without_tls(config, &error) => {
                    let mut plain = config.clone();
                    plain.ssl_mode(config::SslMode::Disable);
                    plain.connect(self.tls.clone()).await.map_err(|_| error)
                }
                outcome => outcome,
            }
        };
        let silent = |_| SourceError::silent(self, self.patience);
        let outcome = tokio::time::timeout(self.patience, attempts).await.map_err(silent)?;
        let (client, connection) = outcome.map_err(|error| self.explain_refusal(&error))?;
        Ok((client, tokio::spawn(connection).abort_handle()))
    }

    /// Whether a server that says that it listens on `port` is reached with nothing in between.
    pub(super) fn is_direct(&self, port: Option<u16>) -> bool {
        self.address.hosts.iter().any(|(_, own)| *own == port)
    }

    /// Asks the server, on a second connection, to stop what the client is running.
    pub(super) async fn cancel(&self, client: &Client) {
        let token = client.cancel_token();
        let _ = tokio::time::timeout(GRACE, token.cancel_query(self.tls.clone())).await;
    }

    fn explain_refusal(&self, error: &tokio_postgres::Error) -> SourceError {
        let (address, cause) = (self.to_string(), root_cause(error));
        match error.as_db_error() {
            Some(reply) => SourceError::Denied { address, cause: reply.message().to_owned() },
            None if is_about_tls(error) => SourceError::Tls { address, cause },
            None if cause == "password missing" => {
                SourceError::Denied { address, cause: "it wants a password".to_owned() }
            }
            None => SourceError::Unreachable { address, cause },
        }
    }

    /// For an error on an open connection.
    pub fn explain(&self, error: tokio_postgres::Error) -> SourceError {
        let lost = |cause| SourceError::Lost { address: self.to_string(), cause };
        let Some(reply) = error.as_db_error() else { return lost(root_cause(&error)) };
        if reply.parsed_severity().is_some_and(|it| it != Severity::Error) {
            return lost(reply.message().to_owned());
        }
        let hint = match *reply.code() {
            SqlState::INSUFFICIENT_PRIVILEGE => {
                Some("Grant SELECT on it, or log in as another role")
            }
            _ => reply.hint().map(|it| it.trim_end_matches('.')),
        };
        let hint = hint.map(|it| format!(". {it}")).unwrap_or_default();
        SourceError::Query(format!("{}{hint}", reply.message()))
    }

    /// The search path may be among the options, and it decides what a name means.
    pub(super) fn identity(&self) -> String {
        format!("{self} {}", self.configs[0].get_options().unwrap_or_default())
    }
}

impl fmt::Display for Connector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(formatter)
    }
}

fn may_go_without_tls(config: &Config, error: &tokio_postgres::Error) -> bool {
    config.get_ssl_mode() == config::SslMode::Prefer
        && (is_about_tls(error)
            || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION))
}

/// The driver does not expose the kinds of its errors.
fn is_about_tls(error: &tokio_postgres::Error) -> bool {
    error.to_string().contains("TLS")
}

fn choose_modes(address: &mut Address, config: &mut Config) -> Result<(), SourceError> {
    let invalid = |rule: &str| Err(SourceError::Url(rule.to_owned()));
    config.channel_binding(match address.take("channel_binding").as_deref() {
        None | Some("prefer") => ChannelBinding::Prefer,
        Some("require") => ChannelBinding::Require,
        Some("disable") => ChannelBinding::Disable,
        Some(_) => return invalid("channel_binding must be disable, prefer or require"),
    });
    config.target_session_attrs(match address.take("target_session_attrs").as_deref() {
        None | Some("any" | "prefer-standby") => TargetSessionAttrs::Any,
        Some("read-write" | "primary") => TargetSessionAttrs::ReadWrite,
        Some("read-only" | "standby") => TargetSessionAttrs::ReadOnly,
        Some(_) => return invalid("target_session_attrs must be any, read-write or read-only"),
    });
    Ok(())
}
