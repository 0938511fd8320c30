//! The person whom Open WebUI names beside its key.

use axum::http::request::Parts;
use querent_store::{UserOrigin, UserRecord};
use serde::Deserialize;

use super::browser::header;
use super::rules;
use crate::App;
use crate::error::ApiError;
use crate::identity::{Credential, Identity};

/// The same for every key, so that people keep their history when one is replaced.
const ISSUER: &str = "open-webui";

#[derive(Deserialize)]
struct Named {
    #[serde(rename = "sub")]
    id: Option<String>,
    email: Option<String>,
}

/// `None` when it names nobody, as when it lists the models for itself.
pub async fn person(app: &App, request: &Parts) -> Result<Option<Identity>, ApiError> {
    let Named { id, email } = named(request)?;
    let Some(subject) = id.clone().or_else(|| email.as_deref().map(str::to_lowercase)) else {
        return Ok(None);
    };
    let finding = || async {
        let origin = UserOrigin { issuer: ISSUER.to_owned(), subject: subject.clone() };
        let user = find(app, &origin, email.as_deref(), id.is_some()).await?;
        Ok::<_, ApiError>(Identity::of(app, user, Credential::OpenWebuiKey))
    };
    app.auth.identities.get(&format!("{ISSUER} {subject}"), finding).await.map(Some)
}

fn named(request: &Parts) -> Result<Named, ApiError> {
    let field = |name| header(request, name).map(str::to_owned);
    let named = match header(request, "x-openwebui-user-jwt") {
        // The key is the proof, as it is for the plain headers that this one replaces.
        Some(token) => jsonwebtoken::dangerous::insecure_decode_claims(token).ok(),
        None => {
            Some(Named { id: field("x-openwebui-user-id"), email: field("x-openwebui-user-email") })
        }
    };
    let is_valid = |text: &String| !text.is_empty() && rules::is_line(text);
    named.filter(|it: &Named| it.id.iter().chain(&it.email).all(is_valid)).ok_or_else(|| {
        ApiError::invalid("an X-OpenWebUI-User header is empty, too long or unreadable. Check it")
    })
}

async fn find(
    app: &App,
    origin: &UserOrigin,
    email: Option<&str>,
    has_id: bool,
) -> Result<UserRecord, ApiError> {
    if let Some(known) = app.store.user_of(origin).await? {
        return Ok(known);
    }
    // An admin may have made their account beforehand. A provider's person chooses their own name,
    // and so must not get another's questions by it.
    let is_theirs =
        |user: &UserRecord| user.origin.as_ref().is_none_or(|it| it.issuer == ISSUER && !has_id);
    if let Some(email) = email.filter(|it| it.contains('@'))
        && let Some(user) = app.store.user_by_name(email).await?.filter(is_theirs)
    {
        return Ok(user);
    }
    let newcomer = UserRecord::new(&rules::name_like(email.unwrap_or(&origin.subject)));
    Ok(app.store.meet_user(newcomer, origin).await?)
}
