//! Connecting as libpq would: the URL, then the PG* variables, then the password file.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use secrecy::ExposeSecret;
use tokio::task::AbortHandle;
use tokio_postgres::config::{self, ChannelBinding, TargetSessionAttrs};
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::password_file;
use crate::SourceError;
use crate::server::{Address, GRACE, SslMode, TlsSettings, root_cause};

const PORT: u16 = 5432;
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
const VARIABLES: [(&str, &str); 10] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("application_name", "PGAPPNAME"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
];
const PARAMETERS: &str = "host, port, sslmode, sslrootcert, sslcert, sslkey, connect_timeout, \
    application_name, options, passfile, channel_binding and target_session_attrs";

#[derive(Clone)]
pub struct Connector {
    address: Address,
    config: Config,
    tls: MakeRustlsConnect,
    patience: Duration,
}

impl Connector {
    pub fn new(url: &str) -> Result<Self, SourceError> {
        match Address::parse(url)? {
            address if address.dialect == querent_sql::Dialect::Postgres => Self::of(address),
            _ => Err(SourceError::Url("it must start with postgres://".to_owned())),
        }
    }

    pub(crate) fn of(mut address: Address) -> Result<Self, SourceError> {
        fill_from_environment(&mut address)?;
        let timeout = address.take_connect_timeout()?;
        let tls = TlsSettings::take_from(&mut address)?;

        let mut config = Config::new();
        for (host, port) in &address.hosts {
            config.host(host).port(port.unwrap_or(PORT));
        }
        let is_local = address.hosts.iter().all(|(host, _)| host.starts_with('/'));
        config.ssl_mode(match tls.mode {
            _ if is_local => config::SslMode::Disable,
            SslMode::Disable => config::SslMode::Disable,
            SslMode::Prefer => config::SslMode::Prefer,
            _ => config::SslMode::Require,
        });
        config.connect_timeout(timeout).keepalives_idle(Duration::from_secs(60));
        config.application_name(address.take("application_name").unwrap_or("querent".into()));
        address.user.as_ref().map(|it| config.user(it));
        address.database.as_ref().map(|it| config.dbname(it));
        let zone = variable("PGTZ").map(|it| format!("-c TimeZone={}", it.replace(' ', "\\ ")));
        let options: Vec<String> = address.take("options").into_iter().chain(zone).collect();
        // A pooler in between may refuse even an empty one.
        if !options.is_empty() {
            config.options(options.join(" "));
        }
        let file = address.take("passfile");
        let typed = address.password.as_ref().map(|it| it.expose_secret().to_owned());
        typed.or_else(|| password_file::look_up(file, &address)).map(|it| config.password(it));
        choose_modes(&mut address, &mut config)?;
        address.no_other_parameters(PARAMETERS)?;

        let patience = timeout * address.hosts.len() as u32;
        Ok(Self { address, config, tls: MakeRustlsConnect::new(tls.client_config()?), patience })
    }

    pub async fn connect(&self) -> Result<Client, SourceError> {
        Ok(self.open().await?.0)
    }

    /// With a handle that closes the socket at once, where dropping the client would read on.
    pub(super) async fn open(&self) -> Result<(Client, AbortHandle), SourceError> {
        let attempts = async {
            match self.config.connect(self.tls.clone()).await {
                Err(error) if self.may_go_without_tls(&error) => {
                    let mut plain = self.config.clone();
                    plain.ssl_mode(config::SslMode::Disable);
                    plain.connect(self.tls.clone()).await.map_err(|_| error)
                }
                outcome => outcome,
            }
        };
        let silent = |_| SourceError::Unreachable {
            address: self.to_string(),
            cause: format!("no answer in {} s", self.patience.as_secs()),
        };
        let outcome = tokio::time::timeout(self.patience, attempts).await.map_err(silent)?;
        let (client, connection) = outcome.map_err(|error| self.explain_refusal(&error))?;
        Ok((client, tokio::spawn(connection).abort_handle()))
    }

    fn may_go_without_tls(&self, error: &tokio_postgres::Error) -> bool {
        self.config.get_ssl_mode() == config::SslMode::Prefer
            && (is_about_tls(error)
                || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION))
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
        format!("{self} {}", self.config.get_options().unwrap_or_default())
    }
}

impl fmt::Display for Connector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(formatter)
    }
}

/// The driver does not expose the kinds of its errors.
fn is_about_tls(error: &tokio_postgres::Error) -> bool {
    error.to_string().contains("TLS")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

fn fill_from_environment(address: &mut Address) -> Result<(), SourceError> {
    for (parameter, name) in VARIABLES {
        variable(name).into_iter().for_each(|value| address.set_default(parameter, value));
    }
    let user = ["PGUSER", "USER", "LOGNAME"].into_iter().find_map(variable);
    address.user = address.user.take().or(user);
    address.password = address.password.take().or(variable("PGPASSWORD").map(Into::into));
    address.database = address.database.take().or(variable("PGDATABASE")).or(address.user.clone());

    let port = address.take("port").or(variable("PGPORT")).map(|it| it.parse()).transpose();
    let port = port.map_err(|_| SourceError::Url("its port, or PGPORT, is not a number".into()))?;
    let port =
        address.hosts.first().filter(|_| address.hosts.len() == 1).and_then(|it| it.1).or(port);
    let port = port.unwrap_or(PORT);
    address.hosts.retain(|(host, _)| !host.is_empty());
    let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    let usual = || SOCKET_FOLDERS.into_iter().find(has_socket).unwrap_or("localhost").to_owned();
    let unnamed = address.hosts.is_empty().then(|| variable("PGHOST").unwrap_or_else(usual));
    if let Some(hosts) = address.take("host").or(unnamed) {
        address.hosts = hosts.split(',').map(|host| (host.to_owned(), None)).collect();
    }
    address.hosts.iter_mut().for_each(|(_, own)| *own = own.or(Some(port)));
    Ok(())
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
