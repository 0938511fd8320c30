//! Database URLs, as people type them.
//!
//! A password is often pasted in with its `@`, `/`, `?` or `#` unescaped. A strict parser would take
//! pieces of it for the host or the path, and print them in an error. So the login ends at the last
//! `@` that is not in a parameter.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use querent_sql::Dialect;
use secrecy::SecretString;

use super::AllowedHosts;
use crate::SourceError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The parameters that name files. These, and the next, may well hold an `@`.
const PATHS: [&str; 10] = [
    "socket",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "ssl_ca",
    "ssl_cert",
    "ssl_key",
    "passfile",
    "wallet_location",
    "trustservercertificateca",
];
const FREE_TEXT: [&str; 6] =
    ["user", "password", "wallet_password", "host", "options", "application_name"];

#[derive(Clone, Debug)]
pub struct Address {
    pub dialect: Dialect,
    pub user: Option<String>,
    pub password: Option<SecretString>,
    /// Names, IP addresses without brackets, or the path of a socket, each with its port.
    pub hosts: Vec<(String, Option<u16>)>,
    pub database: Option<String>,
    /// With their names in lower case, and `_` for `-`.
    pub(super) parameters: BTreeMap<String, String>,
    /// What follows an unescaped `&` in a password passes for a parameter's name.
    pub(super) hides_names: bool,
    /// Present once it is confined. Nothing of this machine's may then fill it in.
    pub(crate) confined_to: Option<Arc<AllowedHosts>>,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, SourceError> {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
        let dialect = dialect_of(scheme)?;
        let (login, rest) = match login_end(rest) {
            Some(at) => (&rest[..at], &rest[at + 1..]),
            None => ("", rest),
        };
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        // As in JDBC's `;password=…`, which would be shown as part of a name.
        let form = "start its parameters with ? and join them with &, not with a semicolon";
        if [user, hosts, database].iter().any(|it| it.contains('=')) {
            return Err(SourceError::Url(form.to_owned()));
        }

        let mut parameters = BTreeMap::new();
        for pair in query.split('&').filter(|it| !it.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or_else(|| {
                SourceError::Url("write each parameter after the ? as name=value".to_owned())
            })?;
            if !name.ends_with("password") && value.to_lowercase().contains("password=") {
                return Err(SourceError::Url(form.to_owned()));
            }
            parameters.insert(name.to_lowercase().replace('-', "_"), decoded(value));
        }
        let hides_names = parameters.keys().any(|it| it.ends_with("password"));
        let mut given = |name: &str, written: &str| {
            parameters.remove(name).or_else(|| Some(decoded(written))).filter(|it| !it.is_empty())
        };
        Ok(Self {
            dialect,
            user: given("user", user),
            password: given("password", password).map(Into::into),
            database: given("dbname", database),
            hosts: hosts
                .split(',')
                .filter(|it| !it.is_empty())
                .map(host)
                .collect::<Result<_, _>>()?,
            parameters,
            hides_names,
            confined_to: None,
        })
    }

    /// Removes a parameter, so that `no_other_parameters` can tell which ones nothing read.
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.parameters.remove(name).filter(|it| !it.is_empty())
    }

    pub fn set_default(&mut self, name: &str, value: String) {
        self.parameters.entry(name.to_owned()).or_insert(value);
    }

    pub fn take_connect_timeout(&mut self) -> Result<Duration, SourceError> {
        match self.take("connect_timeout").map(|it| it.parse::<u16>()) {
            None | Some(Ok(0)) => Ok(CONNECT_TIMEOUT),
            Some(Ok(seconds)) => Ok(Duration::from_secs(seconds.into())),
            Some(Err(_)) => Err(SourceError::Url("give connect_timeout in whole seconds".into())),
        }
    }

    /// A misspelled `sslmode` must not mean a connection in the clear.
    pub fn no_other_parameters(&self, known: &str) -> Result<(), SourceError> {
        match self.parameters.keys().next() {
            Some(name) if !self.hides_names => {
                Err(SourceError::Url(format!("it has the parameter `{name}`. Use only {known}")))
            }
            Some(_) => Err(SourceError::Url(format!("it has an unknown parameter. Use {known}"))),
            None => Ok(()),
        }
    }
}

/// Without the password or the parameters, for messages and for telling databases apart.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |(host, port): &(String, Option<u16>)| {
            let host = if host.contains(':') { format!("[{host}]") } else { host.clone() };
            port.map_or(host.clone(), |port| format!("{host}:{port}"))
        };
        let hosts = self.hosts.iter().map(shown).collect::<Vec<_>>().join(",");
        let user = self.user.as_ref().map(|it| format!("{it}@")).unwrap_or_default();
        let database = self.database.as_deref().unwrap_or_default();
        write!(formatter, "{}://{user}{hosts}/{database}", self.dialect)
    }
}

/// What `--db` names, fit to show.
pub fn without_password(location: &str) -> String {
    match location.split_once("://") {
        Some((scheme, _)) => {
            Address::parse(location).map_or_else(|_| format!("{scheme}://…"), |it| it.to_string())
        }
        None if may_hold_a_password(location) => "…".to_owned(),
        None => location.to_owned(),
    }
}

/// The URL with the files that it names made absolute, so that it means the same from any folder.
pub fn with_absolute_paths(url: &str) -> String {
    let start = login_end(url).unwrap_or(0);
    let Some(query) = url[start..].find('?').map(|at| start + at + 1) else {
        return url.to_owned();
    };
    let settled = |pair: &str| {
        let (name, value) = pair.split_once('=')?;
        let names_a_file = PATHS.contains(&name.to_lowercase().replace('-', "_").as_str());
        let path = Some(PathBuf::from(decoded(value))).filter(|it| names_a_file && it.exists())?;
        let path = std::path::absolute(path).ok()?;
        Some(format!("{name}={}", utf8_percent_encode(path.to_str()?, NON_ALPHANUMERIC)))
    };
    let pairs = url[query..].split('&').map(|pair| settled(pair).unwrap_or(pair.to_owned()));
    format!("{}{}", &url[..query], pairs.collect::<Vec<_>>().join("&"))
}

/// Whether what names no file may be a URL that lacks its scheme, or a list of `name=value`.
pub(crate) fn may_hold_a_password(location: &str) -> bool {
    let lower = location.to_lowercase().replace(' ', "");
    let has_login = lower.rsplit_once('@').is_some_and(|(login, _)| login.contains(':'));
    (has_login || lower.contains("password=") || lower.contains("pwd="))
        && !Path::new(location).exists()
}

/// Also takes the schemes of JDBC and SQLAlchemy, such as `postgresql+psycopg2`.
fn dialect_of(scheme: &str) -> Result<Dialect, SourceError> {
    let lower = scheme.to_lowercase();
    match lower.trim_start_matches("jdbc:").split('+').next().unwrap_or_default() {
        "postgres" | "postgresql" => Ok(Dialect::Postgres),
        "mysql" | "mariadb" => Ok(Dialect::Mysql),
        "mssql" | "sqlserver" => Ok(Dialect::Mssql),
        "oracle" => Ok(Dialect::Oracle),
        _ => Err(SourceError::UnsupportedScheme(scheme.to_owned())),
    }
}

fn login_end(rest: &str) -> Option<usize> {
    let starts_free_text = |at: &usize| {
        let name = rest[at + 1..].split_once('=').map(|it| it.0.to_lowercase());
        rest[..=*at].contains('?')
            && name.is_some_and(|it| FREE_TEXT.iter().chain(&PATHS).any(|known| *known == it))
    };
    let parameters = rest.match_indices(['?', '&']).map(|it| it.0).find(starts_free_text);
    rest[..parameters.unwrap_or(rest.len())].rfind('@')
}

fn host(written: &str) -> Result<(String, Option<u16>), SourceError> {
    let (name, port) = match written.strip_prefix('[').and_then(|it| it.split_once(']')) {
        Some((name, rest)) => (name, rest.strip_prefix(':').unwrap_or(rest)),
        None => written.split_once(':').unwrap_or((written, "")),
    };
    // The text is not repeated: with the @ forgotten, it is the password.
    let port = (!port.is_empty()).then(|| port.parse()).transpose().map_err(|_| {
        SourceError::Url(
            "its port is not a number. Write SCHEME://USER:PASSWORD@HOST:PORT/DATABASE".into(),
        )
    })?;
    Ok((decoded(name), port))
}

/// A `%` that starts no escape stands for itself.
fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.to_owned(), Into::into)
}
