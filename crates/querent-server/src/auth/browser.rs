//! Keeps another site's page from acting with what a browser brings: a cookie, or being local.

use axum::http::StatusCode;
use axum::http::request::Parts;
use url::{Host, Url};

use super::AuthSettings;
use crate::error::ApiError;

/// A header that is not text counts as empty, and not as absent.
pub fn header<'a>(request: &'a Parts, name: &str) -> Option<&'a str> {
    request.headers.get(name).map(|it| str::from_utf8(it.as_bytes()).unwrap_or_default().trim())
}

/// Refuses what came through a proxy, or to a name that a site may have pointed at this machine.
pub fn require_local(request: &Parts) -> Result<(), ApiError> {
    let refusal = |code, kind| {
        let message = format!(
            "this server has no users, so it serves no {kind}. To share it, make the first admin \
             with `querent user add NAME`"
        );
        Err(ApiError::new(StatusCode::FORBIDDEN, code, message))
    };
    let is_a_proxys = |name: &str| {
        name.starts_with("x-forwarded-") || ["forwarded", "x-real-ip", "via"].contains(&name)
    };
    if request.headers.keys().any(|it| is_a_proxys(it.as_str())) {
        return refusal("proxied_request", "proxied request");
    }
    match addressed(request, "http").is_some_and(|it| is_loopback(&it)) {
        true => Ok(()),
        false => refusal("foreign_host", "Host but localhost or a loopback address"),
    }
}

/// A program sends neither header, and passes.
pub fn require_same_origin(request: &Parts, settings: &AuthSettings) -> Result<(), ApiError> {
    let is_ours = |origin: Url| {
        let ours = [settings.public_url.clone(), addressed(request, origin.scheme())];
        ours.into_iter().flatten().any(|it| it.origin() == origin.origin())
    };
    if header(request, "origin").is_none_or(|it| it.parse().is_ok_and(is_ours))
        && header(request, "sec-fetch-site").is_none_or(|it| matches!(it, "same-origin" | "none"))
    {
        return Ok(());
    }
    let message = "this request comes from another site's page. If that address is this server's, \
         give it as --public-url";
    Err(ApiError::new(StatusCode::FORBIDDEN, "cross_origin", message))
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// What `Host` names.
pub fn addressed(request: &Parts, scheme: &str) -> Option<Url> {
    let host = header(request, "host").filter(|it| !it.contains(['@', '/', '\\', '?', '#']))?;
    format!("{scheme}://{host}").parse().ok()
}
