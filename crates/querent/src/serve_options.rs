//! The options that only `querent serve` takes. Their doc comments are the help.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use querent_server::ServerSettings;
use querent_server::auth::Url;
use querent_server::observe::{LogFormat, LogLevel};

use crate::account_arguments::attribute;
use crate::config::set;
use crate::limit_values;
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

    /// Requests a minute for each user, or `off` [default: 6000 for a member, and off for an admin]
    #[arg(value_name = "N", value_parser = limit_values::rate)]
    rate_limit: u32 = "QUERENT_RATE_LIMIT" in "Limits",
    /// Requests a minute with no identity from each address, or `off` [default: 600]
    #[arg(value_name = "N", value_parser = limit_values::rate)]
    anonymous_rate_limit: u32 = "QUERENT_ANONYMOUS_RATE_LIMIT" in "Limits",
    /// Tokens a day for each user who has no budget of their own [default: no limit]
    #[arg(value_name = "N")]
    daily_tokens: u64 = "QUERENT_DAILY_TOKENS" in "Limits",
    /// The same for cost, in the currency of the prices [default: no limit]
    #[arg(value_name = "AMOUNT", value_parser = limit_values::amount)]
    daily_cost: f64 = "QUERENT_DAILY_COST" in "Limits",
    /// The model's price for a million tokens of input [default: unknown]
    #[arg(value_name = "AMOUNT", value_parser = limit_values::amount)]
    input_price: f64 = "QUERENT_INPUT_PRICE" in "Limits",
    /// Its price for a million tokens of input that it had cached [default: --input-price]
    #[arg(value_name = "AMOUNT", value_parser = limit_values::amount)]
    cached_input_price: f64 = "QUERENT_CACHED_INPUT_PRICE" in "Limits",
    /// Its price for a million tokens of output [default: unknown]
    #[arg(value_name = "AMOUNT", value_parser = limit_values::amount)]
    output_price: f64 = "QUERENT_OUTPUT_PRICE" in "Limits",
    /// The largest body of a request [default: 1MB]
    #[arg(value_name = "SIZE", value_parser = limit_values::size)]
    max_body: u64 = "QUERENT_MAX_BODY" in "Limits",
    /// The largest upload [default: 100MB]
    #[arg(value_name = "SIZE", value_parser = limit_values::size)]
    max_upload: u64 = "QUERENT_MAX_UPLOAD" in "Limits",
    /// The most that each user's uploads may take together [default: 1GB]
    #[arg(value_name = "SIZE", value_parser = limit_values::size)]
    upload_quota: u64 = "QUERENT_UPLOAD_QUOTA" in "Limits",
    /// The largest export, counted as text [default: 1GB]
    #[arg(value_name = "SIZE", value_parser = limit_values::size)]
    max_export: u64 = "QUERENT_MAX_EXPORT" in "Limits",
    /// Questions in flight [default: 2048]
    #[arg(value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_turns: u32 = "QUERENT_MAX_TURNS" in "Limits",
    /// Questions in flight for each user [default: a quarter of all there may be]
    #[arg(value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_turns_per_user: u32 = "QUERENT_MAX_TURNS_PER_USER" in "Limits",
    /// Questions that may wait for the embedded model [default: 100]
    #[arg(value_name = "N", value_parser = clap::value_parser!(u32).range(..=1000))]
    max_queue: u32 = "QUERENT_MAX_QUEUE" in "Limits",
    /// Days for which an answer keeps its rows, or `forever` [default: 30]
    #[arg(value_name = "DAYS", value_parser = limit_values::days)]
    keep_rows_days: Duration = "QUERENT_KEEP_ROWS_DAYS" in "Limits",
    /// The same for traces [default: 30]
    #[arg(value_name = "DAYS", value_parser = limit_values::days)]
    keep_traces_days: Duration = "QUERENT_KEEP_TRACES_DAYS" in "Limits",
    /// The same for the audit log [default: 365]
    #[arg(value_name = "DAYS", value_parser = limit_values::days)]
    keep_audit_days: Duration = "QUERENT_KEEP_AUDIT_DAYS" in "Limits",

    /// json or text [default: text on a terminal, and json elsewhere]
    #[arg(value_name = "FORMAT", value_parser = log_format)]
    log_format: LogFormat = "QUERENT_LOG_FORMAT" in "Observability",
    /// off, error, warn, info or debug [default: info]
    #[arg(value_name = "LEVEL", value_parser = log_level)]
    log_level: LogLevel = "QUERENT_LOG_LEVEL" in "Observability",
    /// Export traces to this OTLP/HTTP receiver, or `off` [default: OTEL_EXPORTER_OTLP_ENDPOINT, if it is set]
    #[arg(value_name = "URL")]
    otlp_endpoint: String = "QUERENT_OTLP_ENDPOINT" in "Observability",
    /// Export questions, prompts, SQL and rows too: on or off [default: off]
    #[arg(value_name = "SWITCH", value_parser = switch)]
    otlp_content: bool = "QUERENT_OTLP_CONTENT" in "Observability",
}

impl ServeOptions {
    pub fn settings(self) -> ServerSettings {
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

        let limits = &mut settings.limits;
        limits.rate = self.rate_limit;
        set(&mut limits.anonymous_rate, self.anonymous_rate_limit);
        (limits.daily_tokens, limits.daily_cost) = (self.daily_tokens, self.daily_cost);
        (limits.input_price, limits.output_price) = (self.input_price, self.output_price);
        limits.cached_input_price = self.cached_input_price;
        set(&mut limits.body_bytes, self.max_body.map(|it| it as usize));
        set(&mut limits.upload_bytes, self.max_upload);
        set(&mut limits.upload_quota_bytes, self.upload_quota);
        set(&mut limits.export_bytes, self.max_export);
        set(&mut limits.turns, self.max_turns.map(|it| it as usize));
        limits.turns_per_user = self.max_turns_per_user.map(|it| it as usize);
        set(&mut limits.queue, self.max_queue.map(|it| it as usize));

        let observe = &mut settings.observe;
        set(&mut observe.keep_rows, self.keep_rows_days);
        set(&mut observe.keep_traces, self.keep_traces_days);
        set(&mut observe.keep_audit, self.keep_audit_days);
        observe.log_format = self.log_format;
        set(&mut observe.log_level, self.log_level);
        observe.otlp_endpoint = self.otlp_endpoint.filter(|it| !it.is_empty());
        set(&mut observe.otlp_content, self.otlp_content);
        settings
    }
}

fn tidied(list: Vec<String>) -> Vec<String> {
    list.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect()
}

fn log_format(text: &str) -> Result<LogFormat, String> {
    match text.trim().to_lowercase().as_str() {
        "json" => Ok(LogFormat::Json),
        "text" => Ok(LogFormat::Text),
        _ => Err("use json or text".to_owned()),
    }
}

fn log_level(text: &str) -> Result<LogLevel, String> {
    text.trim().parse().map_err(|_| "use off, error, warn, info or debug".to_owned())
}

/// A port alone is on loopback.
fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give an address and a port, such as 127.0.0.1:8484".to_owned())
}
