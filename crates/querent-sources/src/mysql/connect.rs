//! Connecting to MySQL or MariaDB, and making the session one that cannot write.

use std::fmt;
use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Error, IoError, OptsBuilder, SslOpts};
use secrecy::ExposeSecret;

use crate::SourceError;
use crate::server::{Address, GRACE, SslMode, TlsSettings, root_cause};

const PORT: u16 = 3306;
const PARAMETERS: &str = "socket, sslmode, sslrootcert, sslcert, sslkey and connect_timeout";
/// These change how quotes or statements are read, and so what the guard saw.
const UNSAFE_MODES: [&str; 8] = [
    "ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ANSI", "DB2", "MAXDB", "MSSQL", "ORACLE", "POSTGRESQL",
];
/// The server is shutting down, has killed the session, or has given up on it.
const LOST_CODES: [u16; 4] = [1053, 1152, 1927, 4031];
/// A table or a column that the user may not read.
const DENIED_CODES: [u16; 2] = [1142, 1143];
const NO_SUCH_SESSION: u16 = 1094;
const SERVER: &str = "CONCAT_WS(' ', @@hostname, @@port, @@server_id)";

pub struct Connector {
    address: Address,
    options: OptsBuilder,
    mode: SslMode,
    patience: Duration,
}

pub struct Session {
    pub connection: Conn,
    pub is_mariadb: bool,
    /// Tells its server from the others behind a load balancer.
    pub server: String,
}

impl Connector {
    pub fn of(mut address: Address) -> Result<Self, SourceError> {
        let patience = address.take_connect_timeout()?;
        let mut tls = TlsSettings::take_from(&mut address)?;
        let named_socket = address.take("socket").or(address.take("unix_socket"));
        // Other tools' URLs often name one. Text is always read as UTF-8.
        address.take("charset");
        address.no_other_parameters(PARAMETERS)?;
        let (host, port) = match &address.hosts[..] {
            [] => ("localhost".to_owned(), PORT),
            [(host, port)] => (host.clone(), port.unwrap_or(PORT)),
            _ => return Err(SourceError::Url("MySQL takes one host".to_owned())),
        };
        let socket = named_socket.or(host.starts_with('/').then(|| host.clone()));
        address.hosts = vec![socket.clone().map_or((host.clone(), Some(port)), |it| (it, None))];
        if socket.is_some() {
            tls.mode = SslMode::Disable;
        }
        let options = OptsBuilder::default()
            .ip_or_hostname(host)
            .tcp_port(port)
            .socket(socket)
            .prefer_socket(false)
            .user(address.user.clone().or(std::env::var("USER").ok()))
            .pass(address.password.as_ref().map(|it| it.expose_secret().to_owned()))
            .db_name(address.database.clone())
            .tcp_keepalive(Some(Duration::from_secs(60)))
            .stmt_cache_size(0)
            .ssl_opts(ssl_options(&tls)?);
        Ok(Self { address, options, mode: tls.mode, patience })
    }

    pub async fn connect(&self) -> Result<Session, SourceError> {
        let silent = |_| SourceError::silent(self, self.patience);
        let attempt = async { restrict(self.log_in().await?).await };
        let outcome = tokio::time::timeout(self.patience, attempt).await.map_err(silent)?;
        outcome.map_err(|error| {
            let (address, cause) = (self.to_string(), cause(&error));
            match error {
                Error::Server(_) => SourceError::Denied { address, cause },
                _ if is_about_tls(&error) => SourceError::Tls { address, cause },
                _ => SourceError::Unreachable { address, cause },
            }
        })
    }

    async fn log_in(&self) -> Result<Conn, Error> {
        let error = match Conn::new(self.options.clone()).await {
            Err(error) if is_about_tls(&error) => error,
            outcome => return outcome,
        };
        let ssl = mysql_async::Opts::from(self.options.clone()).ssl_opts().cloned();
        let other_way = match (self.mode, certified_name(&error)) {
            (SslMode::Prefer, _) => None,
            // The driver's own switch for passing over the name does not work with today's rustls.
            (SslMode::VerifyCa, name @ Some(_)) => {
                ssl.map(|it| it.with_danger_tls_hostname_override(name))
            }
            _ => return Err(error),
        };
        Conn::new(self.options.clone().ssl_opts(other_way)).await
    }

    /// Closing a socket leaves its query running, so a second connection ends the session.
    /// Returns whether it did.
    pub async fn kill(&self, session: u32, server: &str) -> bool {
        let kill = async {
            let mut other = self.log_in().await.ok()?;
            // On another server, the same number is someone else's session.
            let reached: String = other.query_first(format!("SELECT {SERVER}")).await.ok()??;
            (reached == server).then_some(())?;
            let killed = other.query_drop(format!("KILL {session}")).await;
            let _ = other.disconnect().await;
            Some(
                killed.is_ok()
                    || matches!(killed, Err(Error::Server(it)) if it.code == NO_SUCH_SESSION),
            )
        };
        tokio::time::timeout(GRACE, kill).await == Ok(Some(true))
    }

    /// For an error on an open connection.
    pub fn explain(&self, error: &Error) -> SourceError {
        match error {
            Error::Server(reply) if DENIED_CODES.contains(&reply.code) => SourceError::Query(
                format!("{}. Grant SELECT on it, or log in as another user", reply.message),
            ),
            Error::Server(reply) if !LOST_CODES.contains(&reply.code) => {
                SourceError::Query(reply.message.clone())
            }
            Error::Driver(DriverError::StmtParamsMismatch { .. } | DriverError::MixedParams) => {
                SourceError::Query(cause(error))
            }
            _ => SourceError::Lost { address: self.to_string(), cause: cause(error) },
        }
    }
}

impl fmt::Display for Connector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(formatter)
    }
}

async fn restrict(mut connection: Conn) -> Result<Session, Error> {
    let found: Option<(String, String, String)> =
        connection.query_first(format!("SELECT @@version, @@sql_mode, {SERVER}")).await?;
    let (version, modes, server) = found.unwrap_or_default();
    let modes: Vec<&str> = modes.split(',').filter(|it| !UNSAFE_MODES.contains(it)).collect();
    // GROUP_CONCAT would otherwise cut its text in silence. A read-only transaction alone
    // still lets DROP and TRUNCATE through.
    let settings = format!(
        "SET NAMES utf8mb4; SET SESSION sql_mode = '{}', net_write_timeout = 600, \
         group_concat_max_len = 1073741824; \
         SET SESSION TRANSACTION READ ONLY",
        modes.join(",")
    );
    for statement in settings.split("; ") {
        connection.query_drop(statement).await?;
    }
    Ok(Session { connection, is_mariadb: version.contains("MariaDB"), server })
}

fn ssl_options(tls: &TlsSettings) -> Result<Option<SslOpts>, SourceError> {
    if tls.mode == SslMode::Disable {
        return Ok(None);
    }
    let verifies = tls.mode >= SslMode::VerifyCa;
    let roots = tls.roots()?.into_iter().map(|it| it.to_vec().into()).collect();
    let identity =
        tls.identity.clone().map(|(chain, key)| ClientIdentity::new(chain.into(), key.into()));
    let options = SslOpts::default()
        .with_root_certs(roots)
        .with_disable_built_in_roots(verifies)
        .with_danger_accept_invalid_certs(!verifies)
        .with_danger_skip_domain_validation(tls.mode < SslMode::VerifyFull)
        .with_client_identity(identity);
    Ok(Some(options))
}

fn tls_fault(error: &Error) -> Option<&rustls::Error> {
    let Error::Io(IoError::Io(error)) = error else { return None };
    error.get_ref()?.downcast_ref()
}

fn is_about_tls(error: &Error) -> bool {
    tls_fault(error).is_some()
        || matches!(
            error,
            Error::Io(IoError::Tls(_)) | Error::Driver(DriverError::NoClientSslFlagFromServer)
        )
}

/// A name that the certificate does have, when its only fault is to lack ours.
fn certified_name(error: &Error) -> Option<String> {
    use rustls::CertificateError::NotValidForNameContext;
    let rustls::Error::InvalidCertificate(NotValidForNameContext { presented, .. }) =
        tls_fault(error)?
    else {
        return None;
    };
    // Each is listed as in `DnsName("*.example.com")`.
    let name = presented.first()?.split(['(', ')']).nth(1)?;
    Some(name.trim_matches('"').replace('*', "any"))
}

fn cause(error: &Error) -> String {
    match error {
        Error::Server(reply) => reply.message.clone(),
        Error::Driver(DriverError::NoClientSslFlagFromServer) => "it does not offer TLS".to_owned(),
        other => root_cause(other),
    }
}
