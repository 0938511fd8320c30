//! What a URL leaves out, from the PG* variables and libpq's defaults.

use std::path::Path;

use crate::SourceError;
use crate::server::Address;

pub(super) const PORT: u16 = 5432;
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

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

pub(super) fn fill(address: &mut Address) -> Result<(), SourceError> {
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
