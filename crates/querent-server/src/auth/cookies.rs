//! Cookies that scripts cannot read, and that other sites' requests do not bring.

use std::time::Duration;

use axum::http::header::COOKIE;
use axum::http::request::Parts;

use super::AuthSettings;
use super::browser::header;

pub struct Cookie(&'static str);

pub const SESSION: Cookie = Cookie("querent_session");
/// For the way to an identity provider and back.
pub const SIGN_IN: Cookie = Cookie("querent_sign_in");

impl Cookie {
    pub fn read<'a>(&self, request: &'a Parts, settings: &AuthSettings) -> Option<&'a str> {
        let start = format!("{}=", self.name(settings));
        // As bytes, since another program's cookie on this host may hold any.
        let lines = request.headers.get_all(COOKIE).into_iter();
        let pairs = lines.flat_map(|it| it.as_bytes().split(|byte| *byte == b';'));
        let mut pairs = pairs.filter_map(|it| str::from_utf8(it).ok());
        pairs.find_map(|it| it.trim().strip_prefix(start.as_str())).filter(|it| !it.is_empty())
    }

    /// The value of a `Set-Cookie` header.
    pub fn set(
        &self,
        value: &str,
        lifetime: Duration,
        request: &Parts,
        settings: &AuthSettings,
    ) -> String {
        let is_secure = is_behind_tls(settings)
            || header(request, "origin").is_some_and(|it| it.starts_with("https:"));
        let (name, seconds) = (self.name(settings), lifetime.as_secs());
        let secure = if is_secure { "; Secure" } else { "" };
        format!("{name}={value}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")
    }

    pub fn clear(&self, request: &Parts, settings: &AuthSettings) -> String {
        self.set("", Duration::ZERO, request, settings)
    }

    /// A browser lets no other host of the domain set one with this prefix.
    fn name(&self, settings: &AuthSettings) -> String {
        format!("{}{}", if is_behind_tls(settings) { "__Host-" } else { "" }, self.0)
    }
}

fn is_behind_tls(settings: &AuthSettings) -> bool {
    settings.public_url.as_ref().is_some_and(|it| it.scheme() == "https")
}
