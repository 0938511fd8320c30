//! The hosts that a confined URL may name.
//!
//! A name is compared with names and an address with addresses, and nothing is looked up. So
//! whoever controls a name cannot point it into an allowed range.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use wildmatch::WildMatch;

const NAME_BYTES: usize = 253;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AllowedHosts(pub Vec<HostRule>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostRule {
    hosts: Hosts,
    /// Any, when absent.
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    All,
    /// In lower case, with any `*` in its first label.
    Name(String),
    Range(IpNet),
}

impl AllowedHosts {
    pub fn allow(&self, host: &str, port: u16) -> bool {
        self.0.iter().any(|it| it.allows(host, port))
    }

    /// By a rule for that one host.
    pub(super) fn allow_exactly(&self, host: &str, port: u16) -> bool {
        self.0.iter().any(|it| it.is_exact() && it.allows(host, port))
    }
}

impl HostRule {
    fn allows(&self, host: &str, port: u16) -> bool {
        let has_host = match (&self.hosts, host.parse::<IpAddr>()) {
            (Hosts::All, address) => address.is_ok() || is_name(host),
            (Hosts::Range(range), Ok(address)) => range.contains(&address.to_canonical()),
            (Hosts::Name(pattern), Err(_)) => {
                is_name(host) && WildMatch::new(pattern).matches(&host.to_ascii_lowercase())
            }
            _ => false,
        };
        has_host && self.port.is_none_or(|it| it == port)
    }

    fn is_exact(&self) -> bool {
        match &self.hosts {
            Hosts::All => false,
            Hosts::Name(pattern) => !pattern.contains('*'),
            Hosts::Range(range) => range.prefix_len() == range.max_prefix_len(),
        }
    }
}

impl FromStr for HostRule {
    /// The fix. It does not repeat the text, which may be a URL with its password.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        if text.contains("://") || text.contains('@') {
            return Err("give the host alone, not a URL");
        }
        let (hosts, port) = match text.strip_prefix('[').and_then(|it| it.split_once(']')) {
            Some((hosts, "")) => (hosts, None),
            Some((hosts, rest)) => (hosts, Some(rest.strip_prefix(':').unwrap_or_default())),
            None => match text.split_once(':').filter(|it| !it.1.contains(':')) {
                Some((hosts, port)) => (hosts, Some(port)),
                None => (text.as_str(), None),
            },
        };
        let port = port.map(|it| it.parse().ok().filter(|port: &u16| *port > 0));
        let port = port.map(|it| it.ok_or("give a port from 1 to 65535")).transpose()?;
        Ok(Self { hosts: hosts.parse()?, port })
    }
}

impl FromStr for Hosts {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let address = || text.parse::<IpAddr>().map(|it| it.to_canonical().into());
        if let Ok(range) = text.parse::<IpNet>().or_else(|_| address()) {
            return Ok(Self::Range(range.trunc()));
        }
        let (first, domain) = text.split_once('.').unwrap_or((text, ""));
        // `*example.com` would take in `badexample.com`.
        let keeps_to_domain = first == "*" || !first.contains('*') || domain.contains('.');
        match text {
            "*" => Ok(Self::All),
            _ if !is_name(&text.replace('*', "x")) => Err(
                "give a name, an address or a range, such as db.example.com, *.example.com:5432 \
                 or 10.0.0.0/8",
            ),
            _ if domain.contains('*') || !keeps_to_domain => {
                Err("put * only before the first dot and a whole domain, as in *.example.com. For \
                 addresses, give a range such as 10.0.0.0/8")
            }
            _ => Ok(Self::Name(text.to_owned())),
        }
    }
}

impl fmt::Display for HostRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hosts = match &self.hosts {
            Hosts::All => "*".to_owned(),
            Hosts::Name(pattern) => pattern.clone(),
            Hosts::Range(range) if self.is_exact() => range.addr().to_string(),
            Hosts::Range(range) => range.to_string(),
        };
        match self.port {
            Some(port) if hosts.contains(':') => write!(formatter, "[{hosts}]:{port}"),
            Some(port) => write!(formatter, "{hosts}:{port}"),
            None => formatter.write_str(&hosts),
        }
    }
}

/// What ends in a number is not one, since resolvers read `127.1` and `0x7f000001` as addresses.
pub(super) fn is_name(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
    };
    let last = text.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_number = last.starts_with("0x") || last.chars().all(|it| it.is_ascii_digit());
    text.len() <= NAME_BYTES && text.split('.').all(is_label) && !is_number
}
