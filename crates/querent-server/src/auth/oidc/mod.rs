//! OpenID Connect: a browser's sign-in, and bearer tokens, from one provider.

mod claims;
mod flow;
mod people;
mod provider;
mod tokens;

use secrecy::SecretString;

pub(crate) use flow::Callback;
use provider::Provider;

use super::rules;
use crate::error::ApiError;
use crate::identity::{Credential, Identity};
use crate::{App, StartError};

#[derive(Clone)]
pub struct OidcSettings {
    pub issuer: Option<String>,
    /// Without one, only bearer tokens are taken.
    pub client_id: Option<String>,
    pub client_secret: Option<SecretString>,
    /// Beside `openid`.
    pub scopes: Vec<String>,
    /// Of bearer tokens. When empty, the client's id.
    pub audiences: Vec<String>,
    pub authorized_parties: Vec<String>,
    pub subject_claim: String,
    /// The provider decides only what these three name, and admins the rest.
    pub group_claims: Vec<String>,
    pub attribute_claims: Vec<(String, String)>,
    pub admin_groups: Vec<String>,
    /// Everyone, when empty.
    pub allowed_groups: Vec<String>,
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: None,
            client_id: None,
            client_secret: None,
            scopes: vec!["profile".to_owned(), "email".to_owned()],
            audiences: Vec::new(),
            authorized_parties: Vec::new(),
            subject_claim: "sub".to_owned(),
            group_claims: Vec::new(),
            attribute_claims: Vec::new(),
            admin_groups: Vec::new(),
            allowed_groups: Vec::new(),
        }
    }
}

pub(crate) struct Oidc {
    settings: OidcSettings,
    provider: Provider,
}

impl Oidc {
    /// Asks the provider nothing yet, so that keys and passwords work while it is down.
    pub fn new(settings: &OidcSettings, knows_its_url: bool) -> Result<Option<Self>, StartError> {
        if let Some(problem) = settings.problem(knows_its_url) {
            return Err(StartError::Settings(problem.to_owned()));
        }
        let Some(issuer) = &settings.issuer else { return Ok(None) };
        let mut settings = settings.clone();
        if settings.audiences.is_empty() {
            settings.audiences.extend(settings.client_id.clone());
        }
        Ok(Some(Self { provider: Provider::new(issuer)?, settings }))
    }

    pub fn signs_browsers_in(&self) -> bool {
        self.settings.client_id.is_some()
    }

    pub async fn identify(&self, app: &App, token: &str) -> Result<Identity, ApiError> {
        let claims = tokens::verified(&self.provider, token).await?;
        tokens::require_bearer(&claims, &self.settings)?;
        Ok(Identity::of(app, self.person(&app.store, &claims).await?, Credential::Token))
    }
}

impl OidcSettings {
    fn problem(&self, knows_its_url: bool) -> Option<&'static str> {
        let has_client = self.client_id.is_some();
        let has_recipient =
            has_client || !self.audiences.is_empty() || !self.authorized_parties.is_empty();
        let uses_groups = !self.admin_groups.is_empty() || !self.allowed_groups.is_empty();
        if self.issuer.is_none() {
            (has_recipient || uses_groups).then_some("the --oidc options need --oidc-issuer")
        } else if !has_recipient {
            Some(
                "--oidc-issuer alone would take tokens that were meant for any program. Give \
                 --oidc-client-id, --oidc-audience or --oidc-authorized-party",
            )
        } else if has_client && !knows_its_url {
            Some("the provider must be told where to send people back. Give --public-url")
        } else if uses_groups && self.group_claims.is_empty() {
            Some("--oidc-admin-group and --oidc-allowed-group need --oidc-groups-claim")
        } else if self.attribute_claims.iter().any(|it| !rules::is_attribute_name(&it.0)) {
            Some("an --oidc-attribute is named with letters, digits and _")
        } else {
            None
        }
    }
}
