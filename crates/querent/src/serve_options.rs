//! The options that only `querent serve` takes. Their doc comments are the help.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use querent_server::ServerSettings;
use querent_server::auth::Url;

use crate::account_arguments::attribute;
use crate::config::set;
use crate::exit::Failure;
use crate::options::{options, seconds, some_seconds, switch};

options! {
    ServeOptions, global: false;

    /// The address and port [default: 127.0.0.1:8484]
    #[arg(value_name = "ADDR", value_parser = address)]
    listen: SocketAddr = "QUERENT_LISTEN" in "Server",
    /// Seconds that the turns in flight get after a signal to stop [default: 25]
    #[arg(value_name = "SECONDS", value_parser = seconds)]
    drain_seconds: Duration = "QUERENT_DRAIN_SECONDS" in "Server",
    /// Seconds to wait for a client to send or to read [default: 30]
    #[arg(value_name = "SECONDS", value_parser = some_seconds)]
    client_timeout: Duration = "QUERENT_CLIENT_TIMEOUT" in "Server",
    /// Run jobs here too, and not only in `querent worker`: on or off [default: on]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    run_jobs: bool = "QUERENT_RUN_JOBS" in "Server",

    /// Where people reach the server, such as https://querent.example.com
    #[arg(value_name = "URL")]
    public_url: Url = "QUERENT_PUBLIC_URL" in "Sign-in",
    /// Seconds for which a browser stays signed in [default: 43200]
    #[arg(value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    session_seconds: u32 = "QUERENT_SESSION_SECONDS" in "Sign-in",
    /// Trust this OpenID Connect provider
    #[arg(value_name = "URL")]
    oidc_issuer: String = "QUERENT_OIDC_ISSUER" in "Sign-in",
    /// This server's client there, for browsers. Its secret is QUERENT_OIDC_CLIENT_SECRET
    #[arg(value_name = "ID")]
    oidc_client_id: String = "QUERENT_OIDC_CLIENT_ID" in "Sign-in",
    /// Scopes to ask for beside openid [default: profile,email]
    #[arg(value_name = "SCOPES", value_delimiter = ',')]
    oidc_scopes: Vec<String> = "QUERENT_OIDC_SCOPES" in "Sign-in",
    /// What a bearer token's `aud` may be [default: the client's id]
    #[arg(value_name = "AUDIENCES", value_delimiter = ',')]
    oidc_audience: Vec<String> = "QUERENT_OIDC_AUDIENCE" in "Sign-in",
    /// What its `azp` must be. It may then have no `aud`
    #[arg(value_name = "PARTIES", value_delimiter = ',')]
    oidc_authorized_party: Vec<String> = "QUERENT_OIDC_AUTHORIZED_PARTY" in "Sign-in",
    /// The claim that tells one person from another [default: sub]
    #[arg(value_name = "CLAIM")]
    oidc_subject_claim: String = "QUERENT_OIDC_SUBJECT_CLAIM" in "Sign-in",
    /// The claims that hold a person's groups, such as realm_access.roles [default: admins set them]
    #[arg(value_name = "CLAIMS", value_delimiter = ',')]
    oidc_groups_claim: Vec<String> = "QUERENT_OIDC_GROUPS_CLAIM" in "Sign-in",
    /// The claim that holds an attribute for row filters; repeat it for more
    #[arg(value_name = "NAME=CLAIM", value_delimiter = ',', value_parser = attribute)]
    oidc_attribute: Vec<(String, String)> = "QUERENT_OIDC_ATTRIBUTE" in "Sign-in",
    /// The groups whose people are admins [default: admins choose them]
    #[arg(value_name = "GROUPS", value_delimiter = ',')]
    oidc_admin_group: Vec<String> = "QUERENT_OIDC_ADMIN_GROUP" in "Sign-in",
    /// Let in only admins' groups and these [default: everyone whom the provider knows]
    #[arg(value_name = "GROUPS", value_delimiter = ',')]
    oidc_allowed_group: Vec<String> = "QUERENT_OIDC_ALLOWED_GROUP" in "Sign-in",
}

impl ServeOptions {
    pub fn settings(self) -> Result<ServerSettings, Failure> {
        let mut settings = ServerSettings::default();
        set(&mut settings.listen, self.listen);
        set(&mut settings.drain, self.drain_seconds);
        set(&mut settings.client_timeout, self.client_timeout);
        set(&mut settings.runs_jobs, self.run_jobs);

        let auth = &mut settings.auth;
        auth.public_url = self.public_url;
        set(&mut auth.session, self.session_seconds.map(|it| Duration::from_secs(it.into())));
        let oidc = &mut auth.oidc;
        oidc.issuer = self.oidc_issuer.filter(|it| !it.is_empty());
        oidc.client_id = self.oidc_client_id.filter(|it| !it.is_empty());
        set(&mut oidc.scopes, self.oidc_scopes.map(tidied));
        set(&mut oidc.audiences, self.oidc_audience.map(tidied));
        set(&mut oidc.authorized_parties, self.oidc_authorized_party.map(tidied));
        set(&mut oidc.subject_claim, self.oidc_subject_claim.filter(|it| !it.is_empty()));
        set(&mut oidc.group_claims, self.oidc_groups_claim.map(tidied));
        set(&mut oidc.attribute_claims, self.oidc_attribute);
        set(&mut oidc.admin_groups, self.oidc_admin_group.map(tidied));
        set(&mut oidc.allowed_groups, self.oidc_allowed_group.map(tidied));
        Ok(settings)
    }
}

fn tidied(list: Vec<String>) -> Vec<String> {
    list.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give an address and a port, such as 127.0.0.1:8484".to_owned())
}
