//! From a URL to the driver's settings.

use std::path::Path;
use std::time::Duration;

use oracledb::Config;
use secrecy::ExposeSecret;

use crate::SourceError;
use crate::server::{Address, root_cause};

const FORM: &str = "oracle://USER:PASSWORD@HOST:PORT/SERVICE";
const PARAMETERS: &str =
    "service_name, sid, schema, sslmode, wallet_location, wallet_password or connect_timeout";
const DEFAULT_PORT: u16 = 1521;

#[derive(Clone)]
pub(super) struct Settings {
    /// Holds no secret.
    pub name: String,
    pub config: Config,
    /// A plain name in upper case.
    pub schema: Option<String>,
    pub connect_timeout: Duration,
}

impl Settings {
    pub fn read(mut address: Address) -> Result<Self, SourceError> {
        let [(host, port)] = address.hosts.as_slice() else {
            return Err(SourceError::Url(format!("it must name one host. Write {FORM}")));
        };
        let (host, port) = (plain("host", host.clone(), ".-_:")?, port.unwrap_or(DEFAULT_PORT));
        let (Some(user), Some(password)) = (&address.user, &address.password) else {
            return Err(SourceError::Url(format!("it needs a user and a password. Write {FORM}")));
        };
        let mut config = Config::default().set_credentials(user, password.expose_secret());

        let service = address.take("service_name").or(address.database.take());
        let (key, database) = match (service, address.take("sid")) {
            (Some(service), None) => ("SERVICE_NAME", plain("service", service, ".-_$#")?),
            (None, Some(sid)) => ("SID", plain("SID", sid, ".-_$#")?),
            _ => {
                return Err(SourceError::Url(format!(
                    "it needs a service or a sid, not both. Write {FORM}"
                )));
            }
        };
        let schema = address.take("schema").map(|it| plain("schema", it.to_uppercase(), "_$#"));
        let schema = schema.transpose()?;

        let (wallet, wallet_password) =
            (address.take("wallet_location"), address.take("wallet_password"));
        let protocol = protocol(address.take("sslmode"), wallet.is_some())?;
        let connect_timeout = address.take_connect_timeout()?;
        address.no_other_parameters(PARAMETERS)?;
        if let Some(folder) = wallet {
            let path = Path::new(&folder).join("ewallet.pem");
            if let Err(error) = std::fs::File::open(&path) {
                return Err(SourceError::Unreadable { path, cause: root_cause(&error) });
            }
            config = config
                .set_wallet_location(folder)
                .set_wallet_password(&wallet_password.unwrap_or_default());
        }

        // The driver sleeps for the retry delay even after its last attempt.
        let descriptor = format!(
            "(DESCRIPTION=(RETRY_DELAY=0)(ADDRESS=(PROTOCOL={protocol})(HOST={host})(PORT={port}))\
             (CONNECT_DATA=({key}={database})))"
        );
        let config = config
            .set_transport_connect_timeout(Some(connect_timeout))
            .set_connect_string(&descriptor)
            .map_err(|error| SourceError::Url(error.to_string()))?;
        address.database = Some(database);
        let name = match &schema {
            Some(schema) => format!("{address}?schema={schema}"),
            None => address.to_string(),
        };
        Ok(Self { name, config, schema, connect_timeout })
    }
}

/// A port speaks TLS or does not, and the driver always checks the certificate in full.
fn protocol(sslmode: Option<String>, has_wallet: bool) -> Result<&'static str, SourceError> {
    match (sslmode.map(|it| it.to_lowercase()).as_deref(), has_wallet) {
        (None | Some("disable"), false) => Ok("tcp"),
        (None, true) | (Some("require" | "verify-ca" | "verify-full"), _) => Ok("tcps"),
        (Some("disable"), true) => {
            Err(SourceError::url("a wallet needs TLS. Remove sslmode=disable"))
        }
        _ => Err(SourceError::url(
            "Oracle does not negotiate TLS. Set sslmode to verify-full with the server's TCPS \
             port, or to disable",
        )),
    }
}

/// These names are pasted into a connect descriptor or a statement. A bad one is not repeated,
/// as it may be a misplaced password.
fn plain(part: &str, name: String, punctuation: &str) -> Result<String, SourceError> {
    if name.chars().all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it)) {
        return Ok(name);
    }
    Err(SourceError::Url(format!(
        "its {part} may hold only letters, digits and any of {punctuation}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(rest: &str) -> Result<Settings, SourceError> {
        Settings::read(Address::parse(&format!("oracle://{rest}"))?)
    }

    #[test]
    fn a_url_becomes_a_connect_descriptor() {
        for (rest, part) in [
            ("db/shop", "(PROTOCOL=tcp)(HOST=db)(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=shop))"),
            ("db?service_name=shop-eu.example", "(SERVICE_NAME=shop-eu.example)"),
            ("[::1]:1600?sid=XE", "(HOST=[::1])(PORT=1600))(CONNECT_DATA=(SID=XE))"),
            ("db:2484/shop?sslmode=require", "(PROTOCOL=tcps)(HOST=db)(PORT=2484)"),
        ] {
            let settings = read(&format!("ann:hunter2@{rest}")).unwrap();
            let descriptor = settings.config.get_connect_descriptor();
            assert!(descriptor.contains(part), "{descriptor}");
        }
    }

    #[test]
    fn the_name_tells_databases_and_schemas_apart() {
        let settings = read("ann:hunter2@db?sid=XE&schema=hr").unwrap();
        assert_eq!(settings.name, "oracle://ann@db/XE?schema=HR");
    }

    #[test]
    fn a_wallet_turns_tls_on() {
        let folder = tempfile::tempdir().unwrap();
        let rest = format!("ann:hunter2@db/shop?wallet_location={}", folder.path().display());
        assert!(matches!(read(&rest), Err(SourceError::Unreadable { .. })));
        std::fs::write(folder.path().join("ewallet.pem"), "").unwrap();
        assert!(read(&rest).unwrap().config.get_connect_descriptor().contains("(PROTOCOL=tcps)"));
    }

    #[test]
    fn a_bad_url_names_its_fault_and_not_its_password() {
        for (rest, fault) in [
            ("ann/hunter2@db/shop", "a user and a password"),
            ("ann:hunter2@/shop", "one host"),
            ("ann:hunter2@db", "a service or a sid"),
            ("ann:hunter2@db/shop?sid=XE", "not both"),
            ("ann:x@db/shop)(hunter2", "its service may hold only"),
            ("ann:hunter2@db/shop?schema=a\"b", "its schema may hold only"),
            ("ann:hunter2@db/shop?sslmode=prefer", "does not negotiate TLS"),
            ("ann:hunter2@db/shop?sslmode=disable&wallet_location=w", "a wallet needs TLS"),
            ("ann:hunter2@db/shop?sslrootcert=ca.pem", "wallet_location"),
        ] {
            let message = read(rest).err().unwrap().to_string();
            assert!(message.contains(fault) && !message.contains("hunter2"), "{message}");
        }
    }
}
