//! URLs from someone who may not use this machine's files, sockets, settings or logins.

use std::net::IpAddr;
use std::sync::Arc;

use querent_sql::{Dialect, words};

use super::allowed_hosts::is_name;
use super::{Address, AllowedHosts};
use crate::SourceError;

/// Parameters are listed, so that one that an engine gains later is refused until it is judged.
const COMMON: [&str; 3] = ["sslmode", "ssl_mode", "connect_timeout"];
const MOST_HOSTS: usize = 8;
const LONGEST_WAIT_SECONDS: u16 = 30;

impl Address {
    /// Looks nothing up, and opens nothing.
    pub fn confined(mut self, allowed: &Arc<AllowedHosts>) -> Result<Self, SourceError> {
        self.check_parameters()?;
        if !(1..=MOST_HOSTS).contains(&self.hosts.len()) {
            return Err(refusal(format!(
                "the URL must name its host, or up to {MOST_HOSTS} of them. Write \
                 SCHEME://USER:PASSWORD@HOST:PORT/DATABASE"
            )));
        }
        for (host, port) in &self.hosts {
            self.check_host(host, port.unwrap_or(usual_port(self.dialect)), allowed)?;
        }
        // The drivers would log in under the name that this process runs as.
        if self.user.is_none() {
            return Err(SourceError::Url(
                "it needs a user. Put USER:PASSWORD@ before its host".into(),
            ));
        }
        self.confined_to = Some(Arc::clone(allowed));
        Ok(self)
    }

    fn check_parameters(&self) -> Result<(), SourceError> {
        let known = [&COMMON[..], own_parameters(self.dialect)].concat();
        for (name, value) in &self.parameters {
            if !(known.contains(&name.as_str()) || (name == "sslrootcert" && value == "system")) {
                let which = match self.hides_names {
                    true => "one of those parameters".to_owned(),
                    false => format!("the parameter `{}`", words::shortened(name, 60)),
                };
                let known = known.join(", ");
                return Err(refusal(format!("only an admin may give {which}. Use only {known}")));
            }
            if name == "connect_timeout"
                && value.parse().is_ok_and(|seconds: u16| seconds > LONGEST_WAIT_SECONDS)
            {
                let rule = format!("give connect_timeout as {LONGEST_WAIT_SECONDS} or less");
                return Err(SourceError::Url(rule));
            }
        }
        Ok(())
    }

    fn check_host(&self, host: &str, port: u16, allowed: &AllowedHosts) -> Result<(), SourceError> {
        if !is_name(host) && host.parse::<IpAddr>().is_err() {
            return Err(refusal(
                "only an admin may name a socket or an instance. Give the host as a plain name or \
                 an address, with its port"
                    .to_owned(),
            ));
        }
        let shown = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
        if !allowed.allow(host, port) {
            return Err(refusal(format!(
                "{shown}:{port} is not an allowed host. Ask an admin to allow it"
            )));
        }
        if self.dialect == Dialect::Oracle && !allowed.allow_exactly(host, port) {
            return Err(refusal(format!(
                "an Oracle listener can send its client anywhere, so no wildcard or range allows \
                 one. Ask an admin to allow {shown}:{port} itself"
            )));
        }
        Ok(())
    }
}

fn own_parameters(dialect: Dialect) -> &'static [&'static str] {
    match dialect {
        Dialect::Mysql => &["charset"],
        Dialect::Oracle => &["service_name", "sid", "schema"],
        Dialect::Mssql => &[
            "database", "databasename", "encrypt", "trustservercertificate",
            "hostnameincertificate", "applicationintent", "driver",
        ],
        _ => &["application_name", "options", "channel_binding", "target_session_attrs"],
    }
}

fn usual_port(dialect: Dialect) -> u16 {
    match dialect {
        Dialect::Mysql => 3306,
        Dialect::Mssql => 1433,
        Dialect::Oracle => 1521,
        _ => 5432,
    }
}

fn refusal(message: String) -> SourceError {
    SourceError::NotAllowed(message)
}
