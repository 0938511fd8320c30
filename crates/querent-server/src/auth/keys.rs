//! Managing API keys, for the command line and REST alike. The caller has checked who is asking.

use jiff::Timestamp;
use querent_store::{ApiKeyRecord, UserRecord};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AccountError, Accounts, recent, rules, secret};

/// It lets a scanner find a key that has leaked.
const PREFIX: &str = "qk_";
const SHOWN_CHARACTERS: usize = PREFIX.len() + 6;

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct KeySummary {
    pub id: String,
    /// The name of the user whose it is.
    pub user: String,
    pub name: String,
    /// Its first characters.
    pub prefix: String,
    /// Whether it may name the person in Open WebUI's headers.
    pub open_webui: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// To within a minute.
    pub used_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedKey {
    /// It is shown this once.
    pub key: String,
    #[serde(flatten)]
    pub summary: KeySummary,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Whose it is, if not yours. Only an admin may name another.
    pub user: Option<String>,
    /// What it is for.
    #[serde(default)]
    pub name: String,
    pub expires_at: Option<Timestamp>,
    /// Only an admin may ask for this.
    #[serde(default)]
    pub open_webui: bool,
}

impl Accounts<'_> {
    pub async fn create_key(&self, new: NewKey) -> Result<CreatedKey, AccountError> {
        let unnamed = || AccountError::invalid("user", "name the user whose key it is");
        let user = self.find(&new.user.ok_or_else(unnamed)?).await?;
        rules::key_name(&new.name)?;
        let created_at = Timestamp::now();
        if new.expires_at.is_some_and(|it| it <= created_at) {
            let rule = "the key would have expired already. Give a time in the future";
            return Err(AccountError::invalid("expires_at", rule));
        }
        let key = format!("{PREFIX}{}", secret::random()?);
        let record = ApiKeyRecord {
            id: uuid::Uuid::now_v7().to_string(),
            name: new.name,
            prefix: key[..SHOWN_CHARACTERS].to_owned(),
            is_open_webui: new.open_webui,
            created_at,
            expires_at: new.expires_at,
            used_at: None,
        };
        self.store.add_api_key(&user.id, &secret::hash(&key), &record).await?;
        Ok(CreatedKey { key, summary: summary((record, user)) })
    }

    /// One user's, or else everyone's.
    pub async fn keys(&self, user: Option<&str>) -> Result<Vec<KeySummary>, AccountError> {
        let owner = match user {
            Some(user) => Some(self.find(user).await?.id),
            None => None,
        };
        Ok(self.store.api_keys(owner.as_deref()).await?.into_iter().map(summary).collect())
    }

    /// With `owner`, a key of anyone else is unknown.
    pub async fn revoke_key(
        &self,
        id: &str,
        owner: Option<&str>,
    ) -> Result<KeySummary, AccountError> {
        let found = self.store.api_key(id).await?;
        let found = found.filter(|(_, user)| owner.is_none_or(|it| it == user.id));
        let key = found.map(summary).ok_or(AccountError::UnknownKey)?;
        self.store.remove_api_key(&key.id).await?;
        recent::outlast().await;
        Ok(key)
    }
}

fn summary((key, user): (ApiKeyRecord, UserRecord)) -> KeySummary {
    KeySummary {
        id: key.id,
        user: user.name,
        name: key.name,
        prefix: key.prefix,
        open_webui: key.is_open_webui,
        created_at: key.created_at,
        expires_at: key.expires_at,
        used_at: key.used_at,
    }
}
