//! Managing users, for the command line and REST alike. The caller has checked who is asking.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use querent_agent::{Caller, Error, Person, Querent, words};
use querent_store::{Store, UserRecord};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::{AccountError, passwords, recent, rules};

/// Longer than any turn, upload or export takes.
const PURGED_AGAIN_FOR: SignedDuration = SignedDuration::from_hours(2);

pub struct Accounts<'a> {
    querent: &'a Querent,
    pub(super) store: &'a Store,
}

/// Public JSON: add, never rename.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UserSummary {
    pub id: String,
    pub name: String,
    pub is_admin: bool,
    pub groups: BTreeSet<String>,
    /// What row filters may use.
    pub attributes: BTreeMap<String, Vec<String>>,
    /// In place of the server's default.
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
    pub has_password: bool,
    /// An identity provider or `open-webui`, for a person who was made on first sight.
    pub issuer: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: String,
    /// Without one, they can only use keys.
    pub password: Option<String>,
    /// The first user is an admin anyway.
    #[serde(default)]
    pub is_admin: bool,
    #[serde(default)]
    pub groups: BTreeSet<String>,
    #[serde(default)]
    pub attributes: BTreeMap<String, Vec<String>>,
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
}

/// What is absent stays as it is.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserEdit {
    pub name: Option<String>,
    /// It ends their sessions. Null leaves them with no password.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub password: Option<Option<String>>,
    pub is_admin: Option<bool>,
    pub groups: Option<BTreeSet<String>>,
    pub attributes: Option<BTreeMap<String, Vec<String>>>,
    /// Null is the server's default.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u64>)]
    pub daily_tokens: Option<Option<u64>>,
    /// Null is the server's default.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<f64>)]
    pub daily_cost: Option<Option<f64>>,
}

impl<'a> Accounts<'a> {
    pub async fn of(querent: &'a Querent) -> Result<Self, AccountError> {
        Ok(Self { querent, store: querent.store().await? })
    }

    pub async fn add_user(&self, new: NewUser) -> Result<UserSummary, AccountError> {
        let NewUser { name, password, is_admin, groups, attributes, daily_tokens, daily_cost } =
            new;
        let blank = UserRecord::new(&name);
        let user = UserRecord { is_admin, groups, attributes, daily_tokens, daily_cost, ..blank };
        check(&user)?;
        let hash = hash_for(&user, password.as_deref()).await?;
        let is_first = !self.store.has_users().await?;
        let user = self.store.add_user(user, hash.as_deref()).await?;
        if is_first {
            recent::outlast().await;
        }
        Ok(user.into())
    }

    pub async fn users(&self) -> Result<Vec<UserSummary>, AccountError> {
        Ok(self.store.users().await?.into_iter().map(Into::into).collect())
    }

    /// `user` is a name or an id, here and below.
    pub async fn user(&self, user: &str) -> Result<UserSummary, AccountError> {
        self.find(user).await.map(Into::into)
    }

    pub async fn edit_user(&self, user: &str, edit: UserEdit) -> Result<UserSummary, AccountError> {
        let mut draft = self.find(user).await?;
        edit.apply(&mut draft);
        check(&draft)?;
        let hash = hash_for(&draft, edit.password.as_ref().and_then(Option::as_deref)).await?;
        let mut user = self.store.edit_user(&draft.id, |it| edit.apply(it)).await?;
        if edit.password.is_some() {
            self.store.set_password_hash(&user.id, hash.as_deref(), None).await?;
            user.has_password = hash.is_some();
        }
        recent::outlast().await;
        Ok(user.into())
    }

    /// With all that they left. If it is cut short they are locked out, and it can be run again.
    pub async fn remove_user(&self, user: &str) -> Result<UserSummary, AccountError> {
        let user = self.find(user).await?;
        self.store.bar_user(&user.id).await?;
        recent::outlast().await;
        self.purge(&user.id).await?;
        Ok(user.into())
    }

    /// Takes away what was written for removed users by work that was under way.
    pub(super) async fn purge_again(&self) -> Result<(), AccountError> {
        for (id, removed_at) in self.store.removed_users().await? {
            self.purge(&id).await?;
            if Timestamp::now().duration_since(removed_at) > PURGED_AGAIN_FOR {
                self.store.forget_removed_user(&id).await?;
            }
        }
        Ok(())
    }

    async fn purge(&self, id: &str) -> Result<(), AccountError> {
        let person = Some(Person::default().into());
        let owner = Caller { name: id.to_owned(), person, ..Caller::default() };
        // Through the facade, which also removes what is cached for a source.
        for source in self.store.sources(id).await? {
            match self.querent.sources().remove(&owner, &source.name).await {
                Ok(_) | Err(Error::UnknownSource(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(self.store.purge_user(id).await?)
    }

    pub(super) async fn find(&self, user: &str) -> Result<UserRecord, AccountError> {
        let found = match self.store.user(user).await? {
            None => self.store.user_by_name(user).await?,
            by_id => by_id,
        };
        found.ok_or_else(|| AccountError::UnknownUser(words::shortened(user, 40)))
    }
}

impl UserEdit {
    fn apply(&self, user: &mut UserRecord) {
        fn set<T: Clone>(field: &mut T, given: Option<&T>) {
            if let Some(given) = given {
                field.clone_from(given);
            }
        }
        set(&mut user.name, self.name.as_ref());
        set(&mut user.is_admin, self.is_admin.as_ref());
        set(&mut user.groups, self.groups.as_ref());
        set(&mut user.attributes, self.attributes.as_ref());
        set(&mut user.daily_tokens, self.daily_tokens.as_ref());
        set(&mut user.daily_cost, self.daily_cost.as_ref());
    }
}

impl From<UserRecord> for UserSummary {
    fn from(user: UserRecord) -> Self {
        Self {
            id: user.id,
            name: user.name,
            is_admin: user.is_admin,
            groups: user.groups,
            attributes: user.attributes,
            daily_tokens: user.daily_tokens,
            daily_cost: user.daily_cost,
            has_password: user.has_password,
            issuer: user.origin.map(|it| it.issuer),
            created_at: user.created_at,
        }
    }
}

pub(super) fn check(user: &UserRecord) -> Result<(), AccountError> {
    rules::name(&user.name)?;
    rules::groups(&user.groups)?;
    rules::attributes(&user.attributes)?;
    rules::daily_cost(user.daily_cost)
}

/// A password would let a provider's person in after the provider has shut them out.
async fn hash_for(
    user: &UserRecord,
    password: Option<&str>,
) -> Result<Option<String>, AccountError> {
    match (password, &user.origin) {
        (None, _) => Ok(None),
        (Some(password), None) => passwords::hash(password).await.map(Some),
        (Some(_), Some(origin)) => Err(AccountError::invalid(
            "password",
            format!("{} signs in through {}, and has no password here", user.name, origin.issuer),
        )),
    }
}

/// Tells a null from a field that is absent.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}
