//! From a URL to the driver's settings.

use std::sync::Arc;
use std::time::Duration;

use secrecy::ExposeSecret;
use tiberius::{AuthMethod, Config, EncryptionLevel};

use crate::SourceError;
use crate::server::{Address, AllowedHosts, SslMode, TlsSettings};

const FORM: &str = "mssql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE";
const PARAMETERS: &str = "instance, database, sslmode, sslcert, sslkey, encrypt, \
    trustServerCertificate, trustServerCertificateCA, hostNameInCertificate, applicationIntent or \
    connect_timeout";

pub(super) struct Settings {
    /// Holds no secret.
    pub name: String,
    pub config: Config,
    pub mode: SslMode,
    pub connect_timeout: Duration,
    /// Where the server may send us on to. Anywhere, when absent.
    pub confined_to: Option<Arc<AllowedHosts>>,
}

impl Settings {
    pub fn read(mut address: Address) -> Result<Self, SourceError> {
        let [(host, port)] = address.hosts.as_slice() else {
            return Err(SourceError::Url(format!("it must name one host. Write {FORM}")));
        };
        let (host, port) = (host.clone(), *port);
        let (Some(user), Some(password)) = (&address.user, &address.password) else {
            return Err(SourceError::Url(format!(
                "it needs a SQL login and its password. Write {FORM}"
            )));
        };

        let mut config = Config::new();
        config.authentication(AuthMethod::sql_server(user, password.expose_secret()));
        config.application_name("querent");
        // Querent keeps the time itself, so that it can tell the server to stop.
        config.handshake_timeout(None);
        config.command_timeout(None);
        // Half of a surrogate pair, which LEFT can leave, would fail the whole result.
        config.lossy_utf16_decoding(true);

        let (host, instance) = match host.split_once('\\') {
            Some((host, instance)) => (host, Some(instance.to_owned())),
            None => (host.as_str(), None),
        };
        let instance = address.take("instance").or(address.take("instancename")).or(instance);
        config.host(host);
        address.hosts[0].0 = host.to_owned();
        // As in Microsoft's drivers, a port leaves no need to look the instance up.
        match (port, instance) {
            (Some(port), _) => config.port(port),
            (None, Some(instance)) => {
                address.hosts[0].0 = format!("{host}\\{instance}");
                config.instance_name(instance);
            }
            (None, None) => {}
        }
        let database = address.take("database").or(address.take("databasename"));
        address.database = database.or(address.database);
        if let Some(database) = &address.database {
            config.database(database);
        }
        match address.take("applicationintent").map(|it| it.to_lowercase()).as_deref() {
            None | Some("readwrite") => {}
            Some("readonly") => config.readonly(true),
            Some(_) => {
                return Err(SourceError::url("applicationIntent must be ReadOnly or ReadWrite"));
            }
        }
        // SQLAlchemy's URLs name an ODBC driver.
        address.take("driver");

        let mode = take_tls(&mut address, &mut config)?;
        let connect_timeout = address.take_connect_timeout()?;
        address.no_other_parameters(PARAMETERS)?;
        let name = address.to_string();
        Ok(Self { name, config, mode, connect_timeout, confined_to: address.confined_to })
    }
}

/// Where `sslmode` and Microsoft's parameters differ, the stricter wins.
fn take_tls(address: &mut Address, config: &mut Config) -> Result<SslMode, SourceError> {
    let tls = TlsSettings::take_from(address)?;
    if tls.root_certificate.is_some() {
        return Err(SourceError::url(
            "the SQL Server driver always trusts the system's authorities, so sslrootcert cannot \
             replace them. Add yours with trustServerCertificateCA=FILE",
        ));
    }
    let encrypt = address.take("encrypt").map(|it| it.to_lowercase());
    let is_strict = encrypt.as_deref() == Some("strict");
    let encrypts = encrypt.filter(|_| !is_strict).map(|it| truth("encrypt", &it)).transpose()?;
    let trusts = address.take("trustservercertificate");
    let trusts = trusts.map(|it| truth("trustServerCertificate", &it)).transpose()?;
    let authority = address.take("trustservercertificateca");
    let certified_host = address.take("hostnameincertificate");

    let mode = tls.mode.max(match (encrypts, trusts) {
        _ if is_strict || authority.is_some() => SslMode::VerifyFull,
        (Some(false), _) => SslMode::Disable,
        (_, Some(true)) => SslMode::Require,
        (None, None) if certified_host.is_none() => SslMode::Disable,
        _ => SslMode::VerifyFull,
    });
    config.encryption(match mode {
        _ if is_strict => EncryptionLevel::Strict,
        SslMode::Disable => EncryptionLevel::NotSupported,
        _ => EncryptionLevel::Required,
    });
    // The driver cannot check the authority alone, so verify-ca checks the host's name too.
    if mode < SslMode::VerifyCa {
        config.trust_cert();
    } else if let Some(path) = authority {
        let unreadable = |error: std::io::Error| SourceError::Unreadable {
            path: path.clone().into(),
            cause: crate::server::root_cause(&error),
        };
        config.trust_cert_ca_bundle(std::fs::read(&path).map_err(unreadable)?);
    }
    if let Some(host) = certified_host {
        config.hostname_in_certificate(host);
    }
    if let Some((certificate, key)) = tls.identity {
        config.client_certificate(certificate, key);
    }
    Ok(mode)
}

fn truth(name: &str, written: &str) -> Result<bool, SourceError> {
    match written.to_lowercase().as_str() {
        "true" | "yes" | "mandatory" => Ok(true),
        "false" | "no" | "optional" => Ok(false),
        _ => Err(SourceError::Url(format!("{name} must be true or false"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(rest: &str) -> Result<Settings, SourceError> {
        Settings::read(Address::parse(&format!("mssql://{rest}"))?)
    }

    #[test]
    fn an_instance_is_looked_up_only_without_a_port() {
        for (rest, dialled, name) in [
            ("db/shop", "db:1433", "db/shop"),
            ("db?databaseName=shop&driver=ODBC+Driver+18", "db:1433", "db/shop"),
            ("db\\sales/shop", "db:1434", "db\\sales/shop"),
            ("db/shop?instance=sales", "db:1434", "db\\sales/shop"),
            ("db\\sales:5000/shop", "db:5000", "db:5000/shop"),
        ] {
            let settings = read(&format!("ann:hunter2@{rest}")).unwrap();
            assert_eq!(settings.config.get_addr(), dialled);
            assert_eq!(settings.name, format!("mssql://ann@{name}"));
        }
    }

    #[test]
    fn the_stricter_tls_setting_wins() {
        for (parameters, mode) in [
            ("", SslMode::Prefer),
            ("encrypt=false", SslMode::Prefer),
            ("encrypt=false&sslmode=disable", SslMode::Disable),
            ("encrypt=false&sslmode=require", SslMode::Require),
            ("encrypt=true&sslmode=disable", SslMode::VerifyFull),
            ("Encrypt=yes&TrustServerCertificate=yes", SslMode::Require),
            ("trustServerCertificate=false", SslMode::VerifyFull),
            ("trustServerCertificate=true&sslmode=verify-full", SslMode::VerifyFull),
            ("trustServerCertificate=true&encrypt=strict", SslMode::VerifyFull),
            ("hostNameInCertificate=db.example", SslMode::VerifyFull),
            ("sslrootcert=system", SslMode::VerifyFull),
        ] {
            let settings = read(&format!("ann:hunter2@db/shop?{parameters}")).unwrap();
            assert_eq!(settings.mode, mode, "{parameters}");
        }
    }

    #[test]
    fn a_bad_url_names_its_fault_and_not_its_password() {
        for (rest, fault) in [
            ("db;user=ann;password=hunter2", "semicolon"),
            ("ann:x@db/shop;password=hunter2", "semicolon"),
            ("ann@db/shop", "SQL login"),
            ("ann:hunter2@/shop", "one host"),
            ("ann:hunter2@db,other/shop", "one host"),
            ("ann:hunter2@db/shop?encrypt=ture", "encrypt must be"),
            ("ann:hunter2@db/shop?encript=true", "`encript`"),
            ("ann:hunter2@db/shop?sslrootcert=ca.pem", "trustServerCertificateCA=FILE"),
            ("ann:hunter2@db/shop?trustServerCertificateCA=absent.pem", "cannot read absent.pem"),
        ] {
            let message = read(rest).err().unwrap().to_string();
            assert!(message.contains(fault) && !message.contains("hunter2"), "{message}");
        }
    }
}
