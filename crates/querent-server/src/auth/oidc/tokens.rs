//! Whether a token is the provider's, current, and meant for this server.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation, dangerous};

use super::OidcSettings;
use super::claims::Claims;
use super::provider::Provider;
use crate::auth::error::unauthorized;
use crate::error::ApiError;

/// For clocks that differ. Some providers' tokens last only a minute.
const LEEWAY_SECONDS: u64 = 10;

/// Checks all but whom it is for.
pub async fn verified(provider: &Provider, token: &str) -> Result<Claims, ApiError> {
    let unchecked = dangerous::insecure_decode::<Claims>(token)
        .map_err(|_| invalid("is not a signed JSON Web Token"))?;
    let header = unchecked.header;
    if header.alg.family() == AlgorithmFamily::Hmac {
        return Err(invalid("is signed with a shared secret, and not with the provider's key"));
    }
    // Before a fetch of keys, which another issuer's token should not cause.
    let issuer = unchecked.claims.text("iss").unwrap_or_default();
    if issuer.trim_end_matches('/') != provider.issuer {
        return Err(invalid("is from another issuer"));
    }
    let published = provider.published(|it| it.key(&header).is_some()).await?;
    let key = published.key(&header).ok_or_else(|| invalid("is signed with an unknown key"))?;

    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&published.metadata.issuer]);
    validation.set_required_spec_claims(&["exp", "iss"]);
    (validation.leeway, validation.validate_nbf) = (LEEWAY_SECONDS, true);
    validation.validate_aud = false;
    match jsonwebtoken::decode::<Claims>(token, key, &validation) {
        Ok(token) => Ok(token.claims),
        Err(error) => Err(match error.kind() {
            ErrorKind::ExpiredSignature => {
                unauthorized("expired_token", "that token has expired. Get a new one")
            }
            ErrorKind::ImmatureSignature => invalid("is not valid yet"),
            ErrorKind::MissingRequiredClaim(_) => invalid("has no expiry"),
            _ => invalid("does not pass the provider's key"),
        }),
    }
}

pub fn require_bearer(claims: &Claims, settings: &OidcSettings) -> Result<(), ApiError> {
    let parties = &settings.authorized_parties;
    // Clerk's tokens name no audience, only the page that asked for them.
    let is_for_us = match claims.has("aud") {
        true => claims.holds_any("aud", &settings.audiences),
        false => !parties.is_empty(),
    };
    if !is_for_us {
        Err(invalid("is for another audience"))
    } else if !parties.is_empty() && !claims.holds_any("azp", parties) {
        Err(invalid("was given to another program"))
    } else if claims.has("events") || claims.has("cnf") {
        // A notice of sign-out, or a token that is only good with a proof of a key.
        Err(invalid("is not a bearer token"))
    } else if claims.text("sts") == Some("pending") {
        Err(invalid("is of a sign-in that is not complete"))
    } else {
        Ok(())
    }
}

pub fn require_id_token(claims: &Claims, client_id: &str, nonce: &str) -> Result<(), ApiError> {
    if !claims.texts("aud").iter().any(|it| it == client_id)
        || claims.text("azp").is_some_and(|it| it != client_id)
    {
        Err(invalid("is for another audience"))
    } else if claims.text("nonce") != Some(nonce) {
        Err(invalid("is of another sign-in"))
    } else {
        Ok(())
    }
}

pub fn invalid(fault: &str) -> ApiError {
    unauthorized("invalid_token", format!("that token {fault}. Get one for this server"))
}
